//! A game's own small message, such as chat or an action.

use super::frame::{MessageFrame, Recipient};
use super::names::Name;
use crate::protocol::MessageError;
use crate::time::DataTime;

#[derive(Clone, Debug, PartialEq)]
enum To {
    Room,
    Server,
    Player(String),
}

/// Bytes of the game's own, which go reliably and in order. By default they go to everyone else in
/// the room.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct GameMessage {
    data: Vec<u8>,
    t: Option<DataTime>,
    entity: String,
    to: To,
}

impl GameMessage {
    /// A relay takes up to 4 KiB by default.
    pub fn new(data: impl Into<Vec<u8>>) -> Self {
        Self { data: data.into(), t: None, entity: String::new(), to: To::Room }
    }

    /// When it happened, on the clock of the sender's movements. It then arrives as a
    /// [cue](super::Event::Cue), for those who have its sender in view.
    pub fn with_t(self, t: DataTime) -> Self {
        Self { t: Some(t), ..self }
    }

    /// Makes it come from one of the sender's entities: by its name on a client, and by its id on a
    /// server.
    pub fn with_entity(self, entity: impl Into<String>) -> Self {
        Self { entity: entity.into(), ..self }
    }

    /// Sends it to one player in the room. The server sees it too.
    pub fn only_for(self, player: impl Into<String>) -> Self {
        Self { to: To::Player(player.into()), ..self }
    }

    /// Sends it to the server that embeds the relay, and to no player.
    pub fn only_for_server(self) -> Self {
        Self { to: To::Server, ..self }
    }

    pub(super) fn is_cue(&self) -> bool {
        self.t.is_some()
    }
}

#[doc(hidden)]
impl<'a> MessageFrame<'a> {
    /// No relay allows more data than this, so a message always fits a frame.
    pub const MAX_BYTES: usize = 64 * 1024;

    /// Checks a message. `sender` is the rule that the name of its entity must follow.
    pub fn new(message: &'a GameMessage, sender: Name, limit: usize) -> Result<Self, MessageError> {
        let GameMessage { data, t, entity, to } = message;
        if data.len() > limit {
            return Err(MessageError::TooManyBytes { got: data.len(), limit });
        }
        if t.is_some_and(|t| !t.as_millis().is_finite()) {
            return Err(MessageError::WrongType { field: "t", expected: "a finite number" });
        }
        if !entity.is_empty() {
            sender.check(entity)?;
        }
        let to = match to {
            To::Room => Recipient::Room,
            To::Server => Recipient::Server,
            To::Player(id) => Name::Player.check(id).map(|()| Recipient::Player(id))?,
        };
        Ok(Self { from: entity, to, t: *t, data })
    }
}
