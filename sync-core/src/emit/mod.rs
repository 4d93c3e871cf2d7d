//! From a game's positions to V2 packets.

mod config;
mod emitter;
mod simplify;

pub use config::{EmitterConfig, EmitterConfigBuilder};
pub use emitter::Emitter;
