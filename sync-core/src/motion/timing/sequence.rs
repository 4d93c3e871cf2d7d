//! Timing a stream that has no usable `t`. Its clock is `seq`, or else the count of messages.
//!
//! Each message follows the last by one period of that clock. More or less time has passed only if
//! both its arrival and the distance that it covers say so, or if the player may have paused. Such a
//! gap is provisional: it is taken back if the next messages prove that there was no time for it
//! (`change/keys/tcp`).

use super::arrival::{Activity, Arrival, Attention, MAX_ROUTE_CHANGE_MS, MAX_SILENCE_MS, Previous, Times};
use crate::anchor::Vec2;
use crate::config::Silence;
use crate::motion::stats::TimeSource;
use crate::time::{ClockFit, DataTime, Lateness, LocalTime, Millis};

/// Two steps round a right angle cover 1.41 steps, and that is to count as two (`v1/keys/reroute`).
pub(super) const ROUND_UP: f64 = 0.65;
/// Until a sender is known to fall silent at its stops, a message must be this much later than usual
/// to count as one after a pause (`change/haxball/tcp`).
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
    missing: f64,
    /// A position this near to both of its ends lies between them. It is 0 if the step was no longer than usual.
    radius: f64,
    arrived: LocalTime,
}

#[derive(Debug, Default)]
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

    /// A message that begins a stream is taken to be over at `by_arrival`.
    pub fn time(&mut self, arrival: &Arrival, by_arrival: DataTime, lateness: &mut Lateness) -> Times {
        let (previous, nominal) = (arrival.stream_before(), arrival.duration().map(|_| 1.0));
        if self.fit.nominal() != nominal {
            self.fit = ClockFit::new(nominal);
        }
        // The first gap of a slow sender must not be taken for a pause (`tests/smoothness/rates.rs`).
        let first_gap =
            previous.filter(|it| it.activity != Activity::Resting).map(|it| arrival.now - it.arrived);
        let guess = first_gap.filter(|&gap| gap < MAX_SILENCE_MS).unwrap_or(0.0).max(arrival.interval);
        let mut period = (arrival.duration().unwrap_or(1.0) * self.fit.rate().unwrap_or(guess)).max(1e-3);
        let mut times = Times::new(by_arrival, TimeSource::Sequence, 1);
        if let Some((previous, edge)) = previous.zip(lateness.edge(arrival.now)) {
            (times, period) = self.follow(arrival, previous, period, edge - previous.due, lateness);
        }
        // The points lie back from the moment at which the message is over. A V1 trail may or may not
        // repeat the point that the last one ended on.
        let repeats_a_point = previous.is_some_and(|previous| previous.last.position == arrival.first());
        let span = match arrival.movement.points.len() as f64 {
            _ if arrival.last_point().offset == 0.0 => 0.0,
            _ if arrival.duration().is_some() || repeats_a_point => period,
            points => period * (points - 1.0) / points,
        };
        Times {
            start: times.start - span,
            scale: span / arrival.movement.duration.max(f64::EPSILON),
            ..times
        }
    }

    /// Gives when a message is over, and how long it lasts. No more time than `room` can have passed
    /// since `previous`, unless the route has become shorter.
    fn follow(
        &mut self,
        arrival: &Arrival,
        previous: &Previous,
        period: Millis,
        room: Millis,
        lateness: &mut Lateness,
    ) -> (Times, Millis) {
        let (is_numbered, waited) = (arrival.movement.seq.is_some(), arrival.now - previous.arrived);
        let is_resting = arrival.movement.points.iter().all(|point| point.pose == previous.last);
        // V1 does not number its messages, and a repeat between two moves is only an echo of the first.
        let repeats = f64::from(if is_numbered || is_resting { previous.repeats } else { 0 });
        let (by_seq, from) = (f64::from(arrival.count) + repeats, previous.last.position);
        let travel = match arrival.duration() {
            Some(_) => period + arrival.distance(from, arrival.first()) / arrival.speed,
            None => arrival.distance(from, arrival.last()) / arrival.speed,
        };
        let open_gap = self.gap.filter(|gap| arrival.now - gap.arrived <= MAX_SILENCE_MS);
        let retractable = open_gap.map_or(0.0, |gap| gap.length - gap.retracted);

        // A message that comes sooner than is possible disproves the last gap. If there is none, it took a
        // shorter route (`v1/keys/reroute`), or the sender now sends more often.
        let is_early = room < ROUND_UP * period && !(self.fit.is_settled() && retractable > 0.0);
        let shortcut = if is_early && self.fit.is_settled() { MAX_ROUTE_CHANGE_MS } else { 0.0 };
        let by_arrival = ((room + shortcut) / period + 1.0 - ROUND_UP).floor();
        let by_distance = (travel / period + ROUND_UP).floor();
        let median = by_seq.max(by_arrival.min(by_distance)).min(by_arrival.max(by_distance));
        let count = if is_numbered { median.min(by_seq) } else { median }.max(1.0);
        let (lost, usual) = ((count - by_seq).max(0.0), lateness.margin() + period / 2.0);
        let elapsed = match count * period {
            _ if is_early && (is_resting || travel < ROUND_UP * period) => {
                room.max(travel).max(period / 100.0).min(period)
            }
            // A lower send rate shows as longer steps that come later (`tests/behaviour/senders.rs`).
            counted if room - counted > usual => counted.max(travel.min(waited)),
            counted => counted,
        };
        let late = room - elapsed;
        let may_have_paused = match arrival.silence {
            _ if previous.activity == Activity::Resting || previous.repeats > 0 => true,
            Silence::Stop => true,
            Silence::Auto => late > usual + MIN_FIRST_PAUSE_MS,
            Silence::Stall => waited > MAX_SILENCE_MS,
        };
        let pause = if late > usual && may_have_paused { late } else { 0.0 };
        let retracted = retractable.min(-late).max(0.0);

        let units = by_seq * arrival.duration().unwrap_or(1.0);
        match self.fit.is_settled() {
            true if !is_resting => self.fit.record(units, waited - pause - lost * period + retracted),
            // Until the period is known, what was worked out from it must not confirm it.
            false if !is_resting && pause == 0.0 => self.fit.record(units, waited),
            _ => self.fit.skip_gap(),
        }
        let due = previous.due + elapsed + pause - retracted;
        let mut times = Times::new(due, TimeSource::Sequence, (count - repeats).max(1.0) as u32);
        self.review_gap(arrival, retracted, &mut times, lateness);
        let (arrived, length) = (arrival.now, pause + lost * period);
        if length > 0.0 {
            let silent_stop = (pause > 0.0 && previous.was_moving()).then_some(usual);
            self.gap = Some(Gap { after: previous.end, arrived, length, retracted: 0.0, silent_stop });
        }
        // Round a sharp corner, only the arrival shows that a position is missing (`tests/smoothness/rates.rs`).
        if lost > 0.0 || (!is_numbered && by_arrival == by_seq + 1.0 && pause == 0.0 && waited > period) {
            let (step, missing) = (arrival.settings.step(from, arrival.last()), lost.max(1.0));
            let reach = 1.1 * step.length().max((1.0 + missing) * period * arrival.speed);
            self.holes.truncate(2);
            let radius = if lost > 0.0 { step.length() } else { 0.0 };
            self.holes.insert(0, Hole { from, step, reach, missing, radius, arrived });
        }
        (times, period.min(elapsed))
    }

    /// Takes the last gap back `by` this much. Once a backlog would have arrived, what is left of a pause
    /// tells whether it was a stop or a stall.
    fn review_gap(&mut self, arrival: &Arrival, by: Millis, times: &mut Times, lateness: &mut Lateness) {
        let Some(gap) = &mut self.gap else { return };
        gap.retracted += by;
        if by > 0.0 {
            times.retraction = Some((gap.after, by));
            // What is taken back was lateness (`change/keys/lte-driving`).
            if arrival.attention == Attention::Watched {
                lateness.revise(gap.retracted);
            }
        } else if let Some(least) = gap.silent_stop.take_if(|_| arrival.now - gap.arrived > MAX_REORDER_MS) {
            times.finding = if gap.length - gap.retracted > least { Silence::Stop } else { Silence::Stall };
        }
    }

    /// Whether this is a V1 position that was missed on the way, and would turn the player back
    /// (`an_overtaken_v1_position_does_not_turn_the_player_back`).
    pub fn was_overtaken(&mut self, arrival: &Arrival) -> bool {
        let fits = |hole: &&mut Hole| {
            let point = arrival.settings.step(hole.from, arrival.last());
            let (gone, to_go) = (point.length(), point.distance(hole.step));
            let is_open = hole.missing > 0.0 && arrival.now - hole.arrived < MAX_REORDER_MS;
            let is_far = arrival
                .previous
                .is_some_and(|it| arrival.distance(it.last.position, arrival.last()) > 0.75 * hole.reach);
            is_open && gone + to_go <= hole.reach && (is_far || gone.max(to_go) < hole.radius)
        };
        let hole = self.holes.iter_mut().find(fits).filter(|_| arrival.movement.seq.is_none());
        hole.map(|hole| hole.missing -= 1.0).is_some()
    }
}
