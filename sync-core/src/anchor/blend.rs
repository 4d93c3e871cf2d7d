//! What lies between two values.

pub(crate) trait Blend {
    /// `self` at a share of 0, `to` at 1.
    fn blend(&self, to: &Self, share: f64) -> Self;
}

impl Blend for f64 {
    fn blend(&self, to: &Self, share: f64) -> Self {
        self + (to - self) * share
    }
}

/// The smallest change that has the effect of `change`, on something that repeats every `period`.
pub(crate) fn short_way(change: f64, period: f64) -> f64 {
    change - period * (change / period).round()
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
