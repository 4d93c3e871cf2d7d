//! One player as one method shows them, with the marks that they leave.

use sync_core::{LocalTime, MotionState, Pose, Sample, SnapReason, Vec2};

use super::series::Series;
use super::shot::{Shot, bearing};

pub const SHOT_MS: u32 = 650;
/// How long a figure that moves in steps keeps its legs going.
const STRIDE_GRACE_MS: f64 = 160.0;

#[derive(Clone, Copy, Debug, Default)]
pub struct Figure {
    pub position: Vec2,
    /// The way that the feet point, in radians.
    pub facing: f64,
    pub aim: Option<f64>,
    /// How far the feet swing, from 0 to 1.
    pub stride: f64,
    /// Only the SDK has one.
    pub state: Option<MotionState>,
}

impl From<Sample<'_>> for Figure {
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
pub struct Picture {
    /// One figure a frame, so that even spacing is smooth motion.
    pub trail: Series<Figure, 900>,
    pub shots: Series<Shot, SHOT_MS>,
    pub snaps: Series<Snap, 2000>,
    moved_at: Option<LocalTime>,
}

impl Picture {
    pub fn figure(&self) -> Option<Figure> {
        self.trail.last().map(|&(_, figure)| figure)
    }

    pub fn show_sample(&mut self, sample: Sample<'_>, now: LocalTime) {
        if let Some((reason, was)) = sample.snapped.zip(self.figure()) {
            self.snaps.push(now, Snap { from: was.position, to: sample.position, reason });
        }
        self.trail.push(now, sample.into());
    }

    /// Works out the facing and the stride from the positions, as a game without the SDK must.
    pub fn show_pose(&mut self, pose: &Pose, now: LocalTime) {
        let was = self.figure().unwrap_or(Figure { position: pose.position(), ..Figure::default() });
        let step = pose.position() - was.position;
        let has_moved = step.length() > 0.01;
        if has_moved {
            self.moved_at = Some(now);
        }
        let figure = Figure {
            position: pose.position(),
            facing: if has_moved { bearing(step) } else { was.facing },
            aim: pose.angle(),
            stride: self
                .moved_at
                .map_or(0.0, |at| (2.0 - 2.0 * (now - at) / STRIDE_GRACE_MS).clamp(0.0, 1.0)),
            state: None,
        };
        self.trail.push(now, figure);
    }
}
