//! The time types, and the playout clock that decides which moment of the data is shown.

mod clock_fit;
mod instants;
mod interval;
mod lateness;
mod playhead;
mod playout;
mod sender_clock;
mod steady;
mod window;

pub(crate) use clock_fit::ClockFit;
pub use instants::{DataTime, LocalTime};
pub(crate) use interval::SendInterval;
pub(crate) use lateness::Lateness;
pub(crate) use playhead::{Drive, Playhead};
pub(crate) use playout::{Buffer, DelayPolicy, MAX_FRAME_MS, MAX_LAG_MS, PlayoutClock, Step, Subject};
pub(crate) use sender_clock::SenderClock;
pub(crate) use steady::SteadyClock;
pub(crate) use window::Window;

/// A span of time in milliseconds.
pub(crate) type Millis = f64;
