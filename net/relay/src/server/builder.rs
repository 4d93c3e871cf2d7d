//! Configures a relay's listeners, certificate and hooks, and starts it.

use std::net::{SocketAddr, UdpSocket};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;
use std::{fmt, io};

use sync_sockets::{IoThread, Listener, Origins, listen_quic};
use sync_tls::Identity;
use tokio::time::sleep;

use super::cluster::Cluster;
use super::connection::CLOSE_TIMEOUT;
use super::metrics::{ExtraCounter, Metrics};
use super::shared::Shared;
use super::websocket::{PlainWebSocket, WebSockets};
use super::{Relay, endpoint, monitor, quic, wait_for};
use crate::context::Common;
use crate::{ClusterConfig, DirectoryError, Hooks, RelayConfig};

/// This is long enough for the packets that close the last connections to go out.
const LAST_PACKETS: Duration = Duration::from_millis(20);
/// A UDP port that the system picks may be taken for TCP, so this many are tried.
const PORT_ATTEMPTS: usize = 16;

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
    /// Clients could not dial what the relay would advertise to its cluster.
    #[error("cannot advertise {text:?}: it must be {expected}")]
    Advertise { text: String, expected: &'static str },
    /// The directory is not given as a Redis URL.
    #[error("the directory is not a URL such as redis://127.0.0.1:6379: {0}")]
    DirectoryUrl(String),
    /// The cluster's directory did not answer the first request.
    #[error(transparent)]
    Directory(#[from] DirectoryError),
}

enum Certificate {
    Generated,
    Files { chain: PathBuf, key: PathBuf },
    Pem { chain: Vec<u8>, key: Vec<u8> },
}

/// A relay that has not started yet.
#[must_use]
pub struct RelayBuilder {
    address: SocketAddr,
    config: RelayConfig,
    hooks: Hooks,
    certificate: Certificate,
    websocket: Option<SocketAddr>,
    plain: PlainWebSocket,
    origins: Vec<String>,
    metrics: Option<SocketAddr>,
    counters: Vec<ExtraCounter>,
    threads: NonZeroUsize,
    cluster: Option<ClusterConfig>,
}

impl RelayBuilder {
    pub(super) fn new(address: SocketAddr) -> Self {
        Self {
            address,
            config: RelayConfig::default(),
            hooks: Hooks::default(),
            certificate: Certificate::Generated,
            websocket: None,
            plain: PlainWebSocket::FromLoopback,
            origins: Vec::new(),
            metrics: None,
            counters: Vec::new(),
            threads: NonZeroUsize::MIN,
            cluster: None,
        }
    }

    /// The tick rate, the view radius and the limits.
    pub fn config(self, config: RelayConfig) -> Self {
        Self { config, ..self }
    }

    /// Who may join, and which moves are accepted.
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
        Self {
            plain: if is_allowed { PlainWebSocket::FromAnywhere } else { PlainWebSocket::FromLoopback },
            ..self
        }
    }

    /// The pages that may connect, such as `https://game.example`, `https://*.game.example`, or `*` for
    /// any. By default, those served from loopback. A client that is not a browser sends no `Origin`,
    /// and is not checked.
    pub fn origins<T: Into<String>>(self, origins: impl IntoIterator<Item = T>) -> Self {
        Self { origins: origins.into_iter().map(Into::into).collect(), ..self }
    }

    /// Answers `/metrics`, `/health`, `/fingerprints` and `/rooms` there, over plain HTTP.
    pub fn metrics(self, address: SocketAddr) -> Self {
        Self { metrics: Some(address), ..self }
    }

    /// Adds a counter of the program's own to `/metrics`, as `motionsync_<name>_total`.
    pub fn counter(
        mut self,
        name: &'static str,
        help: &'static str,
        read: impl Fn() -> u64 + Send + Sync + 'static,
    ) -> Self {
        self.counters.push(ExtraCounter { name, help, read: Box::new(read) });
        self
    }

    /// How many threads serve the rooms. There is one by default. A room is on one thread at a time, and the
    /// others go on with other rooms.
    pub fn threads(self, threads: NonZeroUsize) -> Self {
        Self { threads, ..self }
    }

    /// Joins a cluster, in which a client may dial any relay and is redirected to its room.
    pub fn cluster(self, cluster: ClusterConfig) -> Self {
        Self { cluster: Some(cluster), ..self }
    }

    /// Opens the sockets, and starts the relay's threads.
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

        let thread = IoThread::start_pool("sync-relay", self.threads).map_err(StartError::Thread)?;
        let inside = thread.runtime().enter();
        let attempts = if self.address.port() == 0 { PORT_ATTEMPTS } else { 1 };
        let (udp, address, websocket) =
            (1..attempts).fold(self.bind(), |bound, _| bound.or_else(|_| self.bind()))?;
        let metrics = self.metrics.map(bind_tcp).transpose()?;
        let endpoint = listen_quic(udp, server).map_err(StartError::Thread)?;
        drop(inside);

        let [websocket_address, metrics_address] =
            [&websocket, &metrics].map(|listener| listener.as_ref().map(Listener::address));
        let cluster =
            self.cluster.map(|config| Cluster::new(&config, address, websocket_address)).transpose()?;
        let (runtime, common) = (thread.runtime(), Common::new(self.config, self.hooks));
        let shared = Arc::new(Shared::new(
            common,
            runtime.clone(),
            identity,
            origins,
            Metrics::new(self.counters),
            cluster,
        ));
        wait_for(&shared, Cluster::join(shared.clone()))?;
        if let Some(listener) = websocket {
            runtime.spawn(websockets.listen(listener, shared.clone()));
        }
        if let Some(listener) = metrics {
            runtime.spawn(monitor::listen(listener, shared.clone()));
        }
        runtime.spawn(quic::listen(endpoint.clone(), shared.clone()));
        thread.on_drop(shut_down(endpoint, shared.clone()));
        Ok(Relay { address, websocket_address, metrics_address, shared, thread: Some(thread) })
    }

    /// The UDP socket with its address, and the WebSocket listener.
    fn bind(&self) -> Result<(UdpSocket, SocketAddr, Option<Listener>), StartError> {
        let failed = |source| StartError::Listen { address: self.address, source };
        let udp = UdpSocket::bind(self.address).map_err(failed)?;
        let bound = udp.local_addr().map_err(failed)?;
        let tcp = self.websocket.map(|wanted| bind_tcp(if wanted == self.address { bound } else { wanted }));
        Ok((udp, bound, tcp.transpose()?))
    }
}

fn bind_tcp(address: SocketAddr) -> Result<Listener, StartError> {
    Listener::bind(address).map_err(|source| StartError::Listen { address, source })
}

async fn shut_down(endpoint: quinn::Endpoint, shared: Arc<Shared>) {
    tracing::info!("stopping");
    shared.stop(CLOSE_TIMEOUT + CLOSE_TIMEOUT / 2).await;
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
