//! Timing a stream that has no usable `t`. Its clock is `seq`, or else the count of messages.
//!
//! Each message follows the last by one period of that clock. More or less time has passed only if
//! both its arrival and the distance that it covers say so, or if the player may have paused. Such a
//! gap is provisional: it is taken back if the next messages prove that there was no time for it.

use super::arrival::{Activity, Arrival, Attention, MAX_ROUTE_CHANGE_MS, MAX_SILENCE_MS, Previous};
use crate::anchor::Vec2;
use crate::config::Silence;
use crate::time::{ClockFit, DataTime, Lateness, LocalTime, Millis};

/// Two steps round a right angle cover 1.41 steps, and that is to count as two.
const ROUND_UP: f64 = 0.65;
/// Until a sender is known to fall silent at its stops, a message must be this much later than usual
/// to count as one after a pause.
const MIN_FIRST_PAUSE_MS: Millis = 150.0;
/// Messages that were overtaken, or held up behind a late one, arrive within this long after it.
const MAX_REORDER_MS: Millis = 400.0;

/// Time that was put between two messages, beyond what their `seq` accounts for.
#[derive(Clone, Copy, Debug)]
struct Gap {
    after: DataTime,
    arrived: LocalTime,
    length: Millis,
    retracted: Millis,
    /// If so much of it stands, the player stopped and the sender did not say so.
    silent_stop: Option<Millis>,
}

/// A step from which V1 positions seem to be missing.
#[derive(Clone, Copy, Debug)]
struct Hole {
    from: Vec2,
    step: Vec2,
    /// How far the player can have gone on the way.
    reach: f64,
    missing: u32,
    arrived: LocalTime,
}

pub(super) struct Estimate {
    /// When the message's duration is over.
    pub due: DataTime,
    /// How long one message lasts.
    pub period: Millis,
    /// How many messages on from the last it is.
    pub count: u32,
    /// Everything after this moment is to be moved earlier by this much.
    pub retraction: Option<(DataTime, Millis)>,
    /// What the last pause has turned out to be.
    pub finding: Option<Silence>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct SequenceClock {
    /// For paths that state a duration, its unit is one of their milliseconds. Otherwise it is a message.
    fit: ClockFit,
    gap: Option<Gap>,
    /// The last three, newest first.
    holes: Vec<Hole>,
}

impl SequenceClock {
    /// Starts afresh if a new send interval is far from how long a message has lasted.
    pub fn note_new_interval(&mut self, interval: Millis) {
        let ratio = self.fit.rate().map_or(0.0, |period| period.min(interval) / period.max(interval));
        if self.fit.nominal().is_none() && ratio < 0.75 {
            *self = Self::default();
        }
    }

    pub fn forget_gap(&mut self) {
        self.gap = None;
    }

    /// How long a message lasts.
    pub fn period(&mut self, arrival: &Arrival) -> Millis {
        let nominal = arrival.duration().map(|_| 1.0);
        if self.fit.nominal() != nominal {
            self.fit = ClockFit::new(nominal);
        }
        // The first gap of a slow sender must not be taken for a pause.
        let moved_before = arrival.stream_before().filter(|previous| previous.activity != Activity::Resting);
        let first_gap =
            moved_before.map(|previous| arrival.now - previous.arrived).filter(|&gap| gap < MAX_SILENCE_MS);
        arrival.duration().unwrap_or(1.0)
            * self.fit.rate().unwrap_or(arrival.interval.max(first_gap.unwrap_or(0.0)))
    }

    /// Times a message that continues a stream, of a player who usually moves at `speed`.
    pub fn estimate(
        &mut self,
        arrival: &Arrival,
        speed: f64,
        silence: Silence,
        lateness: &mut Lateness,
    ) -> Option<Estimate> {
        let (previous, period) = (arrival.stream_before()?, self.period(arrival));
        let (is_numbered, waited) = (arrival.movement.seq.is_some(), arrival.now - previous.arrived);
        let is_resting = arrival.movement.points.iter().all(|point| point.pose == previous.last);
        // V1 does not number its messages, and a repeat between two moves is only an echo of the first.
        let repeats = f64::from(if is_numbered || is_resting { previous.repeats } else { 0 });
        let by_seq = f64::from(arrival.count) + repeats;
        // No more time than this can have passed, unless the route has become shorter.
        let room = lateness.edge(arrival.now)? - previous.due;
        let travel = match arrival.duration() {
            Some(_) => period + arrival.distance(previous.last.position, arrival.first()) / speed,
            None => arrival.distance(previous.last.position, arrival.last()) / speed,
        };

        // A message that comes sooner than is possible disproves the last gap. If there is none, it took a
        // shorter route (`v1/keys/reroute`), or the sender now sends more often.
        let is_early =
            room < ROUND_UP * period && !(self.fit.is_settled() && self.retractable(arrival.now) > 0.0);
        let shortcut = if is_early && self.fit.is_settled() { MAX_ROUTE_CHANGE_MS } else { 0.0 };
        let by_arrival = ((room + shortcut) / period + 1.0 - ROUND_UP).floor();
        let by_distance = (travel / period + ROUND_UP).floor();
        let count =
            median(by_seq, by_arrival, by_distance).clamp(1.0, if is_numbered { by_seq } else { f64::MAX });
        let usual = lateness.margin() + period / 2.0;
        let elapsed = match count * period {
            _ if is_early && (is_resting || travel < ROUND_UP * period) => {
                room.max(travel).clamp(period / 100.0, period)
            }
            // A lower send rate shows as longer steps that come later.
            counted if room - counted > usual => counted.max(travel.min(waited)),
            counted => counted,
        };
        let late = room - elapsed;
        let pause = if late > usual && may_have_paused(arrival, previous, silence, late - usual) {
            late
        } else {
            0.0
        };

        let (retraction, finding) = self.review_gap(arrival, late, lateness);
        let retracted = retraction.map_or(0.0, |(_, by)| by);
        let lost = (count - by_seq).max(0.0);
        let units = by_seq * arrival.duration().unwrap_or(1.0);
        match self.fit.is_settled() {
            true if !is_resting => self.fit.record(units, waited - pause - lost * period + retracted),
            // Until the period is known, what was worked out from it must not confirm it.
            false if !is_resting && pause == 0.0 => self.fit.record(units, waited),
            _ => self.fit.skip_gap(),
        }
        if pause + lost > 0.0 {
            let silent_stop = (pause > 0.0 && previous.was_moving()).then_some(usual);
            self.gap = Some(Gap {
                after: previous.end,
                arrived: arrival.now,
                length: pause + lost * period,
                retracted: 0.0,
                silent_stop,
            });
        }
        if lost > 0.0 {
            let (from, step) =
                (previous.last.position, arrival.settings.step(previous.last.position, arrival.last()));
            let reach = 1.1 * step.length().max(elapsed * speed);
            self.holes.truncate(2);
            self.holes.insert(0, Hole { from, step, reach, missing: lost as u32, arrived: arrival.now });
        }
        let (due, count) = (previous.due + elapsed + pause - retracted, (count - repeats).max(1.0) as u32);
        Some(Estimate { due, period: period.min(elapsed), count, retraction, finding })
    }

    fn retractable(&self, now: LocalTime) -> Millis {
        self.gap
            .filter(|gap| now - gap.arrived <= MAX_SILENCE_MS)
            .map_or(0.0, |gap| gap.length - gap.retracted)
    }

    /// Takes the last gap back as far as a message that is `late` needs. Once a backlog would have
    /// arrived, what is left of a pause tells whether it was a stop or a stall.
    fn review_gap(
        &mut self,
        arrival: &Arrival,
        late: Millis,
        lateness: &mut Lateness,
    ) -> (Option<(DataTime, Millis)>, Option<Silence>) {
        let by = self.retractable(arrival.now).min(-late);
        let Some(gap) = &mut self.gap else { return (None, None) };
        if by <= 0.0 {
            let least = gap.silent_stop.take_if(|_| arrival.now - gap.arrived > MAX_REORDER_MS);
            return (
                None,
                least.map(
                    |least| if gap.length - gap.retracted > least { Silence::Stop } else { Silence::Stall },
                ),
            );
        }
        gap.retracted += by;
        if arrival.attention == Attention::Watched {
            lateness.revise(gap.retracted);
        }
        (Some((gap.after, by)), None)
    }

    /// Whether this is a V1 position that was missed on the way, and would turn the player back
    /// (`an_overtaken_v1_position_does_not_turn_the_player_back`).
    pub fn was_overtaken(&mut self, arrival: &Arrival) -> bool {
        let fits = |hole: &&mut Hole| {
            let point = arrival.settings.step(hole.from, arrival.last());
            let (gone, to_go) = (point.length(), point.distance(hole.step));
            hole.missing > 0
                && arrival.now - hole.arrived < MAX_REORDER_MS
                && gone + to_go <= hole.reach
                && gone.max(to_go) < hole.step.length()
        };
        arrival.movement.seq.is_none()
            && self.holes.iter_mut().find(fits).map(|hole| hole.missing -= 1).is_some()
    }
}

fn median(a: f64, b: f64, c: f64) -> f64 {
    a.max(b.min(c)).min(b.max(c))
}

/// Whether a message that is `unusually_late` may follow a pause, and not a stall.
fn may_have_paused(arrival: &Arrival, previous: &Previous, silence: Silence, unusually_late: Millis) -> bool {
    match silence {
        _ if previous.activity == Activity::Resting || previous.repeats > 0 => true,
        Silence::Stop => true,
        Silence::Auto => unusually_late > MIN_FIRST_PAUSE_MS,
        Silence::Stall => arrival.now - previous.arrived > MAX_SILENCE_MS,
    }
}
