//! Limits the work in one frame, as measured by the caller's clock.

use crate::LocalTime;
use crate::time::Millis;

pub(in crate::acmi) struct Budget<'a> {
    clock: &'a mut dyn FnMut() -> LocalTime,
    pub began: LocalTime,
    last: LocalTime,
    /// The longest time between two readings of the clock, which estimates the cost of one more step.
    step: Millis,
}

impl<'a> Budget<'a> {
    pub fn new(clock: &'a mut dyn FnMut() -> LocalTime) -> Self {
        let began = clock();
        Self { clock, began, last: began, step: 0.0 }
    }

    /// The time since the clock was last read.
    pub fn lap(&mut self) -> Millis {
        let now = (self.clock)();
        let lap = now - std::mem::replace(&mut self.last, now);
        self.step = self.step.max(lap);
        lap
    }

    /// Whether one more step would end within `allowed` of the beginning.
    pub fn has_time(&mut self, allowed: Millis) -> bool {
        self.lap();
        self.last - self.began + self.step <= allowed
    }
}
