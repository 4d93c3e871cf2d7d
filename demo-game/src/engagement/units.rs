//! The units in the exercise, and their starting positions.

use std::f64::consts::FRAC_PI_2;

use sync_core::Vec2;

use super::flight::Flight;

#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Blue,
    Red,
}

pub type Properties = Vec<(&'static str, String)>;

pub const FIGHTERS_A_SIDE: u8 = 3;
pub const FIGHTER_SPEED: f64 = 235.0;

impl Side {
    pub fn name(self) -> &'static str {
        if self == Self::Blue { "Blue" } else { "Red" }
    }

    pub fn object(self, tags: &str, name: &str, more: &[(&'static str, &str)]) -> Properties {
        let usual = [("Type", tags), ("Name", name), ("Color", self.name()), ("Coalition", self.name())];
        usual.iter().chain(more).map(|&(key, value)| (key, value.to_owned())).collect()
    }

    pub fn call_sign(self, slot: u8) -> String {
        format!("{} {}", if self == Self::Blue { "Viper" } else { "Сокол" }, slot + 1)
    }

    /// Blue comes from the west and red from the east, `distance` metres from the middle.
    pub fn fighter(self, slot: u8, distance: f64) -> (Flight, Properties) {
        let (east, name) = if self == Self::Blue { (-1.0, "F-16C") } else { (1.0, "MiG-29") };
        let (back, aside) = [(0.0, 300.0), (1200.0, 2600.0), (2000.0, -2400.0)][usize::from(slot)];
        let position = Vec2::new(distance + back, aside) * east;
        let course = -east * FRAC_PI_2 + aside / 9000.0;
        let flight = Flight::level(position, 5200.0 + 0.25 * aside + 400.0 * east, FIGHTER_SPEED, course);
        let more = [("CallSign", &*self.call_sign(slot)), ("Slot", &(slot + 1).to_string())];
        (flight, self.object("Air+FixedWing", name, &more))
    }

    pub fn missile(self) -> &'static str {
        if self == Self::Blue { "AIM-9M" } else { "R-73" }
    }
}

/// A unit that stays out of the fight. It circles at `radius` metres, or is stationary if that is 0.
pub struct Bystander {
    pub flight: Flight,
    pub radius: f64,
    pub properties: Properties,
}

pub fn bystanders() -> Vec<Bystander> {
    let one = |(x, y): (f64, f64), altitude, speed, course, radius, properties| Bystander {
        flight: Flight::level(Vec2::new(x, y), altitude, speed, course),
        radius,
        properties,
    };
    let (blue, red) = (Side::Blue, Side::Red);
    let sentry = blue.object("Air+FixedWing+Heavy", "E-3", &[("CallSign", "Magic")]);
    let rescue = blue.object("Air+Rotorcraft", "MH-60", &[("CallSign", "Rescue")]);
    let frigate = red.object("Sea+Watercraft+Warship", "Frigate", &[("EngagementRange", "1500")]);
    let bullseye = vec![("Type", "Navaid+Static+Bullseye".into()), ("Name", "Bullseye".into())];
    vec![
        one((-6600.0, 3800.0), 8800.0, 150.0, 0.0, 1500.0, sentry),
        one((-4400.0, -4600.0), 150.0, 55.0, 0.4, 700.0, rescue),
        one(
            (-6400.0, -4800.0),
            0.0,
            12.0,
            0.9,
            900.0,
            blue.object("Sea+Watercraft+AircraftCarrier", "Carrier", &[]),
        ),
        one((5400.0, -4400.0), 0.0, 11.0, -0.8, 700.0, frigate),
        one((0.0, 0.0), 0.0, 0.0, 0.0, 0.0, bullseye),
    ]
}
