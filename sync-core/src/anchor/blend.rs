//! What lies between two values.

pub(crate) trait Blend {
    /// Gives `self` at a share of 0 and `to` at 1. A share above 1 extrapolates.
    fn blend(&self, to: &Self, share: f64) -> Self;
}

/// A value whose difference from another can be kept, and added back a little at a time.
pub(crate) trait Difference {
    type Offset: Copy + Default + PartialEq + std::fmt::Debug;

    fn minus(&self, other: &Self) -> Self::Offset;

    fn plus(&self, offset: &Self::Offset, share: f64) -> Self;
}

impl Blend for f64 {
    fn blend(&self, to: &Self, share: f64) -> Self {
        self + (to - self) * share
    }
}

/// The smallest change that has the effect of `change`, on something that repeats every `period`.
#[inline]
pub(crate) fn short_way(change: f64, period: f64) -> f64 {
    // `round` is a library call on most targets, and is seldom needed.
    if change.abs() < period / 2.0 { change } else { change - period * (change / period).round() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_short_way_crosses_the_seam() {
        assert_eq!(short_way(10.0 - 350.0, 360.0), 20.0);
        assert_eq!(short_way(350.0 - 10.0, 360.0), -20.0);
        assert_eq!(short_way(725.0, 360.0), 5.0);
    }
}
