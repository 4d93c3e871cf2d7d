//! Limits on the size of input.

use serde::{Deserialize, Serialize};

use super::MessageError;

/// Limits on input. Input that exceeds one changes nothing, and gives an error that names the limit.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    pub(crate) max_message_bytes: usize,
    pub(crate) max_points: usize,
    pub(crate) max_duration_ms: f64,
    pub(crate) max_nesting: usize,
    pub(crate) max_id_bytes: usize,
    pub(crate) max_coordinate: f64,
    pub(crate) max_anchors: usize,
    pub(crate) max_cues: usize,
    pub(crate) max_players: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            max_message_bytes: 64 * 1024,
            max_points: 1024,
            max_duration_ms: 600_000.0,
            max_nesting: 32,
            max_id_bytes: 128,
            max_coordinate: 1e9,
            max_anchors: 4096,
            max_cues: 1024,
            max_players: 65_536,
        }
    }
}

impl Limits {
    /// Decoding recurses once per level, so a higher limit could overflow the stack.
    const MAX_NESTING: usize = 100;

    /// The size of an encoded message. 64 KiB by default.
    pub fn with_max_message_bytes(self, max_message_bytes: usize) -> Self {
        Self { max_message_bytes, ..self }
    }

    /// The points in one message. 1,024 by default.
    pub fn with_max_points(self, max_points: usize) -> Self {
        Self { max_points, ..self }
    }

    /// How long one message's path may last. 10 minutes by default.
    pub fn with_max_duration_ms(self, max_duration_ms: f64) -> Self {
        Self { max_duration_ms, ..self }
    }

    /// How deeply lists and maps may be nested, in unknown keys too. 32 by default, and 100 at most.
    pub fn with_max_nesting(self, max_nesting: usize) -> Self {
        Self { max_nesting, ..self }
    }

    /// The size of `momoId` and of `game`. 128 bytes by default.
    pub fn with_max_id_bytes(self, max_id_bytes: usize) -> Self {
        Self { max_id_bytes, ..self }
    }

    /// The magnitude of `x`, `y`, `angle` and each of `values`. 10⁹ by default.
    pub fn with_max_coordinate(self, max_coordinate: f64) -> Self {
        Self { max_coordinate, ..self }
    }

    /// The points scheduled for one player. 4,096 by default.
    pub fn with_max_anchors(self, max_anchors: usize) -> Self {
        Self { max_anchors, ..self }
    }

    /// The cues waiting for one player. 1,024 by default.
    pub fn with_max_cues(self, max_cues: usize) -> Self {
        Self { max_cues, ..self }
    }

    /// The players that one [`RemotePlayers`](crate::RemotePlayers) holds. 65,536 by default.
    pub fn with_max_players(self, max_players: usize) -> Self {
        Self { max_players, ..self }
    }

    /// The size of an encoded message, so that a transport can reject a longer one before storing it.
    pub fn max_message_bytes(&self) -> usize {
        self.max_message_bytes
    }

    pub(crate) fn nesting(&self) -> usize {
        self.max_nesting.min(Self::MAX_NESTING)
    }

    pub(crate) fn check_id(&self, field: &'static str, id: &str) -> Result<(), MessageError> {
        match id.len() {
            got if got > self.max_id_bytes => {
                Err(MessageError::IdTooLong { field, got, limit: self.max_id_bytes })
            }
            _ => Ok(()),
        }
    }

    pub(crate) fn check_points(&self, got: usize) -> Result<(), MessageError> {
        if got > self.max_points {
            Err(MessageError::TooManyPoints { got, limit: self.max_points })
        } else {
            Ok(())
        }
    }

    pub(crate) fn check_coordinate(&self, field: &'static str, got: f64) -> Result<(), MessageError> {
        let limit = self.max_coordinate;
        if got.is_finite() && got.abs() <= limit {
            Ok(())
        } else {
            Err(MessageError::OutOfRange { field, got, limit })
        }
    }
}
