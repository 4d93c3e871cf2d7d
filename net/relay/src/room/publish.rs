//! The calls with which an authoritative server moves entities, sends messages and kicks players.
//! [`Hub`](crate::Hub) documents them.

use sync_core::wire::internal::{
    Capabilities, Frame, MAX_INPUT_BYTES, MessageFrame, Name, Packed, Recipient,
};
use sync_core::wire::{GameMessage, PropertyChanges, PropertyError, Refusal};
use sync_core::{DataTime, LocalTime, MessageError, Movement, Pose};

use super::Room;
use super::entities::RoomFull;
use super::members::MemberKey;
use super::receive::check_size;
use super::send_queue::EntityKey;
use crate::RelayConfig;
use crate::context::{Context, Rejection, relay_time};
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
    /// A room exists only while it has a player or another entity.
    #[error("there is no room {room:?}")]
    NoRoom { room: String },
    /// A property is not allowed, or they would take too much space.
    #[error(transparent)]
    Properties(#[from] PropertyError),
}

impl From<RoomFull> for PublishError {
    fn from(RoomFull(limit): RoomFull) -> Self {
        Self::Full { what: "entities in the room", limit }
    }
}

impl Room {
    fn find(&self, id: &str) -> Result<EntityKey, PublishError> {
        self.scene.entities.find(id).ok_or_else(|| PublishError::Unknown { id: id.into() })
    }

    fn find_member(&self, player: &str) -> Result<MemberKey, PublishError> {
        self.scene.entities.owner_of(player).ok_or_else(|| PublishError::Unknown { id: player.into() })
    }

    pub fn spawn(&mut self, id: &str, context: &mut Context) -> Result<(), PublishError> {
        Name::Room(&context.config.limits).check(&self.scene.name)?;
        Name::Player.check(id)?;
        if self.find(id).is_ok() {
            return Err(PublishError::Taken { id: id.into() });
        }
        self.scene.spawn(id, None, Authority::Server, context)?;
        Ok(())
    }

    pub fn publish(
        &mut self,
        id: &str,
        movement: Movement,
        context: &mut Context,
    ) -> Result<(), PublishError> {
        Packed::check(&movement, &context.config.limits)?;
        let key = self.find(id)?;
        let seq =
            self.scene.entities.server_seq(key).ok_or_else(|| PublishError::ClientOwned { id: id.into() })?;
        if !movement.points().is_empty() && seq.admit(&movement, context.now).is_some() {
            self.scene.publish(key, movement, context);
        }
        Ok(())
    }

    pub fn remove(&mut self, id: &str, context: &mut Context) -> Result<(), PublishError> {
        let key = self.find(id)?;
        if self.scene.entities.get(key).owner.is_some() {
            return Err(PublishError::ClientOwned { id: id.into() });
        }
        self.scene.remove(key, context);
        Ok(())
    }

    pub fn send_message(&mut self, message: &GameMessage, context: &mut Context) -> Result<(), PublishError> {
        let frame = MessageFrame::new(message, Name::Id, context.config.max_game_message_bytes as usize)?;
        let receiver = if let Recipient::Player(id) = frame.to { id } else { "" };
        for id in [frame.from, receiver].into_iter().filter(|id| !id.is_empty()) {
            self.find(id)?;
        }
        self.scene.entities.send_message(frame, None);
        Ok(())
    }

    pub fn send_state(
        &mut self,
        player: &str,
        data: &[u8],
        context: &mut Context,
    ) -> Result<(), PublishError> {
        check_size(data, MAX_INPUT_BYTES)?;
        let (key, member) = (self.find(player)?, self.find_member(player)?);
        self.scene.entities.server_seq(key).ok_or_else(|| PublishError::ClientOwned { id: player.into() })?;
        let members = &mut self.scene.entities.members;
        if members.get(member).capabilities.has(Capabilities::INPUTS) {
            members
                .send_now(member, &mut context.output.outbox, |queue| queue.unreliable(Frame::State(data)));
        }
        Ok(())
    }

    pub fn set_properties(
        &mut self,
        id: Option<&str>,
        changes: &PropertyChanges,
        context: &mut Context,
    ) -> Result<(), PublishError> {
        match id {
            Some(id) => _ = self.find(id)?,
            None if self.is_empty() => return Err(PublishError::NoRoom { room: self.scene.name.clone() }),
            None => {}
        }
        Ok(self.scene.set_properties(id, changes, context)?)
    }

    pub fn kick(&mut self, player: &str, detail: &str, context: &mut Context) -> Result<(), PublishError> {
        let member = self.find_member(player)?;
        self.flush_before_closing(member, context.config.max_unread_bytes.into(), context);
        let client = self.scene.entities.members.get(member).client;
        self.refuse(client, &Rejection(Refusal::Kicked, detail.into()), context);
        Ok(())
    }

    pub fn pose_at(&self, id: &str, t: DataTime, config: &RelayConfig, now: LocalTime) -> Option<Pose> {
        let key = self.find(id).ok().filter(|_| relay_time(now) - t <= config.history_ms)?;
        self.scene.entities.get(key).published.history.rendered_pose_at(t)
    }
}
