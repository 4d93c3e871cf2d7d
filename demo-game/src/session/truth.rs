//! Where a player really was.

use std::collections::VecDeque;

use sync_core::{LocalTime, Vec2};

/// Longer than any lag that is measured, with the stretch that it is measured over.
const KEPT_MS: f64 = 6000.0;

#[derive(Default)]
pub struct Truth {
    places: VecDeque<(LocalTime, Vec2)>,
}

impl Truth {
    pub fn record(&mut self, now: LocalTime, position: Vec2) {
        while self.places.get(1).is_some_and(|&(at, _)| now - at > KEPT_MS) {
            self.places.pop_front();
        }
        self.places.push_back((now, position));
    }

    /// Outside what is kept, the nearest end.
    pub fn at(&self, time: LocalTime) -> Vec2 {
        along(&self.places, time).unwrap_or_default()
    }
}

/// The place at `time` on the straight lines between timed places, which are in order.
pub fn along(places: &VecDeque<(LocalTime, Vec2)>, time: LocalTime) -> Option<Vec2> {
    let next = places.partition_point(|&(at, _)| at <= time);
    match (places.get(next.wrapping_sub(1)), places.get(next)) {
        (Some(&(start, from)), Some(&(end, to))) => {
            Some(from + (to - from) * ((time - start) / (end - start)))
        }
        (before, after) => before.or(after).map(|&(_, place)| place),
    }
}
