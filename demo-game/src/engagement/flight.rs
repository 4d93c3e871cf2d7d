//! How things fly: a point with a speed, which turns by banking.

use std::f64::consts::{PI, TAU};

use sync_core::Vec2;
use sync_core::acmi::Transform;

const GRAVITY: f64 = 9.81;
/// Open sea, west of Ireland, as longitude and latitude.
const ORIGIN: (f64, f64) = (-14.0, 52.0);
const METRES_PER_DEGREE: f64 = 111_195.0;

/// How hard something can be flown. Angles are in radians.
#[derive(Clone, Copy)]
pub struct Envelope {
    pub most_bank: f64,
    pub roll_rate: f64,
    pub most_pitch: f64,
}

#[derive(Clone, Copy, Default)]
pub struct Flight {
    /// Metres east and north of the origin.
    pub place: Vec2,
    pub altitude: f64,
    /// In m/s.
    pub speed: f64,
    /// Radians clockwise from north.
    pub course: f64,
    pub pitch: f64,
    pub bank: f64,
}

pub fn course_of(way: Vec2) -> f64 {
    way.x.atan2(way.y)
}

pub fn along(course: f64) -> Vec2 {
    Vec2::new(course.sin(), course.cos())
}

impl Flight {
    pub fn level(place: Vec2, altitude: f64, speed: f64, course: f64) -> Self {
        Self { place, altitude, speed, course, ..Self::default() }
    }

    pub fn range_to(&self, other: &Self) -> f64 {
        self.place.distance(other.place).hypot(self.altitude - other.altitude)
    }

    /// How far right of the nose `place` is, from -π to π.
    pub fn off_nose(&self, place: Vec2) -> f64 {
        (course_of(place - self.place) - self.course + PI).rem_euclid(TAU) - PI
    }

    /// Where it will be in `seconds` if it does not turn.
    pub fn ahead(&self, seconds: f64) -> Vec2 {
        self.place + along(self.course) * (self.speed * self.pitch.cos() * seconds)
    }

    pub fn steer(&mut self, place: Vec2, altitude: f64, envelope: Envelope, seconds: f64) {
        let toward = |value: f64, wanted: f64, rate: f64| {
            value + (2.5 * (wanted - value)).clamp(-rate, rate) * seconds
        };
        let bank = (2.5 * self.off_nose(place)).clamp(-envelope.most_bank, envelope.most_bank);
        self.bank = toward(self.bank, bank, envelope.roll_rate);
        let pitch = ((altitude - self.altitude) / 3000.0).clamp(-envelope.most_pitch, envelope.most_pitch);
        self.pitch = toward(self.pitch, pitch, 0.1);
        self.course += GRAVITY * self.bank.tan() / self.speed * seconds;
    }

    /// A missile does not bank. It points where the target will be, as fast as `turn_rate` lets it.
    pub fn home(&mut self, target: &Self, turn_rate: f64, seconds: f64) {
        let meeting = target.ahead((self.range_to(target) / self.speed).min(6.0));
        let most = turn_rate * seconds;
        self.course += self.off_nose(meeting).clamp(-most, most);
        let pitch = (target.altitude - self.altitude).atan2(self.place.distance(meeting));
        self.pitch += (pitch - self.pitch).clamp(-most, most);
    }

    pub fn advance(&mut self, seconds: f64) {
        self.place = self.ahead(seconds);
        self.altitude = (self.altitude + self.speed * self.pitch.sin() * seconds).max(0.0);
    }

    /// Rounded to about a centimetre and a tenth of a degree, which keeps the text short.
    pub fn transform(&self) -> Transform {
        let round = |value: f64, steps: f64| (value * steps).round() / steps;
        let lat = ORIGIN.1 + self.place.y / METRES_PER_DEGREE;
        let lon = ORIGIN.0 + self.place.x / METRES_PER_DEGREE / lat.to_radians().cos();
        let [roll, pitch, yaw] =
            [self.bank, self.pitch, self.course.rem_euclid(TAU)].map(|angle| round(angle.to_degrees(), 10.0));
        Transform::new(round(lon, 1e7), round(lat, 1e7), round(self.altitude, 100.0))
            .with_attitude(roll, pitch, yaw)
    }
}
