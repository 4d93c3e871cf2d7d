//! How fast a player has shown that they move. It gives the scale of a game that does not state its own.

use crate::config::Settings;
use crate::time::Window;

/// A step at this many times the player's top speed is a respawn, and not a velocity
/// (`stays_at_a_respawn_point_when_nothing_follows`).
pub(super) const MAX_SPEED_FACTOR: f64 = 2.5;
/// With each message of a moving player, their top speed fades by this factor, so that one dash does
/// not set the scale for good (`unstamped/quake/lte-driving`).
pub(super) const TOP_SPEED_DECAY: f64 = 0.995;

/// Speeds are per millisecond.
#[derive(Clone, Debug, Default)]
pub(super) struct Speeds {
    recent: Window<9>,
    median: Option<f64>,
    top: f64,
}

impl Speeds {
    pub fn observe(&mut self, speed: f64) {
        self.recent.push(speed.clamp(f32::MIN_POSITIVE.into(), f32::MAX.into()));
        // The quantiles round down. That leaves the highest speed out, which may be a respawn.
        let Some([median, kept_up]) = self.recent.quantiles([0.5, 0.999]) else { return };
        if self.recent.len() > 1 {
            (self.median, self.top) = (Some(median), kept_up.max(self.top * TOP_SPEED_DECAY));
        }
    }

    pub fn top(&self) -> f64 {
        self.top
    }

    /// The speed at which the player would cross a gap in their stream.
    pub fn usual(&self, settings: &Settings) -> f64 {
        self.median.unwrap_or(settings.speed())
    }

    pub fn max_plausible(&self, settings: &Settings) -> f64 {
        MAX_SPEED_FACTOR * self.top.max(settings.speed())
    }
}
