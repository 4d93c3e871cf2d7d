//! A client's side of the protocol, with no socket and no clock.

mod backoff;
mod config;
mod connection;
mod loss;
mod own;
mod peers;
mod pinger;
mod sending;
mod status;

use std::collections::VecDeque;

use backoff::Backoff;
pub use config::SessionConfig;
use connection::Connection;
use loss::Loss;
use own::OwnEntities;
use peers::Peers;
use sending::Allowed;
pub use status::{ConnectionState, ConnectionStats};

use super::frame::{DATAGRAMS, Frame};
use super::names::Name;
use super::reader::FrameReader;
use super::{Disconnect, Event, GameMessage, Incoming, Transmit, WireError};
use crate::protocol::MessageError;
use crate::time::{DataTime, LocalTime, Millis};

/// From dialling to the welcome. It leaves room for a handshake that loses several packets.
const ATTEMPT_TIMEOUT: Millis = 10_000.0;

#[derive(Debug)]
enum State {
    Waiting { until: LocalTime },
    Dialling { deadline: LocalTime },
    Greeting { deadline: LocalTime, capabilities: u64, peers: Peers },
    Open(Box<Connection>),
    Ended,
}

/// A stay in one of a relay's rooms, over as many connections as it takes, as a state machine.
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
    backoff: Backoff,
    id: Option<String>,
    allowed: Allowed,
    own: OwnEntities,
    /// Game messages that wait for a connection, and since when.
    waiting: Vec<(GameMessage, LocalTime)>,
    reader: FrameReader,
    loss: Loss,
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
            backoff: Backoff::new(now + config.connect_for, config.reconnect_for, seed),
            id: None,
            allowed: Allowed::default(),
            own: OwnEntities::default(),
            waiting: Vec::new(),
            reader: FrameReader::default(),
            loss: Loss::default(),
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
            _ if self.backoff.has_connected() => ConnectionState::Reconnecting,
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
        let (round_trip_ms, view_radius) = (open.pinger.round_trip(), open.view_radius);
        ConnectionStats { round_trip_ms, view_radius, loss: self.loss.share(), ..self.counts }
    }

    /// What the relay's clock reads at `now`, from a round trip after each welcome. It is the clock
    /// of every `t` that is received. It is an estimate, and may step by a few milliseconds.
    pub fn relay_time(&self, now: LocalTime) -> Option<DataTime> {
        if let State::Open(open) = &self.state { open.pinger.relay_time(now) } else { None }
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
            self.own.settle_all(&mut open.uplink);
            self.transmits.extend(open.uplink.writer.flush());
        }
        if !matches!(self.state, State::Ended) {
            self.end_connection(Disconnect::Closed, now);
        }
    }

    /// The transport that was asked for is open.
    pub fn transport_opened(&mut self, has_datagrams: bool) {
        if let State::Dialling { deadline } = self.state {
            let capabilities = if has_datagrams { DATAGRAMS } else { 0 };
            self.transmits
                .push_back(Transmit::Stream(Frame::Hello(self.config.hello(capabilities)).to_stream()));
            self.state = State::Greeting { deadline, capabilities, peers: Peers::default() };
            (self.reader, self.loss) = Default::default();
        }
    }

    /// The transport could not be opened, or has ended. The session asks for another, unless
    /// `reason` is one that trying again cannot mend, or its time for trying is up.
    pub fn transport_lost(&mut self, reason: Disconnect, now: LocalTime) {
        if !matches!(self.state, State::Waiting { .. } | State::Ended) {
            self.transmits.clear();
            self.end_connection(reason, now);
        }
    }

    fn end_connection(&mut self, reason: Disconnect, now: LocalTime) {
        let next = self.backoff.failed(&reason, now);
        let state = next.map_or(State::Ended, |(_, delay)| State::Waiting { until: now + delay });
        let ended = std::mem::replace(&mut self.state, state);
        if !matches!(ended, State::Waiting { .. }) {
            self.transmits.push_back(Transmit::Close);
        }
        if let State::Open(open) = ended {
            self.events.extend(open.end(now));
        }
        self.events.push_back(match next {
            Some((attempt, delay_ms)) => Event::Reconnecting { reason, attempt, delay_ms },
            None => Event::Disconnected { reason },
        });
    }

    /// Takes in bytes that arrived at `now`.
    pub fn receive(&mut self, incoming: Incoming, now: LocalTime) {
        if !matches!(self.state, State::Greeting { .. } | State::Open(_)) {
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
        let Frame::Batch(batch) = Frame::decode(bytes)? else { return Ok(()) };
        self.loss.saw(batch.number);
        match &mut self.state {
            State::Greeting { peers, .. } => {
                batch.entries().try_for_each(|entry| entry.map(|entry| _ = peers.subject(&entry)))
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
        match (&mut self.state, frame) {
            (_, Frame::Close { refusal, detail }) => {
                self.transport_lost(Disconnect::Refused { refusal, detail: detail.to_owned() }, now);
            }
            (State::Open(open), _) => open.read(frame, now, &mut self.events)?,
            (State::Greeting { capabilities, peers, .. }, Frame::Welcome(welcome)) => {
                let (peers, limits) = (std::mem::take(peers), self.config.limits.clone());
                self.state =
                    State::Open(Connection::open(welcome, *capabilities, peers, limits, now)?.into());
                self.counts.reconnects += u32::from(self.backoff.has_connected());
                self.backoff.connected(now);
                self.id = Some(welcome.id.to_owned());
                self.events.push_back(Event::Connected { id: welcome.id.into(), room: welcome.room.into() });
                self.catch_up(welcome, now);
            }
            (State::Greeting { .. }, frame) if frame != Frame::Unknown => return Err(WireError::NoHello),
            _ => {}
        }
        Ok(())
    }

    /// The next thing for the transport to do at `now`.
    pub fn poll_transmit(&mut self, now: LocalTime) -> Option<Transmit> {
        if self.gives_up_at().is_some_and(|deadline| now >= deadline) {
            self.transport_lost(Disconnect::TimedOut, now);
        }
        match &mut self.state {
            State::Waiting { until } if now >= *until && self.transmits.is_empty() => {
                let deadline =
                    self.backoff.gives_up_at().filter(|&at| at > now && at < now + ATTEMPT_TIMEOUT);
                self.state = State::Dialling { deadline: deadline.unwrap_or(now + ATTEMPT_TIMEOUT) };
                return Some(Transmit::Connect);
            }
            State::Open(open) => {
                self.own.settle(&mut open.uplink, now);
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

    fn gives_up_at(&self) -> Option<LocalTime> {
        match &self.state {
            State::Dialling { deadline } | State::Greeting { deadline, .. } => Some(*deadline),
            State::Open(open) => open.pinger.gives_up_at(),
            State::Waiting { .. } | State::Ended => None,
        }
    }

    /// When to call [`poll_transmit`](Self::poll_transmit) even if nothing arrives. `None` once the
    /// session has ended.
    pub fn poll_timeout(&self) -> Option<LocalTime> {
        match &self.state {
            State::Waiting { until } => Some(*until),
            State::Open(open) => {
                let times = self.own.settle_times().chain(self.gives_up_at());
                Some(times.fold(open.pinger.next_ping(), |a, b| if a < b { a } else { b }))
            }
            _ => self.gives_up_at(),
        }
    }
}
