//! How fast a recording plays.

use std::fmt;
use std::str::FromStr;

/// Seconds of the recording for each second of the caller's clock: from 1/8 to 64.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct Speed(f64);

/// A speed that is not a number from 1/8 to 64.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a speed is a number from 0.125 to 64")]
#[non_exhaustive]
pub struct SpeedError;

impl Speed {
    /// 1/8.
    pub const SLOWEST: Self = Self(0.125);
    /// Real time.
    pub const NORMAL: Self = Self(1.0);
    /// 64.
    pub const FASTEST: Self = Self(64.0);

    /// This many times real time.
    pub fn new(times: f64) -> Result<Self, SpeedError> {
        (Self::SLOWEST.0..=Self::FASTEST.0).contains(&times).then_some(Self(times)).ok_or(SpeedError)
    }

    /// As a multiple of real time.
    pub fn get(self) -> f64 {
        self.0
    }

    /// Twice as fast, up to the limit.
    pub fn faster(self) -> Self {
        Self::new(self.0 * 2.0).unwrap_or(Self::FASTEST)
    }

    /// Half as fast, down to the limit.
    pub fn slower(self) -> Self {
        Self::new(self.0 / 2.0).unwrap_or(Self::SLOWEST)
    }
}

impl Default for Speed {
    fn default() -> Self {
        Self::NORMAL
    }
}

impl FromStr for Speed {
    type Err = SpeedError;

    fn from_str(text: &str) -> Result<Self, SpeedError> {
        Self::new(text.trim().parse().map_err(|_| SpeedError)?)
    }
}

impl fmt::Display for Speed {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}
