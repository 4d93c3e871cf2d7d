//! Deciding when to cut instead of blend.

use crate::config::Settings;
use crate::time::Millis;

/// Why a player was moved at once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum SnapReason {
    /// The sender counted a teleport.
    Teleport,
    /// The picture was both stale and far from the data.
    StaleAndDrifting,
}

impl Settings {
    /// Both must hold: fresh data far away is a dash, and stale data nearby blends unseen.
    pub(crate) fn demands_snap(&self, overdue: Millis, drift: impl FnOnce() -> f64) -> bool {
        overdue > self.stale_threshold_ms && drift() > self.hard_snap_distance
    }
}
