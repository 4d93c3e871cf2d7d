//! From JSON, MessagePack or any serde format to a normalized message.

use std::cell::Cell;
use std::fmt::Display;

use serde::de::{self, Deserialize, DeserializeSeed, Deserializer};

use super::fields::{Envelope, EnvelopeReader};
use super::loose::Context;
use super::{Limits, Message, MessageError, Movement, msgpack};

fn syntax(format: &'static str, detail: impl Display) -> MessageError {
    MessageError::Syntax { format, detail: detail.to_string() }
}

fn read<'de>(
    from: impl Deserializer<'de>,
    format: &'static str,
    limits: &Limits,
) -> Result<Envelope, MessageError> {
    let cause = Cell::new(None);
    let envelope = Context::new(limits, &cause).read(EnvelopeReader).deserialize(from);
    envelope.map_err(|error| cause.take().unwrap_or_else(|| syntax(format, error)))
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
    let envelope = read(&mut json, "JSON", limits)?;
    json.end().map(|()| envelope).map_err(|error| syntax("JSON", error))
}

fn read_msgpack(bytes: &[u8], limits: &Limits) -> Result<Envelope, MessageError> {
    check_size(bytes, limits)?;
    let mut input = msgpack::Input(bytes);
    let envelope = read(&mut input, "MessagePack", limits)?;
    match input.0.len() {
        0 => Ok(envelope),
        left => Err(syntax("MessagePack", format_args!("{left} bytes follow the message"))),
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

        /// For a message inside an envelope of the game's own. The format must describe itself,
        /// and the default [`Limits`] apply, but for the one on bytes.
        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let limits = Limits::default();
                let envelope =
                    Context::new(&limits, &Cell::new(None)).read(EnvelopeReader).deserialize(deserializer)?;
                envelope.$finish(&limits).map_err(de::Error::custom)
            }
        }
    };
}

decodable!(Message, into_message);
decodable!(Movement, into_movement);
