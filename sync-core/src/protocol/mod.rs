//! V1 and V2 messages: decoding, normalizing, encoding, and ordering by `seq`.

mod decode;
mod encode;
mod error;
mod fields;
mod forecast;
mod limits;
mod message;
mod movement;
mod pose;
mod reader;
#[doc(hidden)]
mod seq;

pub use error::MessageError;
pub(crate) use forecast::Forecast;
pub use limits::Limits;
pub use message::Message;
pub use movement::{Movement, Point, Version};
pub(crate) use movement::{TIMESTAMP_ROUNDING_MS, Timing};
pub(crate) use pose::Channels;
pub use pose::Pose;
pub use seq::{SeqGate, SeqOrder};
