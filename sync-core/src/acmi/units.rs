//! Converts the metres and seconds of a recording to the units that pilots use.

const METRES_PER_FOOT: f64 = 0.3048;
const METRES_PER_NAUTICAL_MILE: f64 = 1852.0;

/// The units in which to show a measurement. Everything else in this module is metric.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Units {
    /// Metres, and metres a second.
    #[default]
    Metric,
    /// Feet for altitudes, nautical miles for distances, and knots.
    Aviation,
}

impl Units {
    /// Converts an altitude, or a difference between two.
    pub fn altitude(self, metres: f64) -> f64 {
        self.convert(metres, METRES_PER_FOOT)
    }

    /// Converts a distance.
    pub fn distance(self, metres: f64) -> f64 {
        self.convert(metres, METRES_PER_NAUTICAL_MILE)
    }

    /// Converts a speed.
    pub fn speed(self, metres_per_second: f64) -> f64 {
        self.convert(metres_per_second, METRES_PER_NAUTICAL_MILE / 3600.0)
    }

    fn convert(self, metric: f64, aviation_unit: f64) -> f64 {
        match self {
            Self::Metric => metric,
            Self::Aviation => metric / aviation_unit,
        }
    }
}
