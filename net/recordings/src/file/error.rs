//! Why a file cannot be opened.

use std::io;

use sync_core::acmi;

/// Why a file cannot be opened. Its `Display` does not name the file.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum OpenError {
    /// The file cannot be read.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// Its text is not ACMI 2.x, or exceeds a limit.
    #[error(transparent)]
    Acmi(#[from] acmi::Error),
    /// The zip or 7z around the text cannot be unpacked, for this reason.
    #[error("its archive cannot be unpacked: {0}")]
    Archive(String),
    /// The text exceeds [`Opener::max_unpacked_bytes`](super::Opener::max_unpacked_bytes).
    #[error("its text is longer than the limit of {limit} bytes")]
    #[non_exhaustive]
    TooLarge {
        /// In bytes.
        limit: u64,
    },
    /// The text exceeds [`Opener::max_expansion`](super::Opener::max_expansion).
    #[error("it unpacks to more than the limit of {limit} times its size")]
    #[non_exhaustive]
    TooCompressed {
        /// As a multiple of the archive's size.
        limit: u64,
    },
    /// [`Progress::cancel`](super::Progress::cancel) was called.
    #[error("opening was cancelled")]
    Cancelled,
}

impl OpenError {
    pub(super) fn archive(cause: impl std::fmt::Display) -> Self {
        Self::Archive(cause.to_string())
    }
}
