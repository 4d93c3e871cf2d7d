//! Decodes JSON, MessagePack or any other serde format into a normalized message.

use std::cell::Cell;
use std::fmt::Display;

use rmp_serde::decode::Error::{InvalidDataRead, InvalidMarkerRead};
use serde::de::{self, Deserialize, DeserializeSeed, Deserializer};

use super::fields::{Envelope, EnvelopeReader};
use super::reader::Context;
use super::{Limits, Message, MessageError, Movement};

fn syntax(format: &'static str, detail: impl Display) -> MessageError {
    MessageError::Syntax { format, detail: detail.to_string() }
}

/// `describe` converts the errors that come from the format itself.
fn read<'de, D: Deserializer<'de>>(
    from: D,
    limits: &Limits,
    describe: impl FnOnce(D::Error) -> MessageError,
) -> Result<Envelope, MessageError> {
    let cause = Cell::new(None);
    let envelope = Context::new(limits, &cause).seed(EnvelopeReader).deserialize(from);
    envelope.map_err(|error| cause.take().unwrap_or_else(|| describe(error)))
}

fn check_size(bytes: &[u8], limits: &Limits) -> Result<(), MessageError> {
    let (got, limit) = (bytes.len(), limits.max_message_bytes);
    if got > limit { Err(MessageError::TooManyBytes { got, limit }) } else { Ok(()) }
}

#[cfg(feature = "json")]
fn read_json(bytes: &[u8], limits: &Limits) -> Result<Envelope, MessageError> {
    check_size(bytes, limits)?;
    let mut json =
        serde_json::Deserializer::from_slice(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes));
    let envelope = read(&mut json, limits, |error| syntax("JSON", error))?;
    json.end().map(|()| envelope).map_err(|error| syntax("JSON", error))
}

fn read_msgpack(bytes: &[u8], limits: &Limits) -> Result<Envelope, MessageError> {
    check_size(bytes, limits)?;
    let mut msgpack = rmp_serde::Deserializer::from_read_ref(bytes);
    // rmp-serde fails on reaching this depth, and counts an extension as a level of its own.
    msgpack.set_max_depth(limits.nesting() + 2);
    let envelope = read(&mut msgpack, limits, |error| match error {
        InvalidMarkerRead(_) | InvalidDataRead(_) => {
            syntax("MessagePack", "it ends in the middle of a value")
        }
        other => syntax("MessagePack", other),
    })?;
    // rmp-serde does not say how much is left, so try to read one more value.
    match bool::deserialize(&mut msgpack) {
        Err(InvalidMarkerRead(_)) => Ok(envelope),
        _ => Err(syntax("MessagePack", "more bytes follow the message")),
    }
}

macro_rules! decodable {
    ($name:ident, $finish:ident) => {
        impl $name {
            /// Decodes and normalizes V1 or V2 JSON, within the default [`Limits`].
            #[cfg(feature = "json")]
            pub fn from_json(json: impl AsRef<[u8]>) -> Result<Self, MessageError> {
                Self::from_json_within(json, &Limits::default())
            }

            /// Decodes and normalizes V1 or V2 JSON, within `limits`.
            #[cfg(feature = "json")]
            pub fn from_json_within(json: impl AsRef<[u8]>, limits: &Limits) -> Result<Self, MessageError> {
                read_json(json.as_ref(), limits)?.$finish(limits)
            }

            /// Decodes and normalizes a V1 or V2 MessagePack map, within the default [`Limits`].
            pub fn from_msgpack(bytes: &[u8]) -> Result<Self, MessageError> {
                Self::from_msgpack_within(bytes, &Limits::default())
            }

            /// Decodes and normalizes a V1 or V2 MessagePack map, within `limits`.
            pub fn from_msgpack_within(bytes: &[u8], limits: &Limits) -> Result<Self, MessageError> {
                read_msgpack(bytes, limits)?.$finish(limits)
            }
        }

        /// Decodes a message that is part of the game's own type. The format must be self-describing.
        /// The default [`Limits`] apply, except the limit on bytes.
        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let limits = Limits::default();
                let envelope =
                    Context::new(&limits, &Cell::new(None)).seed(EnvelopeReader).deserialize(deserializer)?;
                envelope.$finish(&limits).map_err(de::Error::custom)
            }
        }
    };
}

decodable!(Message, into_message);
decodable!(Movement, into_movement);
