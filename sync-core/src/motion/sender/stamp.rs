//! Whether a sender's `t` can be believed.

use super::{Arrival, Basis, Heard, Treatment};
use crate::anchor::Vec2;
use crate::config::Timestamps;
use crate::protocol::SeqOrder;
use crate::time::{DataTime, Millis};

/// `t` is often whole milliseconds, and a relay may slew it by a fraction of one.
const ROUNDING: Millis = 1.5;
/// No link gets this much quicker from one message to the next without `seq` showing it.
const FORWARD_STEP: Millis = 250.0;
/// Further off than this, a time no longer resolves a frame.
const FURTHEST: Millis = 1e15;
/// A `t` in seconds runs at 0.001 of the arrivals. This leaves room for rounding.
const SECONDS_PACE: f64 = 0.004;
/// Each message moves the suspicion this share of the way to its own verdict.
const LEARNING: f64 = 0.2;
/// Three bad messages in a row lose trust, and ten good ones bring it back.
const DISTRUST_ABOVE: f64 = 0.45;
const TRUST_BELOW: f64 = 0.1;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Verdict {
    #[default]
    KeepsStep,
    OutOfStep,
}

/// How the last two messages stood to each other.
#[derive(Clone, Copy, Debug)]
struct Gap {
    /// By `t`, per `seq`.
    interval: Millis,
    /// What `t` advanced beyond the durations.
    excess: Millis,
    rise: f64,
}

#[derive(Clone, Debug, Default)]
pub(super) struct StampJudge {
    verdict: Verdict,
    suspicion: f64,
    last_gap: Option<Gap>,
}

impl StampJudge {
    pub fn usable_t(
        &mut self,
        arrival: &Arrival,
        treatment: Treatment,
        last: Option<&Heard>,
    ) -> Option<DataTime> {
        let t = arrival.movement.t.filter(|_| arrival.movement.seq.is_some())?;
        match arrival.settings.timestamps {
            Timestamps::Trust => return Some(t),
            Timestamps::Ignore => return None,
            Timestamps::Auto => {}
        }
        let Some((last, last_t)) = last.and_then(|last| Some((last, last.t?))) else {
            return (self.verdict == Verdict::KeepsStep).then_some(t);
        };
        let (advance, waited) = (t - last_t, arrival.now - last.at);
        let in_stream = treatment.is_stream() && last.treatment.is_stream();
        let stands_still = match in_stream {
            true => (0.0..1.0).contains(&advance) && last.stated_span.is_none_or(|span| span >= 1.0),
            // Orders may be queued under one `t`, but not seconds apart.
            false => advance >= 0.0 && advance < SECONDS_PACE * waited,
        };
        // A resting place or a first point has no length, and may share its `t` with what follows.
        let is_excused = last.stated_span.is_none() && arrival.stated_span().is_some() && advance == 0.0;
        let vote = match arrival.order {
            _ if is_excused => None,
            SeqOrder::Follows(_) if stands_still => Some(Verdict::OutOfStep),
            SeqOrder::Follows(_) if in_stream => self.compare(arrival, last, advance),
            SeqOrder::Follows(_) => Some(Verdict::KeepsStep),
            SeqOrder::Unknown | SeqOrder::Restarted => None,
        };
        if let Some(vote) = vote {
            self.learn(vote);
        }
        (self.verdict == Verdict::KeepsStep && (!stands_still || is_excused)).then_some(t)
    }

    fn learn(&mut self, vote: Verdict) {
        self.suspicion += LEARNING * (f64::from(u8::from(vote == Verdict::OutOfStep)) - self.suspicion);
        if self.suspicion > DISTRUST_ABOVE {
            self.verdict = Verdict::OutOfStep;
        } else if self.suspicion < TRUST_BELOW {
            self.verdict = Verdict::KeepsStep;
        }
    }

    /// Only a moving player tells: one who stands may rightly be silent for any time.
    fn compare(&mut self, arrival: &Arrival, last: &Heard, advance: Millis) -> Option<Verdict> {
        let rise = f64::from(arrival.rise());
        let gap =
            Gap { interval: advance / rise, excess: advance - rise * last.stated_span.unwrap_or(0.0), rise };
        let earlier = self.last_gap.replace(gap);
        let step = arrival.settings.step(last.last, arrival.first());
        if last.step == Vec2::ZERO {
            return None;
        }
        let keeps_step = if last.stated_span.is_some() {
            // Paths that overlap or leave gaps by design do so by the same amount each time.
            let goes_on = step.length() <= 0.5 * arrival.settings.step(last.first, arrival.first()).length();
            let is_steady = earlier.is_some_and(|earlier| (gap.excess - earlier.excess).abs() <= ROUNDING);
            (rise == 1.0 && goes_on).then_some(gap.excess.abs() <= ROUNDING || is_steady)?
        } else {
            // Points state no duration. Whichever of `t` and `seq` makes the speed steadier is right.
            let earlier = earlier.filter(|earlier| earlier.interval > 0.0)?;
            let by_seq = last.step * (rise / earlier.rise);
            let by_t = by_seq * (gap.interval / earlier.interval);
            let is_close_call = (gap.interval - earlier.interval).abs() * rise <= ROUNDING;
            is_close_call || step.distance(by_seq) > 0.5 * step.distance(by_t)
        };
        Some(if keeps_step { Verdict::KeepsStep } else { Verdict::OutOfStep })
    }
}

/// Whether a message whose `t` puts it at `start`, `early_by` sooner than any could arrive, is on
/// the same clock as those before it.
pub(super) fn keeps_time(
    start: DataTime,
    early_by: Millis,
    arrival: &Arrival,
    last: Option<&Heard>,
    interval: Millis,
) -> bool {
    if early_by.abs().max(start.as_millis().abs()) > FURTHEST {
        return false;
    }
    let Some(last) = last else { return early_by <= FORWARD_STEP };
    let explained = f64::from(arrival.rise()) * interval.max(last.due - last.start);
    let stepped_forward = early_by > FORWARD_STEP && start - last.start > explained + FORWARD_STEP;
    // A stream may start before a plan that it calls off was heard of, but not by much.
    let slack = if last.treatment.is_stream() { ROUNDING } else { FORWARD_STEP };
    let stepped_back = start < last.start - slack;
    let is_on_old_clock = last.basis == Basis::Stamp || (start - last.due).abs() <= ROUNDING;
    is_on_old_clock && !stepped_forward && !stepped_back
}
