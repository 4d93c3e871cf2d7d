//! From a game's positions to V2 packets.

mod config;
mod emitter;
mod fixed_step;
mod forecaster;
mod pacer;
mod simplify;
mod step_clock;

pub use config::{EmitterConfig, EmitterConfigBuilder, Pacing};
pub use emitter::Emitter;
