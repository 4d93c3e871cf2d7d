//! The QUIC settings that every client and server starts from.

use std::time::Duration;

use quinn::{TransportConfig, VarInt};

/// With QUIC's own guess of 333 ms, one lost handshake packet would cost a second.
const INITIAL_RTT: Duration = Duration::from_millis(100);
/// quinn's default of 1 MiB would queue many seconds of old positions. The oldest are dropped first.
const DATAGRAM_QUEUE_BYTES: usize = 32 * 1024;

/// Settings for live data, under which the other side may open no stream.
pub fn quic_transport(idle_timeout_ms: u32, keep_alive: Duration) -> TransportConfig {
    let mut transport = TransportConfig::default();
    transport
        .max_idle_timeout(Some(VarInt::from_u32(idle_timeout_ms).into()))
        .keep_alive_interval(Some(keep_alive))
        .initial_rtt(INITIAL_RTT)
        .datagram_send_buffer_size(DATAGRAM_QUEUE_BYTES)
        .max_concurrent_bidi_streams(0_u8.into())
        .max_concurrent_uni_streams(0_u8.into());
    transport
}
