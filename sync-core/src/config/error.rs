//! Why settings were refused.

use std::ops::RangeInclusive;

/// A setting makes no sense.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the text of each error says what its fields are")]
pub enum ConfigError {
    /// A number is outside what the setting allows, or is NaN.
    #[error("`{setting}` is {got:?}, but must be from {min:?} to {max:?}")]
    OutOfRange { setting: &'static str, got: f64, min: f64, max: f64 },
}

pub(crate) fn check_range(
    setting: &'static str,
    got: f64,
    range: RangeInclusive<f64>,
) -> Result<(), ConfigError> {
    if range.contains(&got) {
        Ok(())
    } else {
        Err(ConfigError::OutOfRange { setting, got, min: *range.start(), max: *range.end() })
    }
}
