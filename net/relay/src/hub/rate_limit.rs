//! Limits how fast a client may send.

use sync_core::LocalTime;

/// A stalled link delivers everything at once when it recovers. A stall can last this long before the
/// connection times out.
const BURST_SECONDS: f64 = 5.0;

/// A token bucket.
#[derive(Debug)]
pub(super) struct RateLimiter {
    per_second: f64,
    tokens: f64,
    as_of: LocalTime,
}

impl RateLimiter {
    pub fn new(per_second: u32, now: LocalTime) -> Self {
        let per_second = f64::from(per_second);
        Self { per_second, tokens: per_second * BURST_SECONDS, as_of: now }
    }

    /// Returns whether there were enough tokens.
    pub fn spend(&mut self, amount: usize, now: LocalTime) -> bool {
        let earned = self.per_second * (now - self.as_of).max(0.0) / 1000.0;
        self.tokens = (self.tokens + earned).min(self.per_second * BURST_SECONDS) - amount as f64;
        self.as_of = now;
        self.tokens >= 0.0
    }
}
