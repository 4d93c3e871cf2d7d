//! The offset that hides a change of data, and how it goes away.

use crate::anchor::Vec2;
use crate::time::Millis;

/// An offset shrinks to a third in this long. Slower is smoother, but strays from the path longer.
const EASING: Millis = 170.0;
/// As a share of the usual speed. Without it, an offset would never quite end.
const LEAST_SPEED: f64 = 0.02;
/// As a share of the usual speed, for one who has hardly moved.
const SLOWEST_PLAYER: f64 = 0.05;
/// The cap on a small offset's speed and on a large one's. Added to a run that is catching up, the
/// second still stays under twice the usual speed, above which a step is seen as a jump.
const MOST_SPEED: (f64, f64) = (0.4, 0.8);
/// Between the two caps, an offset goes at the speed that would end it in this long.
const HURRY: Millis = 600.0;
/// What is beyond this much travel is no slip but a dash, and shrinks to a third in the second time.
const DASH: (Millis, Millis) = (700.0, 120.0);

/// What is drawn minus what the data says.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Correction(Vec2);

impl Correction {
    pub fn offset(self) -> Vec2 {
        self.0
    }

    /// Keeps the picture where it was, although the data moved from `before` to `after`.
    pub fn absorb(&mut self, before: Vec2, after: Vec2) {
        self.0 = self.0 + (before - after);
    }

    /// `speed` is the game's usual one, per millisecond, and `own_speed` the most that this player
    /// has shown. Without the second, a crawling player would be corrected faster than they move.
    pub fn decay(&mut self, elapsed: Millis, speed: f64, own_speed: f64) {
        // In milliseconds of travel at the usual speed.
        let size = self.0.length() / speed;
        let eased = |size: f64, over: Millis| size * -(-elapsed / over).exp_m1();
        let own_share = (own_speed / speed).clamp(SLOWEST_PLAYER, 1.0);
        let gentle = eased(size, EASING).max(LEAST_SPEED * own_share * elapsed);
        let most = (size / HURRY).clamp(MOST_SPEED.0 * own_share, MOST_SPEED.1) * elapsed;
        let removed = gentle.min(most).max(eased(size - DASH.0, DASH.1));
        self.0 = if removed < size { self.0 * (1.0 - removed / size) } else { Vec2::ZERO };
    }
}
