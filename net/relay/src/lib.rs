//! The Motion Sync relay: it joins clients in rooms, and forwards how each moves to the others.
//!
//! [`Relay`] runs it over QUIC, WebTransport and WebSocket, on a thread of its own. [`Hub`] is all of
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

mod config;
mod hooks;
mod hub;
mod server;
mod tokens;

pub use config::{RelayConfig, RelayConfigBuilder, RelayConfigError};
pub use hooks::{Admission, Hooks, JoinRequest, MoveRequest};
pub use hub::{ClientId, Hub, HubEvent, PublishError, RelayStats};
pub use server::{Relay, RelayBuilder, StartError};
pub use sync_core::wire::{Fingerprint, GameMessage, Refusal};
pub use tokens::{JoinTokens, TokenError};
