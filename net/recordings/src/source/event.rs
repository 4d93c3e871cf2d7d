//! What a source has to tell, besides its data.

use std::fmt::Display;
use std::io;

/// Why a [`Source`](super::Source) cannot even try.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SourceError {
    /// The URL cannot be used, for this reason.
    #[error("the URL cannot be used: {0}")]
    Url(String),
    /// The password is longer than any host accepts.
    #[error("the password is longer than the limit of 1024 bytes")]
    LongPassword,
    /// TLS cannot be set up, for example because the system has no root certificates.
    #[error("TLS cannot be set up: {0}")]
    Tls(String),
    /// Its thread could not start.
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// A change in a source's connection.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SourceEvent {
    /// The host has taken the password, and data follows.
    Connected,
    /// A connection has ended, or could not be made. It tries again, and does not report the same cause
    /// twice in a row.
    Disconnected(Disconnect),
}

/// Why a source has no connection.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Disconnect {
    /// A Motion Sync host said that there is no more.
    #[error("the stream has ended")]
    Ended,
    /// Over TCP this is a guess: the host closed after the greeting, for both of the hashes.
    #[error("the host refused the password")]
    WrongPassword,
    /// It has no chain to the system's roots, or not the fingerprint that was given.
    #[error("the host's certificate is not trusted: check the fingerprint, or give one if it is self-signed")]
    Untrusted,
    /// Any other failure, as text.
    #[error("{0}")]
    Transport(String),
}

impl Disconnect {
    pub(super) fn transport(cause: impl Display) -> Self {
        // It may quote the other side.
        Self::Transport(cause.to_string().replace(char::is_control, " "))
    }
}
