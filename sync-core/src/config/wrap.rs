//! Worlds whose edges join.
//!
//! Paths are kept unwrapped, so that nothing else needs to know: a point is moved next to the one
//! before it on the way in, and folded back on the way out.

use super::Settings;
use crate::anchor::{Vec2, short_way};

impl Settings {
    /// The copy of `point` that is closest to `near`.
    pub(crate) fn unfold(&self, point: Vec2, near: Vec2) -> Vec2 {
        let unfold = |value: f64, near: f64, wrap: Option<[f64; 2]>| match wrap {
            // Whole laps are added, so that equal points stay exactly equal.
            Some([start, end]) => value + (end - start) * ((near - value) / (end - start)).round(),
            None => value,
        };
        Vec2::new(unfold(point.x, near.x, self.wrap_x), unfold(point.y, near.y, self.wrap_y))
    }

    /// The copy of `point` that is inside the world.
    #[inline]
    pub(crate) fn fold(&self, point: Vec2) -> Vec2 {
        if self.wrap_x.is_none() && self.wrap_y.is_none() { point } else { self.fold_wrapped(point) }
    }

    #[inline(never)]
    fn fold_wrapped(&self, point: Vec2) -> Vec2 {
        let fold = |value: f64, wrap: Option<[f64; 2]>| {
            wrap.map_or(value, |[start, end]| start + (value - start).rem_euclid(end - start))
        };
        Vec2::new(fold(point.x, self.wrap_x), fold(point.y, self.wrap_y))
    }

    /// The short way from one point to another.
    pub(crate) fn step(&self, from: Vec2, to: Vec2) -> Vec2 {
        let step = |change, wrap: Option<[f64; 2]>| {
            wrap.map_or(change, |[start, end]| short_way(change, end - start))
        };
        Vec2::new(step(to.x - from.x, self.wrap_x), step(to.y - from.y, self.wrap_y))
    }
}
