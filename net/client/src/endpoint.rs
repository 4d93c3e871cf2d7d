//! Opens QUIC connections to a relay.

use std::collections::VecDeque;
use std::fmt::Display;
use std::io;
use std::net::{SocketAddr, ToSocketAddrs};
use std::sync::Arc;
use std::time::Duration;

use quinn::crypto::rustls::QuicClientConfig;
use quinn::{ClientConfig, Connection, ConnectionError, Endpoint, RecvStream, SendStream};
use sync_core::wire::internal::{ALPN, IDLE_TIMEOUT_MS, RelayAddress};
use sync_core::wire::{Disconnect, Refusal};
use sync_sockets::{ipv4_first, local_address_for, quic_transport};
use sync_tls::Trust;

use crate::ConnectError;

/// Several pings fit in the idle timeout, so that a standing player on a lossy link stays connected.
const KEEP_ALIVE: Duration = Duration::from_secs(1);

pub(crate) type Transport = (Connection, SendStream, RecvStream);

pub(crate) struct Dialer {
    /// `host:port`.
    target: String,
    server_name: String,
    trust: Trust,
    config: ClientConfig,
    /// In the order of trying. When all have been tried, the name is looked up again.
    untried: VecDeque<SocketAddr>,
}

impl Dialer {
    /// It looks the name up at once, so that a mistyped address is an error and not a timeout.
    pub fn new(target: String, trust: Trust) -> Result<Self, ConnectError> {
        let untried = ipv4_first(target.to_socket_addrs().map_err(ConnectError::Address)?);
        if untried.is_empty() {
            return Err(ConnectError::Address(io::ErrorKind::NotFound.into()));
        }
        Ok(Self { untried, ..Self::unresolved(target, trust)? })
    }

    fn unresolved(target: String, trust: Trust) -> Result<Self, ConnectError> {
        let host = target.rsplit_once(':').map_or("", |(host, _)| host);
        let server_name = match (sync_tls::server_name(host), trust) {
            (Ok(name), _) => name.to_str().into_owned(),
            // The pin decides whom to trust, so the name is only a formality.
            (Err(_), Trust::Pinned(_)) => "localhost".into(),
            (Err(error), Trust::SystemRoots) => return Err(ConnectError::Tls(error.to_string())),
        };
        let config = client_config(trust).map_err(|error| ConnectError::Tls(error.to_string()))?;
        Ok(Self { target, server_name, trust, config, untried: VecDeque::new() })
    }

    /// Dials the game's relay, or `other` if its cluster has named one.
    pub async fn dial(&mut self, other: Option<RelayAddress>) -> Result<Transport, Disconnect> {
        let Some(RelayAddress { address, fingerprint, .. }) = other else { return self.connect().await };
        let trust = match self.trust {
            Trust::Pinned(_) => Trust::Pinned(fingerprint),
            Trust::SystemRoots => Trust::SystemRoots,
        };
        Self::unresolved(address, trust).map_err(failed)?.connect().await
    }

    async fn next_address(&mut self) -> io::Result<SocketAddr> {
        if self.untried.is_empty() {
            self.untried = ipv4_first(tokio::net::lookup_host(&self.target).await?);
        }
        self.untried.pop_front().ok_or(io::ErrorKind::NotFound.into())
    }

    /// Each attempt has a new socket, since the network that the last one used may be gone.
    async fn connect(&mut self) -> Result<Transport, Disconnect> {
        let relay = self.next_address().await.map_err(failed)?;
        let endpoint = Endpoint::client(local_address_for(relay)).map_err(failed)?;
        let connecting =
            endpoint.connect_with(self.config.clone(), relay, &self.server_name).map_err(failed)?;
        let connection = connecting.await.map_err(explain)?;
        let (send, receive) = connection.open_bi().await.map_err(explain)?;
        // The address that worked is tried first next time.
        self.untried.push_front(relay);
        Ok((connection, send, receive))
    }
}

fn client_config(trust: Trust) -> Result<ClientConfig, Box<dyn std::error::Error>> {
    let mut tls = trust.client_config()?;
    tls.alpn_protocols = vec![ALPN.to_vec()];
    let mut config = ClientConfig::new(Arc::new(QuicClientConfig::try_from(tls)?));
    config.transport_config(Arc::new(quic_transport(IDLE_TIMEOUT_MS, KEEP_ALIVE)));
    Ok(config)
}

/// The text may quote the other side, so control characters are removed.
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
