//! The calls with which an authoritative server moves entities, sends messages and kicks players.

use sync_core::wire::internal::{MessageFrame, Name, Packed, Recipient};
use sync_core::wire::{GameMessage, Refusal};
use sync_core::{DataTime, LocalTime, MessageError, Movement, Pose};

use super::player::Context;
use super::room::{Room, RoomFull};
use super::{Hub, HubEvent, relay_time};
use crate::hooks::Authority;

/// Why a server's call had no effect.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the text of each error says what its fields are")]
pub enum PublishError {
    /// A movement, a message or a name is not allowed.
    #[error(transparent)]
    Message(#[from] MessageError),
    /// There is no such entity. A player may have left since the last event was read.
    #[error("{id:?} is not in the room")]
    Unknown { id: String },
    /// The id is in use.
    #[error("{id:?} is already in the room")]
    Taken { id: String },
    /// Only its client may move or remove this entity.
    #[error("{id:?} is a client's")]
    ClientOwned { id: String },
    /// There are too many rooms, or too many entities in this one.
    #[error("there are already {limit} {what}, which is the limit")]
    Full { what: &'static str, limit: u32 },
}

impl From<RoomFull> for PublishError {
    fn from(RoomFull(limit): RoomFull) -> Self {
        Self::Full { what: "entities in the room", limit }
    }
}

impl Hub {
    /// Puts an entity of the server's own in a room, which is made if need be. `id` has up to 95 bytes,
    /// without `/`.
    pub fn spawn(&mut self, room: &str, id: &str, now: LocalTime) -> Result<(), PublishError> {
        Name::Room(&self.config.limits).check(room)?;
        Name::Player.check(id)?;
        let limit = self.config.max_rooms;
        match self.rooms.get(room) {
            None if self.rooms.len() >= limit as usize => {
                return Err(PublishError::Full { what: "rooms", limit });
            }
            Some(room) if room.find(id).is_some() => return Err(PublishError::Taken { id: id.into() }),
            Some(room) => room.check_space()?,
            None => {}
        }
        self.rooms.entry(room.into()).or_insert_with(|| Room::new(&self.config)).add(
            id,
            None,
            Authority::Server,
        );
        self.output.events.push_back(HubEvent::Spawned {
            id: id.into(),
            room: room.into(),
            t: relay_time(now),
        });
        self.room_changed(room, now);
        Ok(())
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
        Packed::check(&movement, &self.config.limits)?;
        let Self { rooms, config, hooks, output, .. } = self;
        let found = rooms.get_mut(room).and_then(|room| Some((room.find(id)?, room)));
        let (key, target) = found.ok_or_else(|| PublishError::Unknown { id: id.into() })?;
        let seq = target.server_seq(key).ok_or_else(|| PublishError::ClientOwned { id: id.into() })?;
        if !movement.points().is_empty() && seq.admit(&movement, now).is_some() {
            Context { room: target, config, hooks, output, now }.publish(room, key, movement);
            self.room_changed(room, now);
        }
        Ok(())
    }

    /// Takes an entity that the server spawned out of its room.
    pub fn remove(&mut self, room: &str, id: &str, now: LocalTime) -> Result<(), PublishError> {
        let found = self.rooms.get_mut(room).and_then(|room| Some((room.find(id)?, room)));
        let (key, target) = found.ok_or_else(|| PublishError::Unknown { id: id.into() })?;
        if target.entity(key).owner.is_some() {
            return Err(PublishError::ClientOwned { id: id.into() });
        }
        let id = target.remove(key);
        self.output.events.push_back(HubEvent::Removed { id, room: room.into(), t: relay_time(now) });
        self.room_changed(room, now);
        Ok(())
    }

    /// Sends a game message from the server, or from any entity of the room. Its `t` is on the relay's clock.
    pub fn send_message(
        &mut self,
        room: &str,
        message: &GameMessage,
        now: LocalTime,
    ) -> Result<(), PublishError> {
        let frame = MessageFrame::new(message, Name::Id, self.config.max_game_message_bytes as usize)?;
        let receiver = if let Recipient::Player(id) = frame.to { id } else { "" };
        let (name, room) = (room, self.rooms.get_mut(room));
        let is_missing =
            |id: &&str| !id.is_empty() && room.as_ref().is_none_or(|room| room.find(id).is_none());
        if let Some(id) = [frame.from, receiver].into_iter().find(is_missing) {
            return Err(PublishError::Unknown { id: id.into() });
        }
        if let Some(room) = room {
            room.send_message(frame, None);
            self.room_changed(name, now);
        }
        Ok(())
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
        let client = self.rooms.get(room).and_then(|room| room.client_of(player));
        let client = client.ok_or_else(|| PublishError::Unknown { id: player.into() })?;
        self.flush_now(client);
        self.refuse(client, Refusal::Kicked, detail, now);
        Ok(())
    }

    /// Where the room was told that an entity was at `t`. To judge a hit as its shooter saw it, let them
    /// send the data time of the target's sample.
    ///
    /// Beyond the newest that is known, it follows the last forecast, or else is the last pose.
    /// It is `None` for an entity that is not there
    /// or has never moved, and for a `t` more than [`history_ms`](crate::RelayConfigBuilder::history_ms)
    /// before `now`.
    pub fn pose_at(&self, room: &str, id: &str, t: DataTime, now: LocalTime) -> Option<Pose> {
        let room = self.rooms.get(room).filter(|_| relay_time(now) - t <= self.config.history_ms)?;
        room.entity(room.find(id)?).published.history.rendered_pose_at(t)
    }
}
