//! What a game sees of sync-core, one situation at a time, in virtual time.

mod animation;
mod channels;
mod clocks;
mod decoding;
mod emitting;
mod fixed_step;
mod forecasts;
mod golden;
mod joins_and_cues;
mod lag_compensation;
mod limits;
mod planned_paths;
mod projectiles;
mod rig;
mod senders;
mod set_and_snapshot;
mod settings;
mod silence;
mod snaps;
mod streams;
mod world;
