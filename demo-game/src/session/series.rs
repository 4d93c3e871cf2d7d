//! The last few seconds of something.

use std::collections::VecDeque;

use sync_core::LocalTime;

/// Timed values, oldest first, of which those over `KEPT_MS` old are forgotten.
pub struct Series<T, const KEPT_MS: u32>(VecDeque<(LocalTime, T)>);

impl<T, const KEPT_MS: u32> Default for Series<T, KEPT_MS> {
    fn default() -> Self {
        Self(VecDeque::new())
    }
}

impl<T, const KEPT_MS: u32> Series<T, KEPT_MS> {
    pub fn push(&mut self, at: LocalTime, value: T) {
        self.forget(at);
        self.0.push_back((at, value));
    }

    pub fn forget(&mut self, now: LocalTime) {
        while self.0.pop_front_if(|(at, _)| now - *at > f64::from(KEPT_MS)).is_some() {}
    }

    pub fn last(&self) -> Option<&(LocalTime, T)> {
        self.0.back()
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &(LocalTime, T)> + ExactSizeIterator + Clone {
        self.0.iter()
    }

    /// Each value that is not in the future, with the share of its time that has passed.
    pub fn aged(&self, now: LocalTime) -> impl Iterator<Item = (f32, &T)> {
        let aged = self.0.iter().map(move |(at, value)| (((now - *at) / f64::from(KEPT_MS)) as f32, value));
        aged.filter(|(age, _)| (0.0..=1.0).contains(age))
    }
}
