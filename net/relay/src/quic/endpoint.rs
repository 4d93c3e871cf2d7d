//! The listening socket, its certificate, and QUIC tuned for a game.

use std::io;
use std::net::{SocketAddr, UdpSocket};
use std::sync::Arc;
use std::time::Duration;

use quinn::crypto::rustls::QuicServerConfig;
use quinn::rustls::pki_types::PrivatePkcs8KeyDer;
use quinn::{Endpoint, EndpointConfig, ServerConfig, TokioRuntime, TransportConfig, VarInt, rustls};
use ring::digest::{SHA256, digest};
use socket2::SockRef;
use sync_core::wire::Fingerprint;
use sync_core::wire::internal::{ALPN, DATAGRAM_QUEUE_BYTES, FIRST_ROUND_TRIP_MS, IDLE_TIMEOUT_MS};

use super::StartError;
use super::congestion::FlooredCubic;

/// With the system's default, a few hundred clients that connect at once lose their handshakes.
const RECEIVE_BUFFER_BYTES: usize = 4 << 20;
/// What one client may have sent that the hub has not read yet.
const UNREAD_BYTES: u32 = 256 << 10;

pub(super) fn bind(address: SocketAddr) -> io::Result<UdpSocket> {
    let socket = UdpSocket::bind(address)?;
    // A system that allows less still works, for fewer clients.
    _ = SockRef::from(&socket).set_recv_buffer_size(RECEIVE_BUFFER_BYTES);
    Ok(socket)
}

pub(super) fn listen(socket: UdpSocket, server: ServerConfig) -> io::Result<Endpoint> {
    Endpoint::new(EndpointConfig::default(), Some(server), socket, Arc::new(TokioRuntime))
}

pub(super) fn server_config() -> Result<(ServerConfig, Fingerprint), StartError> {
    build_server_config().map_err(|error| StartError::Tls(error.to_string()))
}

#[allow(deprecated, reason = "ring has no post-quantum key exchange, but builds everywhere without cmake")]
fn build_server_config() -> Result<(ServerConfig, Fingerprint), Box<dyn std::error::Error>> {
    let made = rcgen::generate_simple_self_signed(["localhost".to_owned()])?;
    let certificate = made.cert.der().clone();
    let fingerprint = Fingerprint::from_bytes(digest(&SHA256, &certificate).as_ref().try_into()?);
    let mut tls =
        rustls::ServerConfig::builder_with_provider(Arc::new(rustls::crypto::ring::default_provider()))
            .with_protocol_versions(&[&rustls::version::TLS13])?
            .with_no_client_auth()
            .with_single_cert(
                vec![certificate],
                PrivatePkcs8KeyDer::from(made.signing_key.serialize_der()).into(),
            )?;
    tls.alpn_protocols = vec![ALPN.to_vec()];

    let mut transport = TransportConfig::default();
    transport
        .max_idle_timeout(Some(VarInt::from_u32(IDLE_TIMEOUT_MS).into()))
        .congestion_controller_factory(Arc::new(FlooredCubic))
        .initial_rtt(Duration::from_millis(FIRST_ROUND_TRIP_MS))
        .datagram_send_buffer_size(DATAGRAM_QUEUE_BYTES)
        .datagram_receive_buffer_size(Some(UNREAD_BYTES as usize))
        .stream_receive_window(UNREAD_BYTES.into())
        .max_concurrent_bidi_streams(1_u8.into())
        .max_concurrent_uni_streams(0_u8.into());
    let mut server = ServerConfig::with_crypto(Arc::new(QuicServerConfig::try_from(tls)?));
    server.transport_config(Arc::new(transport));
    Ok((server, fingerprint))
}
