//! Limits and settings for reading and replaying.

use std::time::Duration;

use super::Encoding;
use crate::time::Millis;

/// Limits and settings for a [`Parser`](super::Parser), a [`Loader`](super::Loader) or a
/// [`Live`](super::Live).
#[derive(Clone, Debug)]
pub struct Options {
    pub(super) encoding: Encoding,
    pub(super) max_line_bytes: usize,
    pub(super) max_objects: usize,
    pub(super) memory_bytes: usize,
    pub(super) page_bytes: usize,
    pub(super) frame_budget: Millis,
    pub(super) fixed_delay: Option<Millis>,
    pub(super) follow_within: Millis,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            encoding: Encoding::default(),
            max_line_bytes: 1 << 20,
            max_objects: 1_000_000,
            memory_bytes: 64 << 20,
            page_bytes: 256 << 10,
            frame_budget: 8.0,
            fixed_delay: None,
            follow_within: 1000.0,
        }
    }
}

impl Options {
    /// The encoding of a file or a stream that has no byte order mark. It is never guessed. Bytes that
    /// are not valid in it are read as U+FFFD, with a warning. Default: UTF-8.
    pub fn encoding(self, encoding: Encoding) -> Self {
        Self { encoding, ..self }
    }

    /// The longest line, with the lines that continue it. Default: 1 MiB.
    pub fn max_line_bytes(self, max_line_bytes: usize) -> Self {
        Self { max_line_bytes, ..self }
    }

    /// The most objects alive at once. Default: 1,000,000.
    pub fn max_objects(self, max_objects: usize) -> Self {
        Self { max_objects, ..self }
    }

    /// How much of the newest history stays in memory. Default: 64 MiB.
    pub fn memory_bytes(self, memory_bytes: usize) -> Self {
        Self { memory_bytes, ..self }
    }

    /// How much history a seek reads. Pages grow beyond it with the number of objects. Default: 256 KiB.
    pub fn page_bytes(self, page_bytes: usize) -> Self {
        Self { page_bytes, ..self }
    }

    /// How long one `advance` may work before it leaves the rest to the next. Default: 8 ms.
    pub fn frame_budget(self, budget: Duration) -> Self {
        Self { frame_budget: millis(budget), ..self }
    }

    /// Follows a live source this far behind. By default the delay adapts to how the data arrives.
    pub fn fixed_delay(self, delay: Duration) -> Self {
        Self { fixed_delay: Some(millis(delay)), ..self }
    }

    /// A resume or a seek that ends this close to the live edge starts following it. Default: 1 s.
    pub fn follow_within(self, lag: Duration) -> Self {
        Self { follow_within: millis(lag), ..self }
    }
}

fn millis(span: Duration) -> Millis {
    span.as_secs_f64() * 1000.0
}
