//! What passes between a state machine and its driver.

use crate::protocol::Movement;

#[doc(hidden)]
pub const ALPN: &[u8] = b"motionsync";
/// A connection that is silent for this long is dead, and its player disappears.
#[doc(hidden)]
pub const IDLE_TIMEOUT_MS: u32 = 5000;
/// A QUIC datagram holds 1,162 bytes before the path is probed, and a longer one is lost.
pub(super) const MAX_DATAGRAM_BYTES: usize = 1100;

/// Bytes that a transport received.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Incoming<'a> {
    /// The next bytes of the reliable stream, in pieces of any size.
    Stream(&'a [u8]),
    /// One whole datagram.
    Datagram(&'a [u8]),
}

/// Something for a transport to do.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Transmit {
    /// Open a new transport, and tell the session when that has worked or failed. A hub never asks.
    Connect,
    /// Append these bytes to the reliable stream.
    Stream(Vec<u8>),
    /// Send this as one datagram. It has at most 1,100 bytes, or as many as the driver has allowed.
    Datagram(Vec<u8>),
    /// Deliver what is on the stream, and then close. Nothing more is to be reported of this transport.
    Close,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Channel {
    Reliable,
    Datagram,
}

impl Channel {
    /// Only streamed V2 may be lost or reordered: the next message makes up for it, and `seq` shows
    /// which is stale. A long path without the `planned` key may be a planned one.
    pub(super) fn for_movement(movement: &Movement) -> Self {
        if movement.seq.is_some() && !movement.may_be_planned() { Self::Datagram } else { Self::Reliable }
    }
}
