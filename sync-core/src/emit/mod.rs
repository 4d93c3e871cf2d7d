//! From a game's positions to V2 packets, and the history that a server keeps of them.

mod config;
mod emitter;
mod fixed_step;
mod forecaster;
#[doc(hidden)]
mod history;
mod lag_compensation;
mod pacer;
mod simplify;
mod step_clock;

pub use config::{EmitterConfig, EmitterConfigBuilder, Pacing};
pub use emitter::Emitter;
pub use history::History;
pub use lag_compensation::PoseHistory;
