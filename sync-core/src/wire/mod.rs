//! The relay's protocol, and a client's [`Session`] as a state machine.
//!
//! A transport is one reliable, ordered byte stream, plus datagrams if it has them. A driver opens
//! it when told to, moves bytes between it and the session, and nothing more. `sync-net` is the
//! driver for QUIC.

#[doc(hidden)]
mod batch;
mod bytes;
#[doc(hidden)]
mod clock_map;
mod error;
mod event;
mod fingerprint;
#[doc(hidden)]
mod frame;
mod game_message;
mod history;
mod latest;
#[doc(hidden)]
mod movement;
#[doc(hidden)]
mod names;
#[doc(hidden)]
mod published;
#[doc(hidden)]
mod quic;
#[doc(hidden)]
mod reader;
mod session;
mod settle;
mod transport;

pub use error::{Disconnect, Refusal, SendError, WireError};
pub use event::{Departure, Event};
pub use fingerprint::{Fingerprint, FingerprintError};
pub use game_message::GameMessage;
pub use session::{ConnectionState, ConnectionStats, Session, SessionConfig};
pub use transport::{Incoming, Transmit};

/// What the relay and the drivers share with the session. It is not a stable API: those crates
/// depend on this one's exact version.
#[doc(hidden)]
pub mod internal {
    pub use super::batch::{Batch, BatchWriter, Entry, MOST_SLOTS, Slot};
    pub use super::clock_map::{ClockMap, Source};
    pub use super::error::refusal_from_code;
    pub use super::frame::{Audience, DATAGRAMS, Frame, Hello, Note, VERSION, Welcome};
    pub use super::game_message::{MOST_MESSAGE_BYTES, note_of};
    pub use super::movement::{Packed, STEP_RANGE};
    pub use super::names::{Name, entity_id, player_of};
    pub use super::published::{Published, check_movement, start_of};
    pub use super::quic::{ALPN, DATAGRAM_QUEUE_BYTES, FIRST_ROUND_TRIP_MS, IDLE_TIMEOUT_MS};
    pub use super::reader::FrameReader;
}
