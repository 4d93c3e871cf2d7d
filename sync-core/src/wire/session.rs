//! A client's side of the protocol, with no socket and no clock.

use std::collections::VecDeque;

use super::batch::{BatchWriter, Entry, Slot, entries};
use super::frame::{DATAGRAMS, Frame, FrameReader, VERSION, check_hello};
use super::movement::{Packed, STEP_RANGE};
use super::peers::Peers;
use super::settle::Settler;
use super::{Disconnect, Event, Incoming, Transmit, WireError};
use crate::protocol::{Limits, Message, MessageError, Movement};
use crate::time::{LocalTime, Millis};

/// From the start of connecting, so it leaves room for a handshake that loses several packets.
const WELCOME_TIMEOUT: Millis = 10_000.0;
/// Movements kept until the relay has told us its step. Only the newest matter by then.
const MOST_UNSENT: usize = 4;

/// Where to go, and what the transport can do.
#[derive(Clone, Debug)]
#[must_use]
pub struct SessionConfig {
    room: String,
    name: String,
    capabilities: u64,
    limits: Limits,
}

impl Default for SessionConfig {
    fn default() -> Self {
        Self {
            room: "lobby".into(),
            name: "player".into(),
            capabilities: DATAGRAMS,
            limits: Limits::default(),
        }
    }
}

impl SessionConfig {
    /// The room, which is `game` in messages. `lobby` by default.
    pub fn with_room(self, room: impl Into<String>) -> Self {
        Self { room: room.into(), ..self }
    }

    /// A name of up to 64 bytes. The relay adds a number to make our id. `player` by default.
    pub fn with_name(self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..self }
    }

    /// With `false`, everything goes on the reliable stream. `true` by default.
    pub fn with_datagrams(self, datagrams: bool) -> Self {
        Self { capabilities: if datagrams { DATAGRAMS } else { 0 }, ..self }
    }

    /// The limits on what is sent and received.
    pub fn with_limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }
}

#[derive(Debug)]
enum State {
    Greeting { deadline: LocalTime, unsent: VecDeque<Movement> },
    Open { step: f64, capabilities: u64 },
    Ended,
}

/// One connection to a relay, as a state machine.
///
/// A driver passes in what arrives with [`receive`](Self::receive). After any call, and at
/// [`poll_timeout`](Self::poll_timeout), it empties [`poll_transmit`](Self::poll_transmit) and
/// [`poll_event`](Self::poll_event). Its clock must not step back.
#[derive(Debug)]
pub struct Session {
    config: SessionConfig,
    state: State,
    reader: FrameReader,
    peers: Peers,
    settler: Settler,
    transmits: VecDeque<Transmit>,
    events: VecDeque<Event>,
}

impl Session {
    /// A session whose hello is ready to be sent. It fails if the room or the name is not allowed.
    pub fn new(config: SessionConfig, now: LocalTime) -> Result<Self, MessageError> {
        check_hello(&config.room, &config.name, &config.limits)?;
        let hello = Frame::Hello {
            version: VERSION,
            capabilities: config.capabilities,
            room: &config.room,
            name: &config.name,
        };
        Ok(Self {
            transmits: [Transmit::Stream(hello.to_stream())].into(),
            config,
            state: State::Greeting { deadline: now + WELCOME_TIMEOUT, unsent: VecDeque::new() },
            reader: FrameReader::default(),
            peers: Peers::default(),
            settler: Settler::default(),
            events: VecDeque::new(),
        })
    }

    /// Tells the room how the local player moved. After the session has ended it does nothing.
    pub fn send(&mut self, movement: &Movement, now: LocalTime) -> Result<(), MessageError> {
        movement.check(&self.config.limits)?;
        if !movement.points.is_empty() {
            self.send_checked(movement, now);
        }
        Ok(())
    }

    fn send_checked(&mut self, movement: &Movement, now: LocalTime) {
        match self.state {
            State::Greeting { ref mut unsent, .. } => {
                unsent.drain(..unsent.len().saturating_sub(MOST_UNSENT - 1));
                unsent.push_back(movement.clone());
            }
            State::Open { step, capabilities } => {
                let packed = Packed::new(movement, step);
                if capabilities & DATAGRAMS != 0 {
                    self.settler.sent(movement, &packed, now);
                }
                self.transmit(Some(packed));
            }
            State::Ended => {}
        }
    }

    fn transmit(&mut self, packed: Option<Packed>) {
        if let (Some(packed), State::Open { capabilities, .. }) = (packed, &self.state) {
            let mut batch = BatchWriter::new(capabilities & DATAGRAMS != 0);
            batch.push(Slot::default(), &packed);
            self.transmits.extend(batch.finish());
        }
    }

    /// Takes in bytes that arrived at `now`.
    pub fn receive(&mut self, incoming: Incoming, now: LocalTime) {
        if let State::Ended = self.state {
            return;
        }
        let result = match incoming {
            Incoming::Stream(bytes) => self.read_stream(bytes, now),
            Incoming::Datagram(bytes) => Frame::decode(bytes).and_then(|frame| match frame {
                Frame::Batch(batch) => self.read_batch(batch, now),
                _ => Ok(()),
            }),
        };
        if let Err(error) = result {
            self.end(Disconnect::Protocol(error), now);
        }
    }

    fn read_stream(&mut self, bytes: &[u8], now: LocalTime) -> Result<(), WireError> {
        let mut reader = std::mem::take(&mut self.reader);
        reader.push(bytes);
        while let Some(frame) = reader.next_frame()? {
            self.read_frame(frame, now)?;
        }
        self.reader = reader;
        Ok(())
    }

    fn read_frame(&mut self, frame: Frame, now: LocalTime) -> Result<(), WireError> {
        match (&self.state, frame) {
            (State::Ended, _) | (_, Frame::Unknown) => {}
            (_, Frame::Close { refusal, detail }) => {
                self.end(Disconnect::Refused { refusal, detail: detail.to_owned() }, now)
            }
            (State::Greeting { .. }, Frame::Welcome { version, capabilities, step, id }) => {
                if version != VERSION || !STEP_RANGE.contains(&step) {
                    return Err(WireError::Invalid {
                        field: if version == VERSION { "step" } else { "version" },
                    });
                }
                self.events.push_back(Event::Connected { id: id.to_owned() });
                let open = State::Open { step, capabilities: capabilities & self.config.capabilities };
                if let State::Greeting { unsent, .. } = std::mem::replace(&mut self.state, open) {
                    unsent.iter().for_each(|movement| self.send_checked(movement, now));
                }
            }
            (State::Greeting { .. }, _) => return Err(WireError::NoHello),
            (_, Frame::Join { slot, id }) => self.read_join(slot, id, now)?,
            (_, Frame::Leave { slot }) => {
                self.events.extend(self.peers.leave(slot).map(|peer| Event::Left { id: peer.id, at: now }))
            }
            (_, Frame::Batch(batch)) => self.read_batch(batch, now)?,
            (_, Frame::Hello { .. } | Frame::Welcome { .. }) => {
                return Err(WireError::Invalid { field: "kind" });
            }
        }
        Ok(())
    }

    fn read_join(&mut self, slot: Slot, id: &str, now: LocalTime) -> Result<(), WireError> {
        self.config.limits.check_id("momoId", id)?;
        let (replaced, waiting) = self.peers.join(slot, id);
        if self.peers.seats() > self.config.limits.max_players {
            self.peers.leave(slot);
            return Err(WireError::Invalid { field: "number of players" });
        }
        self.events.extend(replaced.map(|peer| Event::Left { id: peer.id, at: now }));
        self.events.push_back(Event::Joined { id: id.to_owned(), at: now });
        waiting.iter().try_for_each(|early| self.read_entry(&early.entry(), now))
    }

    fn read_batch(&mut self, batch: &[u8], now: LocalTime) -> Result<(), WireError> {
        entries(batch).try_for_each(|entry| self.read_entry(&entry?, now))
    }

    fn read_entry(&mut self, entry: &Entry, at: LocalTime) -> Result<(), WireError> {
        let (Some(peer), State::Open { step, .. }) = (self.peers.subject(entry), &self.state) else {
            return Ok(());
        };
        let movement = match entry.unpack(*step, &self.config.limits) {
            // A relay with wider limits than ours must not let another player end our session.
            Err(WireError::Movement(_)) => return Ok(()),
            other => other?,
        };
        if movement.seq.is_none() || movement.seq != peer.last_seq {
            peer.last_seq = movement.seq;
            let message = Message::new(&peer.id, movement).with_game(&self.config.room);
            self.events.push_back(Event::Moved { message, at });
        }
        Ok(())
    }

    /// Ends the session: with [`Disconnect::Closed`] when the game leaves, or with what the
    /// transport reported. Every other player leaves, and nothing happens the second time.
    pub fn end(&mut self, reason: Disconnect, now: LocalTime) {
        if let State::Ended = self.state {
            return;
        }
        let last_word = self.settler.take();
        self.transmit(last_word);
        self.transmits.push_back(Transmit::Close);
        self.state = State::Ended;
        self.events.extend(self.peers.leave_all().map(|peer| Event::Left { id: peer.id, at: now }));
        self.events.push_back(Event::Disconnected { reason });
    }

    /// The next thing for the transport to do at `now`.
    pub fn poll_transmit(&mut self, now: LocalTime) -> Option<Transmit> {
        if matches!(self.state, State::Greeting { deadline, .. } if now >= deadline) {
            self.end(Disconnect::TimedOut, now);
        }
        let last_word = self.settler.take_if_due(now);
        self.transmit(last_word);
        self.transmits.pop_front()
    }

    /// The next thing that happened.
    pub fn poll_event(&mut self) -> Option<Event> {
        self.events.pop_front()
    }

    /// When to call [`poll_transmit`](Self::poll_transmit) even if nothing arrives.
    pub fn poll_timeout(&self) -> Option<LocalTime> {
        if let State::Greeting { deadline, .. } = self.state { Some(deadline) } else { self.settler.due() }
    }
}
