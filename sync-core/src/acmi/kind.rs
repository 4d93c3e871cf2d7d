//! What an object is, and which side it is on.

use super::Properties;

/// What an object is. Kinds are ordered by importance, aircraft first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Kind {
    /// A fixed-wing aircraft, or anything else that flies.
    Aircraft,
    /// A rotorcraft.
    Helicopter,
    /// It has no `Type` or `Shape`, as with radar plots, or none that is known.
    Unknown,
    /// A ship or a submarine.
    Ship,
    /// An anti-aircraft gun or missile site.
    AntiAircraft,
    /// A ground vehicle.
    Vehicle,
    /// A person or an animal.
    Person,
    /// A missile, a rocket or a torpedo.
    Missile,
    /// A bomb, a grenade or any other weapon.
    Bomb,
    /// A building or an airfield.
    Building,
    /// A parachutist.
    Parachute,
    /// A waypoint or a navigation aid.
    Waypoint,
    /// A side's reference point.
    Bullseye,
    /// A flare, chaff or smoke.
    Decoy,
    /// A round from a gun.
    Shell,
    /// Shrapnel, an explosion or a dropped tank.
    Debris,
}

/// The first row with one of an object's tags decides.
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
    (&["FixedWing", "Air", "Aircraft"], Kind::Aircraft),
    (&["Sea", "Watercraft", "Warship", "AircraftCarrier", "Submarine"], Kind::Ship),
    (&["AntiAircraft"], Kind::AntiAircraft),
    (&["Human", "Infantry", "Biologic"], Kind::Person),
    (&["Building", "Aerodrome", "Static"], Kind::Building),
    (&["Ground", "Vehicle", "Armor", "Tank"], Kind::Vehicle),
];

impl Kind {
    pub(super) fn of(properties: &Properties) -> Self {
        // A shape is a file name that begins with a tag, such as `FixedWing.F-16.obj`.
        let by = |key, separators: &[char]| {
            let own = properties.get(key)?.split(separators).map(str::trim);
            let has = |wanted: &&str| own.clone().any(|tag| tag.eq_ignore_ascii_case(wanted));
            TAGS.iter().find(|(tags, _)| tags.iter().any(has)).map(|&(_, kind)| kind)
        };
        by("Type", &['+']).or_else(|| by("Shape", &['.', '/', '\\'])).unwrap_or(Self::Unknown)
    }

    /// A unit is a vehicle or a person, and not a weapon, a building or a map marker.
    pub fn is_unit(self) -> bool {
        self <= Self::Person
    }

    /// Whether it is a missile, a bomb or a shell.
    pub fn is_weapon(self) -> bool {
        matches!(self, Self::Missile | Self::Bomb | Self::Shell)
    }

    /// The name of an object that has none of its own.
    pub(super) fn word(self) -> &'static str {
        match self {
            Self::Aircraft => "Aircraft",
            Self::Helicopter => "Helicopter",
            Self::Unknown => "Object",
            Self::Ship => "Ship",
            Self::AntiAircraft => "Anti-aircraft",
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

/// The colours that ACMI gives to sides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each is the colour that it names")]
pub enum Color {
    Red,
    Orange,
    Yellow,
    Green,
    Cyan,
    Blue,
    Violet,
    Grey,
}

/// The last three are the sides of Tacview's own examples. They never override a `Color`, because DCS calls
/// its red side `Allies`.
const COLORS: [(&str, Color); 12] = [
    ("red", Color::Red),
    ("orange", Color::Orange),
    ("yellow", Color::Yellow),
    ("green", Color::Green),
    ("cyan", Color::Cyan),
    ("blue", Color::Blue),
    ("violet", Color::Violet),
    ("grey", Color::Grey),
    ("gray", Color::Grey),
    ("allies", Color::Blue),
    ("enemies", Color::Red),
    ("neutrals", Color::Grey),
];

impl Color {
    pub(super) fn of(properties: &Properties) -> Option<Self> {
        let named = |text: &str| {
            let mut words = text.split(|character: char| !character.is_alphabetic());
            words
                .find_map(|word| COLORS.iter().find(|(name, _)| word.eq_ignore_ascii_case(name)))
                .map(|it| it.1)
        };
        properties.get("Color").and_then(named).or_else(|| {
            let side = properties.get("Coalition").filter(|side| !side.is_empty())?;
            // Any other side gets a colour from its letters, so that it is the same in every viewer.
            let others = [Self::Orange, Self::Cyan, Self::Yellow, Self::Violet, Self::Green];
            named(side).or(Some(others[side.bytes().map(usize::from).sum::<usize>() % others.len()]))
        })
    }
}
