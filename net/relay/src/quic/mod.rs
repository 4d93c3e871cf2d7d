//! The hub behind a QUIC listener, on a thread of its own.

mod congestion;
mod connection;
mod driver;
mod endpoint;

use std::io;
use std::net::SocketAddr;
use std::sync::Mutex;
use std::sync::mpsc::{self, Receiver};
use std::thread::{self, JoinHandle};

use driver::Driver;
use sync_core::wire::Fingerprint;
use tokio::sync::oneshot;

use crate::{Hub, HubEvent, RelayConfig};

/// Events kept for a program that never asks for them. Later ones are dropped.
const MOST_EVENTS: usize = 4096;

/// Why a relay could not start.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the text of each error says what its fields are")]
pub enum StartError {
    /// The address is taken, or is not this machine's.
    #[error("cannot listen on {address}")]
    Listen { address: SocketAddr, source: io::Error },
    /// No certificate could be made.
    #[error("cannot set up TLS: {0}")]
    Tls(String),
    /// The system refused a thread or a timer.
    #[error("cannot start the relay's thread")]
    Thread(#[source] io::Error),
}

/// A running relay. Dropping it tells the clients, and stops it.
#[derive(Debug)]
pub struct Relay {
    address: SocketAddr,
    fingerprint: Fingerprint,
    events: Mutex<Receiver<HubEvent>>,
    running: Option<(oneshot::Sender<()>, JoinHandle<()>)>,
}

impl Relay {
    /// Listens on `address` over UDP, with a newly made certificate. Port 0 takes any free one.
    pub fn start(address: SocketAddr, config: RelayConfig) -> Result<Self, StartError> {
        let (server, fingerprint) = endpoint::server_config()?;
        let listen_error = |source| StartError::Listen { address, source };
        let socket = endpoint::bind(address).map_err(listen_error)?;
        let address = socket.local_addr().map_err(listen_error)?;
        let runtime =
            tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(StartError::Thread)?;
        let endpoint = {
            let _inside = runtime.enter();
            endpoint::listen(socket, server).map_err(listen_error)?
        };
        let (stop, stopped) = oneshot::channel();
        let (reports, events) = mpsc::sync_channel(MOST_EVENTS);
        let serve = move || runtime.block_on(Driver::new(Hub::new(config), reports).run(endpoint, stopped));
        let thread =
            thread::Builder::new().name("sync-relay".into()).spawn(serve).map_err(StartError::Thread)?;
        Ok(Self { address, fingerprint, events: Mutex::new(events), running: Some((stop, thread)) })
    }

    /// Where it listens.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// What clients must expect of its certificate.
    pub fn fingerprint(&self) -> Fingerprint {
        self.fingerprint
    }

    /// The next thing that happened, without waiting. Up to 4,096 are kept.
    pub fn poll_event(&self) -> Option<HubEvent> {
        self.events.lock().ok()?.try_recv().ok()
    }
}

impl Drop for Relay {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.running.take() {
            drop(stop);
            // A panic on that thread has been printed already.
            _ = thread.join();
        }
    }
}
