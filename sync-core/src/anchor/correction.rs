//! An error that decays, so that new data never moves what is drawn at once.

use super::{Difference, Vec2};
use crate::time::Millis;

/// A position's error decays over this many times as long as the player would take to walk it.
const DECAY_PER_TRAVEL: f64 = 4.0;
/// A slower decay is smoother, but strays from the true path for longer (`path/keys/mobile`).
const MIN_DECAY_MS: Millis = 550.0;
/// Even a long way is made up within this time (`does_not_snap_when_far_but_fresh`).
const MAX_DECAY_MS: Millis = 2000.0;

/// What is drawn minus what the data says. It eases out, and ends at a known time.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Correction<V: Difference> {
    /// The share of the decay that is left.
    remaining: f64,
    duration: Millis,
    offset: V::Offset,
}

impl<V: Difference> Default for Correction<V> {
    fn default() -> Self {
        Self { remaining: 0.0, duration: 0.0, offset: V::Offset::default() }
    }
}

impl<V: Difference + Copy + PartialEq> Correction<V> {
    #[inline]
    pub fn is_active(&self) -> bool {
        self.remaining > 0.0
    }

    /// What to draw, where the data says `value`.
    #[inline]
    pub fn apply(&self, value: V) -> V {
        if self.is_active() { value.plus(&self.offset, self.remaining * self.remaining) } else { value }
    }

    /// Keeps what is drawn as it was, although the data changed from `before` to `after`.
    pub fn absorb(&mut self, before: V, after: V, duration: Millis) {
        if before != after {
            *self = Self { remaining: 1.0, duration, offset: self.apply(before).minus(&after) };
        }
    }

    #[inline]
    pub fn decay(&mut self, elapsed: Millis) {
        if self.is_active() {
            self.remaining = (self.remaining - elapsed / self.duration).max(0.0);
        }
    }
}

impl Correction<Vec2> {
    pub fn offset(&self) -> Vec2 {
        self.apply(Vec2::ZERO)
    }

    /// How fast it moves what is drawn, per millisecond.
    pub fn speed(&self) -> f64 {
        if self.is_active() { 2.0 * self.offset.length() * self.remaining / self.duration } else { 0.0 }
    }

    /// Like `absorb`, over a time that suits a player who moves at `speed` per millisecond.
    pub fn absorb_at_speed(&mut self, before: Vec2, after: Vec2, speed: f64) {
        let travel = self.apply(before).distance(after) / speed;
        self.absorb(before, after, (DECAY_PER_TRAVEL * travel).clamp(MIN_DECAY_MS, MAX_DECAY_MS));
    }
}
