//! A timeline for a stream that brings none: each message follows on from the last.

use super::cadence::Cadence;
use super::v1_gaps::V1Gaps;
use super::{Arrival, Heard, Placement};
use crate::anchor::Vec2;
use crate::motion::delay::Pace;
use crate::motion::timeline::Timeline;
use crate::time::{DataTime, Millis};

/// After this long with no message, a stream starts anew.
const SILENCE: Millis = 1000.0;
/// A link may get this much quicker or slower at once. Stated durations and `seq` are believed
/// until the arrivals disagree with them by more.
const ROUTE_CHANGE: Millis = 200.0;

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
    v1: Option<Box<V1Gaps>>,
}

impl Rebuilder {
    /// Fills in the start and scale. Gives `None` for a V1 position that is echoed or overtaken.
    pub fn place(
        &mut self,
        arrival: &Arrival,
        placement: Placement,
        last: Option<&Heard>,
        timeline: &Timeline,
    ) -> Option<Placement> {
        if let (Some(gaps), Some(last), None) = (&mut self.v1, last, arrival.movement.seq) {
            if gaps.is_redundant(arrival, last.last) {
                return None;
            } else if gaps.shows_lower_rate() {
                (**gaps, self.cadence) = Default::default();
            }
        }
        let (unit, units) =
            arrival.stated_span().map_or((Unit::Messages, 1.0), |span| (Unit::StatedMillis, span));
        if std::mem::replace(&mut self.unit, unit) != unit {
            self.cadence = Cadence::default();
        }
        let interval = placement.interval;
        let by_arrival =
            timeline.place_of_arrival(arrival.now, Pace::Streamed { interval }, arrival.settings);
        let travel = last.map_or(0.0, |last| {
            arrival.settings.step(last.last, arrival.last()).length() / arrival.settings.speed()
        });
        let plausible = interval.min(travel / f64::from(arrival.rise()));
        let usual_step = units * self.millis_per_unit(interval, plausible);
        let goes_on = |last: &&Heard| arrival.settings.step(last.last, arrival.first()) == Vec2::ZERO;
        let last = last.filter(|last| {
            placement.continues_stream || (goes_on(last) && last.due <= by_arrival + usual_step)
        });

        let mut missing = placement.missing;
        let mut due = by_arrival;
        if let Some(last) = last {
            let (waited, room) = (arrival.now - last.at, by_arrival - last.due);
            // How many messages there has been time for since the last.
            let slots = (room + timeline.lateness.typical()) / usual_step;
            missing = match arrival.movement.seq {
                // A leap of `seq` that there was no time for is not loss.
                Some(_) => missing.min((slots + ROUTE_CHANGE / usual_step) as u32),
                None => {
                    let slots = match slots {
                        _ if !self.cadence.is_known() => 1.0,
                        // Sooner than any could come: the route got shorter, and this overtook others.
                        slots if slots < 0.75 => slots + ROUTE_CHANGE / usual_step,
                        slots => slots,
                    };
                    self.v1.get_or_insert_default().count_missing(arrival, last.last, slots)
                }
            };
            let steps = f64::from(missing) + 1.0;
            let overdue = room - steps * usual_step;
            let paused = waited > SILENCE.max(2.0 * usual_step)
                || (last.step == Vec2::ZERO
                    && self.cadence.is_known()
                    && overdue > timeline.lateness.margin() + usual_step / 2.0);
            if paused {
                self.cadence.pause(waited);
            } else {
                self.cadence.record(steps * units, waited);
            }
            let chained = last.due + steps * units * self.millis_per_unit(interval, plausible);
            due = if paused { by_arrival.max(chained) } else { chained };
        }
        let per_unit = self.millis_per_unit(interval, plausible);
        Some(stretch_back_from(due, per_unit, arrival, last, Placement { missing, ..placement }))
    }

    /// `plausible` is how long the message's step takes at the usual speed. Without it, two first
    /// messages that come close together would be played as a dash.
    fn millis_per_unit(&self, interval: Millis, plausible: Millis) -> f64 {
        match (self.unit, self.cadence.fit()) {
            (Unit::Messages, Some(fit)) if self.cadence.is_guess() => fit.slope.max(plausible),
            (Unit::Messages, fit) => fit.map_or(interval, |fit| fit.slope),
            (Unit::StatedMillis, Some(fit)) if (fit.slope - 1.0).abs() * fit.over > ROUTE_CHANGE => fit.slope,
            (Unit::StatedMillis, _) => 1.0,
        }
    }
}

/// Lays the points out so that the message is over at `due`.
fn stretch_back_from(
    due: DataTime,
    per_unit: f64,
    arrival: &Arrival,
    last: Option<&Heard>,
    placement: Placement,
) -> Placement {
    if let Some(span) = arrival.stated_span() {
        return Placement { start: due - span * per_unit, scale: per_unit, ..placement };
    }
    // A V1 trail may or may not repeat the point that the last one ended on.
    let (count, last_offset) = (arrival.movement.points.len() as f64, arrival.last_point().offset);
    let repeats = last.is_some_and(|last| last.last == arrival.first());
    let span =
        if last_offset > 0.0 { per_unit * if repeats { 1.0 } else { (count - 1.0) / count } } else { 0.0 };
    Placement { start: due - span, scale: span / last_offset.max(f64::EPSILON), ..placement }
}
