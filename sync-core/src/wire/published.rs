//! What a relay keeps of one player: their order, their clock and their last word.

use super::movement::Packed;
use super::settle::Settler;
use crate::anchor::Track;
use crate::protocol::{Movement, Order, Point, SeqGate};
use crate::time::{DataTime, Lateness, LocalTime, Millis};

/// An offset this close to the best estimate is left alone, so that jitter never moves it.
const CLOSE_ENOUGH: Millis = 25.0;
/// A worse one is moved by this much a message, which no watcher can see.
const SLEW: Millis = 0.25;
/// One that is wrong by this much belongs to a clock that stepped.
const STEP: Millis = 1000.0;
/// A V1 order does not say how long it takes. After this long a newcomer is shown its end.
const V1_UNDER_WAY: Millis = 1000.0;

/// Maps a sender's `t` to the relay's clock.
#[derive(Debug)]
struct ClockMap {
    lateness: Lateness,
    offset: Option<Millis>,
    last_t: DataTime,
}

impl ClockMap {
    fn new() -> Self {
        Self { lateness: Lateness::expecting(0.0), offset: None, last_t: DataTime::EARLIEST }
    }

    fn map(&mut self, t: DataTime, movement: &Movement, now: LocalTime) -> DataTime {
        if t < self.last_t - STEP {
            *self = Self::new();
        }
        self.last_t = t;
        self.lateness.observe(if movement.may_be_planned() { t } else { t + movement.duration }, now, 0.5);
        let best = self.lateness.edge(now).map_or(0.0, |edge| now.as_millis() - edge.as_millis());
        let offset = match self.offset.map(|offset| (offset, best - offset)) {
            Some((offset, error)) if error.abs() <= CLOSE_ENOUGH => offset,
            Some((offset, error)) if error.abs() <= STEP => offset + SLEW * error.signum(),
            _ => best.round(),
        };
        self.offset = Some(offset);
        t + offset
    }
}

#[derive(Debug)]
pub struct Published {
    step: f64,
    gate: SeqGate,
    clock: ClockMap,
    last: Option<(Movement, LocalTime)>,
    settler: Settler,
}

impl Published {
    pub fn new(step: f64) -> Self {
        Self {
            step,
            gate: SeqGate::default(),
            clock: ClockMap::new(),
            last: None,
            settler: Settler::default(),
        }
    }

    /// What to forward for a movement that arrived at `now`. Nothing, if it is stale or empty.
    pub fn accept(&mut self, mut movement: Movement, now: LocalTime) -> Option<Packed> {
        if movement.points.is_empty() {
            return None;
        }
        if self.gate.admit(&movement, now)? == Order::Restarted {
            self.clock = ClockMap::new();
        }
        movement.t = movement.t.map(|t| self.clock.map(t, &movement, now));
        let packed = Packed::new(&movement, self.step);
        self.settler.sent(&movement, &packed, now);
        self.last = Some((movement, now));
        Some(packed)
    }

    pub fn settle_due(&self) -> Option<LocalTime> {
        self.settler.due()
    }

    /// The last word again, for the reliable channel, once it is clear that it was the last.
    pub fn settle(&mut self, now: LocalTime) -> Option<Packed> {
        self.settler.take_if_due(now)
    }

    /// The same without waiting, for a player who leaves.
    pub fn settle_now(&mut self) -> Option<Packed> {
        self.settler.take()
    }

    /// Where a newcomer at `now` is to find the player: what is left of an order under way, and
    /// else the last position.
    pub fn for_newcomer(&self, now: LocalTime) -> Option<Packed> {
        let (last, heard_at) = self.last.as_ref()?;
        let (age, end) = (now - *heard_at, last.points.last()?);
        let movement = match last.seq {
            None if age < V1_UNDER_WAY => last.clone(),
            None => Movement::v1([end.pose]),
            Some(seq) => {
                let elapsed = if last.may_be_planned() { age.clamp(0.0, end.offset) } else { end.offset };
                let rest =
                    Movement::v2(seq, 0.0, remainder(&last.points, elapsed)).with_teleports(last.teleports);
                Movement { t: last.t.map(|t| t + elapsed), planned: Some(elapsed < end.offset), ..rest }
            }
        };
        Some(Packed::new(&movement, self.step).reliably())
    }
}

/// The path from `elapsed` on.
fn remainder(points: &[Point], elapsed: Millis) -> impl Iterator<Item = Point> {
    let mut track = Track::default();
    for point in points {
        track.push(DataTime::from_millis(point.offset), point.pose);
    }
    let at = DataTime::from_millis(elapsed);
    let here = track.peek(at).value(at).map(|pose| Point::new(0.0, pose));
    let ahead = points.iter().filter(move |point| point.offset > elapsed);
    here.into_iter().chain(ahead.map(move |point| Point::new(point.offset - elapsed, point.pose)))
}
