//! Every message is timed by the best clock that it has: its `t`, else its place in a stream, else
//! its arrival.

use super::arrival::{Arrival, Times};
use super::sender::Buffering;
use super::sequence::SequenceClock;
use super::timestamps::{self, TimestampCheck};
use crate::motion::path::Path;
use crate::motion::stats::TimeSource;
use crate::motion::timeline::Timeline;

#[derive(Debug, Default)]
pub(super) struct MessageClock {
    timestamps: TimestampCheck,
    pub sequence: SequenceClock,
}

impl MessageClock {
    /// Times a streamed message or a planned path.
    pub fn time(&mut self, arrival: &Arrival, path: &Path, timeline: &mut Timeline) -> Times {
        let (is_stream, sent_offset) = (arrival.kind.is_stream(), arrival.sent_offset());
        if let Some(t) = arrival.t().filter(|_| is_stream) {
            timeline.sender_clock.observe(t + sent_offset, arrival.now);
        }
        let t = self.timestamps.usable_t(arrival, &timeline.sender_clock);
        if let Some((t, start)) = t.and_then(|t| Some((t, timestamps::start_of(t, arrival, timeline)?))) {
            let scale = timeline.sender_clock.rate();
            timeline.sender_clock.follow(t + sent_offset, start + sent_offset * scale);
            self.sequence.forget_gap();
            return Times { scale, ..Times::new(start, TimeSource::Timestamp, arrival.count) };
        }

        let wait = arrival.movement.forecast.as_ref().map_or(arrival.interval, |forecast| forecast.delay);
        let buffering =
            if is_stream { Buffering::Stream { wait, margins: 1.0 } } else { Buffering::Lateness };
        let by_arrival =
            timeline.time_of_arrival(arrival.now, buffering.delay(&timeline.playout, arrival.settings));
        let times = match t {
            _ if is_stream => self.sequence.time(arrival, by_arrival, &mut timeline.playout.lateness),
            Some(_) => Times::new(by_arrival, TimeSource::Arrival, 1),
            None => {
                // A planned path is queued if it starts where the last one ends, and otherwise replaces it.
                let (first, now) = (&arrival.movement.points[0], timeline.shown_by(arrival.now));
                let start = match path.newest().zip(arrival.previous) {
                    Some((newest, previous)) if arrival.queues_after(path) => {
                        Some(previous.due.max(newest.at))
                    }
                    _ if first.offset > 0.0 => None,
                    _ => path.passing_time(first.pose.position, now, arrival.settings),
                };
                Times::new(start.map_or(now, |start| start.max(now)), TimeSource::Arrival, 1)
            }
        };
        let Some(t) = t else { return times };
        // The sender's clock is new, or has stepped. It goes on from this message.
        timeline.sender_clock.reset(t, times.start);
        Times { source: TimeSource::Timestamp, ..times }
    }
}
