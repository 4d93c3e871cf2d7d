//! A player's positions over time.

use std::collections::VecDeque;

use sync_core::{LocalTime, Vec2};

/// Timed positions, joined by straight lines: where a player truly was, or where they were drawn.
#[derive(Clone, Debug, Default)]
pub struct Trajectory(VecDeque<(LocalTime, Vec2)>);

impl Trajectory {
    /// Adds a position. It is ignored unless its time is finite and after the last one's.
    pub fn push(&mut self, at: LocalTime, position: Vec2) {
        if at.as_millis().is_finite() && self.0.back().is_none_or(|&(last, _)| at > last) {
            self.0.push_back((at, position));
        }
    }

    /// Drops the positions before `time`.
    pub fn forget_before(&mut self, time: LocalTime) {
        self.0.drain(..self.0.partition_point(|&(at, _)| at < time));
    }

    /// The position at `time`, or the nearest end if `time` is outside. `None` if it is empty.
    pub fn position_at(&self, time: LocalTime) -> Option<Vec2> {
        let next = self.0.partition_point(|&(at, _)| at <= time);
        match (self.0.get(next.wrapping_sub(1)), self.0.get(next)) {
            (Some(&(start, from)), Some(&(end, to))) => {
                Some(from + (to - from) * ((time - start) / (end - start)))
            }
            (before, after) => before.or(after).map(|&(_, position)| position),
        }
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (LocalTime, Vec2)> {
        self.0.iter().copied()
    }
}

impl FromIterator<(LocalTime, Vec2)> for Trajectory {
    fn from_iter<I: IntoIterator<Item = (LocalTime, Vec2)>>(points: I) -> Self {
        let mut trajectory = Self::default();
        points.into_iter().for_each(|(at, position)| trajectory.push(at, position));
        trajectory
    }
}
