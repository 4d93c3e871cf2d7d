//! The relay's side of the protocol, with no socket and no clock.

mod admission;
mod clock;
mod event;
mod interest;
mod members;
mod player;
mod publish;
mod published;
mod rate_limit;
mod receive;
mod room;
mod scheduler;

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::net::{IpAddr, SocketAddr};

pub use event::{HubEvent, RelayStats};
use members::Outbox;
use player::Player;
pub use publish::PublishError;
use rate_limit::RateLimiter;
use room::{Room, RoomFull};
use scheduler::Scheduler;
use sync_core::wire::internal::{Frame, FrameReader};
use sync_core::wire::{Refusal, Transmit, WireError};
use sync_core::{DataTime, LocalTime, MessageError};

use crate::{Hooks, RelayConfig};

/// This is enough to explain a refusal, and fits the close reason of both QUIC and WebTransport.
const MAX_DETAIL_BYTES: usize = 512;

/// One connection to a [`Hub`]. No id is used twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ClientId(pub(crate) u64);

#[derive(Debug)]
enum ClientState {
    Handshaking,
    InRoom(Box<Player>),
}

#[derive(Debug)]
struct Client {
    state: ClientState,
    address: Option<SocketAddr>,
    reader: FrameReader,
    /// The largest datagram that its transport carries, as far as the driver knows.
    max_datagram_bytes: usize,
    messages: RateLimiter,
    bytes: RateLimiter,
}

/// Why a client must be disconnected.
struct Rejection(Refusal, String);

impl From<WireError> for Rejection {
    fn from(error: WireError) -> Self {
        Self(Refusal::Malformed, error.to_string())
    }
}

impl From<MessageError> for Rejection {
    fn from(error: MessageError) -> Self {
        WireError::from(error).into()
    }
}

impl From<RoomFull> for Rejection {
    fn from(RoomFull(limit): RoomFull) -> Self {
        Self(Refusal::Full, format!("the room is at its limit of {limit} entities"))
    }
}

/// What is waiting for the driver to poll.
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
/// What several calls give one client before the next poll goes to it as one batch.
#[derive(Debug)]
pub struct Hub {
    config: RelayConfig,
    hooks: Hooks,
    clients: HashMap<ClientId, Client>,
    per_address: HashMap<IpAddr, u32>,
    rooms: BTreeMap<String, Room>,
    last_client: u64,
    hello_deadlines: VecDeque<(LocalTime, ClientId)>,
    scheduler: Scheduler,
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
            scheduler: Scheduler::new(config.tick_hz),
            config,
            hooks,
            clients: HashMap::new(),
            per_address: HashMap::new(),
            rooms: BTreeMap::new(),
            last_client: 0,
            hello_deadlines: VecDeque::new(),
            output: Output::default(),
        }
    }

    /// A transport has connected, from `address` if it has such a thing.
    pub fn connect(&mut self, address: Option<SocketAddr>, now: LocalTime) -> ClientId {
        self.last_client += 1;
        let id = ClientId(self.last_client);
        let client = Client {
            state: ClientState::Handshaking,
            address,
            reader: FrameReader::default(),
            max_datagram_bytes: usize::MAX,
            messages: RateLimiter::new(self.config.max_messages_per_second, now),
            bytes: RateLimiter::new(self.config.max_bytes_per_second, now),
        };
        self.clients.insert(id, client);
        self.hello_deadlines.push_back((now + self.config.handshake_timeout_ms, id));
        let from_address = address.map_or(0, |address| {
            *self.per_address.entry(address_key(address)).and_modify(|count| *count += 1).or_insert(1)
        });
        let RelayConfig { max_connections, max_connections_per_address, .. } = self.config;
        if self.clients.len() > max_connections as usize {
            self.refuse(
                id,
                Refusal::Full,
                &format!("it is at its limit of {max_connections} connections"),
                now,
            );
        } else if let Some(limit) = max_connections_per_address.filter(|&limit| from_address > limit) {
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
        if let ClientState::InRoom(player) = &client.state
            && let Some(room) = self.rooms.get_mut(&player.room)
        {
            room.members.writer(player.member).limit_datagram_size(bytes);
        }
    }

    /// A transport has closed or died. The client's player leaves.
    pub fn disconnect(&mut self, client: ClientId, now: LocalTime) {
        let Some(Client { state, address, .. }) = self.clients.remove(&client) else { return };
        self.output.outbox.push_back((client, Transmit::Close));
        if let Some(key) = address.map(address_key)
            && let Some(count) = self.per_address.remove(&key).filter(|&count| count > 1)
        {
            self.per_address.insert(key, count - 1);
        }
        if let ClientState::InRoom(player) = state
            && let Some(room) = self.rooms.get_mut(&player.room)
        {
            player.leave(room, &mut self.output, now);
            self.room_changed(&player.room, now);
        }
    }

    /// Disconnects a client, and tells it why.
    pub fn refuse(&mut self, client: ClientId, refusal: Refusal, detail: &str, now: LocalTime) {
        if let Some(&Client { address, .. }) = self.clients.get(&client) {
            let detail =
                detail[..detail.floor_char_boundary(MAX_DETAIL_BYTES)].replace(char::is_control, " ");
            self.output.send(client, Frame::Close { refusal, detail: &detail });
            self.output.events.push_back(HubEvent::Refused { client, address, refusal, detail });
            self.output.counts.refusals += 1;
            self.disconnect(client, now);
        }
    }

    /// Sends what is waiting for the next tick, and then tells every client that the relay is stopping.
    pub fn stop(&mut self, now: LocalTime) {
        let mut clients = Vec::from_iter(self.clients.keys().copied());
        clients.sort_unstable();
        clients.iter().for_each(|&client| self.flush_now(client));
        for client in clients {
            self.refuse(client, Refusal::Stopping, "it is stopping", now);
        }
    }

    fn flush_now(&mut self, client: ClientId) {
        if let Some(Client { state: ClientState::InRoom(player), .. }) = self.clients.get(&client)
            && let Some(room) = self.rooms.get_mut(&player.room)
        {
            room.members.flush_now(player.member, &mut self.output.outbox);
        }
    }

    /// Removes the room if it is empty, and otherwise schedules what it has to send.
    fn room_changed(&mut self, name: &str, now: LocalTime) {
        match self.rooms.get(name) {
            Some(room) if room.entity_count() > 0 => self.scheduler.update(name, room, now),
            _ => _ = self.rooms.remove(name),
        }
    }

    fn flush_rooms(&mut self, now: LocalTime) {
        let tick = self.scheduler.tick_at(now);
        if self.scheduler.next_tick.take_if(|at| *at <= now).is_some() {
            for (name, room) in &mut self.rooms {
                room.tick(tick, now, &mut self.output.outbox);
                self.scheduler.update(name, room, now);
            }
        }
        for name in self.scheduler.rooms_to_flush.drain(..) {
            if let Some(room) = self.rooms.get_mut(&name) {
                room.members.flush_newly_queued(tick, &mut self.output.outbox);
            }
        }
    }

    /// The next thing for a client's transport to do at `now`.
    pub fn poll_transmit(&mut self, now: LocalTime) -> Option<(ClientId, Transmit)> {
        while let Some(&(deadline, client)) = self.hello_deadlines.front() {
            if self
                .clients
                .get(&client)
                .is_some_and(|client| matches!(client.state, ClientState::Handshaking))
            {
                if deadline > now {
                    break;
                }
                self.refuse(client, Refusal::TooSlow, "no hello came in time", now);
            }
            self.hello_deadlines.pop_front();
        }
        self.flush_rooms(now);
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
        self.scheduler.next_tick.into_iter().chain(hello).reduce(|a, b| if a < b { a } else { b })
    }

    /// The present numbers of connections, rooms and entities, and the counters since the start.
    pub fn stats(&self) -> RelayStats {
        let sum = |count: fn(&Room) -> usize| self.rooms.values().map(count).sum::<usize>() as u64;
        RelayStats {
            connections: self.clients.len() as u64,
            players: sum(|room| room.members.len()),
            rooms: self.rooms.len() as u64,
            entities: sum(Room::entity_count),
            ..self.output.counts
        }
    }
}

/// The key for the limit on each address. One IPv6 subscriber has a whole /64.
fn address_key(address: SocketAddr) -> IpAddr {
    match address.ip().to_canonical() {
        IpAddr::V6(ip) => IpAddr::V6((ip.to_bits() & !u128::from(u64::MAX)).into()),
        v4 => v4,
    }
}

/// The hub's clock is the timeline of all that it forwards.
fn relay_time(now: LocalTime) -> DataTime {
    DataTime::from_millis(now.as_millis())
}
