//! The time types, and the machinery that decides which moment of the data is shown.

mod instants;
mod lateness;
mod playhead;
mod steady;
mod window;

pub use instants::{DataTime, LocalTime};
pub(crate) use lateness::Lateness;
pub(crate) use playhead::{Drive, Playhead};
pub(crate) use steady::SteadyClock;
pub(crate) use window::Window;

/// A span of time in milliseconds.
pub(crate) type Millis = f64;
