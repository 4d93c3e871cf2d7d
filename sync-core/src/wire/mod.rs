//! The relay's protocol, and a client's [`Session`] as a state machine.
//!
//! A transport is one reliable, ordered byte stream, plus datagrams if it has them. A driver moves
//! bytes between it and the session, and nothing more. `sync-net` is the driver for QUIC.

#[doc(hidden)]
mod batch;
mod bytes;
mod error;
mod event;
mod fingerprint;
#[doc(hidden)]
mod frame;
#[doc(hidden)]
mod movement;
mod peers;
#[doc(hidden)]
mod published;
#[doc(hidden)]
mod quic;
mod session;
mod settle;
mod transport;

pub use error::{Disconnect, Refusal, WireError};
pub use event::Event;
pub use fingerprint::{Fingerprint, FingerprintError};
pub use session::{Session, SessionConfig};
pub use transport::{Incoming, Transmit};

/// What the relay and the drivers share with the session. It is not a stable API: those crates
/// depend on this one's exact version.
#[doc(hidden)]
pub mod internal {
    pub use super::batch::{BatchWriter, Entry, Slot, entries};
    pub use super::frame::{DATAGRAMS, Frame, FrameReader, VERSION, check_hello};
    pub use super::movement::{Packed, STEP_RANGE};
    pub use super::published::Published;
    pub use super::quic::{ALPN, DATAGRAM_QUEUE_BYTES, FIRST_ROUND_TRIP_MS, IDLE_TIMEOUT_MS};
}
