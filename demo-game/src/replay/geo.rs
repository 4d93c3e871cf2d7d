//! Projects longitude and latitude onto a flat map.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4};

use sync_core::Vec2;
use sync_core::acmi::Transform;

const EARTH_RADIUS: f64 = 6_371_000.0;
/// Mercator never reaches the poles.
const MAX_LATITUDE: f64 = 89.0;

/// Mercator, which keeps headings true. A unit is a metre at the equator, and y runs south.
#[derive(Clone, Copy, Debug, Default)]
pub struct Projection {
    /// The map's edge is opposite this longitude, so that a flight over the date line stays in one piece.
    pub meridian: f64,
}

impl Projection {
    pub fn project(&self, transform: &Transform) -> Vec2 {
        self.to_map(transform.lon, transform.lat)
    }

    pub fn to_map(self, lon: f64, lat: f64) -> Vec2 {
        let lat = lat.clamp(-MAX_LATITUDE, MAX_LATITUDE).to_radians();
        Vec2::new(wrapped(lon - self.meridian).to_radians(), -(FRAC_PI_4 + lat / 2.0).tan().ln())
            * EARTH_RADIUS
    }

    /// The longitude is not wrapped, so it rises all the way across a view.
    pub fn to_degrees(self, position: Vec2) -> (f64, f64) {
        (self.meridian + (position.x / EARTH_RADIUS).to_degrees(), latitude(position).to_degrees())
    }
}

/// From -180 to 180.
pub fn wrapped(degrees: f64) -> f64 {
    (degrees + 180.0).rem_euclid(360.0) - 180.0
}

fn latitude(position: Vec2) -> f64 {
    2.0 * (-position.y / EARTH_RADIUS).exp().atan() - FRAC_PI_2
}

/// How many metres on the ground one map unit is at this position.
pub fn metres_per_unit(position: Vec2) -> f64 {
    latitude(position).cos().max(MAX_LATITUDE.to_radians().cos())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn distances_are_true_far_north_and_over_the_date_line() {
        let map = Projection { meridian: 179.9 };
        let [west, east, north] =
            [(179.95, 60.0), (-179.95, 60.0), (179.95, 60.01)].map(|(lon, lat)| map.to_map(lon, lat));
        assert!(((east.x - west.x) * metres_per_unit(west) - 5559.7).abs() < 1.0);
        assert!(((west.y - north.y) * metres_per_unit(west) - 1111.9).abs() < 1.0);
        let (lon, lat) = map.to_degrees(east);
        assert!((lon - 180.05).abs() < 1e-9 && (lat - 60.0).abs() < 1e-9);
        assert!(map.to_map(1e15, -400.0).length().is_finite());
    }
}
