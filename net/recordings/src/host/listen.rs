//! Accepts clients over each transport.

use std::io;
use std::net::{SocketAddr, UdpSocket};
use std::sync::Arc;

use quinn::crypto::rustls::QuicServerConfig;
use sync_sockets::listen_quic;
use sync_tls::Identity;
use tokio::net::TcpStream;
use tokio::sync::Semaphore;
use tokio_rustls::TlsAcceptor;

use super::client::Client;
use super::{HostError, HostEvent, Shared, Transport};
use crate::transport::{self, ALPN, HANDSHAKE_TIMEOUT};

/// What every listener needs to admit a client.
pub(super) struct Acceptor {
    pub subscribers: Shared,
    pub password: String,
    pub permits: Arc<Semaphore>,
}

pub(super) enum Listener {
    Stream(sync_sockets::Listener, Protocol),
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
    ) -> Result<(SocketAddr, Self), HostError> {
        let mut tls = identity.server_config().map_err(|error| HostError::Tls(error.to_string()))?;
        let stream = |protocol| {
            sync_sockets::Listener::bind(address)
                .map(|listener| (listener.address(), Self::Stream(listener, protocol)))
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
                let endpoint = UdpSocket::bind(address).and_then(|socket| listen_quic(socket, config));
                endpoint.and_then(|endpoint| Ok((endpoint.local_addr()?, Self::Quic(endpoint))))
            }
        }
        .map_err(|cause| HostError::Listen { address, cause })
    }

    pub async fn run(self, acceptor: Arc<Acceptor>) {
        match self {
            Self::Stream(listener, protocol) => loop {
                let (stream, from) = listener.accept().await;
                acceptor.admit(from, handshake(stream, protocol.clone(), acceptor.clone()));
            },
            Self::Quic(endpoint) => {
                while let Some(incoming) = endpoint.accept().await {
                    let (from, inner) = (incoming.remote_address(), acceptor.clone());
                    acceptor.admit(from, async move { Client::quic(incoming, &inner.password).await });
                }
            }
        }
    }
}

async fn handshake(stream: TcpStream, protocol: Protocol, acceptor: Arc<Acceptor>) -> io::Result<Client> {
    transport::configure_tcp(&stream)?;
    match protocol {
        Protocol::Tacview => Client::tacview(stream, &acceptor.password).await,
        Protocol::Web => Client::web(Box::new(stream), &acceptor.password).await,
        Protocol::SecureWeb(tls) => {
            Client::web(Box::new(tls.accept(stream).await?), &acceptor.password).await
        }
    }
}

impl Acceptor {
    fn admit(&self, from: SocketAddr, handshake: impl Future<Output = io::Result<Client>> + Send + 'static) {
        let subscribers = self.subscribers.clone();
        let Ok(permit) = self.permits.clone().try_acquire_owned() else {
            return subscribers
                .lock()
                .push_event(HostEvent::Refused(from, "the host is at its limit of clients".to_owned()));
        };
        tokio::spawn(async move {
            match tokio::time::timeout(HANDSHAKE_TIMEOUT, handshake)
                .await
                .unwrap_or_else(|late| Err(late.into()))
            {
                Ok(client) => {
                    let (subscription, evicted) = subscribers.lock().join(from);
                    tokio::select! { _ = client.serve(subscription) => {}, _ = evicted => {} }
                    subscribers.lock().remove_closed();
                }
                Err(cause) => {
                    // It may quote the client.
                    let cause = cause.to_string().replace(char::is_control, " ");
                    subscribers.lock().push_event(HostEvent::Refused(from, cause));
                }
            }
            drop(permit);
        });
    }
}
