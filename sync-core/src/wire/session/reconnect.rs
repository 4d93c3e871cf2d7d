//! Decides whether to connect again, and when.

use crate::time::{LocalTime, Millis};
use crate::wire::backoff::Backoff;
use crate::wire::{Disconnect, Refusal};

const FIRST_DELAY_MS: Millis = 250.0;
const MAX_DELAY_MS: Millis = 4000.0;

#[derive(Clone, Copy, Debug)]
enum Phase {
    Connecting { until: LocalTime },
    Connected { since: LocalTime },
    Reconnecting { until: LocalTime },
}

#[derive(Debug)]
pub(super) struct ReconnectPolicy {
    phase: Phase,
    reconnect_for: Millis,
    backoff: Backoff,
}

impl ReconnectPolicy {
    pub fn new(connect_until: LocalTime, reconnect_for: Millis, seed: u64) -> Self {
        let backoff = Backoff::new(FIRST_DELAY_MS, MAX_DELAY_MS, seed);
        Self { phase: Phase::Connecting { until: connect_until }, reconnect_for, backoff }
    }

    pub fn has_connected(&self) -> bool {
        !matches!(self.phase, Phase::Connecting { .. })
    }

    /// When the session ends if it has never connected, even in the middle of an attempt.
    pub fn connect_deadline(&mut self) -> Option<&mut LocalTime> {
        if let Phase::Connecting { until } = &mut self.phase { Some(until) } else { None }
    }

    pub fn connected(&mut self, now: LocalTime) {
        self.phase = Phase::Connected { since: now };
    }

    /// Like `failed`, for a redirect, which is followed at once.
    pub fn redirected(&mut self, now: LocalTime) -> Option<(u32, Millis)> {
        (now < self.give_up_at(now) || !self.has_connected()).then_some((self.backoff.attempts().max(1), 0.0))
    }

    /// The next attempt's number and delay, if there is to be one. `has_fallbacks` if other relays are known.
    pub fn failed(
        &mut self,
        reason: &Disconnect,
        has_fallbacks: bool,
        now: LocalTime,
    ) -> Option<(u32, Millis)> {
        let is_temporary = match reason {
            Disconnect::TimedOut | Disconnect::Transport(_) => true,
            // A player who is joining for the first time would rather know at once.
            Disconnect::Refused { refusal: Refusal::Full, .. } => self.has_connected(),
            Disconnect::Refused { refusal, .. } => {
                matches!(refusal, Refusal::Stopping | Refusal::TooSlow | Refusal::Unavailable)
                    || (*refusal == Refusal::Moved && has_fallbacks)
            }
            // One relay of a cluster may have restarted with a new certificate.
            Disconnect::Untrusted => has_fallbacks,
            Disconnect::Closed | Disconnect::Protocol(_) => false,
        };
        let until = self.give_up_at(now);
        let delay = self.backoff.next_delay();
        (is_temporary && now + delay < until).then_some((self.backoff.attempts(), delay))
    }

    /// Notes that there is no connection, and returns when to stop trying for one.
    fn give_up_at(&mut self, now: LocalTime) -> LocalTime {
        match self.phase {
            Phase::Connecting { until } | Phase::Reconnecting { until } => until,
            Phase::Connected { since } => {
                self.backoff.connection_lasted(now - since);
                self.phase = Phase::Reconnecting { until: now + self.reconnect_for };
                now + self.reconnect_for
            }
        }
    }
}
