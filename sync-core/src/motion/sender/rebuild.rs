//! A timeline for a stream that brings none: each message follows on from the last.

use super::cadence::Cadence;
use super::{Arrival, Heard, Placement};
use crate::anchor::Vec2;
use crate::motion::delay::Pace;
use crate::motion::timeline::Timeline;
use crate::time::{DataTime, Millis};

/// After this long with no message, a stream starts anew.
const SILENCE: Millis = 1000.0;
/// Stated durations are believed until the arrivals have drifted this far from them. It is more
/// than a change of route.
const DRIFT_TO_RESCALE: Millis = 200.0;

/// What a stream's messages are counted in.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Unit {
    #[default]
    Messages,
    StatedMillis,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Rebuilder {
    cadence: Cadence,
    unit: Unit,
    /// The longest recent step of a V1 sender from one message to the next.
    stride: f64,
    /// The two ends of a V1 step from which messages seem to be missing.
    hole: Option<(Vec2, Vec2)>,
}

impl Rebuilder {
    /// Fills in the start and scale. Gives `None` for a V1 position that a later one overtook.
    pub fn place(
        &mut self,
        arrival: &Arrival,
        placement: Placement,
        last: Option<&Heard>,
        timeline: &Timeline,
    ) -> Option<Placement> {
        if self.falls_in_hole(arrival) {
            return None;
        }
        let (unit, units) =
            arrival.stated_span().map_or((Unit::Messages, 1.0), |span| (Unit::StatedMillis, span));
        if std::mem::replace(&mut self.unit, unit) != unit {
            self.cadence = Cadence::default();
        }
        let interval = placement.interval;
        let by_arrival =
            timeline.place_of_arrival(arrival.now, Pace::Streamed { interval }, arrival.settings);
        let usual_step = units * self.millis_per_unit(interval);
        let goes_on = |last: &&Heard| arrival.settings.step(last.last, arrival.first()) == Vec2::ZERO;
        let last = last.filter(|last| {
            placement.continues_stream || (goes_on(last) && last.due <= by_arrival + usual_step)
        });

        let mut missing = placement.missing;
        let mut due = by_arrival;
        if let Some(last) = last {
            let (waited, room) = (arrival.now - last.at, by_arrival - last.due);
            missing = self.count_missing(arrival, last, room / usual_step);
            let steps = f64::from(missing) + 1.0;
            let overdue = room - steps * usual_step;
            let paused = waited > SILENCE.max(2.0 * usual_step)
                || (last.step == Vec2::ZERO
                    && self.cadence.is_known()
                    && overdue > timeline.lateness.margin() + usual_step / 2.0);
            if !paused {
                self.cadence.record(steps * units, waited);
            }
            let chained = last.due + steps * units * self.millis_per_unit(interval);
            due = if paused { by_arrival.max(chained) } else { chained };
        }
        Some(self.stretch_back_from(due, arrival, last, Placement { missing, ..placement }))
    }

    fn millis_per_unit(&self, interval: Millis) -> f64 {
        match (self.unit, self.cadence.fit()) {
            (Unit::Messages, fit) => fit.map_or(interval, |fit| fit.slope),
            (Unit::StatedMillis, Some(fit)) if (fit.slope - 1.0).abs() * fit.over > DRIFT_TO_RESCALE => {
                fit.slope
            }
            (Unit::StatedMillis, _) => 1.0,
        }
    }

    /// `slots` is how many messages there has been time for since the last.
    fn count_missing(&mut self, arrival: &Arrival, last: &Heard, slots: f64) -> u32 {
        if arrival.movement.seq.is_some() {
            // A leap of `seq` that there was no time for is not loss.
            return (arrival.rise() - 1).min((slots + 1.0) as u32);
        }
        // V1 has no `seq`, but a step twice as long that came twice as late has lost one.
        let step = arrival.settings.step(last.last, arrival.last());
        let was_at_speed = last.step.length() > 0.0 && self.cadence.is_known();
        let steps = if was_at_speed {
            (step.length() / self.stride + 0.3).min(slots + 0.5).max(1.0) as u32
        } else {
            1
        };
        self.stride = (self.stride * 0.98).max(step.length() / f64::from(steps));
        self.hole = (steps > 1).then_some((last.last, step));
        steps - 1
    }

    fn falls_in_hole(&self, arrival: &Arrival) -> bool {
        self.hole.filter(|_| arrival.movement.seq.is_none()).is_some_and(|(from, step)| {
            let point = arrival.settings.step(from, arrival.last());
            point.length().max(point.distance(step)) < 0.9 * step.length()
        })
    }

    /// Lays the points out so that the message is over at `due`.
    fn stretch_back_from(
        &self,
        due: DataTime,
        arrival: &Arrival,
        last: Option<&Heard>,
        placement: Placement,
    ) -> Placement {
        let per_unit = self.millis_per_unit(placement.interval);
        if let Some(span) = arrival.stated_span() {
            return Placement { start: due - span * per_unit, scale: per_unit, ..placement };
        }
        // A V1 trail may or may not repeat the point that the last one ended on.
        let (count, last_offset) = (arrival.movement.points.len() as f64, arrival.last_point().offset);
        let repeats = last.is_some_and(|last| last.last == arrival.first());
        let span = if last_offset > 0.0 {
            per_unit * if repeats { 1.0 } else { (count - 1.0) / count }
        } else {
            0.0
        };
        Placement { start: due - span, scale: span / last_offset.max(f64::EPSILON), ..placement }
    }
}
