//! The relay's protocol, and a client's [`Session`] as a state machine.
//!
//! A transport is one reliable, ordered byte stream, plus datagrams if it has them. A driver opens
//! it when told to, moves bytes between it and the session, and nothing more. `sync-net` is the
//! driver for QUIC.

#[doc(hidden)]
mod backoff;
#[doc(hidden)]
mod batch;
#[doc(hidden)]
mod batch_writer;
mod bytes;
mod error;
mod event;
mod fingerprint;
mod forecast;
#[doc(hidden)]
mod frame;
mod game_message;
#[doc(hidden)]
mod handshake;
#[doc(hidden)]
mod last_movement;
#[doc(hidden)]
mod movement;
#[doc(hidden)]
mod names;
mod properties;
#[doc(hidden)]
mod reader;
#[doc(hidden)]
mod relay_address;
mod roster;
mod session;
mod transport;
#[doc(hidden)]
mod validation;

pub use error::{Disconnect, Refusal, SendError, WireError};
pub use event::{Departure, Event};
pub use fingerprint::{Fingerprint, FingerprintError};
pub use game_message::GameMessage;
pub use properties::{Properties, PropertyChanges, PropertyError, PropertyValue};
pub use roster::{Roster, RosterEntry};
pub use session::{ConnectionState, ConnectionStats, Session, SessionConfig};
pub use transport::{Incoming, Transmit};

/// What the relay and the drivers share with the session. It is not a stable API: those crates
/// depend on this one's exact version.
#[doc(hidden)]
pub mod internal {
    pub use super::backoff::Backoff;
    pub use super::batch::{Entry, Slot};
    pub use super::batch_writer::BatchWriter;
    pub use super::frame::{Frame, MAX_INPUT_BYTES, MessageFrame, Recipient};
    pub use super::handshake::{Capabilities, Hello, VERSION, Welcome};
    pub use super::last_movement::LastMovement;
    pub use super::movement::Packed;
    pub use super::names::{Name, entity_id};
    pub use super::reader::FrameReader;
    pub use super::relay_address::RelayAddress;
    pub use super::transport::{ALPN, IDLE_TIMEOUT_MS};
    pub use super::validation::{forecast_path, remove_forecast, remove_history};
    pub use crate::emit::History;
    pub use crate::protocol::{SeqGate, SeqOrder};
}
