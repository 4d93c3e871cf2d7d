//! The relay's side of the protocol, with no socket and no clock.

mod admitting;
mod allowance;
mod clock;
mod event;
mod player;
mod published;
mod publishing;
mod reading;
mod room;
mod view;

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::net::{IpAddr, SocketAddr};

use allowance::Allowance;
pub use event::{HubEvent, RelayStats};
use player::Player;
pub use publishing::PublishError;
use room::{Outbox, Room};
use sync_core::wire::internal::{Frame, FrameReader};
use sync_core::wire::{Refusal, Transmit, WireError};
use sync_core::{DataTime, LocalTime, MessageError};

use crate::{Hooks, RelayConfig};

/// Enough to explain, and it fits the close of every transport that has room for a reason.
const MOST_DETAIL_BYTES: usize = 512;

/// One connection to a [`Hub`]. It is never used again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ClientId(pub(crate) u64);

#[derive(Debug)]
enum Standing {
    Greeting,
    Seated(Box<Player>),
}

#[derive(Debug)]
struct Client {
    standing: Standing,
    address: Option<SocketAddr>,
    reader: FrameReader,
    /// The largest datagram that its transport carries, as far as the driver knows.
    max_datagram_bytes: usize,
    messages: Allowance,
    bytes: Allowance,
}

/// Why a client is to be sent away.
struct Fault(Refusal, String);

impl From<WireError> for Fault {
    fn from(error: WireError) -> Self {
        Self(Refusal::Malformed, error.to_string())
    }
}

impl From<MessageError> for Fault {
    fn from(error: MessageError) -> Self {
        WireError::from(error).into()
    }
}

/// What the hub gives out.
#[derive(Debug, Default)]
struct Output {
    outbox: Outbox,
    events: VecDeque<HubEvent>,
    counts: RelayStats,
}

impl Output {
    fn send(&mut self, client: ClientId, frame: Frame) {
        self.outbox.push_back((client, Transmit::Stream(frame.to_stream())));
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
    hooks: Hooks,
    clients: HashMap<ClientId, Client>,
    per_address: HashMap<IpAddr, u32>,
    rooms: BTreeMap<String, Room>,
    last_client: u64,
    hello_deadlines: VecDeque<(LocalTime, ClientId)>,
    /// None while nothing happens.
    next_tick: Option<LocalTime>,
    output: Output,
}

impl Hub {
    /// A hub with no clients, which lets everyone in.
    pub fn new(config: RelayConfig) -> Self {
        Self::with_hooks(config, Hooks::default())
    }

    /// A hub with no clients, and a server's own rules.
    pub fn with_hooks(config: RelayConfig, hooks: Hooks) -> Self {
        Self {
            config,
            hooks,
            clients: HashMap::new(),
            per_address: HashMap::new(),
            rooms: BTreeMap::new(),
            last_client: 0,
            hello_deadlines: VecDeque::new(),
            next_tick: None,
            output: Output::default(),
        }
    }

    /// A transport has connected, from `address` if it has such a thing.
    pub fn connect(&mut self, address: Option<SocketAddr>, now: LocalTime) -> ClientId {
        self.last_client += 1;
        let id = ClientId(self.last_client);
        let client = Client {
            standing: Standing::Greeting,
            address,
            reader: FrameReader::default(),
            max_datagram_bytes: usize::MAX,
            messages: Allowance::new(self.config.max_messages_per_second, now),
            bytes: Allowance::new(self.config.max_bytes_per_second, now),
        };
        self.clients.insert(id, client);
        self.hello_deadlines.push_back((now + self.config.handshake_timeout_ms, id));
        let from_there = address.map_or(0, |address| {
            *self.per_address.entry(subscriber(address)).and_modify(|count| *count += 1).or_insert(1)
        });
        let RelayConfig { max_connections, max_connections_per_address, .. } = self.config;
        if self.clients.len() > max_connections as usize {
            self.refuse(
                id,
                Refusal::Full,
                &format!("it is at its limit of {max_connections} connections"),
                now,
            );
        } else if let Some(limit) = max_connections_per_address.filter(|&limit| from_there > limit) {
            self.refuse(
                id,
                Refusal::Full,
                &format!("this address is at its limit of {limit} connections"),
                now,
            );
        }
        id
    }

    /// Says that a client's transport carries no datagram over `bytes`. Larger movements then go on the stream.
    pub fn limit_datagram_size(&mut self, client: ClientId, bytes: usize) {
        let Some(client) = self.clients.get_mut(&client) else { return };
        client.max_datagram_bytes = client.max_datagram_bytes.min(bytes);
        if let Standing::Seated(player) = &client.standing
            && let Some(room) = self.rooms.get_mut(&player.room)
        {
            room.limit_datagram_size(player.member, bytes);
        }
    }

    /// A transport has closed or died. The client's player leaves.
    pub fn disconnect(&mut self, client: ClientId, now: LocalTime) {
        let Some(Client { standing, address, .. }) = self.clients.remove(&client) else { return };
        self.output.outbox.push_back((client, Transmit::Close));
        if let Some(key) = address.map(subscriber)
            && let Some(count) = self.per_address.remove(&key).filter(|&count| count > 1)
        {
            self.per_address.insert(key, count - 1);
        }
        if let Standing::Seated(player) = standing
            && let Some(room) = self.rooms.get_mut(&player.room)
        {
            player.leave(room, &mut self.output, now);
            self.tidy(&player.room, now);
        }
    }

    /// Sends a client away, and tells it why.
    pub fn refuse(&mut self, client: ClientId, refusal: Refusal, detail: &str, now: LocalTime) {
        if let Some(&Client { address, .. }) = self.clients.get(&client) {
            let detail =
                detail[..detail.floor_char_boundary(MOST_DETAIL_BYTES)].replace(char::is_control, " ");
            self.output.send(client, Frame::Close { refusal, detail: &detail });
            self.output.events.push_back(HubEvent::Refused { client, address, refusal, detail });
            self.output.counts.refusals += 1;
            self.disconnect(client, now);
        }
    }

    /// Sends what is waiting for the next tick, and then tells every client that the relay is stopping.
    pub fn stop(&mut self, now: LocalTime) {
        self.tick(now);
        let mut clients = Vec::from_iter(self.clients.keys().copied());
        clients.sort_unstable();
        for client in clients {
            self.refuse(client, Refusal::Stopping, "it is stopping", now);
        }
    }

    /// After a change to a room: it goes if it is empty, and else is due a tick.
    fn tidy(&mut self, room: &str, now: LocalTime) {
        if self.rooms.get(room).is_some_and(Room::is_empty) {
            self.rooms.remove(room);
        } else {
            self.wake(now);
        }
    }

    /// Ticks keep to one grid, or each wake from idle would change every watcher's lateness.
    fn wake(&mut self, now: LocalTime) {
        let interval = 1000.0 / self.config.tick_hz;
        // The nudge keeps rounding from giving the tick that has just been.
        let next = || LocalTime::from_millis(((now.as_millis() / interval + 1e-6).floor() + 1.0) * interval);
        self.next_tick.get_or_insert_with(next);
    }

    fn tick(&mut self, now: LocalTime) {
        self.next_tick = None;
        self.rooms.values_mut().for_each(|room| room.tick(now, &mut self.output.outbox));
        if self.rooms.values().any(Room::has_work) {
            self.wake(now);
        }
    }

    /// The next thing for a client's transport to do at `now`.
    pub fn poll_transmit(&mut self, now: LocalTime) -> Option<(ClientId, Transmit)> {
        while let Some(&(deadline, client)) = self.hello_deadlines.front() {
            if self.clients.get(&client).is_some_and(|client| matches!(client.standing, Standing::Greeting)) {
                if deadline > now {
                    break;
                }
                self.refuse(client, Refusal::TooSlow, "no hello came in time", now);
            }
            self.hello_deadlines.pop_front();
        }
        if self.next_tick.is_some_and(|tick| tick <= now) {
            self.tick(now);
        }
        let next = self.output.outbox.pop_front()?;
        if let (_, Transmit::Stream(bytes) | Transmit::Datagram(bytes)) = &next {
            self.output.counts.bytes_sent += bytes.len() as u64;
        }
        Some(next)
    }

    /// The next thing that happened.
    pub fn poll_event(&mut self) -> Option<HubEvent> {
        self.output.events.pop_front()
    }

    /// When to call [`poll_transmit`](Self::poll_transmit) even if nothing arrives.
    pub fn poll_timeout(&self) -> Option<LocalTime> {
        let hello = self.hello_deadlines.front().map(|(deadline, _)| *deadline);
        self.next_tick.into_iter().chain(hello).reduce(|a, b| if a < b { a } else { b })
    }

    /// How many there are of everything, and how much has happened.
    pub fn stats(&self) -> RelayStats {
        let sum = |count: fn(&Room) -> usize| self.rooms.values().map(count).sum::<usize>() as u64;
        RelayStats {
            connections: self.clients.len() as u64,
            players: sum(Room::member_count),
            rooms: self.rooms.len() as u64,
            entities: sum(Room::entity_count),
            ..self.output.counts
        }
    }
}

/// An IPv6 subscriber is given a whole /64.
fn subscriber(address: SocketAddr) -> IpAddr {
    match address.ip().to_canonical() {
        IpAddr::V6(ip) => IpAddr::V6((ip.to_bits() & !u128::from(u64::MAX)).into()),
        v4 => v4,
    }
}

/// The hub's clock is the timeline of all that it forwards.
fn relay_time(now: LocalTime) -> DataTime {
    DataTime::from_millis(now.as_millis())
}
