//! The relay's QUIC settings.

use std::error::Error;
use std::sync::Arc;

use quinn::ServerConfig;
use quinn::crypto::rustls::QuicServerConfig;
use sync_core::wire::internal::{ALPN, IDLE_TIMEOUT_MS};
use sync_tls::Identity;

use super::congestion::FlooredCubic;
use super::connection::KEEP_ALIVE;

/// The flow control window of one client, in each direction.
const WINDOW_BYTES: u32 = 128 << 10;

pub(super) fn server_config(identity: &Identity) -> Result<ServerConfig, Box<dyn Error>> {
    let mut tls = identity.server_config()?;
    tls.alpn_protocols = vec![ALPN.to_vec(), web_transport_quinn::ALPN.into()];

    let mut transport = sync_sockets::quic_transport(IDLE_TIMEOUT_MS, KEEP_ALIVE);
    transport
        .congestion_controller_factory(Arc::new(FlooredCubic))
        .datagram_receive_buffer_size(Some(WINDOW_BYTES as usize))
        .stream_receive_window(WINDOW_BYTES.into())
        .receive_window(WINDOW_BYTES.into())
        .send_window(WINDOW_BYTES.into())
        // One bidirectional stream is ours, and one is WebTransport's request. HTTP/3 needs three
        // unidirectional ones, and browsers add a reserved one.
        .max_concurrent_bidi_streams(2_u8.into())
        .max_concurrent_uni_streams(6_u8.into());
    let mut server = ServerConfig::with_crypto(Arc::new(QuicServerConfig::try_from(tls)?));
    server.transport_config(Arc::new(transport));
    Ok(server)
}
