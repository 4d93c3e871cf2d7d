//! Small key-value data that a relay keeps for an entity or a room, such as a skin or the score.

use std::collections::BTreeMap;

use super::WireError;
use super::bytes::{Fields, Put};

const MAX_KEY_BYTES: usize = 64;
/// Each property counts this much besides its key and its text, which also bounds their number.
const OVERHEAD_BYTES: usize = 16;

const REMOVED: u8 = 0;
const TEXT: u8 = 1;
const NUMBER: u8 = 2;
const FALSE: u8 = 3;
const TRUE: u8 = 4;

/// The value of one property.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum PropertyValue {
    /// Any text.
    Text(String),
    /// A finite number.
    Number(f64),
    /// True or false.
    Bool(bool),
}

impl PropertyValue {
    /// The text, if it is text.
    pub fn as_str(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    /// The number, if it is a number.
    pub fn as_f64(&self) -> Option<f64> {
        if let Self::Number(number) = self { Some(*number) } else { None }
    }

    /// The truth value, if it is one.
    pub fn as_bool(&self) -> Option<bool> {
        if let Self::Bool(value) = self { Some(*value) } else { None }
    }
}

macro_rules! value_from {
    ($($type:ty => $variant:ident),*) => {$(
        impl From<$type> for PropertyValue {
            fn from(value: $type) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
}

value_from!(&str => Text, String => Text, f64 => Number, i32 => Number, u32 => Number, bool => Bool);

/// Why properties were not changed.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the text of each error says what its fields are")]
pub enum PropertyError {
    /// A key is empty, too long, or has a control character.
    #[error("a property's key must be 1 to {MAX_KEY_BYTES} bytes of text without control characters")]
    Key,
    /// A number is NaN or infinite.
    #[error("the property {key:?} is not a finite number")]
    #[non_exhaustive]
    Number { key: String },
    /// The properties would be too large.
    #[error("the properties would take {got} bytes, over the limit of {limit}")]
    #[non_exhaustive]
    TooLarge { got: usize, limit: usize },
}

/// Properties to set and to remove. They take effect together, or not at all.
///
/// ```
/// use sync_core::wire::PropertyChanges;
///
/// let changes = PropertyChanges::default().set("skin", "knight").set("level", 3).remove("ready");
/// assert_eq!(changes.iter().count(), 3);
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[must_use]
pub struct PropertyChanges(BTreeMap<String, Option<PropertyValue>>);

impl PropertyChanges {
    /// Gives a key of up to 64 bytes this value.
    pub fn set(mut self, key: impl Into<String>, value: impl Into<PropertyValue>) -> Self {
        self.0.insert(key.into(), Some(value.into()));
        self
    }

    /// Removes a key.
    pub fn remove(mut self, key: impl Into<String>) -> Self {
        self.0.insert(key.into(), None);
        self
    }

    /// Each key in order, with its new value, or `None` if it is removed.
    pub fn iter(&self) -> impl Iterator<Item = (&str, Option<&PropertyValue>)> {
        self.0.iter().map(|(key, value)| (key.as_str(), value.as_ref()))
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// These changes, followed by `later`.
    pub(super) fn then(mut self, later: &Self) -> Self {
        self.0.extend(later.0.clone());
        self
    }

    pub(super) fn check(&self, limit: usize) -> Result<(), PropertyError> {
        for (key, value) in self.iter() {
            if !(1..=MAX_KEY_BYTES).contains(&key.len()) || key.contains(char::is_control) {
                return Err(PropertyError::Key);
            }
            if value.and_then(PropertyValue::as_f64).is_some_and(|number| !number.is_finite()) {
                return Err(PropertyError::Number { key: key.into() });
            }
        }
        // One change may remove everything that there is, and set as much again.
        let [removed, set] = [false, true].map(|is_set| {
            let entries = self.iter().filter(|(_, value)| value.is_some() == is_set);
            entries.map(|(key, value)| size(key, value)).sum::<usize>()
        });
        check_size(removed.max(set), limit)
    }
}

#[doc(hidden)]
impl PropertyChanges {
    pub fn size(&self) -> usize {
        self.iter().map(|(key, value)| size(key, value)).sum()
    }

    pub fn encode(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        for (key, value) in self.iter() {
            bytes.put_bytes(key.as_bytes());
            bytes.put_bytes(&match value {
                None => vec![REMOVED],
                Some(PropertyValue::Text(text)) => [&[TEXT], text.as_bytes()].concat(),
                Some(PropertyValue::Number(number)) => [&[NUMBER][..], &number.to_le_bytes()].concat(),
                Some(PropertyValue::Bool(value)) => vec![if *value { TRUE } else { FALSE }],
            });
        }
        bytes
    }

    /// A value of a type that a later version adds is skipped.
    pub fn decode(bytes: &[u8]) -> Result<Self, WireError> {
        let (mut fields, mut changes) = (Fields(bytes), Self::default());
        while !fields.0.is_empty() {
            let (key, mut value) = (fields.text("property key")?, Fields(fields.bytes()?));
            changes = match value.array()? {
                [REMOVED] => changes.remove(key),
                [TEXT] => {
                    let text = str::from_utf8(value.0);
                    changes.set(key, text.map_err(|_| WireError::Invalid { field: "property value" })?)
                }
                [NUMBER] => changes.set(key, value.f64("property value")?),
                [kind @ (FALSE | TRUE)] => changes.set(key, kind == TRUE),
                _ => changes,
            };
        }
        Ok(changes)
    }
}

/// The properties of one entity, or of a room.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Properties {
    values: BTreeMap<String, PropertyValue>,
    size: usize,
}

impl Properties {
    /// The most that one entity's properties may take. Each counts its key, its text, and 16 bytes more.
    pub const MAX_ENTITY_BYTES: usize = 1024;
    /// The same for a room.
    pub const MAX_ROOM_BYTES: usize = 16 * 1024;

    pub(super) const NONE: &'static Self = &Self { values: BTreeMap::new(), size: 0 };

    /// The value of a key.
    pub fn get(&self, key: &str) -> Option<&PropertyValue> {
        self.values.get(key)
    }

    /// Each key and its value, in the order of the keys.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &PropertyValue)> {
        self.values.iter().map(|(key, value)| (key.as_str(), value))
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    /// The changes that turn `earlier` into these properties.
    pub(super) fn changes_since(&self, earlier: &Self) -> PropertyChanges {
        let keys = self.values.keys().chain(earlier.values.keys());
        let changed = keys.filter(|key| self.get(key) != earlier.get(key));
        PropertyChanges(changed.map(|key| (key.clone(), self.get(key).cloned())).collect())
    }
}

#[doc(hidden)]
impl Properties {
    pub fn size(&self) -> usize {
        self.size
    }

    pub fn size_after(&self, changes: &PropertyChanges) -> usize {
        let size_of = |key, value: Option<&PropertyValue>| value.map_or(0, |_| size(key, value));
        changes
            .iter()
            .fold(self.size, |sum, (key, value)| sum + size_of(key, value) - size_of(key, self.get(key)))
    }

    pub fn apply(&mut self, changes: &PropertyChanges, limit: usize) -> Result<(), PropertyError> {
        changes.check(limit)?;
        let size = self.size_after(changes);
        check_size(size, limit)?;
        self.size = size;
        for (key, value) in changes.iter() {
            match value {
                Some(value) => self.values.insert(key.into(), value.clone()),
                None => self.values.remove(key),
            };
        }
        Ok(())
    }

    /// The changes that set all of them.
    pub fn to_changes(&self) -> PropertyChanges {
        self.changes_since(Self::NONE)
    }
}

fn size(key: &str, value: Option<&PropertyValue>) -> usize {
    OVERHEAD_BYTES + key.len() + value.and_then(PropertyValue::as_str).map_or(0, str::len)
}

pub(super) fn check_size(got: usize, limit: usize) -> Result<(), PropertyError> {
    if got <= limit { Ok(()) } else { Err(PropertyError::TooLarge { got, limit }) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn changes_read_back_and_an_unknown_type_is_skipped() {
        let changes = PropertyChanges::default().set("a", "é\n").set("b", -1.5).set("c", true).remove("d");
        let with_unknown = [&changes.encode()[..], b"\x01z\x03\x63\x01\x02"].concat();
        assert_eq!(PropertyChanges::decode(&with_unknown), Ok(changes));
    }

    #[test]
    fn changes_over_the_limit_change_nothing() {
        let text = |key, length| PropertyChanges::default().set(key, "x".repeat(length));
        let mut properties = Properties::default();
        assert_eq!(properties.apply(&text("a", 83), 100), Ok(()));
        let before = properties.clone();
        assert_eq!(
            properties.apply(&text("a", 84), 100),
            Err(PropertyError::TooLarge { got: 101, limit: 100 })
        );
        assert_eq!(
            properties.apply(&text("b", 0), 100),
            Err(PropertyError::TooLarge { got: 117, limit: 100 })
        );
        assert_eq!(properties.apply(&text("", 0), 100), Err(PropertyError::Key));
        assert_eq!(properties, before);
        assert_eq!(properties.apply(&text("b", 83).remove("a"), 100), Ok(()));
        assert_eq!(properties.changes_since(&before), text("b", 83).remove("a"));
    }
}
