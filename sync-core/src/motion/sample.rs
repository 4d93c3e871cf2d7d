//! One player, as a frame draws them.

use super::animation::Facing;
use crate::anchor::Vec2;
use crate::time::DataTime;

/// Why a player was moved at once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum SnapReason {
    /// The sender counted a teleport, or the step was longer than `teleport_distance`.
    Teleport,
    /// The data was stale, and the player was drawn far from the new data.
    StaleAndDrifting,
}

/// What moves a player in this frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum MotionState {
    /// The data has them standing.
    Idle,
    /// They follow a timed path, or walk through waypoints.
    OnPath,
    /// They are between two snapshots.
    Interpolating,
    /// Their buffer has underrun. They are extrapolated, or wait where the extrapolation ended.
    Extrapolating,
    /// It is a [projectile](crate::RemotePlayers::launch).
    Flying,
}

/// One player, as they are to be drawn. `D` is the game's own type for their data.
#[derive(Debug, PartialEq)]
#[non_exhaustive]
pub struct Sample<'a, D = ()> {
    /// Who it is.
    pub id: &'a str,
    /// Where to draw them.
    pub position: Vec2,
    /// How the drawn position is changing, in px/s.
    pub velocity: Vec2,
    /// Whether to play a walk cycle. It outlasts a short stop, so that the cycle does not flicker.
    pub moving: bool,
    /// Which way they last went.
    pub facing: Facing,
    /// Goes from 0 (standing) to 1 (moving) and back, for mixing two animations.
    pub blend_weight: f64,
    /// Their aim in radians, if their points have one.
    pub angle: Option<f64>,
    /// Their extra numbers, which are interpolated.
    pub values: &'a [f64],
    /// Their extra integer, if their points have one. It is not interpolated.
    pub state: Option<i64>,
    /// The key of their animation, if they were given one.
    pub animation: Option<&'a str>,
    /// The game's own data, as it was at the moment shown.
    pub data: Option<&'a D>,
    /// Set in the one frame in which they were moved at once. Break a trail or cut a camera then.
    pub snapped: Option<SnapReason>,
    /// What moves them.
    pub motion_state: MotionState,
    /// The position without extrapolation or correction: a place where the data really had them.
    /// See [`constrain`](crate::RemotePlayers::constrain) for keeping `position` out of walls.
    pub last_known_position: Vec2,
    /// The moment shown, on the clock of their `t`, for judging a hit. `None` without a usable `t`.
    pub data_time: Option<DataTime>,
}

impl<D> Clone for Sample<'_, D> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<D> Copy for Sample<'_, D> {}
