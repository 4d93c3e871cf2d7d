//! Timed values: interpolating between them, extrapolating past them, and correcting the error.

mod blend;
mod correction;
mod extrapolation;
mod track;
mod vec2;

pub(crate) use blend::{Blend, Difference, short_way};
pub(crate) use correction::Correction;
pub(crate) use extrapolation::Extrapolation;
pub(crate) use track::{Anchor, Span, Track};
pub use vec2::Vec2;
