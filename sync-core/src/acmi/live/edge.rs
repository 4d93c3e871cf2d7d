//! The live edge of a source: what the playout clock needs to know in order to follow it.

use super::extrapolator::MAX_INTERVAL_MS;
use crate::time::{Buffer, ClockFit, DelayPolicy, Drive, MAX_LAG_MS, Millis, Playhead, PlayoutClock, Window};
use crate::{DataTime, LocalTime};

/// Aircraft come at 10 Hz, each in a frame of its own, so the gap between frames understates theirs.
const MIN_INTERVAL_MS: Millis = 100.0;
/// A viewer minds lag less than a player does.
const DELAY_POLICY: DelayPolicy = DelayPolicy { coverage: 0.97, headroom: 20.0 };
/// For the same reason it catches up gently.
const MAX_STEERING: f64 = 0.12;
const EXPECTED_MARGIN_MS: Millis = 40.0;
/// The playout clock's own steering absorbs a smaller difference of pace.
const PACE_TOLERANCE: f64 = 0.04;

#[derive(Debug)]
pub(super) struct Edge {
    fixed_delay: Option<Millis>,
    clock: PlayoutClock,
    /// A training run or a served file need not keep to real time.
    fit: ClockFit,
    last_arrival: Option<(DataTime, LocalTime)>,
    gaps: Window<32>,
    /// In data time.
    interval: Millis,
}

impl Edge {
    pub fn new(fixed_delay: Option<Millis>) -> Self {
        Self {
            fixed_delay,
            clock: PlayoutClock::new(1.0, EXPECTED_MARGIN_MS),
            fit: ClockFit::new(Some(1.0)),
            last_arrival: None,
            gaps: Window::default(),
            interval: 0.0,
        }
    }

    /// Data time for each unit of the caller's time.
    pub fn pace(&self) -> f64 {
        self.clock.pace()
    }

    /// How far behind the newest frame to be as it arrives, in data time.
    pub fn delay(&self) -> Millis {
        self.local_delay() * self.pace()
    }

    fn local_delay(&self) -> Millis {
        match self.fixed_delay {
            Some(delay) => self.clock.lateness.typical() + delay,
            None => self.clock.adaptive_delay(
                (self.interval / self.pace()).max(MIN_INTERVAL_MS),
                1.0,
                DELAY_POLICY,
            ),
        }
    }

    pub fn target(&self, now: LocalTime) -> Option<DataTime> {
        self.clock.target(now, Some(self.local_delay())).filter(|_| now.is_usable())
    }

    /// The playhead never passes the newest frame. Only an object that is behind it is extrapolated.
    pub fn drive(&mut self, playhead: &Playhead, now: LocalTime, newest: DataTime, max_lag: Millis) -> Drive {
        let buffer = Buffer {
            delay: Some(self.local_delay()),
            max_steering: MAX_STEERING,
            max_lag,
            newest,
            underrun: newest,
            max_extrapolation: 0.0,
            idle_until: DataTime::EARLIEST,
        };
        self.clock.drive(playhead, now, &buffer).0
    }

    pub fn note_gap(&mut self, gap: Millis) {
        self.gaps.push(gap.min(MAX_INTERVAL_MS));
    }

    /// Learns from a piece of the stream that brought the timeline to `newest`.
    pub fn observe(&mut self, newest: DataTime, now: LocalTime) {
        self.interval = self.gaps.quantile(0.9).unwrap_or_default();
        if let Some((before, arrived)) = self.last_arrival.replace((newest, now)) {
            self.fit.record(newest - before, now - arrived);
        }
        let pace = self.fit.rate().map_or(1.0, f64::recip);
        if (pace / self.pace() - 1.0).abs() > PACE_TOLERANCE {
            self.clock = PlayoutClock::new(pace, EXPECTED_MARGIN_MS);
        }
        let sent = DataTime::from_millis(newest.as_millis() / self.pace());
        // The source has paused or stalled, so what was known of its transit times no longer holds.
        if self.clock.lateness.edge(now).is_some_and(|edge| edge - sent > MAX_LAG_MS) {
            self.clock = PlayoutClock::new(self.pace(), EXPECTED_MARGIN_MS);
        }
        self.clock.lateness.observe(sent, now, DELAY_POLICY.coverage);
    }

    /// A new connection or a new episode has its own offset between the two clocks.
    pub fn rejoin(&mut self) {
        self.clock = PlayoutClock::new(self.pace(), EXPECTED_MARGIN_MS);
        self.fit.skip_gap();
        self.last_arrival = None;
    }
}
