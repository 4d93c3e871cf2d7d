//! The Motion Sync relay: it joins clients in rooms, and forwards how each moves to the others.
//!
//! [`Relay`] runs it over QUIC, WebTransport and WebSocket, on threads of its own. [`Hub`] is all of
//! its logic, with no socket and no clock.
//!
//! ```
//! use sync_core::Emitter;
//! use sync_relay::{Relay, RelayConfig};
//!
//! let relay = Relay::start("127.0.0.1:0".parse()?, RelayConfig::default())?;
//! println!("connect to {} and expect {}", relay.address(), relay.fingerprint());
//!
//! // A server may move entities of its own.
//! relay.spawn("arena", "wolf")?;
//! let mut wolf = Emitter::default();
//! wolf.record((120.0, 80.0), relay.now())?;
//! for movement in wolf.poll(relay.now()) {
//!     relay.publish("arena", "wolf", movement)?;
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod admission;
mod config;
mod connections;
mod context;
mod event;
mod hooks;
mod hub;
mod rate_limit;
mod room;
mod server;
mod stats;
mod tokens;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use config::{RelayConfig, RelayConfigBuilder, RelayConfigError};
pub use event::{ClientId, HubEvent};
pub use hooks::{Admission, Hooks, JoinRequest, MoveRequest, PropertyRequest};
pub use hub::Hub;
pub use room::PublishError;
pub use server::{ClusterConfig, DirectoryError, Relay, RelayBuilder, RoomListing, StartError};
pub use stats::RelayStats;
pub use sync_core::wire::{
    Fingerprint, GameMessage, Properties, PropertyChanges, PropertyError, PropertyValue, Refusal, Roster,
    RosterEntry,
};
pub use tokens::{JoinTokens, TokenError};

/// A panic in one hook or one task must not stop every room, so a poisoned lock is taken all the same.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
