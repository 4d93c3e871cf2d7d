//! Where objects are between their recorded positions, and which of them are near a place.

use std::collections::BTreeSet;

use crate::DataTime;
use crate::acmi::geometry::Vector;
use crate::time::Millis;

/// A search finds everything within this many metres.
const CELL_METRES: f64 = 2500.0;
/// A search ends after this many objects, or a crowd in one place would cost its size squared.
const MAX_FOUND: usize = 256;
/// An object goes on at its last velocity for this long, or for its own update interval if that is longer.
const MAX_EXTRAPOLATION_MS: Millis = 2000.0;

/// An object's last recorded position, and its velocity on the way there.
#[derive(Clone, Copy, Debug)]
pub(super) struct Motion {
    at: DataTime,
    pub position: Vector,
    /// In metres a millisecond.
    velocity: Vector,
    interval: Millis,
}

impl Motion {
    pub fn after(previous: Option<Self>, at: DataTime, position: Vector) -> Self {
        match previous {
            Some(previous) if previous.at < at => {
                let interval = at - previous.at;
                Self { at, position, velocity: (position - previous.position) * (1.0 / interval), interval }
            }
            Some(previous) => Self { position, ..previous },
            None => Self { at, position, velocity: Vector::default(), interval: 0.0 },
        }
    }

    pub fn position_at(&self, at: DataTime) -> Vector {
        // Recorders write nothing for an object that stands, so a long silence is a stop.
        let is_moving = (at - self.at).abs() <= self.interval.max(MAX_EXTRAPOLATION_MS) * 1.5;
        self.position + self.velocity * if is_moving { at - self.at } else { 0.0 }
    }

    /// The least distance to `other`, from the start of this object's last step until `now`.
    pub fn closest_approach(&self, other: &Self, now: DataTime) -> f64 {
        let offset_at = |at| self.position_at(at) - other.position_at(at);
        let least_between = |from: Vector, to: Vector| {
            let step = to - from;
            let share = if step.length() > 0.0 { -from.dot(step) / step.dot(step) } else { 0.0 };
            (from + step * share.clamp(0.0, 1.0)).length()
        };
        let [before, last, present] = [self.at - self.interval, self.at, now].map(offset_at);
        least_between(before, last).min(least_between(last, present))
    }
}

type Cell = [i32; 3];

fn cell_of(position: Vector) -> Cell {
    // The limit leaves room for the neighbours of a cell.
    position.0.map(|metres| (metres / CELL_METRES).floor().clamp(-1e9, 1e9) as i32)
}

/// Finds the lives of the objects near a position.
#[derive(Debug, Default)]
pub(super) struct Grid(BTreeSet<(Cell, u64)>);

impl Grid {
    pub fn relocate(&mut self, life: u64, from: Option<Motion>, to: Option<Motion>) {
        let [from, to] = [from, to].map(|motion| motion.map(|motion| (cell_of(motion.position), life)));
        if from != to {
            from.inspect(|from| _ = self.0.remove(from));
            self.0.extend(to);
        }
    }

    pub fn near(&self, position: Vector) -> impl Iterator<Item = u64> {
        let [x, y, z] = cell_of(position);
        let columns = [x, x - 1, x + 1].into_iter().flat_map(move |x| [y, y - 1, y + 1].map(|y| (x, y)));
        let found =
            columns.flat_map(move |(x, y)| self.0.range(([x, y, z - 1], 0)..=([x, y, z + 1], u64::MAX)));
        found.map(|&(_, life)| life).take(MAX_FOUND)
    }
}
