//! Opening a QUIC connection that is tuned for a game.

use std::fmt::Display;
use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, ToSocketAddrs, UdpSocket};
use std::sync::Arc;
use std::time::Duration;

use quinn::crypto::rustls::QuicClientConfig;
use quinn::{
    ClientConfig, Connection, ConnectionError, Endpoint, EndpointConfig, RecvStream, SendStream,
    TokioRuntime, TransportConfig, VarInt,
};
use sync_core::wire::internal::{ALPN, IDLE_TIMEOUT_MS};
use sync_core::wire::{Disconnect, Refusal};
use sync_tls::Trust;

use crate::ConnectError;

/// Several fit in the idle timeout, so that a standing player on a lossy link stays connected.
const KEEP_ALIVE: Duration = Duration::from_secs(1);

pub(crate) struct Dialer {
    /// `host:port`.
    target: String,
    server_name: String,
    config: ClientConfig,
    /// In the order of trying. When all have been tried, the name is looked up again.
    untried: Vec<SocketAddr>,
}

impl Dialer {
    pub fn new(target: String, trust: Trust) -> Result<Self, ConnectError> {
        let untried = in_order(target.to_socket_addrs().map_err(ConnectError::Address)?);
        if untried.is_empty() {
            return Err(ConnectError::Address(io::ErrorKind::NotFound.into()));
        }
        let host = target.rsplit_once(':').map_or("", |(host, _)| host);
        let server_name = match (sync_tls::server_name(host), trust) {
            (Ok(name), _) => name.to_str().into_owned(),
            // The pin decides whom to trust, so the name is only a formality.
            (Err(_), Trust::Pinned(_)) => "localhost".into(),
            (Err(error), Trust::SystemRoots) => return Err(ConnectError::Tls(error.to_string())),
        };
        let config = client_config(trust).map_err(|error| ConnectError::Tls(error.to_string()))?;
        Ok(Self { target, server_name, config, untried })
    }

    async fn next_address(&mut self) -> io::Result<SocketAddr> {
        if self.untried.is_empty() {
            self.untried = in_order(tokio::net::lookup_host(&self.target).await?);
        }
        self.untried.pop().ok_or(io::ErrorKind::NotFound.into())
    }

    /// On a new socket, since the network that the last was on may be gone.
    pub async fn dial(&mut self) -> Result<(Connection, SendStream, RecvStream), Disconnect> {
        let relay = self.next_address().await.map_err(failed)?;
        let local: IpAddr = match (relay.is_ipv4(), relay.ip().is_loopback()) {
            (true, true) => Ipv4Addr::LOCALHOST.into(),
            (true, false) => Ipv4Addr::UNSPECIFIED.into(),
            (false, true) => Ipv6Addr::LOCALHOST.into(),
            (false, false) => Ipv6Addr::UNSPECIFIED.into(),
        };
        let socket = UdpSocket::bind((local, 0)).map_err(failed)?;
        let endpoint =
            Endpoint::new(EndpointConfig::default(), None, socket, Arc::new(TokioRuntime)).map_err(failed)?;
        let connecting =
            endpoint.connect_with(self.config.clone(), relay, &self.server_name).map_err(failed)?;
        let connection = connecting.await.map_err(explain)?;
        let (send, receive) = connection.open_bi().await.map_err(explain)?;
        // What worked is tried first next time.
        self.untried.push(relay);
        Ok((connection, send, receive))
    }
}

/// The last is tried first. `localhost` often gives ::1 first, and a relay listens on IPv4 by default.
fn in_order(addresses: impl Iterator<Item = SocketAddr>) -> Vec<SocketAddr> {
    let mut addresses = Vec::from_iter(addresses);
    addresses.sort_by_key(SocketAddr::is_ipv6);
    addresses.reverse();
    addresses
}

fn client_config(trust: Trust) -> Result<ClientConfig, Box<dyn std::error::Error>> {
    let mut tls = trust.client_config()?;
    tls.alpn_protocols = vec![ALPN.to_vec()];
    let mut transport = TransportConfig::default();
    transport
        .keep_alive_interval(Some(KEEP_ALIVE))
        .max_idle_timeout(Some(VarInt::from_u32(IDLE_TIMEOUT_MS).into()))
        .initial_rtt(Duration::from_millis(100))
        .datagram_send_buffer_size(32 * 1024)
        .max_concurrent_bidi_streams(0_u8.into())
        .max_concurrent_uni_streams(0_u8.into());
    let mut config = ClientConfig::new(Arc::new(QuicClientConfig::try_from(tls)?));
    config.transport_config(Arc::new(transport));
    Ok(config)
}

/// It may quote what the other side gave as its reason.
fn printable(text: impl Display) -> String {
    text.to_string().replace(char::is_control, " ")
}

fn failed(error: impl Display) -> Disconnect {
    Disconnect::Transport(printable(error))
}

pub(crate) fn explain(error: ConnectionError) -> Disconnect {
    match error {
        ConnectionError::TimedOut => Disconnect::TimedOut,
        ConnectionError::TransportError(error) if sync_tls::is_untrusted_alert(error.code.into()) => {
            Disconnect::Untrusted
        }
        ConnectionError::ApplicationClosed(close) if close.error_code.into_inner() != 0 => {
            Disconnect::Refused {
                refusal: Refusal::from_code(close.error_code.into_inner()),
                detail: printable(String::from_utf8_lossy(&close.reason)),
            }
        }
        other => failed(other),
    }
}
