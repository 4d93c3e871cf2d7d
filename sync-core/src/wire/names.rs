//! The rules for room names, player names and ids.

use crate::protocol::{Limits, MessageError};

/// It separates a player's id from the name of one of their entities. No player's id contains it, so
/// nobody can choose a name that produces another player's id.
const SEPARATOR: char = '/';

/// A kind of text on the wire. The lengths keep every id within the default limit of 128 bytes.
#[derive(Clone, Copy, Debug)]
pub enum Name<'a> {
    Room(&'a Limits),
    /// The name that a client chooses. The relay adds a suffix to make its id.
    Chosen,
    Player,
    Entity,
    /// A whole id, such as a server publishes.
    Id,
    Token,
}

impl Name<'_> {
    pub fn check(self, text: &str) -> Result<(), MessageError> {
        let (field, limit) = match self {
            Self::Room(limits) => ("room", limits.max_id_bytes),
            Self::Chosen => ("name", 64),
            Self::Player => ("player", 95),
            Self::Entity => ("entity", 32),
            Self::Id => ("id", 128),
            Self::Token => ("token", 8192),
        };
        let expected = match self {
            _ if text.len() > limit => return Err(MessageError::IdTooLong { field, got: text.len(), limit }),
            _ if text.contains(char::is_control) => "text without control characters",
            Self::Chosen | Self::Player if text.contains(SEPARATOR) => "text without `/`",
            Self::Player | Self::Entity | Self::Id if text.is_empty() => "text that is not empty",
            _ => return Ok(()),
        };
        Err(MessageError::WrongType { field, expected })
    }
}

/// The id of a player's entity. With no name it is the player.
pub fn entity_id(player: &str, name: &str) -> String {
    if name.is_empty() { player.to_owned() } else { format!("{player}{SEPARATOR}{name}") }
}

pub(super) fn player_of(id: &str) -> &str {
    id.split_once(SEPARATOR).map_or(id, |(player, _)| player)
}
