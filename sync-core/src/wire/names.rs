//! What may be a room, a name or an id.

use crate::protocol::{Limits, MessageError};

/// Between a player's id and the name of an entity of theirs. No player's id has one, so nobody can
/// take a name that makes another's id.
const SEPARATOR: char = '/';

/// A kind of text that travels. The lengths keep every id within the default limit of 128 bytes.
#[derive(Clone, Copy, Debug)]
pub enum Name<'a> {
    Room(&'a Limits),
    /// What a client calls itself. The relay adds to it.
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

pub fn player_of(id: &str) -> &str {
    id.split_once(SEPARATOR).map_or(id, |(player, _)| player)
}
