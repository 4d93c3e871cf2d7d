//! A client for the Motion Sync relay, over QUIC, that is polled from an ordinary game loop.
//!
//! ```no_run
//! use std::time::Instant;
//! use sync_core::{Emitter, Pose, RemotePlayers};
//! use sync_net::{Client, ClientConfig};
//!
//! # let fingerprint = "";
//! let config = ClientConfig::pinned(fingerprint.parse()?).with_room("arena");
//! let mut client = Client::connect("127.0.0.1:4433", config)?;
//! let (mut emitter, mut players) = (Emitter::default(), RemotePlayers::default());
//! let start = Instant::now();
//! loop {
//!     let now = start.elapsed().into();
//!     for event in client.poll(now) {
//!         event.apply_to(&mut players)?;
//!     }
//!     emitter.record(Pose::new(120.0, 80.0), now)?;
//!     for movement in emitter.poll(now) {
//!         client.send(&movement)?;
//!     }
//!     for player in players.advance(now) {
//!         println!("{} is at {:?}", player.id, player.position);
//!     }
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod client;
mod config;
mod driver;
mod endpoint;
mod event_queue;

pub use client::{Client, ConnectError};
pub use config::ClientConfig;
pub use sync_core::wire::{
    ConnectionState, ConnectionStats, Departure, Disconnect, Event, Fingerprint, GameMessage, Properties,
    PropertyChanges, PropertyError, PropertyValue, Refusal, Roster, RosterEntry, SendError,
};
