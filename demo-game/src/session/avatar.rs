//! One player as it is drawn, with its trail, its shots and its snaps.

use sync_core::{LocalTime, MotionState, Pose, Sample, SnapReason, Vec2};

use super::series::Series;
use super::shot::{Shot, bearing};

pub const SHOT_MS: u32 = 650;
/// The walk animation continues for this long after a move, so that it does not flicker between raw
/// positions.
const STRIDE_GRACE_MS: f64 = 160.0;

#[derive(Clone, Copy, Debug, Default)]
pub struct Appearance {
    pub position: Vec2,
    /// The direction of the feet, in radians.
    pub facing: f64,
    pub aim: Option<f64>,
    /// How far the feet swing, from 0 to 1.
    pub stride: f64,
    /// Only the SDK's samples have a state.
    pub state: Option<MotionState>,
}

impl From<Sample<'_>> for Appearance {
    fn from(sample: Sample<'_>) -> Self {
        Self {
            position: sample.position,
            facing: bearing(sample.facing.direction()),
            aim: sample.angle,
            stride: sample.blend_weight,
            state: Some(sample.motion_state),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Snap {
    pub from: Vec2,
    pub to: Vec2,
    pub reason: SnapReason,
}

#[derive(Default)]
pub struct Avatar {
    /// There is one entry for each frame, so even spacing means smooth motion.
    pub trail: Series<Appearance, 900>,
    pub shots: Series<Shot, SHOT_MS>,
    pub snaps: Series<Snap, 2000>,
    moved_at: Option<LocalTime>,
}

impl Avatar {
    pub fn appearance(&self) -> Option<Appearance> {
        self.trail.last().map(|&(_, appearance)| appearance)
    }

    pub fn show_sample(&mut self, sample: Sample<'_>, now: LocalTime) {
        if let Some((reason, was)) = sample.snapped.zip(self.appearance()) {
            self.snaps.push(now, Snap { from: was.position, to: sample.position, reason });
        }
        self.trail.push(now, sample.into());
    }

    /// Derives the facing and the stride from the positions, as a game without the SDK has to.
    pub fn show_pose(&mut self, pose: &Pose, now: LocalTime) {
        let was =
            self.appearance().unwrap_or(Appearance { position: pose.position(), ..Appearance::default() });
        let step = pose.position() - was.position;
        let has_moved = step.length() > 0.01;
        if has_moved {
            self.moved_at = Some(now);
        }
        let appearance = Appearance {
            position: pose.position(),
            facing: if has_moved { bearing(step) } else { was.facing },
            aim: pose.angle(),
            stride: self
                .moved_at
                .map_or(0.0, |at| (2.0 - 2.0 * (now - at) / STRIDE_GRACE_MS).clamp(0.0, 1.0)),
            state: None,
        };
        self.trail.push(now, appearance);
    }
}
