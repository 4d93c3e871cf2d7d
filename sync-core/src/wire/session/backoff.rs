//! Whether, and when, to connect again.

use crate::time::{LocalTime, Millis};
use crate::wire::{Disconnect, Refusal};

const FIRST_DELAY: Millis = 250.0;
const LONGEST_DELAY: Millis = 4000.0;
/// A connection that ends sooner than this did not mend anything, and the delay goes on growing.
const MENDED: Millis = 5000.0;

#[derive(Clone, Copy, Debug)]
enum Phase {
    First { until: LocalTime },
    Connected { since: LocalTime },
    Again { until: LocalTime },
}

#[derive(Debug)]
pub(super) struct Backoff {
    phase: Phase,
    reconnect_for: Millis,
    attempt: u32,
    random: u64,
}

impl Backoff {
    pub fn new(first_until: LocalTime, reconnect_for: Millis, seed: u64) -> Self {
        Self { phase: Phase::First { until: first_until }, reconnect_for, attempt: 0, random: seed }
    }

    pub fn has_connected(&self) -> bool {
        !matches!(self.phase, Phase::First { .. })
    }

    /// When an attempt that is under way is given up, with the whole session.
    pub fn gives_up_at(&self) -> Option<LocalTime> {
        if let Phase::First { until } = self.phase { Some(until) } else { None }
    }

    pub fn connected(&mut self, now: LocalTime) {
        self.phase = Phase::Connected { since: now };
    }

    /// The next attempt's number and delay, if there is to be one.
    pub fn failed(&mut self, reason: &Disconnect, now: LocalTime) -> Option<(u32, Millis)> {
        let may_pass = match reason {
            Disconnect::TimedOut | Disconnect::Transport(_) => true,
            // Someone who is only now joining would rather know at once.
            Disconnect::Refused { refusal: Refusal::Full, .. } => self.has_connected(),
            Disconnect::Refused { refusal, .. } => matches!(refusal, Refusal::Stopping | Refusal::TooSlow),
            Disconnect::Closed | Disconnect::Untrusted | Disconnect::Protocol(_) => false,
        };
        let until = match self.phase {
            Phase::First { until } | Phase::Again { until } => until,
            Phase::Connected { since } => {
                self.attempt = if now - since >= MENDED { 0 } else { self.attempt };
                self.phase = Phase::Again { until: now + self.reconnect_for };
                now + self.reconnect_for
            }
        };
        let longest = (FIRST_DELAY * f64::from(1 << self.attempt.min(16))).min(LONGEST_DELAY);
        // So that the clients of a restarted relay do not all come back in the same instant.
        let delay = longest * (0.5 + 0.5 * self.next_share());
        self.attempt = self.attempt.saturating_add(1);
        (may_pass && now + delay < until).then_some((self.attempt, delay))
    }

    /// From 0 to 1, by Knuth's linear congruential generator.
    fn next_share(&mut self) -> f64 {
        self.random = self.random.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        f64::from((self.random >> 32) as u32) / f64::from(u32::MAX)
    }
}
