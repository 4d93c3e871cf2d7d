//! Makes other players move smoothly in a 2D multiplayer game, on a bad network.
//!
//! This crate has no socket, thread, clock or file: the game brings the bytes and the time.
//!
//! ```
//! use sync_core::{Config, Emitter, EmitterConfig, LocalTime, Message, Pose, RemotePlayers};
//!
//! let mut emitter = Emitter::new(EmitterConfig::default()); // on the server, one per player
//! let mut players = RemotePlayers::new(Config::default()); // on each client
//!
//! for frame in 0..120 {
//!     let now = LocalTime::from_secs(f64::from(frame) / 60.0);
//!
//!     emitter.record(Pose::new(f64::from(frame.min(60)) * 3.0, 40.0), now)?;
//!     for movement in emitter.poll(now) {
//!         let bytes = Message::new("ada", movement).to_msgpack(); // send these any way you like
//!         players.ingest(&Message::from_msgpack(&bytes)?, now)?;
//!     }
//!
//!     for player in players.advance(now) {
//!         println!("{} at {:?}, facing {:?}", player.id, player.position, player.facing);
//!     }
//! }
//! assert_eq!(players.get("ada").unwrap().position.x, 180.0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Features
//!
//! - `json` (default): messages as JSON. MessagePack is always there.
//! - `wire`: the relay's protocol, and a client's session as a state machine.
//! - `acmi`: reading, writing and replaying ACMI (Tacview) recordings.

#[cfg(feature = "acmi")]
pub mod acmi;
mod anchor;
mod config;
mod emit;
mod motion;
pub mod prediction;
mod protocol;
mod time;
#[cfg(feature = "wire")]
pub mod wire;

pub use anchor::Vec2;
pub use config::{
    Config, ConfigBuilder, ConfigError, Delay, Facings, Preset, Silence, Spawn, Timestamps, V1Reading,
};
pub use emit::{Emitter, EmitterConfig, EmitterConfigBuilder, Pacing, PoseHistory};
pub use motion::{
    Change, DueCue, EntityState, Facing, Frame, IngestError, IngestOptions, Inspection, MessageKind,
    MotionState, Outcome, Projectile, RemotePlayers, Sample, Samples, SenderProfile, SnapReason,
    SnapshotOptions, Stats, TimeSource,
};
pub use protocol::{Limits, Message, MessageError, Movement, Point, Pose, Version};
pub use time::{DataTime, LocalTime};
