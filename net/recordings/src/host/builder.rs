//! A host's settings, and starting it.

use std::fmt;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use sync_core::acmi::Options;
use sync_sockets::IoThread;
use sync_tls::Identity;
use tokio::sync::Semaphore;

use super::listen::{Acceptor, Listener};
use super::subscribers::Subscribers;
use super::{Host, HostError, Shared, Transport};
use crate::transport::MAX_PASSWORD_BYTES;

/// The settings of a [`Host`].
#[derive(Clone)]
pub struct HostBuilder {
    listeners: Vec<(Transport, SocketAddr)>,
    password: String,
    pem_files: Option<(PathBuf, PathBuf)>,
    max_clients: usize,
    max_queued_bytes: usize,
    options: Options,
}

impl HostBuilder {
    pub(super) fn new() -> Self {
        Self {
            listeners: Vec::new(),
            password: String::new(),
            pem_files: None,
            max_clients: 256,
            max_queued_bytes: 32 << 20,
            options: Options::default(),
        }
    }

    /// Adds a listener. Port 0 takes any free one.
    pub fn listen(mut self, transport: Transport, address: SocketAddr) -> Self {
        self.listeners.push((transport, address));
        self
    }

    /// Lets in only clients that know it.
    pub fn password(self, password: impl Into<String>) -> Self {
        Self { password: password.into(), ..self }
    }

    /// Shows this certificate chain, and not a self-signed one.
    pub fn certificate_files(self, chain: impl Into<PathBuf>, key: impl Into<PathBuf>) -> Self {
        Self { pem_files: Some((chain.into(), key.into())), ..self }
    }

    /// The most connections at once, with those still in their handshake. Default: 256.
    pub fn max_clients(self, max_clients: usize) -> Self {
        Self { max_clients, ..self }
    }

    /// A client that falls this far behind is dropped. All of them share one copy. Default: 32 MiB.
    pub fn max_queued_bytes(self, max_queued_bytes: usize) -> Self {
        Self { max_queued_bytes, ..self }
    }

    /// The limits on lines and objects.
    pub fn options(self, options: Options) -> Self {
        // `publish` takes a `str`, which is always UTF-8.
        Self { options: options.encoding(Default::default()), ..self }
    }

    /// Binds every listener, and serves them on a thread of its own.
    pub fn start(self) -> Result<Host, HostError> {
        if self.password.len() > MAX_PASSWORD_BYTES {
            return Err(HostError::LongPassword);
        }
        let identity = match &self.pem_files {
            Some((chain, key)) => Identity::from_pem_files(chain, key),
            None => Identity::generate(),
        };
        let identity = identity.map_err(|error| HostError::Tls(error.to_string()))?;
        let subscribers =
            Shared(Arc::new(Mutex::new(Subscribers::new(&self.options, self.max_queued_bytes))));
        let permits = Arc::new(Semaphore::new(self.max_clients.min(Semaphore::MAX_PERMITS)));
        let acceptor =
            Arc::new(Acceptor { subscribers: subscribers.clone(), password: self.password, permits });

        let thread = IoThread::start("acmi-host")?;
        let mut addresses = Vec::new();
        for (transport, address) in self.listeners {
            let _inside = thread.runtime().enter();
            let (address, listener) = Listener::bind(transport, address, &identity)?;
            tokio::spawn(listener.run(acceptor.clone()));
            addresses.push((transport, address));
        }
        thread.on_drop(async move {
            acceptor.subscribers.lock().drop_all();
            // This gives QUIC connections the time to send their close.
            tokio::time::sleep(super::POLL).await;
        });
        Ok(Host { subscribers, addresses, identity, thread: Some(thread) })
    }
}

impl fmt::Debug for HostBuilder {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("HostBuilder").field("listeners", &self.listeners).finish_non_exhaustive()
    }
}
