//! Opening a QUIC connection that is tuned for a game.

use std::fmt::Display;
use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};
use std::sync::Arc;
use std::time::Duration;

use quinn::crypto::rustls::QuicClientConfig;
use quinn::rustls::AlertDescription;
use quinn::{
    ClientConfig, Connection, ConnectionError, Endpoint, EndpointConfig, RecvStream, SendStream,
    TokioRuntime, TransportConfig, TransportErrorCode, VarInt,
};
use sync_core::wire::internal::{ALPN, DATAGRAM_QUEUE_BYTES, FIRST_ROUND_TRIP_MS, IDLE_TIMEOUT_MS};
use sync_core::wire::{Disconnect, Fingerprint};

/// Several fit in the idle timeout, so that a standing player on a lossy link stays connected.
const KEEP_ALIVE: Duration = Duration::from_secs(1);

pub(crate) struct Dialer {
    socket: UdpSocket,
    relay: SocketAddr,
    fingerprint: Fingerprint,
}

impl Dialer {
    pub fn new(relay: SocketAddr, fingerprint: Fingerprint) -> io::Result<Self> {
        let local: IpAddr = match relay.ip() {
            IpAddr::V4(ip) => {
                if ip.is_loopback() { Ipv4Addr::LOCALHOST } else { Ipv4Addr::UNSPECIFIED }.into()
            }
            IpAddr::V6(ip) => {
                if ip.is_loopback() { Ipv6Addr::LOCALHOST } else { Ipv6Addr::UNSPECIFIED }.into()
            }
        };
        Ok(Self { socket: UdpSocket::bind((local, 0))?, relay, fingerprint })
    }

    pub async fn dial(self) -> Result<(Connection, SendStream, RecvStream), Disconnect> {
        let mut tls = sync_tls::Trust::Pinned(self.fingerprint).client_config().map_err(failed)?;
        tls.alpn_protocols = vec![ALPN.to_vec()];
        let mut transport = TransportConfig::default();
        transport
            .keep_alive_interval(Some(KEEP_ALIVE))
            .max_idle_timeout(Some(VarInt::from_u32(IDLE_TIMEOUT_MS).into()))
            .initial_rtt(Duration::from_millis(FIRST_ROUND_TRIP_MS))
            .datagram_send_buffer_size(DATAGRAM_QUEUE_BYTES)
            .max_concurrent_bidi_streams(0_u8.into())
            .max_concurrent_uni_streams(0_u8.into());
        let mut config = ClientConfig::new(Arc::new(QuicClientConfig::try_from(tls).map_err(failed)?));
        config.transport_config(Arc::new(transport));

        let endpoint = Endpoint::new(EndpointConfig::default(), None, self.socket, Arc::new(TokioRuntime))
            .map_err(failed)?;
        // The pin decides whom to trust, so the name is only a formality.
        let connection =
            endpoint.connect_with(config, self.relay, "localhost").map_err(failed)?.await.map_err(explain)?;
        let (send, receive) = connection.open_bi().await.map_err(explain)?;
        Ok((connection, send, receive))
    }
}

fn failed(error: impl Display) -> Disconnect {
    // It may quote what the other side gave as its reason.
    Disconnect::Transport(error.to_string().replace(char::is_control, " "))
}

pub(crate) fn explain(error: ConnectionError) -> Disconnect {
    // The alert that rustls raises for the error that `pinning` gives it.
    let wrong_pin = TransportErrorCode::crypto(AlertDescription::AccessDenied.into());
    match error {
        ConnectionError::TimedOut => Disconnect::TimedOut,
        ConnectionError::TransportError(error) if error.code == wrong_pin => Disconnect::Untrusted,
        other => failed(other),
    }
}
