//! Tells a restarted clock from frames that are only out of order.

use crate::DataTime;
use crate::acmi::inheritance::MAX_TRACKED_IDS;
use crate::acmi::warning::MAX_REPORTED;
use crate::acmi::{Map, Warning};
use crate::time::Millis;

/// A restart ends within this of the episode's start. Frames that go back by less may only be out of order.
pub(in crate::acmi) const RESTART_TOLERANCE_MS: Millis = 1000.0;

/// Converts a time to a clock that shows `to` when its own shows `from`.
#[inline]
pub(in crate::acmi) fn shift(time: DataTime, from: DataTime, to: DataTime) -> DataTime {
    // Round to the microsecond, or the sum of two short decimals would print as a long one.
    DataTime::from_secs(((to + (time - from)).as_millis() * 1e3).round() / 1e6)
}

/// Whether two times are the same, apart from the rounding in [`shift`].
pub(in crate::acmi) fn is_same_time(a: DataTime, b: DataTime) -> bool {
    (a - b).abs() <= 1e-3
}

/// How an episode's own times map to the timeline's.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::acmi) enum TimeMapping {
    #[default]
    AsGiven,
    /// The time `from` in the episode is the time `to` on the timeline.
    Shifted { from: DataTime, to: DataTime },
}

impl TimeMapping {
    /// Whether a time of the episode is well before its beginning.
    pub fn precedes(self, time: DataTime) -> bool {
        matches!(self, Self::Shifted { from, .. } if from - time > RESTART_TOLERANCE_MS)
    }

    #[inline]
    pub fn to_timeline(self, time: DataTime) -> DataTime {
        match self {
            Self::AsGiven => time,
            Self::Shifted { from, to } => to.max(shift(time, from, to)),
        }
    }
}

pub(super) enum FrameTime {
    At(DataTime),
    MayRestart,
}

#[derive(Debug, Default)]
pub(super) struct RestartDetector {
    mapping: TimeMapping,
    start: Option<DataTime>,
    now: DataTime,
    /// The time at which each object first moved in this episode, and the latest time.
    moved: Map<u64, (DataTime, DataTime)>,
    count: u64,
}

impl RestartDetector {
    pub fn to_timeline(&self, time: DataTime) -> DataTime {
        self.mapping.to_timeline(time)
    }

    pub fn classify(&self, time: DataTime, newest: Option<DataTime>) -> FrameTime {
        let at = self.to_timeline(time);
        match (newest, self.start) {
            (Some(newest), Some(start)) if at < newest && (at - start).abs() <= RESTART_TOLERANCE_MS => {
                FrameTime::MayRestart
            }
            _ => FrameTime::At(at),
        }
    }

    pub fn enter(&mut self, at: DataTime) {
        // An earlier frame is the start only if time increases after it. A file written backwards has no
        // such frame.
        self.start =
            Some(self.start.map_or(at, |start| if at > self.now { start.min(self.now) } else { start }));
        self.now = at;
    }

    #[inline]
    pub fn record_move(&mut self, id: u64) {
        if let Some((_, last)) = self.moved.get_mut(&id) {
            *last = last.max(self.now);
        } else if self.moved.len() < MAX_TRACKED_IDS {
            self.moved.insert(id, (self.now, self.now));
        }
    }

    /// Whether moving this object, in a frame that went back to the start, means that the clock restarted.
    pub fn is_restart(&self, id: u64, time: DataTime, newest: DataTime) -> bool {
        let at = self.to_timeline(time);
        // A late frame fills a gap. Only a new episode would overwrite the object's first position.
        self.moved.get(&id).is_some_and(|&(first, last)| {
            last > at && (newest - at > RESTART_TOLERANCE_MS || is_same_time(first, at))
        })
    }

    /// Begins an episode. Its time `from` is the time `to` on the timeline.
    pub fn restart(&mut self, from: DataTime, to: DataTime) -> Option<Warning> {
        *self = Self { mapping: TimeMapping::Shifted { from, to }, count: self.count + 1, ..Self::default() };
        (self.count <= MAX_REPORTED).then_some(Warning::Restarted { at: to })
    }

    pub fn summary(&self) -> Option<Warning> {
        (self.count > MAX_REPORTED).then_some(Warning::RestartedMany { count: self.count })
    }
}
