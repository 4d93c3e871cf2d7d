//! What a session tells the game.

use super::Disconnect;
use crate::motion::{IngestError, RemotePlayers};
use crate::protocol::Message;
use crate::time::LocalTime;

/// Something that happened in the room, or to the connection. `at` is when it arrived.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields are described here, once for all")]
pub enum Event {
    /// The relay let us in, under this id.
    #[non_exhaustive]
    Connected { id: String },
    /// Another player is in the room.
    #[non_exhaustive]
    Joined { id: String, at: LocalTime },
    /// Another player moved.
    #[non_exhaustive]
    Moved { message: Message, at: LocalTime },
    /// Another player left, or the connection ended.
    #[non_exhaustive]
    Left { id: String, at: LocalTime },
    /// The connection ended, or never began. It is the last event.
    #[non_exhaustive]
    Disconnected { reason: Disconnect },
}

impl Event {
    /// Passes a join, a move or a leave on to `players`. Other events are the game's own business.
    pub fn apply_to<C>(&self, players: &mut RemotePlayers<C>) -> Result<(), IngestError> {
        match self {
            Self::Joined { id, at } => players.join(id, *at)?,
            Self::Moved { message, at } => _ = players.ingest(message, *at)?,
            Self::Left { id, at } => players.leave(id, *at),
            Self::Connected { .. } | Self::Disconnected { .. } => {}
        }
        Ok(())
    }

    /// The same event on a clock that reads `millis` more, for a driver that keeps its own time.
    #[must_use]
    pub fn shifted(mut self, millis: f64) -> Self {
        if let Self::Joined { at, .. } | Self::Moved { at, .. } | Self::Left { at, .. } = &mut self {
            *at = *at + millis;
        }
        self
    }
}
