//! A movement together with the id of its player.

use super::{Limits, MessageError, Movement};

/// What a server sends to its clients: one player's [`Movement`].
#[derive(Clone, Debug, PartialEq)]
pub struct Message {
    id: String,
    game: Option<String>,
    movement: Movement,
}

impl Message {
    /// A message about the player `id`, which is `momoId` on the wire.
    pub fn new(id: impl Into<String>, movement: Movement) -> Self {
        Self { id: id.into(), game: None, movement }
    }

    /// Names the game or room.
    pub fn with_game(self, game: impl Into<String>) -> Self {
        Self { game: Some(game.into()), ..self }
    }

    /// The player's id. An integer `momoId` is given in decimal.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// The game or room.
    pub fn game(&self) -> Option<&str> {
        self.game.as_deref()
    }

    /// How the player moved.
    pub fn movement(&self) -> &Movement {
        &self.movement
    }

    pub(crate) fn check(&self, limits: &Limits) -> Result<(), MessageError> {
        limits.check_id("momoId", &self.id)?;
        limits.check_id("game", self.game().unwrap_or_default())?;
        self.movement.check(limits)
    }
}
