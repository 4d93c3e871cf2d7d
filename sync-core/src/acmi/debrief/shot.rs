//! What a debrief says about one shot.

use crate::DataTime;
use crate::acmi::{Color, Object};

/// An object that takes part in a shot or an event, as it was at that time.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Participant {
    /// Its [`id`](Object::id).
    pub id: u64,
    /// Its [`life`](Object::life), or `None` if an event names an id that no object has.
    pub life: Option<u64>,
    /// Its [`name`](Object::name), shortened to one line.
    pub name: String,
    /// Its [`color`](Object::color).
    pub color: Option<Color>,
}

pub(super) const MAX_NAME_CHARS: usize = 64;

impl Participant {
    pub(super) fn of(object: &Object) -> Self {
        let name = one_line(object.name(), MAX_NAME_CHARS);
        Self { id: object.id, life: Some(object.life), name, color: object.color() }
    }

    pub(super) fn unknown(id: u64) -> Self {
        Self { id, life: None, name: format!("Object {id:x}"), color: None }
    }
}

/// Shortens a text from a file, and replaces its line breaks and other control characters.
pub(super) fn one_line(text: &str, max_chars: usize) -> String {
    let mut characters =
        text.trim().chars().map(|character| if character.is_control() { ' ' } else { character });
    let mut line = String::from_iter(characters.by_ref().take(max_chars));
    line.extend(characters.next().map(|_| '…'));
    line
}

/// How a shot ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    /// The weapon is still flying where the recording ends.
    InFlight,
    /// The target was destroyed.
    Kill,
    /// The weapon reached its target, which survived.
    Hit,
    /// The weapon reached nothing.
    Miss,
    /// A `Timeout` event gives no outcome, or the episode ended first.
    Unknown,
}

/// How a fact is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Evidence {
    /// The recording states it, in a `Timeout` event or with `Parent`.
    Recorded,
    /// It is concluded from where objects appear and end, so it may be wrong.
    Inferred,
}

/// A missile, a bomb, or a burst from a gun.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Shot {
    /// When the weapon appeared, or `None` if the shot is known only from a `Timeout` event.
    pub fired: Option<DataTime>,
    /// When it ended, or `None` while it flies.
    pub ended: Option<DataTime>,
    /// Who fired it, if that is known.
    pub shooter: Option<Participant>,
    /// How the shooter is known.
    pub shooter_evidence: Evidence,
    /// The weapon's `Name`, or else the `AmmoType` of its event.
    pub weapon: String,
    /// The [`life`](Object::life) of the weapon, or of the first round of a burst.
    pub weapon_life: Option<u64>,
    /// How many rounds a burst has. Otherwise it is 1, or the `AmmoCount` of its event.
    pub rounds: u64,
    /// Whom it reached, was aimed at or passed, if that is known.
    pub target: Option<Participant>,
    /// How it ended.
    pub outcome: Outcome,
    /// How the target and the outcome are known.
    pub outcome_evidence: Evidence,
    /// How many metres from the target the weapon ended or passed, if both have positions.
    pub miss_distance: Option<f64>,
    pub(super) delivery: Delivery,
    /// The serial number of the line in the log that gives its inferred outcome.
    pub(super) outcome_line: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Delivery {
    Single,
    Burst { flying: u64 },
}

impl Shot {
    pub(super) fn new(weapon: String) -> Self {
        Self {
            fired: None,
            ended: None,
            shooter: None,
            shooter_evidence: Evidence::Inferred,
            weapon,
            weapon_life: None,
            rounds: 1,
            target: None,
            outcome: Outcome::InFlight,
            outcome_evidence: Evidence::Inferred,
            miss_distance: None,
            delivery: Delivery::Single,
            outcome_line: None,
        }
    }

    /// `Recorded` only if the recording states both the shooter and the outcome.
    pub fn evidence(&self) -> Evidence {
        if self.shooter_evidence == Evidence::Recorded { self.outcome_evidence } else { Evidence::Inferred }
    }

    /// A sentence such as `Alpha kills Bravo (AIM-120)`.
    pub fn summary(&self) -> String {
        let [shooter, target] = [&self.shooter, &self.target].map(|who| who.as_ref().map(|who| &who.name));
        let verb = match self.outcome {
            Outcome::Kill => "kills",
            Outcome::Hit => "hits",
            Outcome::Miss => "misses",
            Outcome::InFlight | Outcome::Unknown if target.is_some() => "shoots at",
            Outcome::InFlight | Outcome::Unknown => "shoots",
        };
        let mut words = vec![shooter.map_or("Someone", String::as_str), verb];
        words.extend(target.map(String::as_str));
        let sentence = words.join(" ");
        if self.weapon.is_empty() { sentence } else { format!("{sentence} ({})", self.weapon) }
    }
}
