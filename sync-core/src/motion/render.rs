//! What was last drawn of one player, and how the next frame follows from it.

use super::animation::Animation;
use super::path::{Discontinuity, Path};
use super::sample::{MotionState, SnapReason};
use super::stats::MessageKind;
use super::timeline::Timeline;
use super::timing::Sender;
use crate::anchor::{Correction, Vec2};
use crate::config::Settings;
use crate::time::{DataTime, MAX_FRAME_MS, Millis, Step};

/// A correction of more travel than this turns the sprite. A smaller one must not, or a player who
/// overshot a stop would turn round and stay so (`a_long_correction_turns_the_sprite`).
const TURNING_CORRECTION_MS: Millis = 300.0;
/// After a spawn or a snap, the sprite is animated as if it had come at least this far along its path. Without
/// it, a running player would stand and face down in the first frame, which takes no time.
const MIN_ENTRY_MS: Millis = 16.0;

/// A change that the next frame is to show at once.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Jump {
    Spawn,
    Snap(SnapReason),
}

/// Positions are unwrapped, and the velocity is per millisecond.
#[derive(Clone, Copy, Debug)]
pub(super) struct Rendered {
    pub shown: DataTime,
    pub position: Vec2,
    /// The position without extrapolation or correction.
    pub last_known: Vec2,
    pub velocity: Vec2,
    pub snapped: Option<SnapReason>,
    pub state: MotionState,
    pub animation: Animation,
    pub correction: Correction<Vec2>,
    jump: Option<Jump>,
}

impl Rendered {
    pub fn new(settings: &Settings) -> Self {
        Self {
            shown: DataTime::EARLIEST,
            position: Vec2::ZERO,
            last_known: Vec2::ZERO,
            velocity: Vec2::ZERO,
            snapped: None,
            state: MotionState::Idle,
            animation: Animation::new(settings),
            correction: Correction::default(),
            jump: Some(Jump::Spawn),
        }
    }

    pub fn snap(&mut self, reason: SnapReason) {
        self.jump.get_or_insert(Jump::Snap(reason));
    }

    /// Keeps the player where they are drawn, although the path moved from `before` to `after`.
    pub fn absorb(&mut self, before: Vec2, after: Vec2, sender: &Sender, settings: &Settings) {
        self.correction.absorb_at_speed(before, after, settings.speed_for(sender.top_speed));
    }

    /// Draws `path` at the playhead, `elapsed` after the last frame.
    #[inline]
    pub fn draw(
        &mut self,
        path: &mut Path,
        timeline: &Timeline,
        elapsed: Millis,
        sender: &Sender,
        settings: &Settings,
    ) {
        let shown = timeline.shown();
        while let Some(discontinuity) = path.take_discontinuity(shown) {
            match discontinuity {
                Discontinuity::Mismatch { before, after } => self.absorb(before, after, sender, settings),
                Discontinuity::Teleport => self.snap(SnapReason::Teleport),
            }
        }
        let (on_path, path_velocity, passed) = path.play(shown);
        if let (Step::Skipped { behind }, false) = (timeline.step, sender.kind == MessageKind::CutScene) {
            (self.position, self.correction) =
                (settings.unfold(self.position, on_path), Correction::default());
            if settings.should_snap(behind, sender.top_speed, || self.position.distance(on_path)) {
                self.snap(SnapReason::StaleAndDrifting);
            } else if elapsed <= MAX_FRAME_MS {
                // After a longer frame nobody has seen where the player was, so there is nothing to blend from.
                self.absorb(self.position, on_path, sender, settings);
            }
        }
        let jump = self.jump.take();
        if let Some(channels) = &mut path.channels {
            if jump.is_some() {
                channels.correction = Correction::default();
            }
            channels.draw(shown, elapsed);
        }
        (self.shown, self.snapped) = (shown, None);
        if let Some(jump) = jump {
            self.position = on_path - path_velocity * elapsed.max(MIN_ENTRY_MS);
            self.correction = Correction::default();
            self.snapped = if let Jump::Snap(reason) = jump { Some(reason) } else { None };
        } else if elapsed == 0.0 {
            // Two frames at one instant must draw the same.
            return self.absorb(self.position - self.correction.offset(), on_path, sender, settings);
        }

        let is_idle = path_velocity == Vec2::ZERO;
        let heading = if is_idle { Vec2::ZERO } else { self.correction.apply(on_path) - self.position };
        let (corrected, turning) = self.decay_correction(elapsed, sender, settings);
        self.animation.update(heading + corrected, heading + turning, elapsed, sender.top_speed, settings);
        let position = self.correction.apply(on_path);
        self.velocity = if jump.is_some() {
            path_velocity
        } else {
            (position - self.position) * (1.0 / elapsed.max(1e-6))
        };
        self.position = position;
        let ahead_of = passed.filter(|_| !is_idle);
        self.last_known = ahead_of.map_or(on_path, |newest| newest.value);
        self.state = match ahead_of {
            _ if is_idle => MotionState::Idle,
            Some(newest) if shown >= newest.at + sender.forecast_ms => MotionState::Extrapolating,
            _ if sender.kind == MessageKind::Snapshots => MotionState::Interpolating,
            _ => MotionState::OnPath,
        };
    }

    /// Draws a projectile, which needs no path and no correction.
    pub fn fly(&mut self, position: Vec2, velocity: Vec2, elapsed: Millis, settings: &Settings) {
        let step = velocity * elapsed;
        self.animation.update(step, step, elapsed, velocity.length(), settings);
        (self.position, self.last_known) = (position, position);
        (self.velocity, self.state) = (velocity, MotionState::Flying);
    }

    /// Gives how far the correction moved the player, and the part of that which may turn the sprite.
    #[inline]
    fn decay_correction(&mut self, elapsed: Millis, sender: &Sender, settings: &Settings) -> (Vec2, Vec2) {
        if !self.correction.is_active() {
            return (Vec2::ZERO, Vec2::ZERO);
        }
        let before = self.correction.offset();
        self.correction.decay(elapsed);
        let moved = self.correction.offset() - before;
        let turns = before.length() > TURNING_CORRECTION_MS * settings.speed_for(sender.top_speed);
        (moved, if turns { moved } else { Vec2::ZERO })
    }
}
