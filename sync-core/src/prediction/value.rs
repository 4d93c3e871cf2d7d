//! Reads MessagePack of any shape, to check it and to name the field in which two states differ.

use std::fmt;

use serde::de::{Deserialize, Deserializer, Error, MapAccess, SeqAccess, Visitor};

use super::Divergence;

/// Decoding recurses once per level.
const MAX_DEPTH: usize = 16;

#[derive(Debug, PartialEq)]
pub(super) enum Value {
    Nil,
    Bool(bool),
    /// JavaScript writes a whole number as an integer where Rust writes a float, so both are read as this.
    Number(f64),
    /// An integer that a float would round, such as a random seed.
    Large(i128),
    Text(String),
    /// A list has its indices as keys.
    Fields(Vec<(Value, Value)>),
}

impl Value {
    pub fn read(mut bytes: &[u8]) -> Result<Self, String> {
        let mut reader = rmp_serde::Deserializer::new(&mut bytes);
        reader.set_max_depth(MAX_DEPTH + 1);
        let value = Self::deserialize(&mut reader).map_err(|error| error.to_string())?;
        if bytes.is_empty() { Ok(value) } else { Err("more bytes follow it".into()) }
    }

    pub fn is_finite(&self) -> bool {
        match self {
            Self::Number(number) => number.is_finite(),
            Self::Fields(fields) => fields.iter().all(|(key, value)| key.is_finite() && value.is_finite()),
            _ => true,
        }
    }

    /// The first field that differs, where numbers may be `tolerance` apart. Its path starts with a dot.
    pub fn difference(&self, server: &Self, tolerance: f64) -> Option<Divergence> {
        match (self, server) {
            (Self::Number(a), Self::Number(b)) if (a - b).abs() <= tolerance || a.total_cmp(b).is_eq() => {
                None
            }
            (Self::Fields(ours), Self::Fields(theirs)) => {
                let kept = ours.iter().map(|(key, value)| (key, value, server.get(key)));
                let added = theirs.iter().filter(|(key, _)| *self.get(key) == Self::Nil);
                kept.chain(added.map(|(key, value)| (key, &Self::Nil, value))).find_map(
                    |(key, ours, theirs)| {
                        let inner = ours.difference(theirs, tolerance)?;
                        Some(Divergence { field: format!(".{key}{}", inner.field), ..inner })
                    },
                )
            }
            _ => (self != server).then(|| Divergence {
                field: String::new(),
                predicted: self.to_string(),
                server: server.to_string(),
            }),
        }
    }

    fn get(&self, key: &Self) -> &Self {
        let Self::Fields(fields) = self else { return &Self::Nil };
        fields.iter().find(|(known, _)| known == key).map_or(&Self::Nil, |(_, value)| value)
    }

    fn integer(integer: i128) -> Self {
        if integer.abs() <= 1 << 53 { Self::Number(integer as f64) } else { Self::Large(integer) }
    }

    fn list(items: impl IntoIterator<Item = Self>) -> Self {
        Self::Fields((0..).map(Self::integer).zip(items).collect())
    }
}

impl fmt::Display for Value {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Nil => formatter.write_str("absent"),
            Self::Bool(value) => value.fmt(formatter),
            Self::Number(value) => value.fmt(formatter),
            Self::Large(value) => value.fmt(formatter),
            Self::Text(value) => value.escape_debug().fmt(formatter),
            Self::Fields(_) => formatter.write_str("a list or a map"),
        }
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(AnyValue)
    }
}

struct AnyValue;

impl<'de> Visitor<'de> for AnyValue {
    type Value = Value;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("MessagePack without extensions")
    }

    fn visit_unit<E: Error>(self) -> Result<Value, E> {
        Ok(Value::Nil)
    }

    fn visit_bool<E: Error>(self, value: bool) -> Result<Value, E> {
        Ok(Value::Bool(value))
    }

    fn visit_i64<E: Error>(self, value: i64) -> Result<Value, E> {
        Ok(Value::integer(value.into()))
    }

    fn visit_u64<E: Error>(self, value: u64) -> Result<Value, E> {
        Ok(Value::integer(value.into()))
    }

    fn visit_f64<E: Error>(self, value: f64) -> Result<Value, E> {
        Ok(Value::Number(value))
    }

    fn visit_str<E: Error>(self, value: &str) -> Result<Value, E> {
        Ok(Value::Text(value.into()))
    }

    fn visit_bytes<E: Error>(self, bytes: &[u8]) -> Result<Value, E> {
        Ok(Value::list(bytes.iter().map(|&byte| Value::Number(byte.into()))))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Value, A::Error> {
        std::iter::from_fn(|| list.next_element().transpose()).collect::<Result<Vec<_>, _>>().map(Value::list)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Value, A::Error> {
        std::iter::from_fn(|| map.next_entry().transpose()).collect::<Result<_, _>>().map(Value::Fields)
    }
}
