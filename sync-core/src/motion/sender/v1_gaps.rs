//! Lost, repeated and reordered V1 positions, which have no `seq` to show for it.

use super::Arrival;
use crate::anchor::Vec2;
use crate::time::{LocalTime, Millis, Window};

/// A position that comes later than this after the one that overtook it is taken at its word.
const MOST_OVERTAKEN: Millis = 400.0;
const MOST_HOLES: usize = 8;
/// Two strides round a right angle make a step of 1.41, and that is to count as two.
const ROUND_UP: f64 = 0.65;

/// This many holes in a row are no loss, but a lower send rate.
const SLOWER_SENDER: u8 = 4;
/// Up to this many repeats between two moves are an echo: a server that ticks faster than its
/// source sends the same position again. More are a stop.
const LONGEST_ECHO: u8 = 2;
/// Repeats are taken for echoes after about three of them in fifteen moves.
const ECHOES: (f64, f64) = (2.0, 0.93);

/// A step from which positions seem to be missing.
#[derive(Clone, Copy, Debug, Default)]
struct Hole {
    from: Vec2,
    step: Vec2,
    /// How far the player can have gone on the way.
    reach: f64,
    missing: u32,
    until: LocalTime,
}

#[derive(Clone, Debug, Default)]
pub(super) struct V1Gaps {
    /// The recent steps from one message to the next.
    strides: Window<9>,
    holes: [Hole; MOST_HOLES],
    holes_in_a_row: u8,
    repeats_in_a_row: u8,
    /// Rises with each echo between two moves, and fades with moves that have none.
    echoes: f64,
}

impl V1Gaps {
    /// A step twice as long that came twice as late has lost a message. `slots` is how many there
    /// has been time for since the one that ended at `from`.
    pub fn count_missing(&mut self, arrival: &Arrival, from: Vec2, slots: f64) -> u32 {
        let step = arrival.settings.step(from, arrival.last());
        if step == Vec2::ZERO {
            return 0;
        }
        let stride = self.strides.quantile(0.5).unwrap_or(step.length());
        let steps = (step.length() / stride + ROUND_UP).min(slots + ROUND_UP).max(1.0).floor();
        // A count that was too high must not teach a shorter stride, which would confirm it.
        self.strides.push(step.length());
        let missing = steps as u32 - 1;
        self.holes_in_a_row = if missing > 0 { self.holes_in_a_row + 1 } else { 0 };
        if missing > 0 {
            self.holes.rotate_right(1);
            self.holes[0] = Hole {
                from,
                step,
                reach: 1.05 * steps * stride,
                missing,
                until: arrival.now + MOST_OVERTAKEN,
            };
        }
        missing
    }

    pub fn shows_lower_rate(&self) -> bool {
        self.holes_in_a_row >= SLOWER_SENDER
    }

    /// Whether this message tells nothing new, after one that ended at `last`.
    pub fn is_redundant(&mut self, arrival: &Arrival, last: Vec2) -> bool {
        if arrival.last() == last {
            self.repeats_in_a_row = self.repeats_in_a_row.saturating_add(1);
            return self.repeats_in_a_row <= LONGEST_ECHO && self.echoes > ECHOES.0;
        }
        let was_echoed = (1..=LONGEST_ECHO).contains(&std::mem::take(&mut self.repeats_in_a_row));
        self.echoes = self.echoes * ECHOES.1 + f64::from(u8::from(was_echoed));
        self.was_overtaken(arrival)
    }

    /// Whether this is a position that was missed on the way, and would turn the player back.
    fn was_overtaken(&mut self, arrival: &Arrival) -> bool {
        let fits = |hole: &&mut Hole| {
            let point = arrival.settings.step(hole.from, arrival.last());
            let (gone, to_go) = (point.length(), point.distance(hole.step));
            hole.missing > 0
                && arrival.now < hole.until
                && gone + to_go <= hole.reach
                && gone.max(to_go) < hole.step.length()
        };
        self.holes.iter_mut().find(fits).map(|hole| hole.missing -= 1).is_some()
    }
}
