//! An object at one moment.

use std::collections::BTreeMap;

use super::{Color, Kind, Transform};
use crate::DataTime;

/// An aircraft, a weapon or anything else that a recording holds, at one moment.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Object {
    /// The id, which is hexadecimal in the text. It may be used again after a removal.
    pub id: u64,
    /// Counts the recording's objects from 0 in the order of their first lines, so it is never reused.
    pub life: u64,
    /// The time of its first line.
    pub spawned: DataTime,
    /// `None` until its first `T=`.
    pub transform: Option<Transform>,
    /// The time of the last recorded position. Any later moment is interpolated, or held.
    pub previous_anchor: Option<DataTime>,
    /// The time of the next recorded position, if it has a position now and there is another.
    pub next_anchor: Option<DataTime>,
    /// Every property so far except `T`.
    pub properties: Properties,
}

impl Object {
    pub(super) fn new(id: u64, life: u64, spawned: DataTime) -> Self {
        let properties = Properties::default();
        Self { id, life, spawned, transform: None, previous_anchor: None, next_anchor: None, properties }
    }

    /// Whether its `Type` has this tag, such as `Air` or `Missile`, in either case.
    pub fn has_type(&self, tag: &str) -> bool {
        let tags = self.properties.get("Type").unwrap_or_default();
        tags.split('+').any(|own| own.trim().eq_ignore_ascii_case(tag))
    }

    /// What it is, by its `Type`, or else by its `Shape`.
    pub fn kind(&self) -> Kind {
        Kind::of(&self.properties)
    }

    /// What to call it: the first that it has of `CallSign`, `Pilot`, `Label` and `Name`, or else its kind.
    /// A weapon goes by its `Name` first, because recorders give it its shooter's `Pilot`.
    pub fn name(&self) -> &str {
        let kind = self.kind();
        let keys =
            kind.is_weapon().then_some("Name").into_iter().chain(["CallSign", "Pilot", "Label", "Name"]);
        let name = keys.filter_map(|key| self.properties.get(key)).find(|name| !name.trim().is_empty());
        let name = name.unwrap_or(kind.word());
        // DCS gives a path in its own database, such as `weapons.shells.M61_20_HE`.
        let model = name.strip_prefix("weapons.").and_then(|path| Some(path.split_once('.')?.1));
        model.filter(|model| !model.is_empty()).unwrap_or(name)
    }

    /// The colour of its side, by its `Color`, or else by its `Coalition`.
    pub fn color(&self) -> Option<Color> {
        Color::of(&self.properties)
    }

    /// False while its `Visible` is 0. Some simulators hide an object instead of removing it.
    pub fn is_visible(&self) -> bool {
        self.number("Visible").is_none_or(|visible| visible > 0.0)
    }

    pub(super) fn number(&self, key: &str) -> Option<f64> {
        self.properties.get(key)?.parse().ok().filter(|number: &f64| number.is_finite())
    }
}

/// Keys and values as they are in the text, without escapes and surrounding spaces.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Properties(BTreeMap<Box<str>, String>);

impl Properties {
    /// Returns the value of a property.
    pub fn get(&self, key: &str) -> Option<&str> {
        self.0.get(key).map(String::as_str)
    }

    /// Iterates in the order of the keys.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, &str)> {
        self.0.iter().map(|(key, value)| (&**key, value.as_str()))
    }

    pub(super) fn set(&mut self, key: &str, value: &str) {
        match self.0.get_mut(key) {
            Some(old) => value.clone_into(old),
            None => _ = self.0.insert(key.into(), value.to_owned()),
        }
    }
}
