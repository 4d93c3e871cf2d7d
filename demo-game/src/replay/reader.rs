//! Reads a long span of history a little at a time, so that no frame takes long.

use std::ops::Range;
use std::time::{Duration, Instant};

use sync_core::DataTime;
use sync_core::acmi::Error;

const BUDGET: Duration = Duration::from_millis(3);
/// A query reads a whole page however short its span is, so shorter steps would save nothing.
const MIN_STEP_MS: f64 = 1000.0;

/// Its steps grow or shrink until each takes a few milliseconds, however dense the recording is.
pub struct IncrementalReader {
    /// Everything before this time has been read.
    pub reached: DataTime,
    step_ms: f64,
    min_step_cost: Duration,
}

impl IncrementalReader {
    pub fn from(reached: DataTime) -> Self {
        Self { reached, step_ms: MIN_STEP_MS, min_step_cost: Duration::ZERO }
    }

    /// Reads toward `end` until the time budget is used. Returns whether it got there.
    pub fn read_toward(
        &mut self,
        end: DataTime,
        mut read: impl FnMut(Range<DataTime>) -> Result<(), Error>,
    ) -> Result<bool, Error> {
        let began = Instant::now();
        while self.reached < end && began.elapsed() < BUDGET {
            let (step, is_full_step) = (Instant::now(), end - self.reached > self.step_ms);
            let until = if is_full_step { self.reached + self.step_ms } else { end };
            read(std::mem::replace(&mut self.reached, until)..until)?;
            let cost = step.elapsed();
            if self.step_ms == MIN_STEP_MS {
                self.min_step_cost = cost;
            }
            // If one page alone exceeds the budget, short steps would only read it again in every frame.
            let allowed = BUDGET.max(2 * self.min_step_cost);
            if cost > 2 * allowed {
                self.step_ms = (self.step_ms / 2.0).max(MIN_STEP_MS);
            } else if is_full_step && cost < allowed {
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
