//! Accepting clients over each transport.

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use quinn::crypto::rustls::QuicServerConfig;
use sync_tls::Identity;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Semaphore;
use tokio_rustls::TlsAcceptor;

use super::client::Client;
use super::{HostError, HostEvent, Shared, Transport};
use crate::transport::{self, ALPN, HANDSHAKE_TIMEOUT};

/// Accepting fails while the process is out of descriptors.
const RETRY: Duration = Duration::from_millis(100);

pub(super) struct Door {
    pub audience: Shared,
    pub password: String,
    pub places: Arc<Semaphore>,
}

pub(super) enum Listener {
    Stream(TcpListener, Protocol),
    Quic(quinn::Endpoint),
}

#[derive(Clone)]
pub(super) enum Protocol {
    Tacview,
    Web,
    SecureWeb(TlsAcceptor),
}

impl Listener {
    pub fn bind(
        transport: Transport,
        address: SocketAddr,
        identity: &Identity,
    ) -> Result<(Self, SocketAddr), HostError> {
        let mut tls = identity.server_config().map_err(|error| HostError::Tls(error.to_string()))?;
        let stream = |protocol| {
            let listener = std::net::TcpListener::bind(address)?;
            listener.set_nonblocking(true)?;
            let bound = listener.local_addr()?;
            Ok((Self::Stream(TcpListener::from_std(listener)?, protocol), bound))
        };
        match transport {
            Transport::Tcp => stream(Protocol::Tacview),
            Transport::Ws => stream(Protocol::Web),
            Transport::Wss => stream(Protocol::SecureWeb(Arc::new(tls).into())),
            Transport::Quic => {
                tls.alpn_protocols = vec![ALPN.to_vec()];
                let tls =
                    QuicServerConfig::try_from(tls).map_err(|error| HostError::Tls(error.to_string()))?;
                let mut config = quinn::ServerConfig::with_crypto(Arc::new(tls));
                config.transport_config(transport::quic_settings(1));
                quinn::Endpoint::server(config, address)
                    .and_then(|endpoint| endpoint.local_addr().map(|bound| (Self::Quic(endpoint), bound)))
            }
        }
        .map_err(|cause| HostError::Listen { address, cause })
    }

    pub async fn run(self, door: Arc<Door>) {
        match self {
            Self::Stream(listener, protocol) => loop {
                match listener.accept().await {
                    Ok((stream, from)) => door.admit(from, greet(stream, protocol.clone(), door.clone())),
                    Err(_) => tokio::time::sleep(RETRY).await,
                }
            },
            Self::Quic(endpoint) => {
                while let Some(incoming) = endpoint.accept().await {
                    let (from, inner) = (incoming.remote_address(), door.clone());
                    door.admit(from, async move { Client::quic(incoming, &inner.password).await });
                }
            }
        }
    }
}

async fn greet(stream: TcpStream, protocol: Protocol, door: Arc<Door>) -> io::Result<Client> {
    transport::tune(&stream)?;
    match protocol {
        Protocol::Tacview => Client::tacview(stream, &door.password).await,
        Protocol::Web => Client::web(Box::new(stream), &door.password).await,
        Protocol::SecureWeb(tls) => Client::web(Box::new(tls.accept(stream).await?), &door.password).await,
    }
}

impl Door {
    fn admit(&self, from: SocketAddr, handshake: impl Future<Output = io::Result<Client>> + Send + 'static) {
        let audience = self.audience.clone();
        let Ok(place) = self.places.clone().try_acquire_owned() else {
            return audience
                .lock()
                .note(HostEvent::Refused(from, "the host is at its limit of clients".to_owned()));
        };
        tokio::spawn(async move {
            match tokio::time::timeout(HANDSHAKE_TIMEOUT, handshake)
                .await
                .unwrap_or_else(|late| Err(late.into()))
            {
                Ok(client) => {
                    let (feed, evicted) = audience.lock().join(from);
                    tokio::select! { _ = client.serve(feed) => {}, _ = evicted => {} }
                    audience.lock().sweep();
                }
                Err(cause) => {
                    // It may quote the client.
                    let cause = cause.to_string().replace(char::is_control, " ");
                    audience.lock().note(HostEvent::Refused(from, cause));
                }
            }
            drop(place);
        });
    }
}
