//! All rooms and their clients on one thread, with no socket and no clock.

use std::collections::{BTreeMap, VecDeque};
use std::net::SocketAddr;

use sync_core::wire::{GameMessage, Incoming, PropertyChanges, Refusal, Roster, Transmit};
use sync_core::{DataTime, LocalTime, Movement, Pose};

use crate::admission::{Connection, no_hello, too_many_rooms};
use crate::connections::{Connections, Permit};
use crate::context::{Common, Context, Output, Rejection};
use crate::room::Room;
use crate::{ClientId, Hooks, HubEvent, PublishError, RelayConfig, RelayStats};

#[derive(Debug)]
enum Client {
    Handshaking(Box<Connection>),
    InRoom(String),
}

/// All rooms and their clients, as a state machine.
///
/// A driver reports connections and bytes. After any call, and at
/// [`poll_timeout`](Self::poll_timeout), it empties [`poll_transmit`](Self::poll_transmit) and
/// [`poll_event`](Self::poll_event). Its clock must not step back, and becomes the `t` of messages.
/// What several calls give one client before the next poll goes to it as one batch.
#[derive(Debug)]
pub struct Hub {
    common: Common,
    connections: Connections,
    clients: BTreeMap<ClientId, (Client, Permit)>,
    rooms: BTreeMap<String, Room>,
    last_client: u64,
    hello_deadlines: VecDeque<(LocalTime, ClientId)>,
    /// It is `None` while every room is idle.
    next_tick: Option<LocalTime>,
    /// The rooms that may have something to send before the next tick.
    changed_rooms: Vec<String>,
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
            common: Common::new(config, hooks),
            connections: Connections::default(),
            clients: BTreeMap::new(),
            rooms: BTreeMap::new(),
            last_client: 0,
            hello_deadlines: VecDeque::new(),
            next_tick: None,
            changed_rooms: Vec::new(),
            output: Output::default(),
        }
    }

    /// A transport has connected, from `address` if it has such a thing.
    pub fn connect(&mut self, address: Option<SocketAddr>, now: LocalTime) -> ClientId {
        self.last_client += 1;
        let (id, context) =
            (ClientId(self.last_client), &mut Context::new(&self.common, &mut self.output, now));
        match self.connections.admit(address, context.config) {
            Ok(permit) => {
                let connection = Connection::new(id, address, context);
                self.clients.insert(id, (Client::Handshaking(connection.into()), permit));
                self.hello_deadlines.push_back((now + context.config.handshake_timeout_ms, id));
            }
            Err(full) => _ = context.refuse(id, address, &full),
        }
        self.forget_closed();
        id
    }

    /// Takes in bytes that came from `client` at `now`.
    pub fn receive(&mut self, client: ClientId, incoming: Incoming, now: LocalTime) {
        let Some((Client::Handshaking(connection), _)) = self.clients.get_mut(&client) else {
            return self.with_room_of(client, now, |room, context| room.receive(client, incoming, context));
        };
        let ticket = match connection.read_hello(incoming, &Context::new(&self.common, &mut self.output, now))
        {
            Ok(Some(ticket)) if self.has_space_for(&ticket.room) => ticket,
            Ok(Some(_)) => return self.reject(client, &too_many_rooms(&self.common.config), now),
            Ok(None) => return,
            Err(rejection) => return self.reject(client, &rejection, now),
        };
        if let Some((Client::Handshaking(connection), permit)) = self.clients.remove(&client) {
            self.clients.insert(client, (Client::InRoom(ticket.room.clone()), permit));
            self.with_room_of(client, now, |room, context| room.join(*connection, ticket, context));
        }
    }

    /// Says that a client's transport carries no datagram over `bytes`. Larger movements then go on the stream.
    pub fn limit_datagram_size(&mut self, client: ClientId, bytes: usize) {
        match self.clients.get_mut(&client) {
            Some((Client::Handshaking(connection), _)) => {
                connection.max_datagram_bytes = connection.max_datagram_bytes.min(bytes);
            }
            Some((Client::InRoom(room), _)) => {
                self.rooms.get_mut(room).into_iter().for_each(|room| room.limit_datagram_size(client, bytes));
            }
            None => {}
        }
    }

    /// Says that a client's stream can take bytes up to `offset`, counted from its start, without a long wait.
    ///
    /// Beyond it, game messages wait in the hub, where watchers share them and movement can overtake them, and
    /// loud senders are slowed down. Raise it as the client receives what was sent. By default there is no limit.
    pub fn limit_stream(&mut self, client: ClientId, offset: u64, now: LocalTime) {
        match self.clients.get_mut(&client) {
            Some((Client::Handshaking(connection), _)) => connection.stream_limit = offset,
            _ => self.with_room_of(client, now, |room, context| room.limit_stream(client, offset, context)),
        }
    }

    /// Whether to go on reading a client's stream. It is false while the hub holds back many of the client's
    /// game messages. A client that is read regardless is disconnected once 1 MiB of them waits.
    pub fn should_read(&self, client: ClientId) -> bool {
        let Some((Client::InRoom(room), _)) = self.clients.get(&client) else { return true };
        self.rooms
            .get(room)
            .is_none_or(|room| room.should_read(client, &self.common.config, &self.common.counters))
    }

    /// A transport has closed or died. The client's player leaves.
    pub fn disconnect(&mut self, client: ClientId, now: LocalTime) {
        if let Some((Client::Handshaking(_), _)) = self.clients.get(&client) {
            Context::new(&self.common, &mut self.output, now).close(client);
            self.forget_closed();
        }
        self.with_room_of(client, now, |room, context| {
            room.disconnect(client, "the connection ended", context)
        });
    }

    /// Disconnects a client, and tells it why.
    pub fn refuse(&mut self, client: ClientId, refusal: Refusal, detail: &str, now: LocalTime) {
        self.reject(client, &Rejection(refusal, detail.into()), now);
    }

    fn reject(&mut self, client: ClientId, why: &Rejection, now: LocalTime) {
        if let Some((Client::Handshaking(connection), _)) = self.clients.get(&client) {
            Context::new(&self.common, &mut self.output, now).refuse(client, connection.address, why);
            self.forget_closed();
        }
        self.with_room_of(client, now, |room, context| room.refuse(client, why, context));
    }

    /// Sends what is waiting for the next tick, and then tells every client that the relay is stopping.
    pub fn stop(&mut self, now: LocalTime) {
        for name in Vec::from_iter(self.rooms.keys().cloned()) {
            self.with_room(&name, now, |room, context| room.close(|_| Rejection::stopping(), context));
        }
        for client in Vec::from_iter(self.clients.keys().copied()) {
            self.reject(client, &Rejection::stopping(), now);
        }
    }

    /// The next thing for a client's transport to do at `now`.
    pub fn poll_transmit(&mut self, now: LocalTime) -> Option<(ClientId, Transmit)> {
        while let Some(&(deadline, client)) = self.hello_deadlines.front() {
            if let Some((Client::Handshaking(_), _)) = self.clients.get(&client) {
                if deadline > now {
                    break;
                }
                self.reject(client, &no_hello(), now);
            }
            self.hello_deadlines.pop_front();
        }
        if self.next_tick.take_if(|at| *at <= now).is_some() {
            self.changed_rooms = self.rooms.keys().cloned().collect();
        }
        for name in std::mem::take(&mut self.changed_rooms) {
            self.with_room(&name, now, Room::poll);
        }
        self.changed_rooms.clear();
        self.output.outbox.pop_front().inspect(|(_, transmit)| self.common.counters.count_sent(transmit))
    }

    /// The next thing that happened.
    pub fn poll_event(&mut self) -> Option<HubEvent> {
        self.output.events.pop_front()
    }

    /// When to call [`poll_transmit`](Self::poll_transmit) even if nothing arrives.
    pub fn poll_timeout(&self) -> Option<LocalTime> {
        earliest(self.next_tick, self.hello_deadlines.front().map(|(deadline, _)| *deadline))
    }

    /// The present numbers of connections, rooms and entities, and the counters since the start.
    pub fn stats(&self) -> RelayStats {
        self.common.counters.stats(self.connections.len(), self.rooms.len())
    }

    fn has_space_for(&self, room: &str) -> bool {
        self.rooms.contains_key(room) || self.rooms.len() < self.common.config.max_rooms as usize
    }

    fn with_room_of(&mut self, client: ClientId, now: LocalTime, call: impl FnOnce(&mut Room, &mut Context)) {
        if let Some((Client::InRoom(room), _)) = self.clients.get(&client) {
            self.with_room(&room.clone(), now, call);
        }
    }

    /// A room that is not there is made for the call. Any room is removed if it is empty afterwards.
    fn with_room<T>(
        &mut self,
        name: &str,
        now: LocalTime,
        call: impl FnOnce(&mut Room, &mut Context) -> T,
    ) -> T {
        let context = &mut Context::new(&self.common, &mut self.output, now);
        let room = self.rooms.entry(name.into()).or_insert_with(|| Room::new(name, context));
        let result = room.change(context, call);
        if room.is_empty() {
            self.rooms.remove(name);
        } else {
            self.next_tick = earliest(self.next_tick, room.next_tick());
            if self.changed_rooms.last().is_none_or(|last| last != name) {
                self.changed_rooms.push(name.into());
            }
        }
        self.forget_closed();
        result
    }

    fn forget_closed(&mut self) {
        self.output.closed.drain(..).for_each(|client| _ = self.clients.remove(&client));
        self.output.resumed.clear();
    }
}

/// The calls of an authoritative server.
impl Hub {
    /// Puts an entity of the server's own in a room, which is made if need be. `id` has up to 95 bytes,
    /// without `/`.
    pub fn spawn(&mut self, room: &str, id: &str, now: LocalTime) -> Result<(), PublishError> {
        if !self.has_space_for(room) {
            return Err(PublishError::Full { what: "rooms", limit: self.common.config.max_rooms });
        }
        self.with_room(room, now, |room, context| room.spawn(id, context))
    }

    /// Moves an entity that the server spawned, or one of a client that is
    /// [moved by the server](crate::Admission::moved_by_server). Its `t` is on the relay's clock.
    pub fn publish(
        &mut self,
        room: &str,
        id: &str,
        movement: Movement,
        now: LocalTime,
    ) -> Result<(), PublishError> {
        self.with_room(room, now, |room, context| room.publish(id, movement, context))
    }

    /// Takes an entity that the server spawned out of its room.
    pub fn remove(&mut self, room: &str, id: &str, now: LocalTime) -> Result<(), PublishError> {
        self.with_room(room, now, |room, context| room.remove(id, context))
    }

    /// Sends a game message from the server, or from any entity of the room. Its `t` is on the relay's clock.
    /// The server's messages are never held back.
    pub fn send_message(
        &mut self,
        room: &str,
        message: &GameMessage,
        now: LocalTime,
    ) -> Result<(), PublishError> {
        self.with_room(room, now, |room, context| room.send_message(message, context))
    }

    /// Sends a player who is [moved by the server](crate::Admission::moved_by_inputs) up to 1,000 bytes, in
    /// answer to their [inputs](HubEvent::Input). It goes at once, and may be lost or overtaken.
    pub fn send_state(
        &mut self,
        room: &str,
        player: &str,
        data: &[u8],
        now: LocalTime,
    ) -> Result<(), PublishError> {
        self.with_room(room, now, |room, context| room.send_state(player, data, context))
    }

    /// Changes the properties of any entity in a room.
    pub fn set_properties(
        &mut self,
        room: &str,
        id: &str,
        changes: &PropertyChanges,
        now: LocalTime,
    ) -> Result<(), PublishError> {
        self.with_room(room, now, |room, context| room.set_properties(Some(id), changes, context))
    }

    /// Changes a room's own properties. They last as long as the room has an entity.
    pub fn set_room_properties(
        &mut self,
        room: &str,
        changes: &PropertyChanges,
        now: LocalTime,
    ) -> Result<(), PublishError> {
        self.with_room(room, now, |room, context| room.set_properties(None, changes, context))
    }

    /// Disconnects a player, after any messages that were sent to them. Their client does not come back
    /// by itself.
    pub fn kick(
        &mut self,
        room: &str,
        player: &str,
        detail: &str,
        now: LocalTime,
    ) -> Result<(), PublishError> {
        self.with_room(room, now, |room, context| room.kick(player, detail, context))
    }

    /// A room's players, its host and all properties.
    pub fn roster(&self, room: &str) -> Option<&Roster> {
        self.rooms.get(room).map(Room::roster)
    }

    /// Where the room was told that an entity was at `t`. To judge a hit as its shooter saw it, let them
    /// send the data time of the target's sample.
    ///
    /// Beyond the newest that is known, it follows the last forecast, or else is the last pose.
    /// It is `None` for an entity that is not there
    /// or has never moved, and for a `t` more than [`history_ms`](crate::RelayConfigBuilder::history_ms)
    /// before `now`.
    pub fn pose_at(&self, room: &str, id: &str, t: DataTime, now: LocalTime) -> Option<Pose> {
        self.rooms.get(room)?.pose_at(id, t, &self.common.config, now)
    }
}

fn earliest(a: Option<LocalTime>, b: Option<LocalTime>) -> Option<LocalTime> {
    a.into_iter().chain(b).reduce(|a, b| if a < b { a } else { b })
}
