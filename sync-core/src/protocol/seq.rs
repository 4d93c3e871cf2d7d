//! Drops stale and duplicate messages by their `seq`, and detects a sender that restarts.

use super::Movement;
use crate::time::{DataTime, LocalTime, Millis};

/// A lower `seq` whose `t` is this much newer is a restart, and not a reordered message.
const RESTART_T_GAP_MS: Millis = 500.0;
/// Two lower but increasing `seq` values are a restart, if nothing was accepted for this long.
const RESTART_SILENCE_MS: Millis = 1000.0;

/// How the `seq` of an accepted message relates to that of the previous one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SeqOrder {
    /// `seq` increased by this much, which is 1 if nothing was lost.
    Follows(u32),
    /// The message is V1, or the first V2 message.
    Unknown,
    Restarted,
}

#[derive(Clone, Copy, Debug)]
struct Accepted {
    seq: u32,
    t: Option<DataTime>,
    at: LocalTime,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct SeqGate {
    last: Option<Accepted>,
    /// A lower `seq` that came during silence, and may have been a restarted sender's first.
    restart_candidate: Option<u32>,
}

/// Returns how far `seq` is ahead of `earlier`, modulo 2³², or `None` if it is not ahead.
fn seq_distance(earlier: u32, seq: u32) -> Option<u32> {
    Some(seq.wrapping_sub(earlier)).filter(|&step| step.cast_signed() > 0)
}

impl SeqGate {
    /// Returns `None` if the message must be dropped.
    pub fn admit(&mut self, movement: &Movement, now: LocalTime) -> Option<SeqOrder> {
        let Some(seq) = movement.seq else { return Some(SeqOrder::Unknown) };
        let order = match self.last {
            None => SeqOrder::Unknown,
            Some(last) => match seq_distance(last.seq, seq) {
                Some(step) => SeqOrder::Follows(step),
                None if seq != last.seq && self.is_restart(&last, seq, movement.t, now) => {
                    SeqOrder::Restarted
                }
                None => return None,
            },
        };
        *self = Self { last: Some(Accepted { seq, t: movement.t, at: now }), restart_candidate: None };
        Some(order)
    }

    fn is_restart(&mut self, last: &Accepted, seq: u32, t: Option<DataTime>, now: LocalTime) -> bool {
        t.zip(last.t).is_some_and(|(t, last_t)| t - last_t > RESTART_T_GAP_MS)
            || (now - last.at >= RESTART_SILENCE_MS
                && self.restart_candidate.replace(seq).and_then(|first| seq_distance(first, seq)).is_some())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each message is (arrival, seq, t).
    fn orders<const N: usize>(messages: [(f64, u32, Option<f64>); N]) -> [Option<SeqOrder>; N] {
        let mut gate = SeqGate::default();
        messages.map(|(now, seq, t)| {
            let movement = Movement { t: t.map(DataTime::from_millis), ..Movement::v2(seq, 0.0, []) };
            gate.admit(&movement, LocalTime::from_millis(now))
        })
    }

    #[test]
    fn drops_what_is_not_after_the_last_and_follows_the_wrap() {
        let seqs = [u32::MAX - 1, u32::MAX, u32::MAX, 2, u32::MAX, 1];
        let wanted = [
            Some(SeqOrder::Unknown),
            Some(SeqOrder::Follows(1)),
            None,
            Some(SeqOrder::Follows(3)),
            None,
            None,
        ];
        assert_eq!(orders(seqs.map(|seq| (0.0, seq, None))), wanted);
    }

    #[test]
    fn a_lower_seq_with_a_much_newer_t_is_a_restart() {
        let got = orders([(0.0, 90, Some(0.0)), (10.0, 1, Some(500.0)), (20.0, 1, Some(501.0))]);
        assert_eq!(got[1..], [None, Some(SeqOrder::Restarted)]);
    }

    #[test]
    fn two_rising_after_a_silent_second_are_a_restart() {
        let got = orders(
            [(0.0, 90), (800.0, 1), (900.0, 2), (1100.0, 5), (1200.0, 4), (1300.0, 6)]
                .map(|(at, seq)| (at, seq, None)),
        );
        assert_eq!(got[1..], [None, None, None, None, Some(SeqOrder::Restarted)]);
    }
}
