//! Where to be, to follow a source: how fast its clock runs, and how late and how often frames come.

use super::guess::LONGEST_INTERVAL;
use crate::time::{Lateness, Millis, Window};
use crate::{DataTime, LocalTime};

/// Aircraft come at 10 Hz, each in a frame of its own, so the gap between frames understates theirs.
const LEAST_INTERVAL: Millis = 100.0;
const COVERAGE: f64 = 0.97;
const EXPECTED_MARGIN: Millis = 40.0;
/// For a frame's worth of unevenness at either end.
const HEADROOM: Millis = 20.0;
/// Later than this, the source has paused or stalled, and what was known of transits is void.
const BREAK: Millis = 1000.0;
/// The pace is measured over stretches this long.
const STRETCH: Millis = 1000.0;
/// The playhead's own steering absorbs a smaller difference of pace.
const PACE_TOLERANCE: f64 = 1.08;

/// All spans are in the caller's time, and become data time by the pace.
#[derive(Debug)]
pub(super) struct Edge {
    fixed_delay: Option<Millis>,
    lateness: Lateness,
    gaps: Window<32>,
    interval: Millis,
    /// Data time for each unit of the caller's. A training run or a served file need not keep to 1.
    pace: f64,
    paces: Window<5>,
    stretch: Option<(DataTime, LocalTime)>,
}

impl Edge {
    pub fn new(fixed_delay: Option<Millis>) -> Self {
        Self {
            fixed_delay,
            lateness: Lateness::expecting(EXPECTED_MARGIN),
            gaps: Window::default(),
            interval: 0.0,
            pace: 1.0,
            paces: Window::default(),
            stretch: None,
        }
    }

    pub fn pace(&self) -> f64 {
        self.pace
    }

    /// How far behind the newest frame to be as it arrives, in data time.
    pub fn delay(&self) -> Millis {
        self.pace
            * match self.fixed_delay {
                Some(delay) => self.lateness.typical() + delay,
                None => (self.interval / self.pace).max(LEAST_INTERVAL) + self.lateness.margin() + HEADROOM,
            }
    }

    pub fn target(&self, now: LocalTime) -> Option<DataTime> {
        Some(DataTime::from_millis(self.lateness.edge(now)?.as_millis() * self.pace) - self.delay())
    }

    pub fn note_gap(&mut self, gap: Millis) {
        self.gaps.push(gap.min(LONGEST_INTERVAL));
    }

    /// Learns from a piece of the stream that brought the timeline to `newest`.
    pub fn observe(&mut self, newest: DataTime, now: LocalTime) {
        self.interval = self.gaps.quantile(0.9).unwrap_or_default();
        self.measure_pace(newest, now);
        let sent = DataTime::from_millis(newest.as_millis() / self.pace);
        if self.lateness.edge(now).is_some_and(|edge| edge - sent > BREAK) {
            self.forget_transits();
        }
        self.lateness.observe(sent, now, COVERAGE);
    }

    /// A new connection or a new run has its own offset between the two clocks.
    pub fn rejoin(&mut self) {
        self.forget_transits();
        self.stretch = None;
    }

    fn forget_transits(&mut self) {
        self.lateness = Lateness::expecting(EXPECTED_MARGIN);
    }

    fn measure_pace(&mut self, newest: DataTime, now: LocalTime) {
        let (from, began) = *self.stretch.get_or_insert((newest, now));
        if now - began < STRETCH {
            return;
        }
        self.stretch = Some((newest, now));
        self.paces.push((newest - from) / (now - began));
        // A stall gives one slow stretch and one fast. Only what most of them agree on counts.
        if let Some([low, median, high]) = self.paces.quantiles([0.25, 0.5, 0.75])
            && self.paces.len() >= 3
            && (low > self.pace * PACE_TOLERANCE || high < self.pace / PACE_TOLERANCE)
        {
            let is_real_time = (1.0 / PACE_TOLERANCE..=PACE_TOLERANCE).contains(&median);
            self.pace = if is_real_time { 1.0 } else { median.clamp(1e-3, 1e6) };
            self.forget_transits();
        }
    }
}
