//! How much more a client may send.

use sync_core::LocalTime;

/// A stalled link lets go of all that it held at once. It can hold this long before the connection
/// counts as dead.
const BURST_SECONDS: f64 = 5.0;

/// A token bucket.
#[derive(Debug)]
pub(super) struct Allowance {
    per_second: f64,
    left: f64,
    as_of: LocalTime,
}

impl Allowance {
    pub fn new(per_second: u32, now: LocalTime) -> Self {
        let per_second = f64::from(per_second);
        Self { per_second, left: per_second * BURST_SECONDS, as_of: now }
    }

    /// Whether there was enough.
    pub fn spend(&mut self, amount: usize, now: LocalTime) -> bool {
        let earned = self.per_second * (now - self.as_of).max(0.0) / 1000.0;
        self.left = (self.left + earned).min(self.per_second * BURST_SECONDS) - amount as f64;
        self.as_of = now;
        self.left >= 0.0
    }
}
