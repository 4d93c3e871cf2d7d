//! Every message is timed by the best clock that it has: its `t`, else its place in a stream, else
//! its arrival.

use super::arrival::Arrival;
use super::sender::{Buffering, Sender};
use super::sequence::SequenceClock;
use super::timestamps::{self, TimestampCheck};
use crate::config::Silence;
use crate::motion::path::Path;
use crate::motion::stats::TimeSource;
use crate::motion::timeline::Timeline;
use crate::time::{DataTime, Lateness, Millis};

/// Where a message lies on the timeline, and how that was found.
#[derive(Clone, Copy, Debug)]
pub(super) struct Times {
    pub start: DataTime,
    /// Milliseconds on the timeline for each millisecond of a point's offset.
    pub scale: f64,
    pub source: TimeSource,
    /// How many messages on from the last it is.
    pub count: u32,
    /// Everything after this moment is to be moved earlier by this much.
    pub retraction: Option<(DataTime, Millis)>,
    /// What an earlier silence has turned out to be.
    pub finding: Option<Silence>,
}

impl Times {
    pub fn new(start: DataTime, source: TimeSource, count: u32) -> Self {
        Self { start, scale: 1.0, source, count, retraction: None, finding: None }
    }

    /// Where an earlier moment lies once the retraction is made.
    pub fn retracted(&self, at: DataTime) -> DataTime {
        self.retraction.map_or(at, |(after, by)| (at - by).max(after.min(at)))
    }
}

#[derive(Debug, Default)]
pub(super) struct MessageClock {
    timestamps: TimestampCheck,
    pub sequence: SequenceClock,
}

impl MessageClock {
    /// Times a streamed message or a planned path, of a player who usually moves at `speed`.
    pub fn time(
        &mut self,
        arrival: &Arrival,
        sender: &Sender,
        speed: f64,
        path: &Path,
        timeline: &mut Timeline,
    ) -> Times {
        let (is_stream, sent_offset) = (arrival.kind.is_stream(), arrival.sent_offset());
        if let Some(t) = arrival.t().filter(|_| is_stream) {
            timeline.sender_clock.observe(t + sent_offset, arrival.now);
        }
        let t = self.timestamps.usable_t(arrival, &timeline.sender_clock);
        if let Some(t) = t
            && let Some(start) = timestamps::start_of(t, arrival, timeline)
        {
            let scale = timeline.sender_clock.rate();
            timeline.sender_clock.follow(t + sent_offset, start + sent_offset * scale);
            // Lateness that was measured against the wrong rate says nothing about the link.
            if !(0.9..1.1).contains(&(timeline.sender_clock.rate() / scale)) {
                timeline.playout.lateness = Lateness::expecting(timeline.playout.lateness.expected_margin());
            }
            self.sequence.forget_gap();
            return Times { scale, ..Times::new(start, TimeSource::Timestamp, arrival.count) };
        }

        let buffering = if is_stream { Buffering::Stream } else { Buffering::Lateness };
        let delay = Sender { buffering, interval: arrival.interval, ..*sender }
            .delay(&timeline.playout, arrival.settings);
        let by_arrival = timeline.time_of_arrival(arrival.now, delay);
        let times = match t {
            _ if is_stream => {
                self.by_sequence(arrival, by_arrival, speed, sender.silence, &mut timeline.playout.lateness)
            }
            Some(_) => Times::new(by_arrival, TimeSource::Arrival, arrival.count),
            None => Times::new(plan_start(arrival, path, timeline), TimeSource::Arrival, arrival.count),
        };
        let Some(t) = t else { return times };
        // The sender's clock is new, or has stepped. It goes on from this message.
        timeline.sender_clock.reset(t, times.start);
        Times { source: TimeSource::Timestamp, ..times }
    }

    fn by_sequence(
        &mut self,
        arrival: &Arrival,
        by_arrival: DataTime,
        speed: f64,
        silence: Silence,
        lateness: &mut Lateness,
    ) -> Times {
        let mut times = Times::new(by_arrival, TimeSource::Sequence, 1);
        let mut period = self.sequence.period(arrival);
        if let Some(estimate) = self.sequence.estimate(arrival, speed, silence, lateness) {
            (times.start, times.count, period) = (estimate.due, estimate.count, estimate.period);
            (times.retraction, times.finding) = (estimate.retraction, estimate.finding);
        }
        // The points lie back from the moment at which the message is over. A V1 trail may or may not
        // repeat the point that the last one ended on.
        let repeats_a_point =
            arrival.previous.is_some_and(|previous| previous.last.position == arrival.first());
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
}

/// A planned path without `t` is queued if it starts where the last one ends, and otherwise replaces it.
fn plan_start(arrival: &Arrival, path: &Path, timeline: &Timeline) -> DataTime {
    let (first, now) = (&arrival.movement.points[0], timeline.shown_by(arrival.now));
    let start = match path.newest().zip(arrival.previous) {
        Some((newest, previous)) if path.is_continued_by(first, arrival.settings) => {
            Some(previous.due.max(newest.at))
        }
        _ => path.passing_time(first.pose.position, now, arrival.settings).filter(|_| first.offset == 0.0),
    };
    start.map_or(now, |start| start.max(now))
}
