//! The settings that a predictor and its authority share.

use crate::config::{ConfigError, check_range};
use crate::time::Millis;

/// A client that has this much input unacknowledged stops and waits, which bounds every replay.
const MAX_PREDICTION_MS: Millis = 2000.0;
const MAX_STEP_HZ: u8 = 240;
/// The most inputs that a client can have unacknowledged, at any step rate.
pub(super) const MAX_PENDING: usize = MAX_PREDICTION_MS as usize * MAX_STEP_HZ as usize / 1000;

/// Checked settings. Give the same ones to the [`Predictor`](super::Predictor) and the
/// [`Authority`](super::Authority).
#[derive(Clone, Debug, PartialEq)]
pub struct PredictionConfig {
    pub(super) step_hz: u8,
    pub(super) state_hz: f64,
    pub(super) max_credit_ms: Millis,
    pub(super) correction_ms: Millis,
}

impl Default for PredictionConfig {
    fn default() -> Self {
        Self { step_hz: 60, state_hz: 20.0, max_credit_ms: 800.0, correction_ms: 300.0 }
    }
}

impl PredictionConfig {
    /// Starts from the defaults.
    pub fn builder() -> PredictionConfigBuilder {
        let config = Self::default();
        PredictionConfigBuilder { step_hz: config.step_hz.into(), config }
    }

    pub(super) fn step_ms(&self) -> Millis {
        1000.0 / f64::from(self.step_hz)
    }

    pub(super) fn max_pending(&self) -> usize {
        MAX_PENDING * usize::from(self.step_hz) / usize::from(MAX_STEP_HZ)
    }
}

/// Prediction settings that are not checked yet.
#[derive(Clone, Debug)]
#[must_use]
pub struct PredictionConfigBuilder {
    config: PredictionConfig,
    step_hz: u32,
}

impl PredictionConfigBuilder {
    /// Steps a second, from 10 to 240. 60 by default. Each step takes one input.
    pub fn step_hz(self, step_hz: u32) -> Self {
        Self { step_hz, ..self }
    }

    /// How many states a second the server sends to the player, from 2 to 240. 20 by default. An edit is
    /// sent at once.
    pub fn state_hz(mut self, state_hz: f64) -> Self {
        self.config.state_hz = state_hz;
        self
    }

    /// How much unused time a player may save up, from 400 to 1,500 ms. 800 ms by default.
    ///
    /// A link may stall for about 200 ms less than this without a correction. A cheater can hold their
    /// player still for as long, and then run the saved steps at once.
    pub fn max_credit_ms(mut self, max_credit_ms: f64) -> Self {
        self.config.max_credit_ms = max_credit_ms;
        self
    }

    /// How long the client takes to blend a misprediction away, from 1 to 2,000 ms. 300 ms by default.
    pub fn correction_ms(mut self, correction_ms: f64) -> Self {
        self.config.correction_ms = correction_ms;
        self
    }

    /// Checks the settings.
    pub fn build(self) -> Result<PredictionConfig, ConfigError> {
        let Self { config, step_hz } = self;
        check_range("step_hz", step_hz.into(), 10.0..=MAX_STEP_HZ.into())?;
        check_range("state_hz", config.state_hz, 2.0..=240.0)?;
        check_range("max_credit_ms", config.max_credit_ms, 400.0..=1500.0)?;
        check_range("correction_ms", config.correction_ms, 1.0..=2000.0)?;
        Ok(PredictionConfig { step_hz: step_hz as u8, ..config })
    }
}
