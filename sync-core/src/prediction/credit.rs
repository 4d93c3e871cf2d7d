//! The time that a player may spend on steps. It keeps a client's clock honest without synchronizing it.

use super::PredictionConfig;
use crate::time::{LocalTime, Millis};

/// The credit that is left when inputs arrive on time. It lets an early one run without waiting.
const RESERVE_MS: Millis = 150.0;
/// Further than this from the reserve, the credit drifts back to it.
const DEAD_BAND_MS: Millis = 75.0;
/// How much faster or slower than the server's a client's clock may run. Real clocks differ by under 0.1%.
/// The rest makes up for a change of route.
const MAX_DRIFT: f64 = 0.01;
/// An input never waits longer than this for credit. With the reserve, it covers a route that gets
/// 150 ms shorter (the `reroute` link).
const MAX_WAIT_MS: Millis = 100.0;

/// The longest silence after which the server still runs every input.
pub(super) fn max_silence_ms(config: &PredictionConfig) -> Millis {
    config.max_credit_ms - RESERVE_MS
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Client {
    Sending,
    /// The credit filled up, and no input has come since.
    Silent,
}

/// Grows with real time, and each step spends it.
#[derive(Clone, Debug)]
pub(super) struct Credit {
    millis: Millis,
    step_ms: Millis,
    max_ms: Millis,
    client: Client,
}

impl Credit {
    pub fn new(config: &PredictionConfig) -> Self {
        let step_ms = config.step_ms();
        Self { millis: RESERVE_MS + step_ms, step_ms, max_ms: config.max_credit_ms, client: Client::Silent }
    }

    /// Time beyond the cap is lost, so that a server that was suspended does not run hours of steps.
    pub fn earn(&mut self, elapsed: Millis) {
        let shortfall = RESERVE_MS - self.millis;
        let drift = if shortfall.abs() > DEAD_BAND_MS { MAX_DRIFT.copysign(shortfall) } else { 0.0 };
        self.millis += elapsed.min(self.max_ms) * (1.0 + drift);
    }

    /// Whether the last of so many inputs would run soon enough.
    pub fn can_afford(&self, inputs: usize) -> bool {
        inputs as f64 * self.step_ms <= self.millis + MAX_WAIT_MS.max(2.0 * self.step_ms)
    }

    pub fn spend_on_input(&mut self) -> bool {
        self.client = Client::Sending;
        self.spend_down_to(0.0)
    }

    /// A full credit is spent down to the reserve at once. A silent player then moves in real time, and a
    /// client that returns has the whole cap as its margin again.
    pub fn spend_on_neutral(&mut self) -> bool {
        if self.millis >= self.max_ms {
            self.client = Client::Silent;
        }
        self.client == Client::Silent && self.spend_down_to(RESERVE_MS)
    }

    fn spend_down_to(&mut self, floor: Millis) -> bool {
        let is_enough = self.millis - self.step_ms >= floor;
        if is_enough {
            self.millis -= self.step_ms;
        }
        is_enough
    }

    /// When the step that was last paid for would have run, on a link without jitter.
    pub fn step_time(&self, now: LocalTime) -> LocalTime {
        now - (self.millis - RESERVE_MS)
    }
}
