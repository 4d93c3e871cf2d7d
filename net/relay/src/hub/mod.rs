//! The relay's side of the protocol, with no socket and no clock.

mod allowance;
mod room;

use std::collections::{BTreeMap, VecDeque};

use allowance::Allowance;
use room::{Member, Outbox, Room};
use sync_core::LocalTime;
use sync_core::wire::internal::{
    DATAGRAMS, Frame, FrameReader, Published, Slot, VERSION, check_hello, entries,
};
use sync_core::wire::{Incoming, Refusal, Transmit, WireError};

use crate::RelayConfig;

/// A connection that has not said hello after this many milliseconds is closed.
const HELLO_TIMEOUT: f64 = 5000.0;

/// One connection to a [`Hub`]. It is never used again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ClientId(u64);

/// Something that an operator may want to know. Ids and rooms have no control characters.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields are the connection, the player's id and their room")]
pub enum HubEvent {
    /// A client said hello, and is in a room.
    #[non_exhaustive]
    Joined { client: ClientId, id: String, room: String },
    /// A player is gone.
    #[non_exhaustive]
    Left { client: ClientId, id: String, room: String },
    /// A client was sent away, and told why.
    #[non_exhaustive]
    Refused { client: ClientId, refusal: Refusal, detail: String },
}

#[derive(Debug)]
enum Standing {
    Greeting,
    Seated { room: String, slot: Slot },
}

#[derive(Debug)]
struct Client {
    standing: Standing,
    reader: FrameReader,
    messages: Allowance,
    bytes: Allowance,
}

struct Fault(Refusal, String);

impl From<WireError> for Fault {
    fn from(error: WireError) -> Self {
        Self(Refusal::Malformed, error.to_string())
    }
}

/// All rooms and their clients, as a state machine.
///
/// A driver reports connections and bytes. After any call, and at
/// [`poll_timeout`](Self::poll_timeout), it empties [`poll_transmit`](Self::poll_transmit) and
/// [`poll_event`](Self::poll_event). Its clock must not step back, and becomes the `t` of messages.
#[derive(Debug)]
pub struct Hub {
    config: RelayConfig,
    clients: BTreeMap<ClientId, Client>,
    rooms: BTreeMap<String, Room>,
    connections: u64,
    hello_deadlines: VecDeque<(LocalTime, ClientId)>,
    /// None while nobody moves.
    next_tick: Option<LocalTime>,
    outbox: Outbox,
    events: VecDeque<HubEvent>,
}

impl Hub {
    /// A hub with no clients.
    pub fn new(config: RelayConfig) -> Self {
        Self {
            config,
            clients: BTreeMap::new(),
            rooms: BTreeMap::new(),
            connections: 0,
            hello_deadlines: VecDeque::new(),
            next_tick: None,
            outbox: Outbox::new(),
            events: VecDeque::new(),
        }
    }

    /// A transport has connected.
    pub fn connect(&mut self, now: LocalTime) -> ClientId {
        self.connections += 1;
        let id = ClientId(self.connections);
        let client = Client {
            standing: Standing::Greeting,
            reader: FrameReader::default(),
            messages: Allowance::new(self.config.max_messages_per_second, now),
            bytes: Allowance::new(self.config.max_bytes_per_second, now),
        };
        self.clients.insert(id, client);
        self.hello_deadlines.push_back((now + HELLO_TIMEOUT, id));
        id
    }

    /// A transport has closed or died. The client's player leaves.
    pub fn disconnect(&mut self, client: ClientId) {
        let Some(Client { standing, .. }) = self.clients.remove(&client) else { return };
        self.outbox.push_back((client, Transmit::Close));
        let Standing::Seated { room: name, slot } = standing else { return };
        let Some(room) = self.rooms.get_mut(&name) else { return };
        let leaver = room.leave(slot, &mut self.outbox);
        if room.is_empty() {
            self.rooms.remove(&name);
        }
        self.events.extend(leaver.map(|leaver| HubEvent::Left { client, id: leaver.id, room: name }));
    }

    /// Sends a client away, and tells it why.
    pub fn refuse(&mut self, client: ClientId, refusal: Refusal, detail: &str) {
        if self.clients.contains_key(&client) {
            let detail = detail.replace(char::is_control, " ");
            self.outbox
                .push_back((client, Transmit::Stream(Frame::Close { refusal, detail: &detail }.to_stream())));
            self.events.push_back(HubEvent::Refused { client, refusal, detail });
            self.disconnect(client);
        }
    }

    /// Takes in bytes that came from `client` at `now`.
    pub fn receive(&mut self, client: ClientId, incoming: Incoming, now: LocalTime) {
        if let Err(Fault(refusal, detail)) = self.read(client, incoming, now) {
            self.refuse(client, refusal, &detail);
        }
    }

    fn read(&mut self, id: ClientId, incoming: Incoming, now: LocalTime) -> Result<(), Fault> {
        let Some(client) = self.clients.get_mut(&id) else { return Ok(()) };
        let (Incoming::Stream(bytes) | Incoming::Datagram(bytes)) = incoming else { return Ok(()) };
        if !client.bytes.spend(bytes.len(), now) {
            return Err(Fault(
                Refusal::Flooding,
                format!("over {} bytes a second", self.config.max_bytes_per_second),
            ));
        }
        if let Incoming::Datagram(_) = incoming {
            return if let Frame::Batch(batch) = Frame::decode(bytes)? {
                self.read_batch(id, batch, now)
            } else {
                Ok(())
            };
        }
        let mut reader = std::mem::take(&mut client.reader);
        reader.push(bytes);
        while let Some(frame) = reader.next_frame()? {
            self.read_frame(id, frame, now)?;
        }
        self.clients.entry(id).and_modify(|client| client.reader = reader);
        Ok(())
    }

    fn read_frame(&mut self, id: ClientId, frame: Frame, now: LocalTime) -> Result<(), Fault> {
        let is_greeting =
            self.clients.get(&id).is_some_and(|client| matches!(client.standing, Standing::Greeting));
        match frame {
            Frame::Hello { version: 0, .. } => {
                Err(Fault(Refusal::Version, format!("it speaks version {VERSION}, not 0")))
            }
            Frame::Hello { capabilities, room, name, .. } if is_greeting => {
                check_hello(room, name, &self.config.limits).map_err(WireError::from)?;
                self.seat(id, capabilities & DATAGRAMS, room, name, now);
                Ok(())
            }
            _ if is_greeting => Err(WireError::NoHello.into()),
            Frame::Batch(batch) => self.read_batch(id, batch, now),
            Frame::Unknown => Ok(()),
            _ => Err(WireError::Invalid { field: "kind" }.into()),
        }
    }

    fn seat(&mut self, client: ClientId, capabilities: u64, room: &str, name: &str, now: LocalTime) {
        // The number makes it unique, so that nobody can pass for another.
        let (id, step) = (format!("{name}-{}", client.0), self.config.step);
        let welcome = Frame::Welcome { version: VERSION, capabilities, step, id: &id };
        self.outbox.push_back((client, Transmit::Stream(welcome.to_stream())));
        self.events.push_back(HubEvent::Joined { client, id: id.clone(), room: room.to_owned() });
        let member = Member {
            client,
            id,
            has_datagrams: capabilities & DATAGRAMS != 0,
            published: Published::new(step),
        };
        let slot = self.rooms.entry(room.to_owned()).or_default().join(member, now, &mut self.outbox);
        self.clients
            .entry(client)
            .and_modify(|client| client.standing = Standing::Seated { room: room.to_owned(), slot });
    }

    fn read_batch(&mut self, id: ClientId, batch: &[u8], now: LocalTime) -> Result<(), Fault> {
        let Some(Client { standing: Standing::Seated { room, slot }, messages, .. }) =
            self.clients.get_mut(&id)
        else {
            return Ok(());
        };
        let Some(room) = self.rooms.get_mut(room) else { return Ok(()) };
        let interval = 1000.0 / self.config.tick_hz;
        // Ticks keep to one grid, or each wake from idle would change every watcher's lateness.
        self.next_tick.get_or_insert_with(|| tick_after(now, interval));
        for entry in entries(batch) {
            let entry = entry?;
            if !messages.spend(1, now) {
                return Err(Fault(
                    Refusal::Flooding,
                    format!("over {} messages a second", self.config.max_messages_per_second),
                ));
            }
            // Index 0 is the client's own player. The others are kept for a later version.
            if entry.slot.index == 0 {
                room.accept(*slot, entry.unpack(self.config.step, &self.config.limits)?, now);
            }
        }
        Ok(())
    }

    /// The next thing for a client's transport to do at `now`.
    pub fn poll_transmit(&mut self, now: LocalTime) -> Option<(ClientId, Transmit)> {
        while let Some((_, client)) = self.hello_deadlines.pop_front_if(|(deadline, _)| *deadline <= now) {
            if self.clients.get(&client).is_some_and(|client| matches!(client.standing, Standing::Greeting)) {
                self.refuse(client, Refusal::TooSlow, "no hello came in time");
            }
        }
        if self.next_tick.is_some_and(|tick| tick <= now) {
            self.rooms.values_mut().for_each(|room| room.tick(now, &mut self.outbox));
            let has_work = self.rooms.values().any(Room::has_work);
            self.next_tick = has_work.then(|| tick_after(now, 1000.0 / self.config.tick_hz));
        }
        self.outbox.pop_front()
    }

    /// The next thing that happened.
    pub fn poll_event(&mut self) -> Option<HubEvent> {
        self.events.pop_front()
    }

    /// When to call [`poll_transmit`](Self::poll_transmit) even if nothing arrives.
    pub fn poll_timeout(&self) -> Option<LocalTime> {
        let times =
            self.next_tick.into_iter().chain(self.hello_deadlines.front().map(|(deadline, _)| *deadline));
        times.reduce(|a, b| if a < b { a } else { b })
    }
}

fn tick_after(now: LocalTime, interval: f64) -> LocalTime {
    // The nudge keeps rounding from giving the tick that has just been.
    LocalTime::from_millis(((now.as_millis() / interval + 1e-6).floor() + 1.0) * interval)
}
