//! Timing the snapshots of a whole world, once for all the entities in them.
//!
//! Their clock is `t` if there is one, and otherwise their count. A server that sends only on change
//! skips ticks, so without `t` a late snapshot is taken to follow a pause. As in [`super::sequence`],
//! the pause is taken back if a backlog proves that it was a stall.

use super::arrival::{Attention, Context, MAX_ROUTE_CHANGE_MS, MAX_SILENCE_MS};
use super::sequence::ROUND_UP;
use super::timestamps::MIN_CLOCK_RATE;
use crate::config::{Settings, Silence};
use crate::motion::stats::TimeSource;
use crate::motion::timeline::Timeline;
use crate::time::{ClockFit, DataTime, Lateness, LocalTime, Millis, SendInterval};

/// A gap of more intervals than this holds a pause, or lost snapshots.
const MAX_GAP_INTERVALS: f64 = 1.5;
/// However fast the server ticks, a snapshot must be this much later than the margin to follow a pause.
const MIN_PAUSE_MS: Millis = 25.0;
/// A shorter pause still counts towards the period. Otherwise a period that is too short would make a
/// pause of every gap, and never be corrected (`follows_evenly_and_never_overshoots`).
const MIN_CERTAIN_PAUSE_MS: Millis = 100.0;

/// One snapshot's place on its timeline.
#[derive(Clone, Copy, Debug)]
pub(in crate::motion) struct Tick {
    pub now: LocalTime,
    pub at: DataTime,
    /// When an entity that was standing set out, if it has moved.
    pub departure: DataTime,
    pub interval: Millis,
    pub source: TimeSource,
    pub silence: Silence,
    /// Everything after this moment is to be moved earlier by this much.
    pub retraction: Option<(DataTime, Millis)>,
}

/// A pause that may yet be taken back.
#[derive(Clone, Copy, Debug)]
struct Pause {
    after: DataTime,
    arrived: LocalTime,
    length: Millis,
    retracted: Millis,
}

#[derive(Debug, Default)]
pub(in crate::motion) struct TickClock {
    previous: Option<(Tick, Option<DataTime>)>,
    /// Its unit is a snapshot.
    fit: ClockFit,
    interval: SendInterval,
    pause: Option<Pause>,
}

/// Whether something stamped `t` was overtaken by what was stamped `newest`, and came `waited` after it.
/// A clock that stays behind for longer than any packet is delayed has been set back.
pub(in crate::motion) fn is_overtaken(t: Option<DataTime>, newest: Option<DataTime>, waited: Millis) -> bool {
    t.zip(newest).is_some_and(|(t, newest)| t < newest) && waited <= MAX_SILENCE_MS
}

impl TickClock {
    /// Gives `None` for a snapshot that a later one has overtaken.
    pub fn time(
        &mut self,
        t: Option<DataTime>,
        context: &Context,
        settings: &Settings,
        timeline: &mut Timeline,
    ) -> Option<Tick> {
        let now = self.previous.map_or(context.now, |(previous, _)| context.now.max(previous.now));
        if self.previous.is_some_and(|(previous, newest)| is_overtaken(t, newest, now - previous.now)) {
            return None;
        }
        t.into_iter().for_each(|t| timeline.sender_clock.observe(t, now));
        let (interval, silence) = (self.interval.get(), settings.silence.or(Silence::Stop));
        let (at, source) = (timeline.shown_by(now) + interval, TimeSource::Sequence);
        let mut tick = Tick { now, at, departure: at, interval, source, silence, retraction: None };
        if let Some(((previous, t_before), edge)) = self.previous.zip(timeline.playout.lateness.edge(now)) {
            let advance = t.zip(t_before).map(|(t, before)| t - before);
            match advance.and_then(|advance| self.by_timestamp(advance, &previous, now, edge, timeline)) {
                Some(at) => (tick.at, tick.source, self.pause) = (at, TimeSource::Timestamp, None),
                None => self.by_count(&mut tick, &previous, edge, context, &mut timeline.playout.lateness),
            }
            self.learn_interval(&mut tick, &previous);
        } else if t.is_some() {
            tick.source = TimeSource::Timestamp;
        }
        t.into_iter().for_each(|t| timeline.sender_clock.reset(t, tick.at));
        context.attention.observe(&mut timeline.playout.lateness, tick.at, now, settings);
        self.previous = Some((tick, t));
        Some(tick)
    }

    /// Gives `None` if `t` has stepped, or if it does not count milliseconds and its rate is not known yet.
    fn by_timestamp(
        &self,
        advance: f64,
        previous: &Tick,
        now: LocalTime,
        edge: DataTime,
        timeline: &Timeline,
    ) -> Option<DataTime> {
        let clock = &timeline.sender_clock;
        let expected = (now - previous.now).max(self.interval.get()).min(MAX_SILENCE_MS);
        let elapsed = advance * clock.fitted_rate();
        let is_stuck = elapsed <= if clock.is_settled() { 0.0 } else { MIN_CLOCK_RATE * expected };
        let has_stepped = elapsed - self.interval.get().max(edge - previous.at) > MAX_ROUTE_CHANGE_MS;
        (!is_stuck && !has_stepped).then_some(previous.at + elapsed)
    }

    /// `edge` is the latest that the snapshot can have been sent, unless the route has become shorter.
    fn by_count(
        &mut self,
        tick: &mut Tick,
        previous: &Tick,
        edge: DataTime,
        context: &Context,
        lateness: &mut Lateness,
    ) {
        let period = self.fit.rate().unwrap_or(tick.interval);
        let (waited, room) = (tick.now - previous.now, edge - previous.at);
        self.pause.take_if(|pause| tick.now - pause.arrived > MAX_SILENCE_MS);
        let retractable = self.pause.map_or(0.0, |pause| pause.length - pause.retracted);
        // One that comes sooner than is possible, with no pause to disprove, is from a faster server.
        let elapsed = if room + retractable < ROUND_UP * period {
            (room + retractable).max(period / 100.0)
        } else {
            period
        };
        let late = room - elapsed;
        let may_have_paused = tick.silence == Silence::Stop || waited > MAX_SILENCE_MS;
        let min_pause = lateness.margin() + MIN_PAUSE_MS.max(period / 2.0);
        let length = if may_have_paused && late > min_pause { late } else { 0.0 };
        let retracted = retractable.min(-late).max(0.0);
        tick.at = previous.at + elapsed + length - retracted;

        let is_certain = |length: Millis| length > MIN_CERTAIN_PAUSE_MS;
        let left_out = self.pause.filter(|pause| self.fit.is_settled() && is_certain(pause.length));
        match (is_certain(length), self.fit.is_settled()) {
            (false, _) => self.fit.record(1.0, waited + left_out.map_or(0.0, |_| retracted)),
            (true, true) => self.fit.record(1.0, waited - length),
            // Until the period is known, what was worked out from it must not confirm it.
            (true, false) => self.fit.skip_gap(),
        }
        if length > 0.0 {
            self.pause = Some(Pause { after: previous.at, arrived: tick.now, length, retracted: 0.0 });
        } else if let Some(pause) = self.pause.as_mut().filter(|_| retracted > 0.0) {
            pause.retracted += retracted;
            tick.retraction = Some((pause.after, retracted));
            if context.attention == Attention::Watched {
                lateness.revise(pause.retracted);
            }
        }
    }

    fn learn_interval(&mut self, tick: &mut Tick, previous: &Tick) {
        let gap = tick.at - previous.at + tick.retraction.map_or(0.0, |(_, by)| by);
        if self.interval.detect_new_rate(gap) && tick.source == TimeSource::Sequence {
            self.fit = ClockFit::default();
        }
        let has_paused = gap > MAX_GAP_INTERVALS * self.interval.get();
        if !has_paused {
            self.interval.observe(gap);
        }
        tick.interval = self.interval.get();
        // A server that reports its stops was not silent, so its entities moved while snapshots were lost.
        let has_stood = has_paused && (tick.silence == Silence::Stop || gap > MAX_SILENCE_MS);
        tick.departure = tick.at - if has_stood { tick.interval } else { gap };
    }
}
