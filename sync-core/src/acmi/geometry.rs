//! Range, bearing and closure, on the WGS 84 ellipsoid.

use std::ops::{Add, Mul, Sub};

use super::{Error, Object, Timeline, TrailPoint, Transform};
use crate::DataTime;
use crate::time::Millis;

const EQUATOR_RADIUS: f64 = 6_378_137.0;
const ECCENTRICITY_SQUARED: f64 = 6.694_379_990_14e-3;
/// A velocity is measured over this long on each side. DCS rounds its times to 10 ms, so one taken between
/// two of its frames is up to a fifth off.
const HALF_WINDOW_MS: Millis = 500.0;
/// At an object's last position, the one before it is sought this far back.
const LOOK_BACK_MS: Millis = 60_000.0;

/// In metres from the centre of the Earth, or in metres a second.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Vector(pub [f64; 3]);

impl Vector {
    pub fn of(transform: &Transform) -> Self {
        let [(sin_lon, cos_lon), (sin_lat, cos_lat)] = sines(transform);
        let radius = EQUATOR_RADIUS / (1.0 - ECCENTRICITY_SQUARED * sin_lat * sin_lat).sqrt();
        let from_axis = (radius + transform.alt) * cos_lat;
        let z = (radius * (1.0 - ECCENTRICITY_SQUARED) + transform.alt) * sin_lat;
        Self([from_axis * cos_lon, from_axis * sin_lon, z])
    }

    pub fn dot(self, other: Self) -> f64 {
        self.0.iter().zip(other.0).map(|(a, b)| a * b).sum()
    }

    pub fn length(self) -> f64 {
        self.dot(self).sqrt()
    }

    /// Its parts toward the east and the north, as seen from `place`.
    fn level_parts(self, place: &Transform) -> [f64; 2] {
        let [(sin_lon, cos_lon), (sin_lat, cos_lat)] = sines(place);
        [[-sin_lon, cos_lon, 0.0], [-sin_lat * cos_lon, -sin_lat * sin_lon, cos_lat]]
            .map(|axis| self.dot(Self(axis)))
    }
}

fn sines(transform: &Transform) -> [(f64, f64); 2] {
    [transform.lon, transform.lat].map(|degrees| degrees.to_radians().sin_cos())
}

impl Add for Vector {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(std::array::from_fn(|axis| self.0[axis] + other.0[axis]))
    }
}

impl Sub for Vector {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + other * -1.0
    }
}

impl Mul<f64> for Vector {
    type Output = Self;

    fn mul(self, factor: f64) -> Self {
        Self(self.0.map(|part| part * factor))
    }
}

/// Where one object is, as seen from another. [`Units`](super::Units) converts these.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Separation {
    /// The straight-line distance in metres.
    pub range: f64,
    /// Degrees clockwise from true north, from 0 to 360.
    pub bearing: f64,
    /// How many metres higher the other object is.
    pub altitude_difference: f64,
    /// How fast the range shrinks, in metres a second. It is negative when they move apart.
    pub closure: f64,
}

impl Timeline {
    /// Measures from one object to another. Both come from the frame that shows the time `at`. The result is
    /// `None` if either has no position.
    pub fn separation(&self, from: &Object, to: &Object, at: DataTime) -> Result<Option<Separation>, Error> {
        let Some((here, there)) = from.transform.zip(to.transform) else { return Ok(None) };
        let offset = Vector::of(&there) - Vector::of(&here);
        let (range, [east, north]) = (offset.length(), offset.level_parts(&here));
        let approach = self.velocity(from, here, at)? - self.velocity(to, there, at)?;
        Ok(Some(Separation {
            range,
            // The second remainder is for a tiny negative angle, which the first rounds up to 360.
            bearing: east.atan2(north).to_degrees().rem_euclid(360.0) % 360.0,
            altitude_difference: there.alt - here.alt,
            closure: if range > 0.0 { approach.dot(offset) / range } else { 0.0 },
        }))
    }

    /// The speed over the ground, in metres a second, of an object from the frame that shows the time `at`.
    pub fn ground_speed(&self, object: &Object, at: DataTime) -> Result<Option<f64>, Error> {
        let Some(here) = object.transform else { return Ok(None) };
        let [east, north] = self.velocity(object, here, at)?.level_parts(&here);
        Ok(Some(east.hypot(north)))
    }

    fn velocity(&self, object: &Object, transform: Transform, at: DataTime) -> Result<Vector, Error> {
        let between = |from: DataTime, to: DataTime| self.trail(object.life, from..=to);
        let mut points = between(at - HALF_WINDOW_MS, at + HALF_WINDOW_MS)?;
        if points.len() < 2 {
            points = match (object.previous_anchor, object.next_anchor) {
                (Some(previous), Some(next)) => [between(previous, previous)?, between(next, next)?].concat(),
                // A live source's object may be extrapolated from there.
                (Some(previous), None) if previous < at => {
                    [between(previous, previous)?, vec![TrailPoint { at, transform }]].concat()
                }
                _ => between(at - LOOK_BACK_MS, at)?.into_iter().rev().take(2).collect(),
            };
        }
        let [first, .., last] = &points[..] else { return Ok(Vector::default()) };
        Ok((Vector::of(&last.transform) - Vector::of(&first.transform)) * (1000.0 / (last.at - first.at)))
    }
}
