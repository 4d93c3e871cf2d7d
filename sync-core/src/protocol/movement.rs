//! The one form that every V1 and V2 message is normalized to.

use std::borrow::Cow;

use super::forecast::check_history;
use super::{Forecast, Limits, MessageError, Pose};
use crate::time::{DataTime, Millis};

/// V1 has no timing, so its points are spread over this long.
const V1_DURATION_MS: Millis = 1000.0;
/// Without `planned`, a path this long counts as a planned path, unless such paths keep coming.
const MIN_PLANNED_PATH_MS: Millis = 250.0;
/// `t` is often in whole milliseconds, and a relay may slew it by a fraction of one.
pub(crate) const TIMESTAMP_ROUNDING_MS: Millis = 1.5;

/// The version of the protocol that a message uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Version {
    /// Positions without times.
    V1,
    /// Timed points, with a `seq`.
    V2,
}

/// A pose, some time after its message's start.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Point {
    pub(crate) offset: Millis,
    pub(crate) pose: Pose,
}

impl Point {
    /// The player has `pose` at `offset_ms`.
    pub fn new(offset_ms: f64, pose: impl Into<Pose>) -> Self {
        Self { offset: offset_ms, pose: pose.into() }
    }

    /// Milliseconds after the message's start.
    pub fn offset_ms(&self) -> f64 {
        self.offset
    }

    /// The pose at that time.
    pub fn pose(&self) -> &Pose {
        &self.pose
    }
}

/// Where a movement's offsets came from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Timing {
    /// The sender gave them.
    Given,
    /// They were missing or invalid, so the points were spread evenly over the duration.
    Spread,
}

/// How one player moved, or is about to: what a client sends to the server, and the body of a
/// [`Message`](crate::Message).
#[derive(Clone, Debug, PartialEq)]
pub struct Movement {
    /// This is `None` for V1.
    pub(crate) seq: Option<u32>,
    pub(crate) t: Option<DataTime>,
    pub(crate) duration: Millis,
    pub(crate) planned: Option<bool>,
    pub(crate) teleports: u32,
    pub(crate) timing: Timing,
    pub(crate) points: Vec<Point>,
    /// Earlier positions, which fill the gap that a lost message leaves. Only V2 has these two.
    pub(crate) history: Vec<Point>,
    pub(crate) forecast: Option<Box<Forecast>>,
}

impl Movement {
    /// A V1 movement: one position, or several waypoints.
    pub fn v1<P: Into<Pose>>(poses: impl IntoIterator<Item = P>) -> Self {
        Self::normalize(
            None,
            V1_DURATION_MS,
            poses.into_iter().map(|pose| Point::new(f64::NAN, pose)).collect(),
        )
    }

    /// A V2 movement. If the offsets go back in time, or two positions share one offset, the points
    /// are spread evenly over the duration instead.
    pub fn v2(seq: u32, duration_ms: f64, points: impl IntoIterator<Item = Point>) -> Self {
        Self::normalize(Some(seq), duration_ms, points.into_iter().collect())
    }

    /// A missing offset is NaN.
    pub(crate) fn normalize(seq: Option<u32>, duration: Millis, mut points: Vec<Point>) -> Self {
        let mut duration = if seq.is_some() { duration } else { V1_DURATION_MS };
        let timing = if seq.is_some() && offsets_are_valid(&points) { Timing::Given } else { Timing::Spread };
        match (timing, points.last()) {
            // A negative or NaN duration is left for `check` to reject.
            (Timing::Given, Some(last)) if duration >= 0.0 => duration = duration.max(last.offset),
            (Timing::Given, _) => {}
            (Timing::Spread, _) => spread_evenly(&mut points, duration),
        }
        Self {
            seq,
            t: None,
            duration,
            planned: None,
            teleports: 0,
            timing,
            points,
            history: Vec::new(),
            forecast: None,
        }
    }

    /// Sets the sender's clock at offset 0.
    pub fn with_t(self, t: DataTime) -> Self {
        Self { t: Some(t), ..self }
    }

    /// Says whether this is a planned path that is sent in advance (true), or the latest part of a
    /// stream (false). It has no effect on V1.
    pub fn with_planned(self, planned: bool) -> Self {
        Self { planned: self.seq.map(|_| planned), ..self }
    }

    /// Sets how many times the player has teleported so far. It has no effect on V1.
    pub fn with_teleports(self, teleports: u32) -> Self {
        Self { teleports: self.seq.map_or(0, |_| teleports), ..self }
    }

    /// V2 if `moveInfo` had `version: 2` with a numeric `seq` and `durationMs`.
    pub fn version(&self) -> Version {
        if self.seq.is_some() { Version::V2 } else { Version::V1 }
    }

    /// The sequence number, modulo 2³². V1 has none.
    pub fn seq(&self) -> Option<u32> {
        self.seq
    }

    /// The sender's clock at offset 0.
    pub fn t(&self) -> Option<DataTime> {
        self.t
    }

    /// How long the movement lasts: at least until its last point.
    pub fn duration_ms(&self) -> f64 {
        self.duration
    }

    /// Whether this is a planned path, if the sender said.
    pub fn planned(&self) -> Option<bool> {
        self.planned
    }

    /// How many times the player has teleported so far.
    pub fn teleports(&self) -> u32 {
        self.teleports
    }

    /// The points, in order of time.
    pub fn points(&self) -> &[Point] {
        &self.points
    }

    /// Points that were spread over a duration of 0 still have no times. This gives them `span`.
    pub(crate) fn spread_if_instant(&self, span: Millis) -> Cow<'_, Self> {
        if self.timing == Timing::Given || self.duration > 0.0 || self.points.len() < 2 {
            return Cow::Borrowed(self);
        }
        let mut spread = Self { duration: span, ..self.clone() };
        spread_evenly(&mut spread.points, span);
        Cow::Owned(spread)
    }

    /// Whether this is a planned path, judging by this message alone.
    pub(crate) fn may_be_planned(&self) -> bool {
        let is_single_point = self.points.last().is_none_or(|last| last.offset == 0.0);
        self.planned.unwrap_or(!is_single_point && self.duration >= MIN_PLANNED_PATH_MS)
    }

    pub(crate) fn check(&self, limits: &Limits) -> Result<(), MessageError> {
        limits.check_points(self.points.len() + self.history.len())?;
        check_history(&self.history, limits)?;
        self.forecast.as_ref().map_or(Ok(()), |forecast| forecast.check(limits))?;
        if !(0.0..=limits.max_duration_ms).contains(&self.duration) {
            return Err(MessageError::BadDuration {
                got_ms: self.duration,
                limit_ms: limits.max_duration_ms,
            });
        }
        if self.t.is_some_and(|t| !t.as_millis().is_finite()) {
            return Err(MessageError::WrongType { field: "t", expected: "a finite number" });
        }
        self.points.iter().try_for_each(|point| point.pose.check(limits))
    }
}

fn spread_evenly(points: &mut [Point], duration: Millis) {
    let steps = points.len().saturating_sub(1).max(1) as f64;
    for (index, point) in points.iter_mut().enumerate() {
        point.offset = duration * (index as f64 / steps);
    }
}

fn offsets_are_valid(points: &[Point]) -> bool {
    points.iter().all(|point| point.offset.is_finite() && point.offset >= 0.0)
        && points.array_windows().all(|[from, to]| {
            from.offset < to.offset || (from.offset == to.offset && from.pose.position == to.pose.position)
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn offsets(movement: &Movement) -> Vec<f64> {
        movement.points().iter().map(Point::offset_ms).collect()
    }

    fn eastward(given: [f64; 3]) -> Movement {
        Movement::v2(1, 100.0, [0, 1, 2].map(|i| Point::new(given[i], (i as f64, 0.0))))
    }

    #[test]
    fn v1_is_spread_over_a_second() {
        let movement = Movement::v1([(0, 0), (5, 0), (9, 0)]);
        assert_eq!((movement.duration_ms(), offsets(&movement)), (1000.0, vec![0.0, 500.0, 1000.0]));
        assert_eq!(offsets(&Movement::v1([(3, 4)])), [0.0]);
    }

    #[test]
    fn invalid_offsets_are_spread_in_list_order() {
        for given in [[100.0, 50.0, 0.0], [0.0, 0.0, 100.0], [-1.0, 10.0, 20.0], [0.0, f64::NAN, 20.0]] {
            let movement = eastward(given);
            assert_eq!((movement.timing, offsets(&movement)), (Timing::Spread, vec![0.0, 50.0, 100.0]));
        }
    }

    #[test]
    fn valid_offsets_are_kept_and_may_lengthen_the_duration() {
        let movement = eastward([10.0, 20.0, 300.0]);
        assert_eq!((movement.duration_ms(), offsets(&movement)), (300.0, vec![10.0, 20.0, 300.0]));
    }
}
