//! Timing a message by its `t`, as long as that can be believed.

use super::arrival::{Activity, Arrival, MAX_ROUTE_CHANGE_MS, MAX_SILENCE_MS, Previous};
use crate::anchor::Vec2;
use crate::config::Timestamps;
use crate::motion::stats::TimeSource;
use crate::motion::timeline::Timeline;
use crate::protocol::{SeqOrder, TIMESTAMP_ROUNDING_MS};
use crate::time::{DataTime, LocalTime, Millis, SenderClock};

/// Until its rate is fitted, a `t` that runs slower than this does not count milliseconds
/// (`plans_stamped_in_seconds_start_when_they_come`).
pub(super) const MIN_CLOCK_RATE: f64 = 0.125;
/// A message that is inconsistent adds 3 to the suspicion, and one that is consistent takes 1 off. At this
/// much `t` is no longer used, until the suspicion is gone.
const MAX_SUSPICION: u8 = 9;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Verdict {
    #[default]
    Consistent,
    Inconsistent,
}

/// Checks `t` against `seq`, the durations and the positions. A `t` that is coarse, or that a server
/// stamps on receipt, is worse than none (`tests/smoothness/clocks.rs`).
#[derive(Clone, Debug, Default)]
pub(super) struct TimestampCheck {
    verdict: Verdict,
    suspicion: u8,
    /// How far `t` advanced between the last two messages, and how many messages apart they were.
    last_gap: Option<(Millis, f64)>,
}

impl TimestampCheck {
    /// The message's `t`, if it is to be used.
    pub fn usable_t(&mut self, arrival: &Arrival, clock: &SenderClock) -> Option<DataTime> {
        let t = arrival.t().filter(|_| arrival.settings.timestamps != Timestamps::Ignore)?;
        // A sender that forecasts is an emitter of ours, whose `t` is exact.
        if arrival.settings.timestamps == Timestamps::Trust || arrival.forecast().is_some() {
            return Some(t);
        }
        if let (Some(previous @ Previous { t: Some(before), .. }), SeqOrder::Follows(_)) =
            (&arrival.previous, arrival.order)
        {
            let advance = t - *before;
            if is_stuck(arrival, previous, advance, clock) {
                self.vote(false);
                return None;
            }
            if let Some(is_consistent) =
                arrival.stream_before().map_or(Some(true), |_| self.compare(arrival, previous, advance))
            {
                self.vote(is_consistent);
            }
        }
        (self.verdict == Verdict::Consistent).then_some(t)
    }

    fn vote(&mut self, is_consistent: bool) {
        self.suspicion = if is_consistent {
            self.suspicion.saturating_sub(1)
        } else {
            MAX_SUSPICION.min(self.suspicion + 3)
        };
        self.verdict = match self.suspicion {
            0 => Verdict::Consistent,
            MAX_SUSPICION => Verdict::Inconsistent,
            _ => self.verdict,
        };
    }

    /// Whether `t` explains the motion as well as `seq` does. A standing player or a pause tells nothing.
    fn compare(&mut self, arrival: &Arrival, previous: &Previous, advance: Millis) -> Option<bool> {
        let count = f64::from(arrival.count) + f64::from(previous.repeats);
        let (earlier_advance, earlier_count) =
            self.last_gap.replace((advance, count)).unwrap_or((advance, count));
        let (interval, earlier_interval) = (advance / count, earlier_advance / earlier_count);
        let is_steady = (interval - earlier_interval).abs() * count <= TIMESTAMP_ROUNDING_MS;
        let step = arrival.settings.step(previous.last.position, arrival.first());
        match previous.duration {
            _ if previous.activity != Activity::Moving => None,
            Some(duration) if count > 1.0 || advance > 2.0 * duration => None,
            // Paths that overlap or leave gaps by design do so by the same amount each time.
            Some(duration) => {
                Some((advance - duration).abs() <= TIMESTAMP_ROUNDING_MS || (is_steady && step != Vec2::ZERO))
            }
            None if !(0.5..2.0).contains(&(interval / earlier_interval)) => None,
            None => {
                let (by_seq, by_t) =
                    (previous.step * (count / earlier_count), previous.step * (advance / earlier_advance));
                Some(is_steady || step.distance(by_seq) > step.distance(by_t) / 2.0)
            }
        }
    }
}

/// Whether `t` has advanced too little to tell two messages apart.
fn is_stuck(arrival: &Arrival, previous: &Previous, advance: Millis, clock: &SenderClock) -> bool {
    if advance == 0.0 {
        // A single point has no length, so the path that follows it may have the same `t`.
        return previous.duration.is_some() || arrival.duration().is_none();
    }
    let expected = (arrival.now - previous.arrived).min(previous.duration.unwrap_or(MAX_SILENCE_MS));
    !clock.is_settled() && (0.0..MIN_CLOCK_RATE * expected).contains(&advance)
}

/// Where `t` puts the start of a message. Gives `None` if the sender's clock is new, or has stepped.
pub(super) fn start_of(t: DataTime, arrival: &Arrival, timeline: &Timeline) -> Option<DataTime> {
    let start = timeline
        .sender_clock
        .to_timeline(t)
        .filter(|at| LocalTime::from_millis(at.as_millis()).is_usable())?;
    let sent = start + arrival.sent_offset() * timeline.sender_clock.rate();
    let is_early =
        timeline.playout.lateness.edge(arrival.now).is_some_and(|edge| sent - edge > MAX_ROUTE_CHANGE_MS);
    let Some(previous) = &arrival.previous else { return (!is_early).then_some(start) };

    let explained = f64::from(arrival.count) * arrival.interval.max(previous.due - previous.start);
    let stepped_forward = is_early && start - previous.start > explained + MAX_ROUTE_CHANGE_MS;
    // A stream may start a little before the planned path that it cancels.
    let slack = if previous.kind.is_stream() { TIMESTAMP_ROUNDING_MS } else { MAX_ROUTE_CHANGE_MS };
    let stepped_back = start < previous.start - slack;
    // After messages that were timed otherwise, `t` goes on from them, unless others rely on it.
    let is_followed = previous.time_source == TimeSource::Timestamp || timeline.is_shared();
    (is_followed && !stepped_forward && !stepped_back).then_some(start)
}
