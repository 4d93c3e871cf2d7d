//! How clients join a room and leave it.

use sync_core::wire::Refusal;
use sync_core::wire::internal::{BatchWriter, Capabilities, Frame, VERSION, Welcome};

use super::entities::RoomFull;
use super::members::MemberKey;
use super::send_queue::SendQueue;
use super::{Leaving, Player, Room};
use crate::admission::{Connection, Ticket};
use crate::context::{Context, Rejection, printable};
use crate::{ClientId, HubEvent};

/// A player who has closed stays for up to this long while their last messages are held.
const MAX_LEAVING_MS: f64 = 10_000.0;
/// And for up to this long while the last one is waiting for a slow watcher.
const LAST_MESSAGE_WAIT_MS: f64 = 1000.0;
/// When a room closes, each member is still sent this much of the messages that are waiting for them.
const LAST_MESSAGES_BYTES: u64 = 64 << 10;

impl From<RoomFull> for Rejection {
    fn from(RoomFull(limit): RoomFull) -> Self {
        Self(Refusal::Full, format!("the room is at its limit of {limit} entities"))
    }
}

impl Room {
    pub fn join(&mut self, connection: Connection, ticket: Ticket, context: &mut Context) {
        let Connection { client, address, .. } = connection;
        if let Err(rejection) = self.make_space(&ticket.id, context) {
            context.refuse(client, address, &rejection);
            return;
        }
        context.counters.joins.add(1);
        let (id, name, room) = (ticket.id.clone(), ticket.name.clone(), ticket.room.clone());
        context.report(HubEvent::Joined { client, address, id, name, room, t: context.t() });
        self.scene.add_to_roster(&ticket.id, &ticket.name, ticket.capabilities);

        let queue = self.greet(&connection, &ticket, context);
        let member = self.scene.entities.members.add(client, ticket.capabilities, queue);
        self.scene.entities.members.flush_now(member, &mut context.output.outbox);
        self.players.insert(client, Player::new(connection, ticket, member, &mut self.scene, context.now));
        if let Err(rejection) = self.read_stream(client, context) {
            self.refuse(client, &rejection, context);
        }
    }

    /// A player who reconnects replaces their old connection, which may not have timed out yet.
    fn make_space(&mut self, id: &str, context: &mut Context) -> Result<(), Rejection> {
        let entities = &self.scene.entities;
        if entities.find(id).is_some() {
            let member =
                entities.owner_of(id).ok_or(Rejection(Refusal::Denied, "the server has that id".into()))?;
            let replaced =
                Rejection(Refusal::Replaced, "the same player joined on another connection".into());
            self.refuse(entities.members.get(member).client, &replaced, context);
        }
        let limit = context.config.max_players_per_room;
        if self.players.len() >= limit as usize {
            return Err(Rejection(Refusal::Full, format!("the room is at its limit of {limit} players")));
        }
        Ok(self.scene.entities.check_space()?)
    }

    /// A newcomer's queue, with the roster, the welcome and the entities in it.
    fn greet(&mut self, connection: &Connection, ticket: &Ticket, context: &Context) -> SendQueue {
        let (config, capabilities) = (context.config, ticket.capabilities);
        let mut writer = BatchWriter::new(capabilities.has(Capabilities::DATAGRAMS));
        writer.limit_datagram_size(connection.max_datagram_bytes);
        if capabilities.has(Capabilities::ROSTER) {
            self.scene.roster.write_all(|frame| writer.push_frame(frame));
        }
        writer.push_frame(Frame::Welcome(Welcome {
            version: VERSION,
            capabilities,
            step: config.step,
            id: &ticket.id,
            room: &ticket.room,
            view_radius: config.view_radius,
            max_entities: config.max_entities_per_client,
            max_message_bytes: config.max_game_message_bytes,
            max_rates: Some((config.max_messages_per_second(), config.max_bytes_per_second)),
        }));
        let mut queue = SendQueue::new(writer, connection.stream_limit);
        self.scene.entities.introduce(&mut queue, context.now);
        queue
    }

    /// The client's transport has ended. Its player leaves once their messages have been passed on.
    pub fn disconnect(&mut self, client: ClientId, reason: &str, context: &mut Context) {
        if let Some(player) = self.players.get(&client).filter(|_| !self.leaving.contains_key(&client)) {
            context.close(client);
            self.scene.entities.members.disconnect(player.member);
            self.leaving.insert(client, Leaving { since: context.now, reason: printable(reason) });
            self.remove_those_who_have_left(context);
        }
    }

    pub(super) fn remove_those_who_have_left(&mut self, context: &mut Context) {
        let now = context.now;
        let is_done = |client: &ClientId, leaving: &mut Leaving| {
            let last_message = self.players.get(client).and_then(|player| player.last_message.as_ref());
            let is_waiting = last_message
                .is_some_and(|(frame, at)| frame.strong_count() > 0 && now - *at < LAST_MESSAGE_WAIT_MS);
            (!is_waiting && self.throttle.bytes_of(*client) == 0) || now - leaving.since >= MAX_LEAVING_MS
        };
        for (client, Leaving { reason, .. }) in Vec::from_iter(self.leaving.extract_if(.., is_done)) {
            self.remove_player(client, reason, context);
        }
    }

    /// Disconnects a client at once, and tells it why. What is held of its messages is dropped.
    pub fn refuse(&mut self, client: ClientId, why: &Rejection, context: &mut Context) {
        let Some(player) = self.players.get(&client) else { return };
        let reason = match self.leaving.remove(&client) {
            Some(leaving) => leaving.reason,
            None => format!(
                "the relay closed the connection: {}",
                context.refuse(client, player.connection.address, why)
            ),
        };
        self.remove_player(client, reason, context);
    }

    fn remove_player(&mut self, client: ClientId, reason: String, context: &mut Context) {
        self.throttle.discard(client);
        if let Some(player) = self.players.remove(&client) {
            player.leave(reason, &mut self.scene, context);
        }
    }

    /// Disconnects everyone, after what was waiting for them. `why` may depend on what a client understands.
    pub fn close(&mut self, why: impl Fn(Capabilities) -> Rejection, context: &mut Context) {
        let players = Vec::from_iter(self.players.iter().map(|(&client, player)| (client, player.member)));
        for &(_, member) in &players {
            self.flush_before_closing(member, LAST_MESSAGES_BYTES, context);
            // Otherwise each leave would be queued for everyone who is about to go too.
            self.scene.entities.members.disconnect(member);
        }
        for (client, member) in players {
            self.refuse(client, &why(self.scene.entities.members.get(member).capabilities), context);
        }
    }

    pub(super) fn flush_before_closing(
        &mut self,
        member: MemberKey,
        message_bytes: u64,
        context: &mut Context,
    ) {
        self.scene.entities.members.write(member, |queue| queue.write_messages(message_bytes));
        self.scene.entities.members.flush_now(member, &mut context.output.outbox);
    }
}
