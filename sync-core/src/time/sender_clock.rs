//! Converting between a sender's timestamps and the time that the playhead runs on.

use super::{ClockFit, DataTime, LocalTime};

/// One timestamp, its place on the timeline, and the rate from there on.
#[derive(Clone, Copy, Debug)]
struct Epoch {
    t: DataTime,
    at: DataTime,
    rate: f64,
}

/// The timeline runs at the rate of our own clock. A sender's `t` may count seconds or ticks, run in
/// slow motion, or step.
#[derive(Clone, Debug)]
pub(crate) struct SenderClock {
    epoch: Option<Epoch>,
    newest: Option<(DataTime, LocalTime)>,
    /// It is boxed because frames read only the epoch, and a crowd's frame is bound by memory.
    fit: Box<ClockFit>,
}

impl Default for SenderClock {
    fn default() -> Self {
        Self { epoch: None, newest: None, fit: ClockFit::new(Some(1.0)).into() }
    }
}

impl SenderClock {
    /// Milliseconds of our time for each unit of `t`.
    pub fn rate(&self) -> f64 {
        self.epoch.map_or(self.fitted_rate(), |epoch| epoch.rate)
    }

    /// The rate that takes over at the next call of `follow`.
    pub fn fitted_rate(&self) -> f64 {
        self.fit.rate().unwrap_or(1.0)
    }

    pub fn is_settled(&self) -> bool {
        self.fit.is_settled()
    }

    pub fn to_timeline(&self, t: DataTime) -> Option<DataTime> {
        self.epoch.map(|epoch| epoch.at + (t - epoch.t) * epoch.rate)
    }

    #[inline]
    pub fn to_timestamp(&self, at: DataTime) -> Option<DataTime> {
        self.epoch.map(|epoch| epoch.t + (at - epoch.at) / epoch.rate)
    }

    /// Learns from something that was sent at `t`, and arrived at `now`.
    pub fn observe(&mut self, t: DataTime, now: LocalTime) {
        match self.newest {
            // Another sender on this clock has already reported a later moment.
            Some((newest, _)) if t <= newest => return,
            Some((newest, arrived)) => self.fit.record(t - newest, now - arrived),
            None => self.fit.skip_gap(),
        }
        self.newest = Some((t, now));
    }

    /// Takes up the fitted rate from `t` on, which stays at `at`.
    pub fn follow(&mut self, t: DataTime, at: DataTime) {
        if self.epoch.is_none_or(|epoch| epoch.rate != self.fitted_rate()) {
            self.epoch = Some(Epoch { t, at, rate: self.fitted_rate() });
        }
    }

    /// Puts `t` at `at`, for a clock that is new or has stepped.
    pub fn reset(&mut self, t: DataTime, at: DataTime) {
        self.epoch = None;
        self.newest = self.newest.filter(|&(newest, _)| newest <= t);
        self.follow(t, at);
    }
}
