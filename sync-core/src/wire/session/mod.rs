//! A client's side of the protocol, with no socket and no clock.

mod config;
mod connection;
mod local;
mod loss;
mod own_properties;
mod pinger;
mod reconnect;
mod routes;
mod sending;
mod slots;
mod status;

use std::collections::VecDeque;

pub use config::SessionConfig;
use connection::Connection;
use local::LocalEntities;
use loss::LossCounter;
use own_properties::OwnProperties;
use reconnect::ReconnectPolicy;
use routes::Routes;
use sending::RelayLimits;
use slots::SlotTable;
pub use status::{ConnectionState, ConnectionStats};

use super::batch_writer::BatchWriter;
use super::frame::Frame;
use super::handshake::Capabilities;
use super::names::Name;
use super::reader::FrameReader;
use super::relay_address::RelayAddress;
use super::transport::MAX_DATAGRAM_BYTES;
use super::{Disconnect, Event, GameMessage, Incoming, Roster, Transmit, WireError};
use crate::protocol::MessageError;
use crate::time::{DataTime, LocalTime, Millis};

/// The time allowed from opening a transport to the welcome. It leaves room for a handshake that loses several packets.
const ATTEMPT_TIMEOUT_MS: Millis = 10_000.0;

#[derive(Debug)]
enum State {
    Waiting {
        until: LocalTime,
    },
    Connecting {
        deadline: LocalTime,
    },
    /// The roster comes before the welcome, so that it is whole when the game hears of the connection.
    Handshaking {
        deadline: LocalTime,
        has_datagrams: bool,
        slots: SlotTable,
        roster: Roster,
    },
    Open(Box<Connection>),
    Ended,
}

/// A client's membership of one room, as a state machine. It reconnects when a connection is lost.
///
/// After any call, and at [`poll_timeout`](Self::poll_timeout), a driver empties
/// [`poll_transmit`](Self::poll_transmit) and then [`poll_event`](Self::poll_event). On
/// [`Transmit::Connect`] it opens a transport, and until [`Transmit::Close`] it reports what becomes
/// of it: [`transport_opened`](Self::transport_opened), [`receive`](Self::receive) and
/// [`transport_lost`](Self::transport_lost). Its clock must not step back.
///
/// ```
/// use sync_core::LocalTime;
/// use sync_core::wire::{Session, SessionConfig, Transmit};
///
/// let now = LocalTime::default();
/// let mut session = Session::new(SessionConfig::default().with_room("arena"), now)?;
/// assert_eq!(session.poll_transmit(now), Some(Transmit::Connect));
/// session.transport_opened(false); // a WebSocket, say, which has no datagrams
/// assert!(matches!(session.poll_transmit(now), Some(Transmit::Stream(_hello))));
/// # Ok::<(), sync_core::MessageError>(())
/// ```
#[derive(Debug)]
pub struct Session {
    config: SessionConfig,
    state: State,
    reconnect: ReconnectPolicy,
    routes: Routes,
    /// The largest datagram that the present transport carries.
    max_datagram_bytes: usize,
    id: Option<String>,
    relay_limits: RelayLimits,
    local: LocalEntities,
    own_properties: OwnProperties,
    roster: Roster,
    /// Game messages that wait for a connection, and since when.
    queued: Vec<(GameMessage, LocalTime)>,
    reader: FrameReader,
    loss: LossCounter,
    counts: ConnectionStats,
    transmits: VecDeque<Transmit>,
    events: VecDeque<Event>,
}

impl Session {
    /// A session that asks for a transport at once. It fails if a setting is not allowed.
    pub fn new(config: SessionConfig, now: LocalTime) -> Result<Self, MessageError> {
        config.check()?;
        let seed =
            config.secret.map_or(now.as_millis().to_bits(), |secret| u128::from_le_bytes(secret) as u64);
        Ok(Self {
            state: State::Waiting { until: now },
            reconnect: ReconnectPolicy::new(now + config.connect_for, seed),
            max_datagram_bytes: MAX_DATAGRAM_BYTES,
            id: None,
            relay_limits: RelayLimits::default(),
            routes: Routes::default(),
            local: LocalEntities::default(),
            own_properties: OwnProperties::default(),
            roster: Roster::default(),
            queued: Vec::new(),
            reader: FrameReader::default(),
            loss: LossCounter::default(),
            counts: ConnectionStats::default(),
            transmits: VecDeque::new(),
            events: VecDeque::new(),
            config,
        })
    }

    /// Whether it is connected.
    pub fn state(&self) -> ConnectionState {
        match self.state {
            State::Open(_) => ConnectionState::Connected,
            State::Ended => ConnectionState::Closed,
            _ if self.reconnect.has_connected() => ConnectionState::Reconnecting,
            _ => ConnectionState::Connecting,
        }
    }

    /// The id that others know us by, from the first welcome on.
    pub fn id(&self) -> Option<&str> {
        self.id.as_deref()
    }

    /// The round trip, loss and traffic.
    pub fn stats(&self) -> ConnectionStats {
        let State::Open(open) = &self.state else { return self.counts };
        open.stats(ConnectionStats { loss: self.loss.share(), ..self.counts })
    }

    /// What the relay's clock reads at `now`, from a round trip after each welcome. It is the clock
    /// of every `t` that is received. It is an estimate, and may step by a few milliseconds.
    pub fn relay_time(&self, now: LocalTime) -> Option<DataTime> {
        if let State::Open(open) = &self.state { open.pinger.relay_time(now) } else { None }
    }

    /// The relay that a [`Transmit::Connect`] is for, if that is not the one that the game named.
    #[doc(hidden)]
    pub fn relay_to_dial(&self) -> Option<&RelayAddress> {
        self.routes.current()
    }

    /// Replaces the token that later connections show, before the old one expires.
    pub fn set_token(&mut self, token: &str) -> Result<(), MessageError> {
        Name::Token.check(token.trim())?;
        token.trim().clone_into(&mut self.config.token);
        Ok(())
    }

    /// Leaves the room for good. What was sent is still delivered, and then everyone else leaves.
    pub fn close(&mut self, now: LocalTime) {
        if let State::Open(open) = &mut self.state {
            self.local.resend_all(&mut open.uplink);
            self.transmits.extend(open.uplink.writer.flush());
        }
        if !matches!(self.state, State::Ended) {
            self.end_connection(Disconnect::Closed, now);
        }
    }

    /// The transport that was asked for is open.
    pub fn transport_opened(&mut self, has_datagrams: bool) {
        if let State::Connecting { deadline } = self.state {
            let limit = Some(self.max_datagram_bytes).filter(|&bytes| bytes < MAX_DATAGRAM_BYTES);
            let hello = self.config.hello(has_datagrams, limit.map(|bytes| bytes as u32));
            self.transmits.push_back(Transmit::Stream(Frame::Hello(hello).to_stream()));
            let (slots, roster) = Default::default();
            self.state = State::Handshaking { deadline, has_datagrams, slots, roster };
            (self.reader, self.loss) = Default::default();
        }
    }

    /// Says that the present transport carries no datagram over `bytes`. Larger movements then go on the
    /// stream. If this is called before [`transport_opened`](Self::transport_opened), the relay is asked to
    /// keep to the same size.
    pub fn limit_datagram_size(&mut self, bytes: usize) {
        self.max_datagram_bytes = self.max_datagram_bytes.min(bytes);
        if let State::Open(open) = &mut self.state {
            open.uplink.writer.limit_datagram_size(bytes);
        }
    }

    /// Says that the driver could not run for `millis`, as during a long task in a browser. The relay's answer
    /// may be waiting unread, so that time does not count toward a timeout.
    pub fn postpone_timeouts(&mut self, millis: f64) {
        let millis = millis.max(0.0);
        if let Some(deadline) = self.reconnect.connect_deadline() {
            *deadline = *deadline + millis;
        }
        match &mut self.state {
            State::Connecting { deadline } | State::Handshaking { deadline, .. } => {
                *deadline = *deadline + millis
            }
            State::Open(open) => open.pinger.postpone_deadline(millis),
            State::Waiting { .. } | State::Ended => {}
        }
    }

    /// The transport could not be opened, or has ended. The session asks for another, unless
    /// `reason` is permanent or its time for trying has run out.
    pub fn transport_lost(&mut self, reason: Disconnect, now: LocalTime) {
        if !matches!(self.state, State::Waiting { .. } | State::Ended) {
            self.transmits.clear();
            self.end_connection(reason, now);
        }
    }

    fn end_connection(&mut self, reason: Disconnect, now: LocalTime) {
        let is_redirect = reason != Disconnect::Closed && self.routes.advance();
        let next = match is_redirect {
            true => self.reconnect.redirected(&self.config, now),
            false => self.reconnect.failed(&reason, self.routes.has_fallbacks(), &self.config, now),
        };
        let state = next.map_or(State::Ended, |(_, delay)| State::Waiting { until: now + delay });
        let ended = std::mem::replace(&mut self.state, state);
        if !matches!(ended, State::Waiting { .. }) {
            self.transmits.push_back(Transmit::Close);
        }
        if let State::Open(open) = ended {
            self.events.extend(open.end(now));
        } else if is_redirect && next.is_some() {
            // To the game, this is still the same attempt to connect.
            return;
        }
        self.events.push_back(match next {
            Some((attempt, delay_ms)) => Event::Reconnecting { reason, attempt, delay_ms },
            None => Event::Disconnected { reason },
        });
    }

    /// Takes in bytes that arrived at `now`.
    pub fn receive(&mut self, incoming: Incoming, now: LocalTime) {
        if !matches!(self.state, State::Handshaking { .. } | State::Open(_)) {
            return;
        }
        let result = match incoming {
            Incoming::Stream(bytes) => self.read_stream(bytes, now),
            Incoming::Datagram(bytes) => self.read_datagram(bytes, now),
        };
        if let Err(error) = result {
            self.transport_lost(Disconnect::Protocol(error), now);
        }
    }

    fn read_datagram(&mut self, bytes: &[u8], now: LocalTime) -> Result<(), WireError> {
        self.counts.bytes_received += bytes.len() as u64;
        self.counts.datagram_bytes_received += bytes.len() as u64;
        let batch = match (Frame::decode(bytes)?, &self.state) {
            (Frame::Batch(batch), _) => batch,
            (state @ Frame::State(_), State::Open(_)) => return self.read_frame(state, now),
            _ => return Ok(()),
        };
        self.loss.record(batch.number);
        match &mut self.state {
            State::Handshaking { slots, .. } => {
                batch.entries().try_for_each(|entry| entry.map(|entry| _ = slots.find_or_buffer(&entry)))
            }
            _ => self.read_frame(Frame::Batch(batch), now),
        }
    }

    fn read_stream(&mut self, bytes: &[u8], now: LocalTime) -> Result<(), WireError> {
        self.counts.bytes_received += bytes.len() as u64;
        let mut reader = std::mem::take(&mut self.reader);
        reader.push(bytes);
        while let Some(frame) = reader.next_frame()? {
            self.read_frame(frame, now)?;
        }
        self.reader = reader;
        Ok(())
    }

    fn read_frame(&mut self, frame: Frame, now: LocalTime) -> Result<(), WireError> {
        let follows_redirects = self.config.follows_redirects();
        match (&mut self.state, frame) {
            (State::Waiting { .. } | State::Connecting { .. } | State::Ended, _) => {}
            (_, Frame::Close { refusal, detail }) => {
                self.transport_lost(Disconnect::Refused { refusal, detail: detail.to_owned() }, now);
            }
            (_, Frame::Relays(list)) if follows_redirects => {
                self.routes.set_other_relays(RelayAddress::decode_list(list)?)
            }
            (_, Frame::Redirect(relay)) if follows_redirects => {
                self.routes.set_redirect(RelayAddress::decode(relay)?)
            }
            (State::Open(open), _) => open.read(frame, now, &mut self.roster, &mut self.events)?,
            (State::Handshaking { has_datagrams, slots, roster, .. }, Frame::Welcome(welcome)) => {
                let earlier = std::mem::replace(&mut self.roster, std::mem::take(roster));
                let (slots, limits) = (std::mem::take(slots), self.config.limits.clone());
                let mut writer =
                    BatchWriter::new(*has_datagrams && welcome.capabilities.has(Capabilities::DATAGRAMS));
                writer.limit_datagram_size(self.max_datagram_bytes);
                self.state = State::Open(Connection::open(welcome, writer, slots, limits, now)?.into());
                self.counts.reconnects += u32::from(self.reconnect.has_connected());
                self.reconnect.connected(now);
                self.routes.connected();
                self.id = Some(welcome.id.to_owned());
                self.events.push_back(Event::Connected { id: welcome.id.into(), room: welcome.room.into() });
                self.events.extend(self.roster.events_since(&earlier, now));
                self.catch_up(welcome, &earlier, now);
            }
            (_, Frame::Unknown | Frame::Relays(_) | Frame::Redirect(_)) => {}
            (State::Handshaking { roster, .. }, _) => {
                _ = roster.read(frame, now)?.ok_or(WireError::NoHello)?
            }
        }
        Ok(())
    }

    /// The next thing for the transport to do at `now`.
    pub fn poll_transmit(&mut self, now: LocalTime) -> Option<Transmit> {
        if self.deadline().is_some_and(|deadline| now >= deadline) {
            self.transport_lost(Disconnect::TimedOut, now);
        }
        match &mut self.state {
            State::Waiting { until } if now >= *until && self.transmits.is_empty() => {
                let deadline = self
                    .reconnect
                    .connect_deadline()
                    .copied()
                    .filter(|&at| at > now && at < now + ATTEMPT_TIMEOUT_MS);
                self.state = State::Connecting { deadline: deadline.unwrap_or(now + ATTEMPT_TIMEOUT_MS) };
                self.max_datagram_bytes = MAX_DATAGRAM_BYTES;
                return Some(Transmit::Connect);
            }
            State::Open(open) => {
                self.local.resend_due(&mut open.uplink, now);
                if let Some(ping) = open.pinger.ping_if_due(now) {
                    open.uplink.writer.push_frame(ping);
                }
                self.transmits.extend(open.uplink.writer.flush());
            }
            _ => {}
        }
        let transmit = self.transmits.pop_front()?;
        if let Transmit::Stream(bytes) | Transmit::Datagram(bytes) = &transmit {
            self.counts.bytes_sent += bytes.len() as u64;
        }
        Some(transmit)
    }

    /// The next thing that happened.
    pub fn poll_event(&mut self) -> Option<Event> {
        self.events.pop_front()
    }

    fn deadline(&self) -> Option<LocalTime> {
        match &self.state {
            State::Connecting { deadline } | State::Handshaking { deadline, .. } => Some(*deadline),
            State::Open(open) => open.pinger.deadline(),
            State::Waiting { .. } | State::Ended => None,
        }
    }

    /// When to call [`poll_transmit`](Self::poll_transmit) even if nothing arrives. `None` once the
    /// session has ended.
    pub fn poll_timeout(&self) -> Option<LocalTime> {
        match &self.state {
            State::Waiting { until } => Some(*until),
            State::Open(open) => {
                let times = self.local.resend_times().chain(self.deadline());
                Some(times.fold(open.pinger.next_ping(), |a, b| if a < b { a } else { b }))
            }
            _ => self.deadline(),
        }
    }
}
