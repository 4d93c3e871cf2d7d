//! The relay's settings.

use sync_core::Limits;
use sync_core::wire::internal::STEP_RANGE;

/// Checked settings for a [`Relay`](crate::Relay) or a [`Hub`](crate::Hub).
#[derive(Clone, Debug, PartialEq)]
pub struct RelayConfig {
    pub(crate) tick_hz: f64,
    pub(crate) step: f64,
    pub(crate) max_messages_per_second: f64,
    pub(crate) max_bytes_per_second: f64,
    pub(crate) limits: Limits,
}

impl Default for RelayConfig {
    fn default() -> Self {
        Self {
            tick_hz: 20.0,
            step: 1.0 / 64.0,
            max_messages_per_second: 240.0,
            max_bytes_per_second: 65_536.0,
            limits: Limits::default(),
        }
    }
}

impl RelayConfig {
    /// Starts from the defaults.
    pub fn builder() -> RelayConfigBuilder {
        RelayConfigBuilder(Self::default())
    }
}

/// A relay setting makes no sense.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the text of each error says what its fields are")]
pub enum RelayConfigError {
    /// A number is outside what the setting allows, or is NaN.
    #[error("`{setting}` is {got:?}, but must be from {min:?} to {max:?}")]
    OutOfRange { setting: &'static str, got: f64, min: f64, max: f64 },
}

/// Relay settings that are not checked yet.
#[derive(Clone, Debug)]
#[must_use]
pub struct RelayConfigBuilder(RelayConfig);

impl RelayConfigBuilder {
    /// Batches a second to each client, from 1 to 1,000. 20 by default.
    pub fn tick_hz(self, tick_hz: f64) -> Self {
        Self(RelayConfig { tick_hz, ..self.0 })
    }

    /// Positions are rounded to multiples of this. 1/64 by default, which suits a world in pixels.
    pub fn step(self, step: f64) -> Self {
        Self(RelayConfig { step, ..self.0 })
    }

    /// A client that keeps sending more movements than this is sent away. 240 by default.
    pub fn max_messages_per_second(self, most: u32) -> Self {
        Self(RelayConfig { max_messages_per_second: most.into(), ..self.0 })
    }

    /// A client that keeps sending more bytes than this is sent away. 64 KiB by default.
    pub fn max_bytes_per_second(self, most: u32) -> Self {
        Self(RelayConfig { max_bytes_per_second: most.into(), ..self.0 })
    }

    /// The limits on a movement and on a room's name.
    pub fn limits(self, limits: Limits) -> Self {
        Self(RelayConfig { limits, ..self.0 })
    }

    /// Checks the settings.
    pub fn build(self) -> Result<RelayConfig, RelayConfigError> {
        let config = self.0;
        for (setting, got, range) in [
            ("tick_hz", config.tick_hz, 1.0..=1000.0),
            ("step", config.step, STEP_RANGE),
            ("max_messages_per_second", config.max_messages_per_second, 1.0..=u32::MAX.into()),
            ("max_bytes_per_second", config.max_bytes_per_second, 1.0..=u32::MAX.into()),
        ] {
            if !range.contains(&got) {
                return Err(RelayConfigError::OutOfRange {
                    setting,
                    got,
                    min: *range.start(),
                    max: *range.end(),
                });
            }
        }
        Ok(config)
    }
}
