//! Timed values, and blending them.

mod blend;
mod track;
mod vec2;

pub(crate) use blend::{Blend, short_way};
pub(crate) use track::{Anchor, Span, Track};
pub use vec2::Vec2;
