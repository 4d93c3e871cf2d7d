//! The emitter's settings.

use crate::config::{ConfigError, check_range};
use crate::protocol::Version;
use crate::time::Millis;

/// When an [`Emitter`](crate::Emitter) sends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Pacing {
    /// Each message says how the player is expected to go on, and the next is sent as soon as they do
    /// otherwise. The send rate is a limit on the average.
    Forecast,
    /// Messages are sent at the send rate, without a forecast.
    Steady,
}

/// Checked settings for an [`Emitter`](crate::Emitter).
#[derive(Clone, Debug, PartialEq)]
pub struct EmitterConfig {
    pub(super) send_hz: f64,
    pub(super) pacing: Pacing,
    pub(super) tolerance: f64,
    pub(super) angle_tolerance: f64,
    pub(super) value_tolerance: f64,
    pub(super) plan_tolerance: f64,
    pub(super) version: Version,
}

impl Default for EmitterConfig {
    fn default() -> Self {
        Self {
            send_hz: 10.0,
            pacing: Pacing::Forecast,
            tolerance: 0.25,
            angle_tolerance: 0.02,
            value_tolerance: 0.01,
            plan_tolerance: 8.0,
            version: Version::V2,
        }
    }
}

impl EmitterConfig {
    /// Starts from the defaults.
    pub fn builder() -> EmitterConfigBuilder {
        EmitterConfigBuilder(Self::default())
    }

    pub(super) fn forecasts(&self) -> bool {
        self.pacing == Pacing::Forecast && self.version == Version::V2
    }

    pub(super) fn interval(&self) -> Millis {
        1000.0 / self.send_hz
    }
}

/// Emitter settings that are not checked yet.
#[derive(Clone, Debug)]
#[must_use]
pub struct EmitterConfigBuilder(EmitterConfig);

impl EmitterConfigBuilder {
    /// Messages a second while the player moves, from 1 to 240. 10 by default. A forecasting emitter keeps
    /// to it on average. With steady pacing, 20 takes 50 ms off the lag.
    pub fn send_hz(self, send_hz: f64) -> Self {
        Self(EmitterConfig { send_hz, ..self.0 })
    }

    /// [`Pacing::Forecast`] by default. V1 is always sent steadily.
    pub fn pacing(self, pacing: Pacing) -> Self {
        Self(EmitterConfig { pacing, ..self.0 })
    }

    /// A point is dropped only where the rest put the player this close to it at the same instant.
    /// 0.25 px by default.
    pub fn tolerance(self, tolerance: f64) -> Self {
        Self(EmitterConfig { tolerance, ..self.0 })
    }

    /// The same for the angle. 0.02 radians by default.
    pub fn angle_tolerance(self, angle_tolerance: f64) -> Self {
        Self(EmitterConfig { angle_tolerance, ..self.0 })
    }

    /// The same for each of the values. 0.01 by default.
    pub fn value_tolerance(self, value_tolerance: f64) -> Self {
        Self(EmitterConfig { value_tolerance, ..self.0 })
    }

    /// A player this far from their plan has left it, and is streamed again. 8 px by default.
    pub fn plan_tolerance(self, plan_tolerance: f64) -> Self {
        Self(EmitterConfig { plan_tolerance, ..self.0 })
    }

    /// [`Version::V2`] by default. V1, for old clients, has one position a message and no teleports.
    pub fn version(self, version: Version) -> Self {
        Self(EmitterConfig { version, ..self.0 })
    }

    /// Checks the settings.
    pub fn build(self) -> Result<EmitterConfig, ConfigError> {
        let config = self.0;
        check_range("send_hz", config.send_hz, 1.0..=240.0)?;
        for (setting, got) in [
            ("tolerance", config.tolerance),
            ("angle_tolerance", config.angle_tolerance),
            ("value_tolerance", config.value_tolerance),
            ("plan_tolerance", config.plan_tolerance),
        ] {
            check_range(setting, got, 0.0..=f64::MAX)?;
        }
        Ok(config)
    }
}
