//! Two kinds of instant, kept apart so that one cannot be passed for the other.

use std::ops::{Add, Sub};
use std::time::Duration;

use super::Millis;

macro_rules! instant {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        ///
        /// Adding or subtracting a number moves it by that many milliseconds, and the difference
        /// of two is in milliseconds.
        #[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
        pub struct $name(f64);

        impl $name {
            /// The instant this many milliseconds after the clock's origin.
            pub const fn from_millis(millis: f64) -> Self {
                Self(millis)
            }

            /// The instant this many seconds after the clock's origin.
            pub const fn from_secs(secs: f64) -> Self {
                Self(secs * 1000.0)
            }

            /// Milliseconds since the clock's origin.
            pub const fn as_millis(self) -> f64 {
                self.0
            }

            /// Seconds since the clock's origin.
            pub fn as_secs(self) -> f64 {
                // Dividing alone would hand back some short decimals one bit off.
                let short = (self.0 * 1e3).round() / 1e6;
                if short * 1000.0 == self.0 { short } else { self.0 / 1000.0 }
            }

            #[inline]
            pub(crate) fn max(self, other: Self) -> Self {
                if other > self { other } else { self }
            }
        }

        impl From<Duration> for $name {
            fn from(since_origin: Duration) -> Self {
                Self::from_secs(since_origin.as_secs_f64())
            }
        }

        impl Add<Millis> for $name {
            type Output = Self;

            fn add(self, millis: f64) -> Self {
                Self(self.0 + millis)
            }
        }

        impl Sub<Millis> for $name {
            type Output = Self;

            fn sub(self, millis: f64) -> Self {
                Self(self.0 - millis)
            }
        }

        impl Sub for $name {
            type Output = f64;

            fn sub(self, earlier: Self) -> f64 {
                self.0 - earlier.0
            }
        }
    };
}

instant! {
    /// A reading of the caller's own clock, from any origin.
    ///
    /// Use real time, such as `start.elapsed().into()`, and not a sum of smoothed or capped frame
    /// deltas.
    LocalTime
}

instant! {
    /// A moment on the data's own timeline: the clock that a sender's `t` is read from.
    DataTime
}

impl LocalTime {
    /// About 31,000 years. Beyond it an `f64` no longer resolves an eighth of a millisecond.
    const RANGE: Millis = 1e15;

    pub(crate) fn is_usable(self) -> bool {
        self.0.abs() <= Self::RANGE
    }
}

impl DataTime {
    pub(crate) const EARLIEST: Self = Self(f64::NEG_INFINITY);
    pub(crate) const LATEST: Self = Self(f64::INFINITY);

    #[inline]
    pub(crate) fn min(self, other: Self) -> Self {
        if other < self { other } else { self }
    }
}
