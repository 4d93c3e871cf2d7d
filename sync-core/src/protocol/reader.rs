//! Reads a value of any type from any serde format, with a depth limit and typed errors.
//!
//! Derived `Deserialize` impls cannot do this. The protocol accepts a float for an integer, ignores
//! invalid values in some keys, and has the same nesting limit in every format.

use std::borrow::Cow;
use std::cell::Cell;
use std::fmt;

use serde::de::{
    self, Deserialize, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor,
};

use super::{Limits, MessageError};

/// The MessagePack extension in which msgpackr and notepack write `undefined`.
const UNDEFINED_EXTENSION: i8 = 0;
/// MessagePack's own extension for dates. No key of the protocol holds a date.
const TIMESTAMP_EXTENSION: i8 = -1;
/// The extension for msgpackr's records. It changes the meaning of the bytes that follow it.
const RECORD_EXTENSION: i8 = 0x72;

/// A single value. The contents of a list or a map are not kept.
pub(super) enum Scalar<'de> {
    Null,
    Bool(bool),
    Integer(i128),
    Float(f64),
    /// The bytes may not be valid UTF-8.
    Text(Cow<'de, [u8]>),
    Collection,
}

impl Scalar<'_> {
    pub fn bool(&self) -> Option<bool> {
        if let Self::Bool(value) = *self { Some(value) } else { None }
    }

    pub fn number(&self) -> Option<f64> {
        match *self {
            Self::Integer(integer) => Some(integer as f64),
            Self::Float(float) => Some(float),
            _ => None,
        }
    }

    /// Returns any finite number, rounded toward zero.
    pub fn truncated(&self) -> Option<i128> {
        match *self {
            Self::Integer(integer) => Some(integer),
            Self::Float(float) if float.is_finite() => Some(float as i128),
            _ => None,
        }
    }

    /// Returns an integer, or a float that has no fractional part.
    pub fn integer(&self) -> Option<i128> {
        self.truncated().filter(|_| !matches!(self, Self::Float(float) if float.fract() != 0.0))
    }

    /// Returns the text, or no bytes for any other value. Map keys are matched against this.
    pub fn bytes(&self) -> &[u8] {
        if let Self::Text(text) = self { text } else { &[] }
    }
}

/// What every reader shares while one message is decoded.
#[derive(Clone, Copy)]
pub(super) struct Context<'a> {
    pub limits: &'a Limits,
    /// A serde error can only carry text, so the typed error is stored here.
    cause: &'a Cell<Option<MessageError>>,
    depth: usize,
}

impl<'a> Context<'a> {
    pub fn new(limits: &'a Limits, cause: &'a Cell<Option<MessageError>>) -> Self {
        Self { limits, cause, depth: 0 }
    }

    pub fn seed<R>(self, reader: R) -> Seed<'a, R> {
        Seed { context: self, reader }
    }

    /// Converts our error into the format's error.
    pub fn check<T, E: de::Error>(self, result: Result<T, MessageError>) -> Result<T, E> {
        result.map_err(|cause| self.fail(cause))
    }

    #[cold]
    fn fail<E: de::Error>(self, cause: MessageError) -> E {
        let error = E::custom(&cause);
        self.cause.set(Some(cause));
        error
    }

    fn nested<E: de::Error>(self) -> Result<Self, E> {
        let (depth, limit) = (self.depth + 1, self.limits.nesting());
        if depth > limit {
            Err(self.fail(MessageError::TooDeep { limit }))
        } else {
            Ok(Self { depth, ..self })
        }
    }
}

/// Converts one value. By default a list or a map is skipped and reported as `Scalar::Collection`.
pub(super) trait Reader<'de>: Sized {
    type Output;

    fn scalar(self, scalar: Scalar<'de>) -> Result<Self::Output, MessageError>;

    fn extension(self, kind: i8) -> Result<Self::Output, MessageError> {
        match kind {
            UNDEFINED_EXTENSION | TIMESTAMP_EXTENSION => self.scalar(Scalar::Null),
            _ => Err(unsupported_extension(kind)),
        }
    }

    fn list<A: SeqAccess<'de>>(self, context: Context, mut list: A) -> Result<Self::Output, A::Error> {
        while list.next_element_seed(context.seed(Ignore))?.is_some() {}
        context.check(self.scalar(Scalar::Collection))
    }

    fn map<A: MapAccess<'de>>(self, context: Context, mut map: A) -> Result<Self::Output, A::Error> {
        while map.next_entry_seed(context.seed(Ignore), context.seed(Ignore))?.is_some() {}
        context.check(self.scalar(Scalar::Collection))
    }
}

fn unsupported_extension(kind: i8) -> MessageError {
    let advice = if kind == RECORD_EXTENSION { "; with msgpackr, set `useRecords: false`" } else { "" };
    let detail = format!("extension type {kind} is not supported{advice}");
    MessageError::Syntax { format: "MessagePack", detail }
}

pub(super) struct ScalarReader;

impl<'de> Reader<'de> for ScalarReader {
    type Output = Scalar<'de>;

    fn scalar(self, scalar: Scalar<'de>) -> Result<Scalar<'de>, MessageError> {
        Ok(scalar)
    }
}

/// Skips the value of an unknown key. The value belongs to the game, so it may hold any extension
/// that can be skipped.
pub(super) struct Ignore;

impl Reader<'_> for Ignore {
    type Output = ();

    fn scalar(self, _: Scalar) -> Result<(), MessageError> {
        Ok(())
    }

    fn extension(self, kind: i8) -> Result<(), MessageError> {
        if kind == RECORD_EXTENSION { Err(unsupported_extension(kind)) } else { Ok(()) }
    }
}

/// Adapts a `Reader` to serde.
pub(super) struct Seed<'a, R> {
    context: Context<'a>,
    reader: R,
}

impl<'de, R: Reader<'de>> Seed<'_, R> {
    fn scalar<E: de::Error>(self, scalar: Scalar<'de>) -> Result<R::Output, E> {
        self.context.check(self.reader.scalar(scalar))
    }
}

impl<'de, R: Reader<'de>> DeserializeSeed<'de> for Seed<'_, R> {
    type Value = R::Output;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<R::Output, D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de, R: Reader<'de>> Visitor<'de> for Seed<'_, R> {
    type Value = R::Output;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("any value")
    }

    fn visit_unit<E: de::Error>(self) -> Result<R::Output, E> {
        self.scalar(Scalar::Null)
    }

    fn visit_none<E: de::Error>(self) -> Result<R::Output, E> {
        self.scalar(Scalar::Null)
    }

    fn visit_bool<E: de::Error>(self, value: bool) -> Result<R::Output, E> {
        self.scalar(Scalar::Bool(value))
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<R::Output, E> {
        self.scalar(Scalar::Integer(value.into()))
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<R::Output, E> {
        self.scalar(Scalar::Integer(value.into()))
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<R::Output, E> {
        self.scalar(Scalar::Float(value))
    }

    fn visit_str<E: de::Error>(self, value: &str) -> Result<R::Output, E> {
        self.visit_bytes(value.as_bytes())
    }

    fn visit_bytes<E: de::Error>(self, value: &[u8]) -> Result<R::Output, E> {
        self.scalar(Scalar::Text(value.to_vec().into()))
    }

    fn visit_borrowed_str<E: de::Error>(self, value: &'de str) -> Result<R::Output, E> {
        self.scalar(Scalar::Text(value.as_bytes().into()))
    }

    /// rmp-serde presents a MessagePack extension as a newtype around its type and its data.
    fn visit_newtype_struct<D: Deserializer<'de>>(self, extension: D) -> Result<R::Output, D::Error> {
        let (kind, IgnoredAny) = Deserialize::deserialize(extension)?;
        self.context.check(self.reader.extension(kind))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<R::Output, A::Error> {
        self.reader.list(self.context.nested()?, list)
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<R::Output, A::Error> {
        self.reader.map(self.context.nested()?, map)
    }
}
