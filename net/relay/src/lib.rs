//! The Motion Sync relay: it joins clients in rooms, and forwards how each moves to the others.
//!
//! [`Relay`] runs it over QUIC on a thread of its own. [`Hub`] is all of its logic, with no socket
//! and no clock.
//!
//! ```
//! use sync_relay::{Relay, RelayConfig};
//!
//! let relay = Relay::start("127.0.0.1:0".parse()?, RelayConfig::default())?;
//! println!("connect to {} and expect {}", relay.address(), relay.fingerprint());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod config;
mod hub;
mod quic;

pub use config::{RelayConfig, RelayConfigBuilder, RelayConfigError};
pub use hub::{ClientId, Hub, HubEvent};
pub use quic::{Relay, StartError};
