//! MessagePack bytes as a serde format, for our own readers only.
//!
//! rmp-serde's decoder is compiled anew for every kind of value that is read, which more than fills
//! the browser's size budget. Here one function reads the bytes. A property test holds it to
//! rmp-serde's results.

use std::fmt::Display;

use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};

#[derive(Clone, Copy, Debug, thiserror::Error)]
pub(super) enum Error {
    #[error("it ends in the middle of a value")]
    Truncated,
    #[error("it has the reserved byte 0xc1")]
    Reserved,
    /// A reader's cause travels in its context.
    #[error("a value was refused")]
    Refused,
}

impl de::Error for Error {
    fn custom<T: Display>(_: T) -> Self {
        Self::Refused
    }
}

enum Token<'a> {
    Null,
    Bool(bool),
    Signed(i64),
    Unsigned(u64),
    Float(f64),
    Text(&'a [u8]),
    List(usize),
    Map(usize),
}

/// What is left to read.
pub(super) struct Input<'a>(pub &'a [u8]);

impl<'a> Input<'a> {
    #[inline(always)]
    fn array<const N: usize>(&mut self) -> Result<[u8; N], Error> {
        let (first, rest) = self.0.split_first_chunk().ok_or(Error::Truncated)?;
        self.0 = rest;
        Ok(*first)
    }

    #[inline(always)]
    fn bytes(&mut self, count: usize) -> Result<&'a [u8], Error> {
        self.0.split_off(..count).ok_or(Error::Truncated)
    }

    /// An integer of 2 to the `power` bytes.
    fn unsigned(&mut self, power: u8) -> Result<u64, Error> {
        Ok(self.bytes(1 << power)?.iter().fold(0, |sum, &byte| sum << 8 | u64::from(byte)))
    }

    fn length(&mut self, power: u8) -> Result<usize, Error> {
        self.unsigned(power).map(|length| length as usize)
    }

    fn sized(&mut self, power: u8) -> Result<&'a [u8], Error> {
        let length = self.length(power)?;
        self.bytes(length)
    }

    #[inline(never)]
    fn token(&mut self) -> Result<Token<'a>, Error> {
        let [marker] = self.array()?;
        Ok(match marker {
            0x00..=0x7f | 0xe0..=0xff => Token::Signed(marker.cast_signed().into()),
            0xcb => Token::Float(f64::from_be_bytes(self.array()?)),
            0x80..=0x8f => Token::Map(usize::from(marker & 0x0f)),
            0x90..=0x9f => Token::List(usize::from(marker & 0x0f)),
            0xa0..=0xbf => Token::Text(self.bytes(usize::from(marker & 0x1f))?),
            0xc0 => Token::Null,
            0xc1 => return Err(Error::Reserved),
            0xc2 | 0xc3 => Token::Bool(marker == 0xc3),
            0xc4..=0xc6 => Token::Text(self.sized(marker - 0xc4)?),
            // An extension, which is how JavaScript encoders write `undefined`.
            0xc7..=0xc9 | 0xd4..=0xd8 => {
                let length = if marker < 0xd4 { self.length(marker - 0xc7)? } else { 1 << (marker - 0xd4) };
                self.bytes(length.saturating_add(1)).map(|_| Token::Null)?
            }
            0xca => Token::Float(f32::from_be_bytes(self.array()?).into()),
            0xcc..=0xcf => Token::Unsigned(self.unsigned(marker - 0xcc)?),
            0xd0..=0xd3 => {
                let spare_bits = 64 - (8 << (marker - 0xd0));
                Token::Signed((self.unsigned(marker - 0xd0)? << spare_bits).cast_signed() >> spare_bits)
            }
            0xd9..=0xdb => Token::Text(self.sized(marker - 0xd9)?),
            0xdc | 0xdd => Token::List(self.length(marker - 0xdb)?),
            0xde | 0xdf => Token::Map(self.length(marker - 0xdd)?),
        })
    }
}

impl<'de> Deserializer<'de> for &mut Input<'de> {
    type Error = Error;

    #[inline(always)]
    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        // Short keys and floats are most of a message, and are read without a call.
        let token = match *self.0 {
            [marker @ 0xa0..=0xbf, ref rest @ ..] => {
                self.0 = rest;
                Token::Text(self.bytes(usize::from(marker & 0x1f))?)
            }
            [0xcb, ref rest @ ..] => {
                self.0 = rest;
                Token::Float(f64::from_be_bytes(self.array()?))
            }
            _ => self.token()?,
        };
        match token {
            Token::Null => visitor.visit_unit(),
            Token::Bool(value) => visitor.visit_bool(value),
            Token::Signed(value) => visitor.visit_i64(value),
            Token::Unsigned(value) => visitor.visit_u64(value),
            Token::Float(value) => visitor.visit_f64(value),
            // Text is left for the reader to check: most of it is keys, which are only compared.
            Token::Text(bytes) => visitor.visit_bytes(bytes),
            Token::List(left) => visitor.visit_seq(Items { input: self, left }),
            Token::Map(left) => visitor.visit_map(Items { input: self, left }),
        }
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf option unit
        unit_struct newtype_struct seq tuple tuple_struct map struct enum identifier ignored_any
    }
}

struct Items<'a, 'de> {
    input: &'a mut Input<'de>,
    left: usize,
}

impl<'de> SeqAccess<'de> for Items<'_, 'de> {
    type Error = Error;

    #[inline]
    fn next_element_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Result<Option<T::Value>, Error> {
        let Some(left) = self.left.checked_sub(1) else { return Ok(None) };
        self.left = left;
        seed.deserialize(&mut *self.input).map(Some)
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.left)
    }
}

impl<'de> MapAccess<'de> for Items<'_, 'de> {
    type Error = Error;

    #[inline]
    fn next_key_seed<K: DeserializeSeed<'de>>(&mut self, seed: K) -> Result<Option<K::Value>, Error> {
        self.next_element_seed(seed)
    }

    #[inline]
    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value, Error> {
        seed.deserialize(&mut *self.input)
    }
}
