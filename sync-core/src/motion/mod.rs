//! Remote players: from messages to what is drawn.
//!
//! A message is given a time by its [`sender`], and joins the player's [`route`]. Each frame, the
//! [`timeline`] picks the moment to show, and the [`picture`] is the route at that moment plus a
//! [`correction`] that hides whatever new data changed.

mod animation;
mod coast;
mod correction;
mod cruise;
mod delay;
mod entity;
mod extras;
mod frame;
mod intake;
mod outcome;
mod picture;
mod player;
mod players;
mod roster;
mod route;
mod schedule;
mod sender;
mod shared;
mod slot;
mod snap;
mod stats;
mod timeline;
mod walk;
mod wrap;

pub use animation::Facing;
pub use frame::{Change, Frame, Inspection, MotionState, Sample, Samples};
pub use outcome::{IngestError, IngestOptions, Outcome};
pub use players::RemotePlayers;
pub use snap::SnapReason;
pub use stats::Stats;
