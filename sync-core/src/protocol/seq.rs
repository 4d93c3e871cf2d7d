//! Dropping old and repeated messages, without losing a sender that restarts.

use super::Movement;
use crate::time::{DataTime, LocalTime, Millis};

/// A lower `seq` whose `t` is this much newer cannot be a straggler.
const RESTART_T_GAP: Millis = 500.0;
/// Nor can two rising ones, after nothing was accepted for this long.
const RESTART_SILENCE: Millis = 1000.0;

/// Where an accepted message stands to the one before it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Order {
    /// `seq` rose by this much: 1 if nothing is missing.
    Follows(u32),
    /// It is V1, or the first V2.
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
pub(crate) struct SeqGate {
    last: Option<Accepted>,
    /// A lower `seq` that came during silence, and may have been a restarted sender's first.
    suspect: Option<u32>,
}

/// How far `seq` is after `earlier`, modulo 2³², if it is after it.
fn rise(earlier: u32, seq: u32) -> Option<u32> {
    Some(seq.wrapping_sub(earlier)).filter(|&rise| rise.cast_signed() > 0)
}

impl SeqGate {
    /// `None` if the message is to be dropped.
    pub fn admit(&mut self, movement: &Movement, now: LocalTime) -> Option<Order> {
        let Some(seq) = movement.seq else { return Some(Order::Unknown) };
        let order = match self.last {
            None => Order::Unknown,
            Some(last) => match rise(last.seq, seq) {
                Some(rise) => Order::Follows(rise),
                None if seq != last.seq && self.shows_restart(&last, seq, movement.t, now) => {
                    Order::Restarted
                }
                None => return None,
            },
        };
        *self = Self { last: Some(Accepted { seq, t: movement.t, at: now }), suspect: None };
        Some(order)
    }

    fn shows_restart(&mut self, last: &Accepted, seq: u32, t: Option<DataTime>, now: LocalTime) -> bool {
        t.zip(last.t).is_some_and(|(t, last_t)| t - last_t > RESTART_T_GAP)
            || (now - last.at >= RESTART_SILENCE
                && self.suspect.replace(seq).and_then(|s| rise(s, seq)).is_some())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each message is (arrival, seq, t).
    fn orders<const N: usize>(messages: [(f64, u32, Option<f64>); N]) -> [Option<Order>; N] {
        let mut gate = SeqGate::default();
        messages.map(|(now, seq, t)| {
            let movement = Movement { t: t.map(DataTime::from_millis), ..Movement::v2(seq, 0.0, []) };
            gate.admit(&movement, LocalTime::from_millis(now))
        })
    }

    #[test]
    fn drops_what_is_not_after_the_last_and_follows_the_wrap() {
        let seqs = [u32::MAX - 1, u32::MAX, u32::MAX, 2, u32::MAX, 1];
        let wanted =
            [Some(Order::Unknown), Some(Order::Follows(1)), None, Some(Order::Follows(3)), None, None];
        assert_eq!(orders(seqs.map(|seq| (0.0, seq, None))), wanted);
    }

    #[test]
    fn a_lower_seq_with_a_much_newer_t_is_a_restart() {
        let got = orders([(0.0, 90, Some(0.0)), (10.0, 1, Some(500.0)), (20.0, 1, Some(501.0))]);
        assert_eq!(got[1..], [None, Some(Order::Restarted)]);
    }

    #[test]
    fn two_rising_after_a_silent_second_are_a_restart() {
        let got = orders(
            [(0.0, 90), (800.0, 1), (900.0, 2), (1100.0, 5), (1200.0, 4), (1300.0, 6)]
                .map(|(at, seq)| (at, seq, None)),
        );
        assert_eq!(got[1..], [None, None, None, None, Some(Order::Restarted)]);
    }
}
