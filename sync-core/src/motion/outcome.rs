//! What goes into `ingest` beside the message, and what comes out.

use crate::protocol::MessageError;
use crate::time::DataTime;

/// How to take one message.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct IngestOptions {
    pub(super) allow_hard_snap: bool,
}

impl Default for IngestOptions {
    fn default() -> Self {
        Self { allow_hard_snap: true }
    }
}

impl IngestOptions {
    /// With `false`, the player never snaps to this message. They walk through its points at the
    /// usual speed, after all that is scheduled, as in a cut scene.
    pub fn allow_hard_snap(mut self, allow: bool) -> Self {
        self.allow_hard_snap = allow;
        self
    }
}

/// What happened to a valid message, state or cue. All but `Accepted` change no position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    /// It will be shown.
    Accepted,
    /// It is a repeat, or a later one overtook it.
    Stale,
    /// Its `moveList` is empty.
    Empty,
    /// It is about the local player.
    LocalPlayer,
    /// It names another game.
    OtherGame,
    /// The player is not there: they have not joined, have left, or are a projectile.
    Absent,
}

/// Input was refused, and every player is as they were.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the text of each error says what its fields are")]
pub enum IngestError {
    /// The message is malformed or past a limit.
    #[error(transparent)]
    Message(#[from] MessageError),
    /// A time is infinite, NaN or beyond ±10¹⁵ ms.
    #[error("the time is {got_ms:e} ms, but must be finite and within ±1e15")]
    BadTime { got_ms: f64 },
    /// One more player would be too many.
    #[error("there are already {limit} players, which is the limit")]
    TooManyPlayers { limit: usize },
    /// Too much would be scheduled for the player.
    #[error("{got} points would be scheduled for the player, over the limit of {limit}")]
    TooManyAnchors { got: usize, limit: usize },
    /// Too many cues are waiting for the player.
    #[error("{limit} cues are already waiting for the player, which is the limit")]
    TooManyCues { limit: usize },
    /// An entity of a snapshot is past a limit. They count from 0.
    #[error("entity {index} of the snapshot: {cause}")]
    #[non_exhaustive]
    BadEntity { index: usize, cause: MessageError },
    /// A projectile was given the id of something else.
    #[error("`id` already names an entity that is not a projectile")]
    IdInUse,
}

pub(super) fn check_t(t: Option<DataTime>) -> Result<(), IngestError> {
    match t.map(DataTime::as_millis) {
        Some(got_ms) if !got_ms.is_finite() => Err(IngestError::BadTime { got_ms }),
        _ => Ok(()),
    }
}
