//! Values in order of time, and the pair that surrounds a moment.

use std::collections::VecDeque;

use super::Blend;
use crate::time::{DataTime, Millis};

/// A lookup tries this many anchors from the cursor before it searches. Two usual messages have as many.
const NEARBY: usize = 10;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Anchor<V> {
    pub at: DataTime,
    pub value: V,
}

/// Where a moment falls among a track's anchors.
#[derive(Debug, PartialEq)]
pub(crate) enum Span<'a, V> {
    Empty,
    Before(&'a Anchor<V>),
    /// From the first, inclusive, to the second, exclusive: never of zero length.
    Between(&'a Anchor<V>, &'a Anchor<V>),
    After(&'a Anchor<V>),
}

impl<V: Blend + Clone> Span<'_, V> {
    /// Blended between anchors, and held outside them.
    pub fn value(&self, at: DataTime) -> Option<V> {
        match self {
            Self::Empty => None,
            Self::Before(only) | Self::After(only) => Some(only.value.clone()),
            Self::Between(from, to) => Some(from.value.blend(&to.value, (at - from.at) / (to.at - from.at))),
        }
    }
}

impl<V: PartialEq> Span<'_, V> {
    /// Until when the value stays as it is. That is already past if it is changing.
    #[inline]
    pub fn constant_until(&self) -> DataTime {
        match self {
            Self::Empty | Self::After(_) => DataTime::LATEST,
            Self::Before(first) => first.at,
            Self::Between(from, to) if from.value == to.value => to.at,
            Self::Between(..) => DataTime::EARLIEST,
        }
    }
}

/// Anchors in order of time. Two at the same time make a step: from then on the second holds.
#[derive(Clone, Debug)]
pub(crate) struct Track<V> {
    anchors: VecDeque<Anchor<V>>,
    /// How many anchors the last `span` had passed. Only a hint: any value gives right answers.
    cursor: usize,
}

impl<V> Default for Track<V> {
    fn default() -> Self {
        Self { anchors: VecDeque::new(), cursor: 0 }
    }
}

impl<V> Track<V> {
    pub fn len(&self) -> usize {
        self.anchors.len()
    }

    pub fn first(&self) -> Option<&Anchor<V>> {
        self.anchors.front()
    }

    pub fn last(&self) -> Option<&Anchor<V>> {
        self.anchors.back()
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &Anchor<V>> + Clone {
        self.anchors.iter()
    }

    /// The anchors from the one in force at `at`.
    pub fn iter_from(&self, at: DataTime) -> impl Iterator<Item = &Anchor<V>> + Clone {
        self.anchors.range(self.passed(at).saturating_sub(1)..)
    }

    pub fn count_after(&self, at: DataTime) -> usize {
        self.anchors.len() - self.passed(at)
    }

    /// O(1) while `at` moves forward by a few anchors, and O(log n) otherwise.
    #[inline]
    pub fn span(&mut self, at: DataTime) -> Span<'_, V> {
        self.cursor = self.passed(at);
        self.span_after(self.cursor)
    }

    /// Like `span`, for a look to the side that should not move the cursor.
    pub fn peek(&self, at: DataTime) -> Span<'_, V> {
        self.span_after(self.passed(at))
    }

    #[inline]
    fn span_after(&self, passed: usize) -> Span<'_, V> {
        match (self.anchors.get(passed.wrapping_sub(1)), self.anchors.get(passed)) {
            (Some(from), Some(to)) => Span::Between(from, to),
            (Some(last), None) => Span::After(last),
            (None, Some(first)) => Span::Before(first),
            (None, None) => Span::Empty,
        }
    }

    #[inline]
    fn passed(&self, at: DataTime) -> usize {
        let is_passed = |index: usize| self.anchors.get(index).is_some_and(|anchor| anchor.at <= at);
        if (self.cursor == 0 || is_passed(self.cursor - 1))
            && let Some(next) = (self.cursor..self.cursor + NEARBY).find(|&index| !is_passed(index))
        {
            return next;
        }
        self.anchors.partition_point(|anchor| anchor.at <= at)
    }

    /// Forgets the anchors at and after `from`.
    pub fn truncate(&mut self, from: DataTime) {
        while self.anchors.back().is_some_and(|last| last.at >= from) {
            self.anchors.pop_back();
        }
    }

    /// Forgets the anchors that no moment from `horizon` on needs, and the oldest beyond `max_len`.
    pub fn prune(&mut self, horizon: DataTime, max_len: usize) {
        while self.anchors.len() > max_len || self.anchors.get(1).is_some_and(|second| second.at <= horizon) {
            self.anchors.pop_front();
            self.cursor = self.cursor.saturating_sub(1);
        }
    }

    /// Appends an anchor as it is, or replaces the last if that has the same time.
    #[cfg(feature = "acmi")]
    pub fn put(&mut self, anchor: Anchor<V>) {
        self.truncate(anchor.at);
        self.anchors.push_back(anchor);
    }

    /// Moves the anchors that are later than `after` in time, but never to before it.
    pub fn shift(&mut self, after: DataTime, by: Millis) {
        for anchor in self.anchors.iter_mut().rev().take_while(|anchor| anchor.at > after) {
            anchor.at = (anchor.at + by).max(after);
        }
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut V> {
        self.anchors.iter_mut().map(|anchor| &mut anchor.value)
    }
}

impl<V: PartialEq> Track<V> {
    /// Appends an anchor, no earlier than the last. A run of equal values keeps only its two ends,
    /// so a standstill of any length is one span.
    pub fn push(&mut self, at: DataTime, value: V) {
        let mut newest_first = self.anchors.iter_mut().rev();
        let (last, before) = (newest_first.next(), newest_first.next());
        let at = last.as_ref().map_or(at, |last| at.max(last.at));
        match last {
            Some(last)
                if last.value == value && (last.at == at || before.is_some_and(|b| b.value == value)) =>
            {
                last.at = at;
            }
            _ => {
                // Doubling would leave most of a player's memory unused.
                if self.anchors.len() == self.anchors.capacity() {
                    self.anchors.reserve_exact((self.anchors.len() / 4).max(8));
                }
                self.anchors.push_back(Anchor { at, value });
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(millis: f64) -> DataTime {
        DataTime::from_millis(millis)
    }

    fn track(anchors: &[(f64, f64)]) -> Track<f64> {
        let mut track = Track::default();
        for &(time, value) in anchors {
            track.push(at(time), value);
        }
        track
    }

    fn values<const N: usize>(track: &mut Track<f64>, times: [f64; N]) -> [f64; N] {
        times.map(|time| track.span(at(time)).value(at(time)).unwrap())
    }

    #[test]
    fn blends_between_anchors_and_holds_outside_in_any_order_of_asking() {
        let ramp: Vec<_> = (0..50).map(|i| (f64::from(i) * 10.0, f64::from(i))).collect();
        let asked = [-5.0, 5.0, 15.0, 455.0, 125.0, 900.0, 0.0];
        assert_eq!(values(&mut track(&ramp), asked), [0.0, 0.5, 1.5, 45.5, 12.5, 49.0, 0.0]);
        assert_eq!(Track::<f64>::default().span(at(0.0)), Span::Empty);
    }

    #[test]
    fn two_anchors_at_one_time_are_a_step() {
        let mut track = track(&[(0.0, 0.0), (10.0, 1.0), (10.0, 100.0), (20.0, 102.0)]);
        assert_eq!(values(&mut track, [5.0, 10.0, 15.0]), [0.5, 100.0, 101.0]);
    }

    #[test]
    fn a_standstill_is_one_span() {
        let track = track(&[(0.0, 1.0), (10.0, 1.0), (20.0, 1.0), (30.0, 1.0), (40.0, 2.0)]);
        assert_eq!(track.peek(at(5.0)).constant_until(), at(30.0));
        assert_eq!(track.peek(at(35.0)).constant_until(), DataTime::EARLIEST);
    }

    #[test]
    fn pruning_keeps_what_the_horizon_needs_and_truncating_what_came_before() {
        let mut track = track(&[(0.0, 0.0), (10.0, 1.0), (20.0, 2.0), (30.0, 3.0)]);
        values(&mut track, [35.0]);
        track.prune(at(15.0), usize::MAX);
        track.truncate(at(30.0));
        assert_eq!(values(&mut track, [0.0, 15.0, 35.0]), [1.0, 1.5, 2.0]);
    }
}
