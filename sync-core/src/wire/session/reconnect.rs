//! Decides whether to connect again, and when.

use super::SessionConfig;
use crate::time::{LocalTime, Millis};
use crate::wire::backoff::Backoff;
use crate::wire::{Disconnect, Refusal};

const FIRST_DELAY_MS: Millis = 250.0;
const MAX_DELAY_MS: Millis = 4000.0;

/// A session that is `Redirected` has never been in its room, but a relay has said where that is.
#[derive(Clone, Copy, Debug)]
enum Phase {
    Connecting { until: LocalTime },
    Redirected { until: LocalTime },
    Connected { since: LocalTime },
    Reconnecting { until: LocalTime },
}

#[derive(Debug)]
pub(super) struct ReconnectPolicy {
    phase: Phase,
    backoff: Backoff,
}

impl ReconnectPolicy {
    pub fn new(connect_until: LocalTime, seed: u64) -> Self {
        let backoff = Backoff::new(FIRST_DELAY_MS, MAX_DELAY_MS, seed);
        Self { phase: Phase::Connecting { until: connect_until }, backoff }
    }

    pub fn has_connected(&self) -> bool {
        matches!(self.phase, Phase::Connected { .. } | Phase::Reconnecting { .. })
    }

    /// When the session ends if it has never connected, even in the middle of an attempt.
    pub fn connect_deadline(&mut self) -> Option<&mut LocalTime> {
        match &mut self.phase {
            Phase::Connecting { until } | Phase::Redirected { until } => Some(until),
            Phase::Connected { .. } | Phase::Reconnecting { .. } => None,
        }
    }

    pub fn connected(&mut self, now: LocalTime) {
        self.phase = Phase::Connected { since: now };
    }

    /// Like `failed`, for a redirect, which is followed at once. The first one restarts the time for connecting,
    /// so that a player on a bad link gets into a cluster as surely as into a single relay.
    pub fn redirected(&mut self, config: &SessionConfig, now: LocalTime) -> Option<(u32, Millis)> {
        if let Phase::Connecting { .. } = self.phase {
            self.phase = Phase::Redirected { until: now + config.connect_for };
        }
        (now <= self.give_up_at(config, now)).then_some((self.backoff.attempts().max(1), 0.0))
    }

    /// The next attempt's number and delay, if there is to be one. `has_fallbacks` if other relays are known.
    pub fn failed(
        &mut self,
        reason: &Disconnect,
        has_fallbacks: bool,
        config: &SessionConfig,
        now: LocalTime,
    ) -> Option<(u32, Millis)> {
        let is_temporary = match reason {
            Disconnect::TimedOut | Disconnect::Transport(_) => true,
            // A player who is joining for the first time would rather know at once.
            Disconnect::Refused { refusal: Refusal::Full, .. } => self.has_connected(),
            // On a lossy link the close can arrive without the redirect that went before it.
            Disconnect::Refused { refusal: Refusal::Moved, .. } => config.follows_redirects(),
            Disconnect::Refused { refusal, .. } => {
                matches!(refusal, Refusal::Stopping | Refusal::TooSlow | Refusal::Unavailable)
            }
            // One relay of a cluster may have restarted with a new certificate.
            Disconnect::Untrusted => has_fallbacks,
            Disconnect::Closed | Disconnect::Protocol(_) => false,
        };
        let until = self.give_up_at(config, now);
        let delay = self.backoff.next_delay();
        (is_temporary && now + delay < until).then_some((self.backoff.attempts(), delay))
    }

    /// Notes that there is no connection, and returns when to stop trying for one.
    fn give_up_at(&mut self, config: &SessionConfig, now: LocalTime) -> LocalTime {
        match self.phase {
            Phase::Connecting { until } | Phase::Redirected { until } | Phase::Reconnecting { until } => {
                until
            }
            Phase::Connected { since } => {
                self.backoff.connection_lasted(now - since);
                self.phase = Phase::Reconnecting { until: now + config.reconnect_for };
                now + config.reconnect_for
            }
        }
    }
}
