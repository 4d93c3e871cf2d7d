//! Telling a clock that restarts from frames that are only out of order.

use crate::DataTime;
use crate::acmi::warning::NAMED;
use crate::acmi::{Map, Warning};
use crate::time::Millis;

/// A restart goes back by more than this, to within this of the run's start.
pub(in crate::acmi) const SLACK: Millis = 1000.0;
/// A new run begins with the ids that the old one began with, so the later ones need not be kept.
const MOST_IDS: usize = 1 << 16;

/// How a run's own times map to the timeline's.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::acmi) enum Clock {
    #[default]
    AsGiven,
    /// The run's time `from` is the timeline's `to`.
    Shifted { from: DataTime, to: DataTime },
}

impl Clock {
    /// Whether a time of the run is well before its beginning.
    pub fn precedes(self, time: DataTime) -> bool {
        matches!(self, Self::Shifted { from, .. } if from - time > SLACK)
    }

    #[inline]
    pub fn place(self, time: DataTime) -> DataTime {
        match self {
            Self::AsGiven => time,
            // To the microsecond, or the sum of two short decimals would be a long one.
            Self::Shifted { from, to } => {
                to.max(DataTime::from_secs(((to + (time - from)).as_millis() * 1e3).round() / 1e6))
            }
        }
    }
}

pub(super) enum Verdict {
    At(DataTime),
    MayRestart,
}

#[derive(Debug, Default)]
pub(super) struct Runs {
    clock: Clock,
    start: Option<DataTime>,
    now: DataTime,
    /// The latest time at which each id was placed in this run.
    placed: Map<u64, DataTime>,
    restarts: u64,
}

impl Runs {
    pub fn place(&self, time: DataTime) -> DataTime {
        self.clock.place(time)
    }

    pub fn judge(&self, time: DataTime, newest: Option<DataTime>) -> Verdict {
        let at = self.place(time);
        match (newest, self.start) {
            (Some(newest), Some(start)) if newest - at > SLACK && (at - start).abs() <= SLACK => {
                Verdict::MayRestart
            }
            _ => Verdict::At(at),
        }
    }

    pub fn enter(&mut self, at: DataTime) {
        // An earlier frame is the start only if time goes on from it. In a file written backwards, none is.
        self.start =
            Some(self.start.map_or(at, |start| if at > self.now { start.min(self.now) } else { start }));
        self.now = at;
    }

    #[inline]
    pub fn note_placed(&mut self, id: u64) {
        if let Some(last) = self.placed.get_mut(&id) {
            *last = last.max(self.now);
        } else if self.placed.len() < MOST_IDS {
            self.placed.insert(id, self.now);
        }
    }

    pub fn was_placed_after(&self, id: u64, time: DataTime) -> bool {
        self.placed.get(&id).is_some_and(|&last| last > self.place(time))
    }

    /// Begins a run whose time `from` is the timeline's `to`.
    pub fn restart(&mut self, from: DataTime, to: DataTime) -> Option<Warning> {
        *self = Self { clock: Clock::Shifted { from, to }, restarts: self.restarts + 1, ..Self::default() };
        (self.restarts <= NAMED).then_some(Warning::Restarted { at: to })
    }

    pub fn summary(&self) -> Option<Warning> {
        (self.restarts > NAMED).then_some(Warning::RestartedMany { count: self.restarts })
    }
}
