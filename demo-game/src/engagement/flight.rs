//! A simple flight model: a point with a speed, which turns by banking.

use std::f64::consts::{PI, TAU};

use sync_core::Vec2;
use sync_core::acmi::Transform;

const GRAVITY: f64 = 9.81;
/// Open sea, west of Ireland, as longitude and latitude.
const ORIGIN: (f64, f64) = (-14.0, 52.0);
const METRES_PER_DEGREE: f64 = 111_195.0;

/// The limits of an aircraft's manoeuvres. Angles are in radians.
#[derive(Clone, Copy)]
pub struct Envelope {
    pub max_bank: f64,
    pub roll_rate: f64,
    pub max_pitch: f64,
}

#[derive(Clone, Copy, Default)]
pub struct Flight {
    /// Metres east and north of the origin.
    pub position: Vec2,
    pub altitude: f64,
    /// In m/s.
    pub speed: f64,
    /// Radians clockwise from north.
    pub course: f64,
    pub pitch: f64,
    pub bank: f64,
}

pub fn course_of(direction: Vec2) -> f64 {
    direction.x.atan2(direction.y)
}

pub fn direction_of(course: f64) -> Vec2 {
    Vec2::new(course.sin(), course.cos())
}

impl Flight {
    pub fn level(position: Vec2, altitude: f64, speed: f64, course: f64) -> Self {
        Self { position, altitude, speed, course, ..Self::default() }
    }

    pub fn range_to(&self, other: &Self) -> f64 {
        self.position.distance(other.position).hypot(self.altitude - other.altitude)
    }

    /// How far right of the nose `position` is, from -π to π.
    pub fn off_nose(&self, position: Vec2) -> f64 {
        (course_of(position - self.position) - self.course + PI).rem_euclid(TAU) - PI
    }

    /// Where it will be in `seconds` if it does not turn.
    pub fn ahead(&self, seconds: f64) -> Vec2 {
        self.position + direction_of(self.course) * (self.speed * self.pitch.cos() * seconds)
    }

    pub fn steer(&mut self, position: Vec2, altitude: f64, envelope: Envelope, seconds: f64) {
        let toward = |value: f64, wanted: f64, rate: f64| {
            value + (2.5 * (wanted - value)).clamp(-rate, rate) * seconds
        };
        let bank = (2.5 * self.off_nose(position)).clamp(-envelope.max_bank, envelope.max_bank);
        self.bank = toward(self.bank, bank, envelope.roll_rate);
        let pitch = ((altitude - self.altitude) / 3000.0).clamp(-envelope.max_pitch, envelope.max_pitch);
        self.pitch = toward(self.pitch, pitch, 0.1);
        self.course += GRAVITY * self.bank.tan() / self.speed * seconds;
    }

    /// A missile does not bank. It points where the target will be, as fast as `turn_rate` lets it.
    pub fn home(&mut self, target: &Self, turn_rate: f64, seconds: f64) {
        let meeting = target.ahead((self.range_to(target) / self.speed).min(6.0));
        let max_turn = turn_rate * seconds;
        self.course += self.off_nose(meeting).clamp(-max_turn, max_turn);
        let pitch = (target.altitude - self.altitude).atan2(self.position.distance(meeting));
        self.pitch += (pitch - self.pitch).clamp(-max_turn, max_turn);
    }

    pub fn advance(&mut self, seconds: f64) {
        self.position = self.ahead(seconds);
        self.altitude = (self.altitude + self.speed * self.pitch.sin() * seconds).max(0.0);
    }

    /// Rounded to about a centimetre and a tenth of a degree, which keeps the text short.
    pub fn transform(&self) -> Transform {
        let round = |value: f64, steps: f64| (value * steps).round() / steps;
        let lat = ORIGIN.1 + self.position.y / METRES_PER_DEGREE;
        let lon = ORIGIN.0 + self.position.x / METRES_PER_DEGREE / lat.to_radians().cos();
        let [roll, pitch, yaw] =
            [self.bank, self.pitch, self.course.rem_euclid(TAU)].map(|angle| round(angle.to_degrees(), 10.0));
        Transform::new(round(lon, 1e7), round(lat, 1e7), round(self.altitude, 100.0))
            .with_attitude(roll, pitch, yaw)
    }
}
