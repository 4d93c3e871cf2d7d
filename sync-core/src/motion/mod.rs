//! Remote players: from messages to what is drawn.
//!
//! [`players`] hands a message to its [`player`], [`timing`] gives its points their times, and they
//! join the player's [`path`]. In each frame the [`timeline`] picks the moment to show, and [`render`]
//! draws the path at that moment, plus a correction that hides whatever new data changed.

mod animation;
mod frame;
mod lifecycle;
mod outcome;
mod path;
mod player;
mod players;
mod pool;
mod render;
mod sample;
mod stats;
mod timeline;
mod timing;
mod update;

pub use animation::Facing;
pub use frame::{Frame, Samples};
pub use lifecycle::Change;
pub use outcome::{IngestError, IngestOptions, Outcome};
pub use players::RemotePlayers;
pub use sample::{MotionState, Sample, SnapReason};
pub use stats::{Inspection, MessageKind, SenderProfile, Stats, TimeSource};
