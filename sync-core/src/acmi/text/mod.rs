//! Parses and writes ACMI text.

mod escape;
mod line;
mod parser;
mod writer;

pub(super) use escape::GUARD;
pub(super) use line::{episode_start, parse_id};
pub use parser::Parser;
pub use writer::{WriteError, Writer};

const FILE_TYPE: &str = "text/acmi/tacview";
