//! Reading a value of any type from any serde format, to a bounded depth, with typed errors.
//!
//! Derived impls would not do: the protocol takes a float for an integer, falls back on junk in
//! some keys, and must not follow nesting in an unknown key until the stack overflows.

use std::cell::Cell;
use std::fmt;

use serde::de::{self, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};

use super::{Limits, MessageError};

/// A value, as far as a reader that wants no list or map cares.
#[derive(Clone, Copy)]
pub(super) enum Scalar<'a> {
    Null,
    Bool(bool),
    Signed(i64),
    Unsigned(u64),
    Float(f64),
    /// Not checked to be UTF-8.
    Text(&'a [u8]),
    Other,
}

impl Scalar<'_> {
    pub fn number(self) -> Option<f64> {
        match self {
            Self::Signed(integer) => Some(integer as f64),
            Self::Unsigned(integer) => Some(integer as f64),
            Self::Float(float) => Some(float),
            _ => None,
        }
    }

    /// Any finite number, rounded toward zero.
    pub fn integer(self) -> Option<i128> {
        match self {
            Self::Signed(integer) => Some(integer.into()),
            Self::Unsigned(integer) => Some(integer.into()),
            Self::Float(float) if float.is_finite() => Some(float as i128),
            _ => None,
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Context<'a> {
    pub limits: &'a Limits,
    /// A format's own error type carries only text, so the typed cause travels beside it.
    cause: &'a Cell<Option<MessageError>>,
    depth: usize,
}

impl<'a> Context<'a> {
    pub fn new(limits: &'a Limits, cause: &'a Cell<Option<MessageError>>) -> Self {
        Self { limits, cause, depth: 0 }
    }

    pub fn read<R>(self, reader: R) -> Loose<'a, R> {
        Loose { context: self, reader }
    }

    #[inline(always)]
    pub fn lift<T, E: de::Error>(self, result: Result<T, MessageError>) -> Result<T, E> {
        result.map_err(|cause| self.fail(cause))
    }

    #[cold]
    #[inline(never)]
    fn fail<E: de::Error>(self, cause: MessageError) -> E {
        let error = E::custom(&cause);
        self.cause.set(Some(cause));
        error
    }

    #[inline(always)]
    fn deeper<E: de::Error>(self) -> Result<Self, E> {
        let limit = self.limits.nesting();
        let deeper = Self { depth: self.depth + 1, ..self };
        if deeper.depth > limit { Err(self.fail(MessageError::TooDeep { limit })) } else { Ok(deeper) }
    }
}

/// Makes something of a value. A list or map that it does not take is skipped, and is `Other`.
pub(super) trait Reader: Sized {
    type Output;

    fn scalar(self, scalar: Scalar) -> Result<Self::Output, MessageError>;

    fn list<'de, A: SeqAccess<'de>>(self, context: Context, list: A) -> Result<Self::Output, A::Error> {
        skip_list(context, list)?;
        context.lift(self.scalar(Scalar::Other))
    }

    fn map<'de, A: MapAccess<'de>>(self, context: Context, map: A) -> Result<Self::Output, A::Error> {
        skip_map(context, map)?;
        context.lift(self.scalar(Scalar::Other))
    }
}

#[inline(never)]
fn skip_list<'de, A: SeqAccess<'de>>(context: Context, mut list: A) -> Result<(), A::Error> {
    while list.next_element_seed(context.read(Plain))?.is_some() {}
    Ok(())
}

#[inline(never)]
fn skip_map<'de, A: MapAccess<'de>>(context: Context, mut map: A) -> Result<(), A::Error> {
    while map.next_entry_seed(context.read(Plain), context.read(Plain))?.is_some() {}
    Ok(())
}

/// Reads any value that is not wanted as text. Each reader is compiled to a decoder of its own,
/// so all such keys share this one.
pub(super) struct Plain;

impl Reader for Plain {
    type Output = Scalar<'static>;

    #[inline(always)]
    fn scalar(self, scalar: Scalar) -> Result<Self::Output, MessageError> {
        Ok(match scalar {
            Scalar::Null => Scalar::Null,
            Scalar::Bool(value) => Scalar::Bool(value),
            Scalar::Signed(value) => Scalar::Signed(value),
            Scalar::Unsigned(value) => Scalar::Unsigned(value),
            Scalar::Float(value) => Scalar::Float(value),
            Scalar::Text(_) | Scalar::Other => Scalar::Other,
        })
    }
}

pub(super) struct Loose<'a, R> {
    context: Context<'a>,
    reader: R,
}

impl<R: Reader> Loose<'_, R> {
    #[inline(always)]
    fn take<E: de::Error>(self, scalar: Scalar) -> Result<R::Output, E> {
        self.context.lift(self.reader.scalar(scalar))
    }
}

impl<'de, R: Reader> DeserializeSeed<'de> for Loose<'_, R> {
    type Value = R::Output;

    #[inline(always)]
    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<R::Output, D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de, R: Reader> Visitor<'de> for Loose<'_, R> {
    type Value = R::Output;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("any value")
    }

    fn visit_unit<E: de::Error>(self) -> Result<R::Output, E> {
        self.take(Scalar::Null)
    }

    fn visit_none<E: de::Error>(self) -> Result<R::Output, E> {
        self.take(Scalar::Null)
    }

    fn visit_bool<E: de::Error>(self, value: bool) -> Result<R::Output, E> {
        self.take(Scalar::Bool(value))
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<R::Output, E> {
        self.take(Scalar::Signed(value))
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<R::Output, E> {
        self.take(Scalar::Unsigned(value))
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<R::Output, E> {
        self.take(Scalar::Float(value))
    }

    fn visit_str<E: de::Error>(self, value: &str) -> Result<R::Output, E> {
        self.take(Scalar::Text(value.as_bytes()))
    }

    fn visit_bytes<E: de::Error>(self, value: &[u8]) -> Result<R::Output, E> {
        self.take(Scalar::Text(value))
    }

    /// A MessagePack extension, which is how JavaScript encoders write `undefined`.
    fn visit_newtype_struct<D: Deserializer<'de>>(self, extension: D) -> Result<R::Output, D::Error> {
        extension.deserialize_any(IgnoredAny)?;
        self.take(Scalar::Null)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<R::Output, A::Error> {
        self.reader.list(self.context.deeper()?, list)
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<R::Output, A::Error> {
        self.reader.map(self.context.deeper()?, map)
    }
}
