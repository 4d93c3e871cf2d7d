//! What is known of how one sender sends, and so where each message belongs in time.

mod arrival;
mod cadence;
mod habit;
mod rebuild;
mod stamp;
mod v1_gaps;

pub(super) use arrival::Arrival;
use arrival::{Basis, Heard};
use habit::Habit;
pub(super) use habit::Treatment;
use rebuild::Rebuilder;
use stamp::StampJudge;

use super::delay::Pace;
use super::route::Route;
use super::timeline::{Epoch, Timeline};
use super::walk;
use crate::anchor::Vec2;
use crate::protocol::{Point, SeqOrder, Timing};
use crate::time::{DataTime, LocalTime, Millis, Window};

/// Assumed until a sender has shown its own.
const FIRST_INTERVAL: Millis = 100.0;
/// Where intervals vary, as when a game sends on its frames, the buffer must cover the longer ones.
const LONG_INTERVAL: f64 = 0.75;
/// A sender who has streamed this lately may again at any moment, so its plans keep the stream's
/// delay. Without this, every change between keys and clicks would bend the speed.
const STREAM_MEMORY: Millis = 5000.0;

/// An emitter that falls silent has said this often that the player stands: the stop, and two repeats.
const LAST_WORDS: u8 = 3;

/// Where a message lies on the timeline.
#[derive(Clone, Copy, Debug)]
pub(super) struct Placement {
    pub treatment: Treatment,
    pub start: DataTime,
    /// Timeline milliseconds per millisecond of offset.
    pub scale: f64,
    pub interval: Millis,
    /// How many messages before this one never came.
    pub missing: u32,
    pub continues_stream: bool,
}

impl Placement {
    pub fn time_of(&self, point: &Point) -> DataTime {
        self.start + point.offset * self.scale
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Sender {
    last: Option<Heard>,
    habit: Habit,
    stamps: StampJudge,
    rebuilder: Rebuilder,
    intervals: Window<20>,
    interval: Option<Millis>,
    last_streamed: Option<LocalTime>,
    /// Stream messages in a row that ended at rest.
    resting_reports: u8,
}

impl Sender {
    /// The usual time between the messages of a stream.
    pub fn interval(&self) -> Millis {
        self.interval.unwrap_or(FIRST_INTERVAL)
    }

    pub fn treatment(&self) -> Option<Treatment> {
        self.last.map(|last| last.treatment)
    }

    /// Whether it goes on sending while the player stands, so that its silence is lateness.
    pub fn reports_at_rest(&self) -> bool {
        self.resting_reports > LAST_WORDS
    }

    pub fn is_streaming(&self) -> bool {
        self.treatment().is_some_and(Treatment::is_stream)
    }

    pub fn is_stamped(&self) -> bool {
        self.last.is_some_and(|last| last.basis == Basis::Stamp)
    }

    /// The newest moment that the sender is known to have lived through.
    pub fn known(&self) -> DataTime {
        self.last
            .map_or(DataTime::EARLIEST, |last| if last.treatment.is_stream() { last.end } else { last.start })
    }

    pub fn pace(&self) -> Pace {
        let streamed = Pace::Streamed { interval: self.interval() };
        match self.last {
            Some(last) if last.treatment.is_stream() => streamed,
            Some(Heard { basis: Basis::Stamp, at, .. }) => match self.last_streamed {
                Some(streamed_at) if at - streamed_at < STREAM_MEMORY => streamed,
                _ => Pace::Planned,
            },
            _ => Pace::Free,
        }
    }

    /// What `arrival` would be treated as. Nothing is learnt from asking.
    pub fn foresee(&self, arrival: &Arrival) -> Treatment {
        self.habit.clone().classify(arrival, self.last.as_ref(), self.interval())
    }

    pub fn classify(&mut self, arrival: &Arrival) -> Treatment {
        self.habit.classify(arrival, self.last.as_ref(), self.interval())
    }

    /// Whether this is one of the reports that the sender makes at all times, and so not news that
    /// its order was called off.
    pub fn is_routine_report(&self, arrival: &Arrival) -> bool {
        self.habit.reports_routinely()
            && arrival.movement.planned.is_none()
            && arrival.movement.points.len() == 1
    }

    /// Finds the time of a message that has a timetable or is a snapshot, and learns from it.
    /// Gives `None` for a V1 position that is echoed or overtaken.
    pub fn place(
        &mut self,
        arrival: &Arrival,
        treatment: Treatment,
        route: &Route,
        timeline: &mut Timeline,
    ) -> Option<Placement> {
        let t = self.stamps.usable_t(arrival, treatment, self.last.as_ref());
        let stream_before =
            self.last.filter(|last| last.treatment.is_stream() && arrival.order != SeqOrder::Restarted);
        if self.intervals.len() == 0 && treatment.is_stream() {
            self.interval = arrival.stated_span().or(self.interval);
        }
        let mut placement = Placement {
            treatment,
            start: DataTime::default(),
            scale: 1.0,
            interval: self.interval(),
            missing: arrival.rise() - 1,
            continues_stream: stream_before.is_some(),
        };
        let by_stamp = t.and_then(|t| self.place_by_stamp(t, arrival, treatment, timeline));
        match by_stamp {
            Some(start) => placement.start = start,
            None if treatment.is_stream() => {
                placement = self.rebuilder.place(arrival, placement, self.last.as_ref(), timeline)?;
            }
            None if t.is_some() => {
                placement.start = timeline.place_of_arrival(arrival.now, Pace::Planned, arrival.settings)
            }
            None => {
                let now = timeline.shown_by(arrival.now);
                let due = self
                    .last
                    .map_or(now, |last| last.due)
                    .max(route.newest().map_or(now, |newest| newest.at));
                placement.start =
                    walk::plan_start(route, &arrival.movement.points[0], due, now, arrival.settings);
            }
        }
        if let (Some(t), None) = (t, by_stamp) {
            timeline.epoch = Some(Epoch { t, at: placement.start });
        }
        self.remember(arrival, &placement, if t.is_some() { Basis::Stamp } else { Basis::Arrival });
        Some(Placement { interval: self.interval(), ..placement })
    }

    /// `None` if the sender's clock is new to the timeline, or has stepped.
    fn place_by_stamp(
        &self,
        t: DataTime,
        arrival: &Arrival,
        treatment: Treatment,
        timeline: &Timeline,
    ) -> Option<DataTime> {
        let start = timeline.place_of(t)?;
        let sent = if treatment.is_stream() { start + arrival.last_point().offset } else { start };
        let early_by = timeline.lateness.edge(arrival.now).map_or(0.0, |edge| sent - edge);
        let last = self.last.as_ref();
        stamp::keeps_time(start, early_by, arrival, last, self.interval()).then_some(start)
    }

    /// Notes a V1 order or a cut scene, which starts at `start`.
    pub fn note_walk(&mut self, arrival: &Arrival, treatment: Treatment, start: DataTime) {
        let placement = Placement {
            treatment,
            start,
            scale: 0.0,
            interval: self.interval(),
            missing: 0,
            continues_stream: false,
        };
        self.remember(arrival, &placement, Basis::Arrival);
    }

    fn remember(&mut self, arrival: &Arrival, placement: &Placement, basis: Basis) {
        let Arrival { movement, settings, now, .. } = *arrival;
        let before_last = movement.points.iter().nth_back(1).map(|point| point.pose.position);
        let before_last = before_last.or(self.last.map(|last| last.last)).unwrap_or(arrival.last());
        let heard = Heard {
            at: now,
            treatment: placement.treatment,
            basis,
            t: movement.t.filter(|_| movement.seq.is_some()),
            stated_span: arrival.stated_span(),
            start: placement.start,
            end: placement.time_of(arrival.last_point()),
            due: placement.start
                + arrival.stated_span().unwrap_or(arrival.last_point().offset) * placement.scale,
            first: arrival.first(),
            last: arrival.last(),
            step: settings.step(before_last, arrival.last()),
        };
        // The gaps of a standing player say how quiet it is, and not how often it sends.
        if let Some(last) = self.last.filter(|last| last.treatment.is_stream() && heard.treatment.is_stream())
            && last.step != Vec2::ZERO
            && heard.end > last.end
        {
            self.last_streamed = Some(now);
            // A path is needed from its first point on, which may be before or after the last one's end.
            let stretch = if movement.timing == Timing::Given { heard.stated_span } else { None };
            let gap = heard.end - last.end;
            self.intervals.push(stretch.filter(|_| arrival.rise() > 1).map_or(gap, |span| span.min(gap)));
            self.interval = self.intervals.quantile(LONG_INTERVAL);
        }
        let rests = heard.treatment.is_stream() && heard.step == Vec2::ZERO;
        self.resting_reports = if rests { self.resting_reports.saturating_add(1) } else { 0 };
        self.last = Some(heard);
    }

    pub fn shift(&mut self, by: Millis) {
        if let Some(last) = &mut self.last {
            (last.start, last.end, last.due) = (last.start + by, last.end + by, last.due + by);
        }
    }
}
