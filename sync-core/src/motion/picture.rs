//! What was last drawn of one player, and how the next frame follows from it.

use super::animation::Animation;
use super::correction::Correction;
use super::frame::MotionState;
use super::route::{Route, Seam, Spot};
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

/// When a frame is.
#[derive(Clone, Copy, Debug)]
pub(super) struct Moment {
    pub shown: DataTime,
    /// Since the last frame, on the caller's clock.
    pub elapsed: Millis,
    /// The state of the player, should they be moving within their data.
    pub moving: MotionState,
}

/// A change that the next frame is to show at once.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Cut {
    Spawn,
    Snap(SnapReason),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Picture {
    /// Unwrapped.
    pub position: Vec2,
    /// The position without any guess or correction.
    pub last_known: Vec2,
    /// Per millisecond.
    pub velocity: Vec2,
    pub shown: DataTime,
    pub snapped: Option<SnapReason>,
    pub state: MotionState,
    pub animation: Animation,
    pub correction: Correction,
    top_speed_squared: f64,
    cut: Option<Cut>,
}

impl Picture {
    pub fn new(settings: &Settings) -> Self {
        Self {
            position: Vec2::ZERO,
            last_known: Vec2::ZERO,
            velocity: Vec2::ZERO,
            shown: DataTime::EARLIEST,
            snapped: None,
            state: MotionState::Idle,
            animation: Animation::new(settings),
            correction: Correction::default(),
            top_speed_squared: 0.0,
            cut: Some(Cut::Spawn),
        }
    }

    pub fn snap(&mut self, reason: SnapReason) {
        self.cut.get_or_insert(Cut::Snap(reason));
    }

    /// Whether another frame of standing would change nothing but the time.
    #[inline]
    pub fn is_at_rest(&self) -> bool {
        let Animation { moving, blend_weight, .. } = self.animation;
        !moving
            && blend_weight == 0.0
            && self.state == MotionState::Idle
            && self.snapped.is_none()
            && [self.velocity, self.correction.offset()] == [Vec2::ZERO; 2]
    }

    pub fn awaits_cut(&self) -> bool {
        self.cut.is_some()
    }

    /// Draws `route`, with whatever cuts and seams lie on the way to this moment.
    pub fn draw(&mut self, route: &mut Route, moment: Moment, step: Step, settings: &Settings) {
        let Moment { shown, elapsed, .. } = moment;
        while let Some(seam) = route.take_seam(shown) {
            match seam {
                Seam::Mismatch { before, after } => self.correction.absorb(before, after),
                Seam::Teleport => self.snap(SnapReason::Teleport),
            }
        }
        let spot = route.spot(shown);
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
        if cut.is_none() && elapsed == 0.0 {
            // Two frames at one instant must draw the same.
            self.correction = Correction::default();
            self.correction.absorb(self.position, spot.position);
            (self.shown, self.snapped) = (shown, None);
            return;
        }
        self.follow(spot, moment, settings);
        if let Some(cut) = cut {
            self.velocity = spot.velocity;
            self.snapped = if let Cut::Snap(reason) = cut { Some(reason) } else { None };
        }
        if let Some(newest) =
            route.newest().filter(|newest| shown >= newest.at && spot.velocity != Vec2::ZERO)
        {
            (self.state, self.last_known) = (MotionState::Extrapolating, newest.value);
        }
    }

    /// Goes on to `spot`, where the data has the player at this moment.
    #[inline]
    pub fn follow(&mut self, spot: Spot, moment: Moment, settings: &Settings) {
        let Moment { shown, elapsed, moving } = moment;
        let data_velocity = if shown > self.shown { spot.velocity } else { Vec2::ZERO };
        self.top_speed_squared = self.top_speed_squared.max(spot.velocity.dot(spot.velocity));
        let (heading, is_shuffling) = match self.correction.offset() {
            Vec2::ZERO => (data_velocity, false),
            _ => self.correct(data_velocity, elapsed, settings),
        };
        self.animation.update(heading, is_shuffling || data_velocity != Vec2::ZERO, elapsed, settings);

        let position = spot.position + self.correction.offset();
        self.velocity = (position - self.position) * (1.0 / elapsed.max(1e-6));
        self.state = if spot.velocity == Vec2::ZERO { MotionState::Idle } else { moving };
        (self.position, self.last_known, self.shown, self.snapped) = (position, spot.position, shown, None);
    }

    /// Shrinks the correction. Gives the heading, and whether the correction alone moves the legs.
    fn correct(&mut self, data_velocity: Vec2, elapsed: Millis, settings: &Settings) -> (Vec2, bool) {
        let (before, speed) = (self.correction.offset(), settings.speed());
        self.correction.decay(elapsed, speed, self.top_speed_squared.sqrt());
        let velocity = (self.correction.offset() - before) / elapsed.max(1e-6);
        let turns = before.length() > TURNING_OFFSET * speed;
        (if turns { data_velocity + velocity } else { data_velocity }, velocity.length() > SHUFFLE * speed)
    }
}
