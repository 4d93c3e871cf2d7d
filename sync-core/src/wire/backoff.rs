//! Exponential backoff with jitter.

use crate::time::Millis;

#[derive(Debug)]
pub struct Backoff {
    first_delay: Millis,
    max_delay: Millis,
    attempts: u32,
    random: u64,
}

impl Backoff {
    pub fn new(first_delay: Millis, max_delay: Millis, seed: u64) -> Self {
        Self { first_delay, max_delay, attempts: 0, random: seed }
    }

    /// How many delays it has given since the last reset.
    pub fn attempts(&self) -> u32 {
        self.attempts
    }

    /// Starts again from the first delay, unless the connection was too short to show that the server
    /// has recovered.
    pub fn connection_lasted(&mut self, millis: Millis) {
        if millis >= self.max_delay {
            self.attempts = 0;
        }
    }

    pub fn next_delay(&mut self) -> Millis {
        let delay = (self.first_delay * f64::from(1 << self.attempts.min(16))).min(self.max_delay);
        self.attempts = self.attempts.saturating_add(1);
        // Jitter keeps the clients of a restarted server from all coming back in the same instant. The
        // generator is Knuth's linear congruential one.
        self.random = self.random.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        delay * (0.5 + 0.5 * f64::from((self.random >> 32) as u32) / f64::from(u32::MAX))
    }
}
