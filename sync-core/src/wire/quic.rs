//! What both ends of a QUIC connection agree on.

pub const ALPN: &[u8] = b"motionsync";
/// A connection that is silent for this long is dead, and its player disappears.
pub const IDLE_TIMEOUT_MS: u32 = 5000;
/// With QUIC's own guess of 333 ms, one lost handshake packet would cost a second.
pub const FIRST_ROUND_TRIP_MS: u64 = 100;
/// quinn's default of 1 MiB would queue many seconds of old positions. The oldest are dropped.
pub const DATAGRAM_QUEUE_BYTES: usize = 32 * 1024;
