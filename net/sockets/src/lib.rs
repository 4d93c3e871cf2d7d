//! Sockets and threads for the Motion Sync clients and servers.
//!
//! **This is not a stable API.** The other Motion Sync crates depend on its exact version, and keep
//! its types out of their own signatures.

mod address;
#[cfg(feature = "server")]
mod listen;
#[cfg(feature = "server")]
mod origins;
mod quic;
mod thread;

pub use address::{ipv4_first, local_address_for};
#[cfg(feature = "server")]
pub use listen::{Duplex, Listener, listen_quic};
#[cfg(feature = "server")]
pub use origins::Origins;
pub use quic::quic_transport;
pub use thread::IoThread;
