//! A sliding window of timed values.

use std::collections::VecDeque;

use sync_core::LocalTime;

/// Timed values, oldest first. Those that are over `KEPT_MS` old are dropped.
pub struct Series<T, const KEPT_MS: u32>(VecDeque<(LocalTime, T)>);

impl<T, const KEPT_MS: u32> Default for Series<T, KEPT_MS> {
    fn default() -> Self {
        Self(VecDeque::new())
    }
}

impl<T, const KEPT_MS: u32> Series<T, KEPT_MS> {
    pub fn push(&mut self, at: LocalTime, value: T) {
        while self.0.pop_front_if(|(then, _)| at - *then > f64::from(KEPT_MS)).is_some() {}
        self.0.push_back((at, value));
    }

    pub fn last(&self) -> Option<&(LocalTime, T)> {
        self.0.back()
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &(LocalTime, T)> + ExactSizeIterator + Clone {
        self.0.iter()
    }

    pub fn iter_mut(&mut self) -> impl DoubleEndedIterator<Item = &mut (LocalTime, T)> {
        self.0.iter_mut()
    }

    /// Yields each value that is not in the future, with its age as a share of `KEPT_MS`.
    pub fn aged(&self, now: LocalTime) -> impl Iterator<Item = (f32, &T)> {
        let aged = self.0.iter().map(move |(at, value)| (((now - *at) / f64::from(KEPT_MS)) as f32, value));
        aged.filter(|(age, _)| (0.0..=1.0).contains(age))
    }
}
