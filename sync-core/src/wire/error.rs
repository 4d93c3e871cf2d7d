//! Why bytes could not be read, why something was not sent, and why a connection ended.

use super::PropertyError;
use crate::protocol::MessageError;

/// The other side's bytes are not our protocol.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the text of each error says what its fields are")]
pub enum WireError {
    /// A frame is cut short.
    #[error("a frame ends in the middle of a field")]
    Truncated,
    /// A field has a value that is not allowed.
    #[error("a frame has an invalid {field}")]
    Invalid { field: &'static str },
    /// A frame is too long.
    #[error("a frame has {got} bytes, over the limit of {limit}")]
    FrameTooLong { got: u64, limit: usize },
    /// The first frame is not a hello.
    #[error("the first frame is not a Motion Sync hello")]
    NoHello,
    /// A movement exceeds a limit.
    #[error(transparent)]
    Movement(#[from] MessageError),
}

/// Why a relay disconnected a client.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Refusal {
    /// A reason that this version does not know.
    Other = 0,
    /// The client and the relay have no version of the protocol in common.
    Version = 1,
    /// The client sent something malformed, or exceeded a limit.
    Malformed = 2,
    /// The client sent too much.
    Flooding = 3,
    /// The client was too slow to say hello, or to read what it was sent.
    TooSlow = 4,
    /// The relay is stopping.
    Stopping = 5,
    /// The client may not join: its token is missing, wrong or expired, or the server said no.
    Denied = 6,
    /// The relay, or the room, has no space.
    Full = 7,
    /// The same player joined the room again, on another connection.
    Replaced = 8,
    /// The server kicked the player.
    Kicked = 9,
    /// The room is on another relay of the cluster.
    Moved = 10,
    /// The relay cannot find out where the room is, because its cluster's directory does not answer.
    Unavailable = 11,
}

#[doc(hidden)]
impl Refusal {
    /// In the order of their codes.
    pub const ALL: [Self; 12] = {
        use Refusal::*;
        [
            Other,
            Version,
            Malformed,
            Flooding,
            TooSlow,
            Stopping,
            Denied,
            Full,
            Replaced,
            Kicked,
            Moved,
            Unavailable,
        ]
    };

    /// The reason that a close frame, or a QUIC or WebTransport close code, stands for.
    pub fn from_code(code: u64) -> Self {
        Self::ALL.into_iter().find(|&refusal| refusal as u64 == code).unwrap_or(Self::Other)
    }
}

/// Why something was not sent. Nothing has changed.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the text of each error says what its fields are")]
pub enum SendError {
    /// A movement, a name or a time is not allowed.
    #[error(transparent)]
    Message(#[from] MessageError),
    /// One more entity would be too many.
    #[error("there are already {limit} entities, which is the limit")]
    TooManyEntities { limit: usize },
    /// Too many game messages are waiting for a connection.
    #[error("{limit} messages are already waiting for a connection, which is the limit")]
    TooManyWaiting { limit: usize },
    /// A property is not allowed, or they would take too much space.
    #[error(transparent)]
    Properties(#[from] PropertyError),
}

/// Why a connection ended.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the text of each error says what its fields are")]
pub enum Disconnect {
    /// The game closed it.
    #[error("the connection was closed")]
    Closed,
    /// The relay closed it. `detail` has no control characters.
    #[error("the relay closed the connection: {detail}")]
    Refused { refusal: Refusal, detail: String },
    /// The relay never answered, or fell silent.
    #[error("the relay does not answer")]
    TimedOut,
    /// The relay's certificate does not have the fingerprint, or is not valid for its name.
    #[error("the relay's certificate is not trusted")]
    Untrusted,
    /// The relay's bytes made no sense.
    #[error("the relay broke the protocol: {0}")]
    Protocol(WireError),
    /// The transport failed.
    #[error("the connection failed: {0}")]
    Transport(String),
}
