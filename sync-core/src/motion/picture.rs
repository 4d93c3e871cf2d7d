//! What was last drawn of one player, and how the next frame follows from it.

use super::animation::Animation;
use super::correction::Correction;
use super::route::{Route, Seam};
use super::snap::SnapReason;
use super::timeline::{Step, UNWATCHED};
use crate::anchor::Vec2;
use crate::config::Settings;
use crate::time::{DataTime, Millis};

/// A correction slower than this share of the usual speed does not move the legs.
const SHUFFLE: f64 = 0.1;
/// A correction of more travel than this turns the sprite. A smaller one must not, or a player who
/// overshot a stop would turn round and stay so.
const TURNING_OFFSET: Millis = 300.0;

/// A change that the next frame is to show at once.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Cut {
    Spawn,
    Snap(SnapReason),
}

#[derive(Clone, Debug)]
pub(super) struct Picture {
    /// Unwrapped.
    pub position: Vec2,
    /// The position without the correction.
    pub uncorrected: Vec2,
    /// Per millisecond.
    pub velocity: Vec2,
    pub shown: DataTime,
    pub snapped: Option<SnapReason>,
    pub animation: Animation,
    pub correction: Correction,
    top_speed_squared: f64,
    cut: Option<Cut>,
}

impl Picture {
    pub fn new(settings: &Settings) -> Self {
        Self {
            position: Vec2::ZERO,
            uncorrected: Vec2::ZERO,
            velocity: Vec2::ZERO,
            shown: DataTime::EARLIEST,
            snapped: None,
            animation: Animation::new(settings),
            correction: Correction::default(),
            top_speed_squared: 0.0,
            cut: Some(Cut::Spawn),
        }
    }

    pub fn snap(&mut self, reason: SnapReason) {
        self.cut.get_or_insert(Cut::Snap(reason));
    }

    /// Draws `route` at `shown`, and returns the data's own velocity there.
    pub fn draw(
        &mut self,
        route: &mut Route,
        shown: DataTime,
        step: Step,
        elapsed: Millis,
        settings: &Settings,
    ) -> Vec2 {
        while let Some(seam) = route.take_seam(shown) {
            match seam {
                Seam::Mismatch { before, after } => self.correction.absorb(before, after),
                Seam::Teleport => self.snap(SnapReason::Teleport),
            }
        }
        let spot = route.spot(shown);
        self.uncorrected = spot.position;
        if let Step::Leapt { behind } = step {
            if settings.demands_snap(behind, || settings.step(self.position, spot.position).length()) {
                self.snap(SnapReason::StaleAndDrifting);
            }
            self.position = settings.unfold(self.position, spot.position);
            self.correction = Correction::default();
            // Nobody saw where the player was all this while, so there is nothing to blend from.
            if elapsed <= UNWATCHED {
                self.correction.absorb(self.position, spot.position);
            }
        }
        let cut = self.cut.take();
        if cut.is_some() {
            self.correction = Correction::default();
        }
        if let Some(extras) = &mut route.extras {
            if cut.is_some() {
                extras.cut();
            }
            extras.draw(shown, elapsed);
        }
        // Two frames at one instant must draw the same.
        if cut.is_none() && elapsed == 0.0 {
            self.correction = Correction::default();
            self.correction.absorb(self.position, spot.position);
            (self.shown, self.snapped) = (shown, None);
            return spot.velocity;
        }

        self.top_speed_squared = self.top_speed_squared.max(spot.velocity.dot(spot.velocity));
        self.correction.decay(elapsed, settings.speed(), || self.top_speed_squared.sqrt());
        let position = spot.position + self.correction.offset();
        self.velocity = if cut.is_some() {
            spot.velocity
        } else {
            (position - self.position) * (1.0 / elapsed.max(1e-6))
        };
        self.animate(if shown > self.shown { spot.velocity } else { Vec2::ZERO }, elapsed, settings);
        (self.position, self.shown) = (position, shown);
        self.snapped = if let Some(Cut::Snap(reason)) = cut { Some(reason) } else { None };
        spot.velocity
    }

    fn animate(&mut self, data_velocity: Vec2, elapsed: Millis, settings: &Settings) {
        let is_over = |vector: Vec2, travel: f64| vector.dot(vector) > (travel * settings.speed()).powi(2);
        let heading =
            if is_over(self.correction.offset(), TURNING_OFFSET) { self.velocity } else { data_velocity };
        let is_stepping = data_velocity != Vec2::ZERO || is_over(self.velocity, SHUFFLE);
        self.animation.update(heading, is_stepping, elapsed, settings);
    }
}
