//! QUIC, tuned for a game.

use std::error::Error;
use std::io;
use std::net::UdpSocket;
use std::sync::Arc;
use std::time::Duration;

use quinn::crypto::rustls::QuicServerConfig;
use quinn::{Endpoint, EndpointConfig, ServerConfig, TokioRuntime, TransportConfig, VarInt};
use sync_core::wire::internal::{ALPN, IDLE_TIMEOUT_MS};
use sync_tls::Identity;

use super::congestion::FlooredCubic;
use super::link::KEEP_ALIVE;

/// What one client may have sent that the hub has not read, and what QUIC may hold for it to read.
const WINDOW_BYTES: u32 = 128 << 10;

pub(super) fn listen(socket: UdpSocket, server: ServerConfig) -> io::Result<Endpoint> {
    Endpoint::new(EndpointConfig::default(), Some(server), socket, Arc::new(TokioRuntime))
}

pub(super) fn server_config(identity: &Identity) -> Result<ServerConfig, Box<dyn Error>> {
    let mut tls = identity.server_config()?;
    tls.alpn_protocols = vec![ALPN.to_vec(), web_transport_quinn::ALPN.into()];

    let mut transport = TransportConfig::default();
    transport
        .max_idle_timeout(Some(VarInt::from_u32(IDLE_TIMEOUT_MS).into()))
        .keep_alive_interval(Some(KEEP_ALIVE))
        .congestion_controller_factory(Arc::new(FlooredCubic))
        .initial_rtt(Duration::from_millis(100))
        .datagram_send_buffer_size(32 * 1024)
        .datagram_receive_buffer_size(Some(WINDOW_BYTES as usize))
        .stream_receive_window(WINDOW_BYTES.into())
        .receive_window(WINDOW_BYTES.into())
        .send_window(WINDOW_BYTES.into())
        // Ours, and WebTransport's request. HTTP/3 has three streams of its own, and browsers add a dummy.
        .max_concurrent_bidi_streams(2_u8.into())
        .max_concurrent_uni_streams(6_u8.into());
    let mut server = ServerConfig::with_crypto(Arc::new(QuicServerConfig::try_from(tls)?));
    server.transport_config(Arc::new(transport));
    Ok(server)
}
