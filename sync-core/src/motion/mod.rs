//! Remote players: from messages to what is drawn.
//!
//! [`players`] hands a message to its [`player`], [`timing`] gives its points their times, and they
//! join the player's [`path`]. In each frame the [`timeline`] picks the moment to show, and [`render`]
//! draws the path at that moment, plus a correction that hides whatever new data changed.
//!
//! [`set`] takes the way of a message. A [`snapshot`] is timed once for all its entities, and a
//! [`projectile`] needs no path.

mod animation;
mod entity_state;
mod flight;
mod frame;
mod lifecycle;
mod outcome;
mod path;
mod player;
mod players;
mod pool;
mod projectile;
mod render;
mod sample;
mod schedule;
mod set;
mod snapshot;
mod stats;
mod timeline;
mod timing;
mod update;

pub use animation::Facing;
pub use entity_state::{EntityState, SnapshotOptions};
pub use frame::{DueCue, Frame, Samples};
pub use lifecycle::Change;
pub use outcome::{IngestError, IngestOptions, Outcome};
pub use players::RemotePlayers;
pub use projectile::Projectile;
pub use sample::{MotionState, Sample, SnapReason};
pub use stats::{Inspection, MessageKind, SenderProfile, Stats, TimeSource};
