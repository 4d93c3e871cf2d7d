//! How often a sender sends.

use super::{Millis, Window};

/// The interval that is assumed until a sender has shown its own.
const DEFAULT_INTERVAL_MS: Millis = 100.0;
/// This many gaps in a row, all longer or all shorter by this factor, are a new send rate
/// (`keeps_its_pace_when_numbered_points_come_less_often`). Fewer could be lost messages.
const NEW_RATE_GAPS: u8 = 4;
const NEW_RATE_FACTOR: f64 = 1.4;
/// A longer gap is a pause, however often it recurs.
const MAX_INTERVAL_MS: Millis = 2000.0;

#[derive(Clone, Debug)]
pub(crate) struct SendInterval {
    gaps: Window<20>,
    interval: Millis,
    run: Option<Run>,
}

/// Gaps in a row that all disagree in the same way with the interval that held before them.
#[derive(Clone, Copy, Debug)]
struct Run {
    old_interval: Millis,
    /// The gap that is nearest to the old interval.
    new_interval: Millis,
    gaps: u8,
}

impl Default for SendInterval {
    fn default() -> Self {
        Self { gaps: Window::default(), interval: DEFAULT_INTERVAL_MS, run: None }
    }
}

impl SendInterval {
    pub fn get(&self) -> Millis {
        self.interval
    }

    /// The interval, if there has been a gap to measure it by.
    pub fn measured(&self) -> Option<Millis> {
        (self.gaps.len() > 0).then_some(self.interval)
    }

    /// Learns from the time between two messages.
    pub fn observe(&mut self, gap: Millis) {
        self.gaps.push(gap);
        // The buffer must cover the longer gaps of a sender whose gaps vary, as with news and heartbeats.
        self.interval = self.gaps.quantile(0.75).unwrap_or(gap);
    }

    /// Tells whether this gap completes a run that shows a new send rate, and if so takes that up.
    pub fn detect_new_rate(&mut self, gap: Millis) -> bool {
        let extend = |run: Run| {
            let (shorter, longer) = (run.new_interval.min(gap), run.new_interval.max(gap));
            let is_slower = shorter > run.old_interval * NEW_RATE_FACTOR && longer <= MAX_INTERVAL_MS;
            let is_faster = longer < run.old_interval / NEW_RATE_FACTOR;
            let new_interval = if is_slower { shorter } else { longer };
            (is_slower || is_faster).then_some(Run { new_interval, gaps: run.gaps + 1, ..run })
        };
        let first = Run { old_interval: self.interval, new_interval: gap, gaps: 0 };
        self.run = self.run.and_then(extend).or_else(|| extend(first));
        let Some(run) = self.run.take_if(|run| run.gaps == NEW_RATE_GAPS) else { return false };
        (self.gaps, self.interval) = (Window::default(), run.new_interval);
        self.gaps.push(run.new_interval);
        true
    }
}
