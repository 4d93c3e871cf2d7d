//! The widgets and styles that both screens share.

pub mod fonts;
pub mod help;
pub mod input;
pub mod quit;
pub mod text;
pub mod theme;
pub mod toast;
pub mod widgets;
