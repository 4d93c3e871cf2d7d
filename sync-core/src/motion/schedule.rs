//! What waits for an entity's playhead beside its path: cues, data and the animation key.

use std::collections::VecDeque;

use crate::anchor::Anchor;
use crate::time::{DataTime, Millis};

/// A value that is never blended, and those that will replace it.
pub(super) struct Held<V> {
    pub current: Option<V>,
    pending: VecDeque<Anchor<V>>,
}

impl<V> Held<V> {
    const NONE: Self = Self { current: None, pending: VecDeque::new() };

    /// The value that holds once all have been shown.
    pub fn newest(&self) -> Option<&V> {
        self.pending.back().map(|last| &last.value).or(self.current.as_ref())
    }

    /// Values that another replaces before `horizon` would never be seen, and are dropped.
    pub fn push(&mut self, at: DataTime, value: V, horizon: DataTime, max_len: usize) {
        let at = self.pending.back().map_or(at, |last| at.max(last.at));
        self.pending.push_back(Anchor { at, value });
        while self.pending.get(1).is_some_and(|second| second.at <= horizon || self.pending.len() > max_len) {
            self.pending.pop_front();
        }
    }

    /// Tells whether the value changed. The first one does not wait, so that nobody is drawn without it.
    #[inline]
    pub fn advance(&mut self, shown: DataTime) -> bool {
        let mut has_changed = false;
        while let Some(next) = self.pending.pop_front_if(|next| next.at <= shown || self.current.is_none()) {
            (self.current, has_changed) = (Some(next.value), true);
        }
        has_changed
    }
}

pub(super) struct Schedule<C, D> {
    pub cues: VecDeque<Anchor<C>>,
    pub data: Held<D>,
    pub animation: Held<Box<str>>,
}

impl<C, D> Default for Schedule<C, D> {
    fn default() -> Self {
        Self { cues: VecDeque::new(), data: Held::NONE, animation: Held::NONE }
    }
}

impl<C, D> Schedule<C, D> {
    pub fn add_cue(&mut self, at: DataTime, cue: C) {
        self.cues.insert(self.cues.partition_point(|earlier| earlier.at <= at), Anchor { at, value: cue });
    }

    pub fn shift(&mut self, after: DataTime, by: Millis) {
        self.cues.iter_mut().for_each(|cue| shift(&mut cue.at, after, by));
        self.data.pending.iter_mut().for_each(|data| shift(&mut data.at, after, by));
        self.animation.pending.iter_mut().for_each(|key| shift(&mut key.at, after, by));
    }
}

/// Moves a moment that is later than `after`, but never to before it.
pub(super) fn shift(at: &mut DataTime, after: DataTime, by: Millis) {
    if *at > after {
        *at = (*at + by).max(after);
    }
}
