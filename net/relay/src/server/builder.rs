//! Choosing a relay's listeners, certificate and hooks, and starting it.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;
use std::{fmt, io, thread};

use sync_tls::Identity;
use tokio::net::TcpListener;
use tokio::sync::oneshot;
use tokio::time::{sleep, timeout};

use super::link::FAREWELL;
use super::origins::Origins;
use super::shared::Shared;
use super::websocket::{Plain, WebSockets};
use super::{Relay, endpoint, monitor, quic, sockets};
use crate::{Hooks, RelayConfig};

/// Long enough for the packets that close the last connections to go out.
const LAST_PACKETS: Duration = Duration::from_millis(20);

/// Why a relay could not start.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the text of each error says what its fields are")]
pub enum StartError {
    /// The address is taken, or is not this machine's.
    #[error("cannot listen on {address}")]
    Listen { address: SocketAddr, source: io::Error },
    /// The certificate could not be read or made.
    #[error("cannot set up TLS: {0}")]
    Tls(String),
    /// An allowed origin is not one that a browser could send.
    #[error("{0:?} is not an origin such as https://game.example, https://*.game.example or *")]
    Origin(String),
    /// The system refused a thread or a timer.
    #[error("cannot start the relay's thread")]
    Thread(#[source] io::Error),
}

enum Certificate {
    Generated,
    Files { chain: PathBuf, key: PathBuf },
    Pem { chain: Vec<u8>, key: Vec<u8> },
}

/// A relay that is yet to start.
#[must_use]
pub struct RelayBuilder {
    address: SocketAddr,
    config: RelayConfig,
    hooks: Hooks,
    certificate: Certificate,
    websocket: Option<SocketAddr>,
    plain: Plain,
    origins: Vec<String>,
    metrics: Option<SocketAddr>,
}

impl RelayBuilder {
    pub(super) fn new(address: SocketAddr) -> Self {
        Self {
            address,
            config: RelayConfig::default(),
            hooks: Hooks::default(),
            certificate: Certificate::Generated,
            websocket: None,
            plain: Plain::FromLoopback,
            origins: Vec::new(),
            metrics: None,
        }
    }

    /// The tick rate, the view radius and the limits.
    pub fn config(self, config: RelayConfig) -> Self {
        Self { config, ..self }
    }

    /// Who may join, and which moves count.
    pub fn hooks(self, hooks: Hooks) -> Self {
        Self { hooks, ..self }
    }

    /// A certificate chain and its key, from PEM files that are read again within a minute of a renewal.
    /// By default a certificate is generated at each start.
    pub fn certificate_files(self, chain: impl Into<PathBuf>, key: impl Into<PathBuf>) -> Self {
        Self { certificate: Certificate::Files { chain: chain.into(), key: key.into() }, ..self }
    }

    /// The same from PEM text.
    pub fn certificate_pem(self, chain: impl Into<Vec<u8>>, key: impl Into<Vec<u8>>) -> Self {
        Self { certificate: Certificate::Pem { chain: chain.into(), key: key.into() }, ..self }
    }

    /// Also listens for WebSocket, over TCP: `wss://` from anywhere, and `ws://` from loopback. Given
    /// the relay's own address, it takes the same port number even if that is 0.
    pub fn websocket(self, address: SocketAddr) -> Self {
        Self { websocket: Some(address), ..self }
    }

    /// Takes `ws://` from anywhere, for a relay behind a proxy that ends TLS.
    pub fn plain_websocket(self, is_allowed: bool) -> Self {
        Self { plain: if is_allowed { Plain::FromAnywhere } else { Plain::FromLoopback }, ..self }
    }

    /// The pages that may connect, such as `https://game.example`, `https://*.game.example`, or `*` for
    /// any. By default, those served from loopback. A client that is not a browser sends no `Origin`,
    /// and is not held to this.
    pub fn origins<T: Into<String>>(self, origins: impl IntoIterator<Item = T>) -> Self {
        Self { origins: origins.into_iter().map(Into::into).collect(), ..self }
    }

    /// Answers `/metrics`, `/health` and `/fingerprints` there, over plain HTTP.
    pub fn metrics(self, address: SocketAddr) -> Self {
        Self { metrics: Some(address), ..self }
    }

    /// Opens the sockets, and starts the relay's thread.
    pub fn start(self) -> Result<Relay, StartError> {
        let origins = Origins::new(&self.origins).map_err(StartError::Origin)?;
        let identity = match &self.certificate {
            Certificate::Generated => Identity::generate(),
            Certificate::Files { chain, key } => Identity::from_pem_files(chain, key),
            Certificate::Pem { chain, key } => Identity::from_pem(chain, key),
        };
        let identity = identity.map_err(tls_error)?;
        let server = endpoint::server_config(&identity).map_err(tls_error)?;
        let websockets = WebSockets::new(&identity, self.plain).map_err(tls_error)?;
        let (udp, websocket) = sockets::bind_game(self.address, self.websocket)?;
        let metrics = self.metrics.map(sockets::bind_tcp).transpose()?;

        let address = udp.local_addr().map_err(StartError::Thread)?;
        let [websocket_address, metrics_address] =
            [&websocket, &metrics].map(|listener| listener.as_ref()?.local_addr().ok());
        let runtime =
            tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(StartError::Thread)?;
        let inside = runtime.enter();
        let endpoint = endpoint::listen(udp, server).map_err(StartError::Thread)?;
        let shared = Arc::new(Shared::new(self.config, self.hooks, identity, origins));
        let adopt =
            |listener: Option<_>| listener.map(TcpListener::from_std).transpose().map_err(StartError::Thread);
        if let Some(listener) = adopt(websocket)? {
            tokio::spawn(websockets.listen(listener, shared.clone()));
        }
        if let Some(listener) = adopt(metrics)? {
            tokio::spawn(monitor::listen(listener, shared.clone()));
        }
        tokio::spawn(quic::listen(endpoint.clone(), shared.clone()));
        tokio::spawn(shared.clone().keep_time());
        drop(inside);

        let (stop, stopped) = oneshot::channel();
        let serve = serve_until(stopped, endpoint, shared.clone());
        let thread = thread::Builder::new().name("sync-relay".into()).spawn(move || runtime.block_on(serve));
        let running = Some((stop, thread.map_err(StartError::Thread)?));
        Ok(Relay { address, websocket_address, metrics_address, shared, running })
    }
}

async fn serve_until(stopped: oneshot::Receiver<()>, endpoint: quinn::Endpoint, shared: Arc<Shared>) {
    _ = stopped.await;
    tracing::info!("stopping");
    _ = timeout(FAREWELL + FAREWELL / 2, shared.stop()).await;
    endpoint.close(0_u8.into(), b"");
    sleep(LAST_PACKETS).await;
}

fn tls_error(error: impl fmt::Display) -> StartError {
    StartError::Tls(error.to_string())
}

/// Leaves out the key.
impl fmt::Debug for RelayBuilder {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let mut fields = formatter.debug_struct("RelayBuilder");
        fields.field("address", &self.address).field("config", &self.config).finish_non_exhaustive()
    }
}
