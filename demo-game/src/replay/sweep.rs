//! Reading a long stretch of history a little in each frame.

use std::ops::Range;
use std::time::{Duration, Instant};

use sync_core::DataTime;
use sync_core::acmi::Error;

const BUDGET: Duration = Duration::from_millis(3);
/// A query reads a whole page however short its span is, so shorter steps would save nothing.
const LEAST_STEP_MS: f64 = 1000.0;

/// Its steps grow or shrink until each takes a few milliseconds, however dense the recording is.
pub struct Sweep {
    /// All before this has been read.
    pub reached: DataTime,
    step_ms: f64,
    least_cost: Duration,
}

impl Sweep {
    pub fn from(reached: DataTime) -> Self {
        Self { reached, step_ms: LEAST_STEP_MS, least_cost: Duration::ZERO }
    }

    /// Returns whether it got there.
    pub fn toward(
        &mut self,
        end: DataTime,
        mut read: impl FnMut(Range<DataTime>) -> Result<(), Error>,
    ) -> Result<bool, Error> {
        let began = Instant::now();
        while self.reached < end && began.elapsed() < BUDGET {
            let (step, is_whole) = (Instant::now(), end - self.reached > self.step_ms);
            let until = if is_whole { self.reached + self.step_ms } else { end };
            read(std::mem::replace(&mut self.reached, until)..until)?;
            let cost = step.elapsed();
            if self.step_ms == LEAST_STEP_MS {
                self.least_cost = cost;
            }
            // Where a page alone is over the budget, short steps would read it again in frame after frame.
            let allowed = BUDGET.max(2 * self.least_cost);
            if cost > 2 * allowed {
                self.step_ms = (self.step_ms / 2.0).max(LEAST_STEP_MS);
            } else if is_whole && cost < allowed {
                self.step_ms *= 2.0;
            }
        }
        Ok(self.reached >= end)
    }
}

pub fn later(a: DataTime, b: DataTime) -> DataTime {
    if a > b { a } else { b }
}

pub fn earlier(a: DataTime, b: DataTime) -> DataTime {
    if a < b { a } else { b }
}
