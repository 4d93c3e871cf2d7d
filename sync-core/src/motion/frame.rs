//! What `advance` gives back.

use std::fmt;
use std::sync::Arc;

use super::animation::Facing;
use super::slot::Slot;
use super::snap::SnapReason;
use crate::anchor::Vec2;
use crate::time::DataTime;

/// What moves a player in this frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum MotionState {
    /// The data has them standing.
    Idle,
    /// A path: timed, or walked at the usual speed.
    OnPath,
    /// They are between two snapshots.
    Interpolating,
    /// Their stream has run dry, and they go on as they went, or wait at the end of that.
    Extrapolating,
}

/// One player, as they are to be drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sample<'a> {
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
    /// Their blended numbers.
    pub values: &'a [f64],
    /// Their held integer, if their points have one.
    pub state: Option<i64>,
    /// Set in the one frame in which they were moved at once. Break a trail or cut a camera then.
    pub snapped: Option<SnapReason>,
    /// What moves them.
    pub motion_state: MotionState,
    /// The position without any guess or correction: a place where the data really had them. Fall
    /// back on it when `position` is inside a wall.
    pub last_known_position: Vec2,
    /// The moment shown, on the clock of their `t`, for judging a hit. `None` without a usable `t`.
    pub data_time: Option<DataTime>,
}

/// Something that happens in this frame. Each comes out once.
#[derive(Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields are the player and the game's own value")]
pub enum Change<'a, C = ()> {
    /// The player has a sample from this frame on.
    Joined { id: &'a str },
    /// The player has none from this frame on.
    Left { id: &'a str },
    /// The player's shown time has reached a cue.
    Cue { id: &'a str, cue: &'a C },
}

pub(super) enum Happening<C> {
    Joined,
    Left,
    Cue(C),
}

pub(super) type Happenings<C> = Vec<(Arc<str>, Happening<C>)>;

/// The players and the changes of one frame. Iterating it gives the samples.
pub struct Frame<'a, C = ()> {
    pub(super) slots: &'a [Option<Slot<C>>],
    pub(super) happenings: &'a [(Arc<str>, Happening<C>)],
}

impl<'a, C> Frame<'a, C> {
    /// Every player to draw, in an order that does not change from frame to frame.
    pub fn samples(&self) -> Samples<'a, C> {
        Samples(self.slots.iter())
    }

    /// The joins, cues and leaves. Those of one player are in order.
    pub fn changes(&self) -> impl Iterator<Item = Change<'a, C>> + use<'a, C> {
        self.happenings.iter().map(|(id, happening)| match happening {
            Happening::Joined => Change::Joined { id },
            Happening::Left => Change::Left { id },
            Happening::Cue(cue) => Change::Cue { id, cue },
        })
    }
}

impl<C> fmt::Debug for Frame<'_, C> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_list().entries(self).finish()
    }
}

impl<'a, C> IntoIterator for Frame<'a, C> {
    type Item = Sample<'a>;
    type IntoIter = Samples<'a, C>;

    fn into_iter(self) -> Samples<'a, C> {
        self.samples()
    }
}

impl<'a, C> IntoIterator for &Frame<'a, C> {
    type Item = Sample<'a>;
    type IntoIter = Samples<'a, C>;

    fn into_iter(self) -> Samples<'a, C> {
        self.samples()
    }
}

/// The samples of a [`Frame`].
pub struct Samples<'a, C = ()>(std::slice::Iter<'a, Option<Slot<C>>>);

impl<'a, C> Iterator for Samples<'a, C> {
    type Item = Sample<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<Sample<'a>> {
        loop {
            if let Some(slot) = self.0.next()?
                && let Some(sample) = slot.sample()
            {
                return Some(sample);
            }
        }
    }
}

/// One player's inner state as plain points, for a debug overlay.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Inspection {
    /// The points that have been shown and are still kept, oldest first.
    pub shown: Vec<Vec2>,
    /// The points yet to be shown, in order.
    pub scheduled: Vec<Vec2>,
    /// What is drawn minus what the data says.
    pub correction: Vec2,
}
