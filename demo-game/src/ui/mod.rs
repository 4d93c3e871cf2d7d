//! What both screens are drawn with.

pub mod fonts;
pub mod help;
pub mod input;
pub mod text;
pub mod theme;
pub mod toast;
pub mod widgets;
