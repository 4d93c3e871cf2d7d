//! Classifies objects, and chooses their display names.

use sync_core::acmi::Object;

use crate::ui::text;

/// In order of importance: an earlier kind is listed first, labelled first and drawn on top.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Plane,
    Helicopter,
    /// It has no `Type`, as with radar plots, or none that we know.
    Unknown,
    Ship,
    AirDefence,
    Vehicle,
    Person,
    Missile,
    Bomb,
    Building,
    Parachute,
    Waypoint,
    Bullseye,
    Decoy,
    Shell,
    Debris,
}

/// The first tag that an object has decides.
const TAGS: [(&[&str], Kind); 15] = [
    (&["Parachutist"], Kind::Parachute),
    (&["Decoy", "Flare", "Chaff", "SmokeGrenade"], Kind::Decoy),
    (&["Shrapnel", "Explosion", "Container"], Kind::Debris),
    (&["Missile", "Rocket", "Torpedo"], Kind::Missile),
    (&["Projectile", "Shell", "Bullet", "Beam"], Kind::Shell),
    (&["Bomb", "Grenade", "Weapon"], Kind::Bomb),
    (&["Bullseye"], Kind::Bullseye),
    (&["Waypoint", "Navaid"], Kind::Waypoint),
    (&["Rotorcraft"], Kind::Helicopter),
    (&["FixedWing", "Air", "Aircraft"], Kind::Plane),
    (&["Sea", "Watercraft", "Warship", "AircraftCarrier", "Submarine"], Kind::Ship),
    (&["AntiAircraft"], Kind::AirDefence),
    (&["Human", "Infantry", "Biologic"], Kind::Person),
    (&["Building", "Aerodrome", "Static"], Kind::Building),
    (&["Ground", "Vehicle", "Armor", "Tank"], Kind::Vehicle),
];
/// The properties that name an object, best first.
pub const NAMES: [&str; 4] = ["CallSign", "Pilot", "Label", "Name"];

impl Kind {
    pub fn of(tags: &str) -> Self {
        let has = |wanted: &&str| tags.split('+').any(|tag| tag.trim().eq_ignore_ascii_case(wanted));
        TAGS.iter().find(|(tags, _)| tags.iter().any(has)).map_or(Self::Unknown, |&(_, kind)| kind)
    }

    pub fn of_object(object: &Object) -> Self {
        Self::of(object.properties.get("Type").unwrap_or_default())
    }

    /// A unit is a vehicle or a person, and not a weapon, a building or a map marker.
    pub fn is_unit(self) -> bool {
        self <= Self::Person
    }

    /// There are hundreds of these, so they get no label and no effect.
    pub fn is_clutter(self) -> bool {
        self >= Self::Decoy
    }

    pub fn flies(self) -> bool {
        self <= Self::Unknown
    }

    pub fn word(self) -> &'static str {
        match self {
            Self::Plane => "Aircraft",
            Self::Helicopter => "Helicopter",
            Self::Unknown => "Object",
            Self::Ship => "Ship",
            Self::AirDefence => "Air defence",
            Self::Vehicle => "Vehicle",
            Self::Person => "Person",
            Self::Missile => "Missile",
            Self::Bomb => "Bomb",
            Self::Building => "Building",
            Self::Parachute => "Parachute",
            Self::Waypoint => "Waypoint",
            Self::Bullseye => "Bullseye",
            Self::Decoy => "Decoy",
            Self::Shell => "Shell",
            Self::Debris => "Debris",
        }
    }
}

pub fn name_of(object: &Object) -> String {
    let (properties, kind) = (&object.properties, Kind::of_object(object));
    name_among(NAMES.into_iter().filter_map(|key| properties.get(key)), kind)
}

/// Returns the first of `names` that is not blank.
pub fn name_among<'a>(names: impl IntoIterator<Item = &'a str>, kind: Kind) -> String {
    text::one_line(names.into_iter().find(|name| !name.trim().is_empty()).unwrap_or(kind.word()), 32)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn types_are_read_as_real_recorders_spell_them() {
        for (tags, kind) in [
            ("Medium+Air+FixedWing", Kind::Plane),
            ("aircraft", Kind::Plane),
            ("Ground+Light+Human+Air+Parachutist", Kind::Parachute),
            ("Type=Ground+Light+Human+Infantry", Kind::Person),
            ("Navaid+Static+Bullseye", Kind::Bullseye),
            ("Weapon+Projectile+Shell", Kind::Shell),
            ("", Kind::Unknown),
        ] {
            assert_eq!(Kind::of(tags), kind, "{tags}");
        }
    }
}
