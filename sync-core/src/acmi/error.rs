//! The errors that stop a recording from being read.

/// Why a recording cannot be read, or read any further.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// There was no text at all.
    #[error("it is empty")]
    Empty,
    /// The first line is not an ACMI header.
    #[error("it is not ACMI: it does not begin with `FileType=text/acmi/tacview`")]
    NotAcmi,
    /// It is ACMI, but not 2.x.
    #[error("it is ACMI {}, and only 2.x can be read", .0.escape_debug())]
    Version(String),
    /// A line exceeds [`Options::max_line_bytes`](super::Options::max_line_bytes).
    #[error("line {line} is longer than the limit of {limit} bytes")]
    #[non_exhaustive]
    LineTooLong {
        /// Counted from 1.
        line: u64,
        /// In bytes.
        limit: usize,
    },
    /// The objects exceed [`Options::max_objects`](super::Options::max_objects).
    #[error("more objects are alive at once than the limit of {limit}")]
    #[non_exhaustive]
    TooManyObjects {
        /// In objects.
        limit: usize,
    },
    /// The [`PageStore`](super::PageStore) failed, for this reason.
    #[error("its pages cannot be stored or read back: {0}")]
    Storage(String),
}

impl Error {
    pub(super) fn storage(cause: std::io::Error) -> Self {
        Self::Storage(cause.to_string())
    }
}
