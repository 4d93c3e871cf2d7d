//! Publishing ACMI to live clients.

mod builder;
mod client;
mod listen;
mod replay;
mod subscribers;

use std::net::SocketAddr;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use std::{fmt, io};

pub use builder::HostBuilder;
use subscribers::Subscribers;
use sync_core::acmi::{self, Warning};
use sync_sockets::IoThread;
use sync_tls::Identity;

use crate::Fingerprint;

/// How long `finish` gives clients to take the rest.
const FINISH_TIMEOUT: Duration = Duration::from_secs(30);
const POLL: Duration = Duration::from_millis(10);

/// A way for clients to connect.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Transport {
    /// Tacview's real-time telemetry.
    Tcp,
    /// WebSocket.
    Ws,
    /// WebSocket over TLS.
    Wss,
    /// QUIC.
    Quic,
}

/// Its URL scheme.
impl fmt::Display for Transport {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Tcp => "tcp",
            Self::Ws => "ws",
            Self::Wss => "wss",
            Self::Quic => "quic",
        })
    }
}

/// Why a [`Host`] cannot start.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum HostError {
    /// A listener cannot be opened, for example because its port is taken.
    #[error("cannot listen on {address}: {cause}")]
    #[non_exhaustive]
    Listen {
        /// The address, as it was given.
        address: SocketAddr,
        /// What the system said.
        cause: io::Error,
    },
    /// The certificate or its key cannot be used, for this reason.
    #[error("{0}")]
    Tls(String),
    /// The password is longer than any source sends.
    #[error("the password is longer than the limit of 1024 bytes")]
    LongPassword,
    /// Its thread could not start.
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// Something for a host's log. Its `Display` is a line for a person.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum HostEvent {
    /// A client was given the whole state, and now follows.
    #[error("{0} joined")]
    Joined(SocketAddr),
    /// It closed its connection, or lost it.
    #[error("{0} left")]
    Left(SocketAddr),
    /// It fell [`max_queued_bytes`](HostBuilder::max_queued_bytes) behind.
    #[error("{0} is dropped, as it is too slow")]
    TooSlow(SocketAddr),
    /// It was refused, for this reason.
    #[error("{0} is refused: {1}")]
    Refused(SocketAddr, String),
    /// A fault in what was published.
    #[error("{0}")]
    Warning(Warning),
}

/// Sends ACMI to every client as it is published. A late joiner gets the whole state first.
///
/// ```
/// use sync_core::DataTime;
/// use sync_core::acmi::{Transform, Writer};
/// use sync_recordings::{Host, Transport};
///
/// let host = Host::builder().listen(Transport::Tcp, "127.0.0.1:0".parse()?).start()?;
/// let mut writer = Writer::new();
/// for tick in 0..100 {
///     writer.frame(DataTime::from_secs(f64::from(tick) / 10.0))?;
///     writer.place(0xa1, &Transform::new(41.6, 41.5, f64::from(tick)))?;
///     host.publish(&writer.take())?;
/// }
/// host.finish();
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Host {
    subscribers: Shared,
    addresses: Vec<(Transport, SocketAddr)>,
    identity: Identity,
    thread: Option<IoThread>,
}

#[derive(Clone, Debug)]
struct Shared(Arc<Mutex<Subscribers>>);

impl Shared {
    fn lock(&self) -> MutexGuard<'_, Subscribers> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Host {
    /// With no listener yet, no password, and a certificate that is made at the start.
    pub fn builder() -> HostBuilder {
        HostBuilder::new()
    }

    /// Takes the next piece of an ACMI text, which begins with its header. It never waits for a client.
    pub fn publish(&self, text: &str) -> Result<(), acmi::Error> {
        let mut subscribers = self.subscribers.lock();
        let outcome = subscribers.transcript.feed(text.as_bytes());
        subscribers.flush();
        outcome
    }

    /// Where it listens, with the ports that the system chose.
    pub fn addresses(&self) -> &[(Transport, SocketAddr)] {
        &self.addresses
    }

    /// What a source of `quic://` or `wss://` pins.
    pub fn fingerprint(&self) -> Fingerprint {
        self.identity.fingerprint()
    }

    /// How many clients follow it.
    pub fn client_count(&self) -> usize {
        self.subscribers.lock().client_count()
    }

    /// The next thing that happened. The oldest are forgotten if nobody asks.
    pub fn poll_event(&self) -> Option<HostEvent> {
        self.subscribers.lock().poll_event()
    }

    /// Tells the clients that there is no more, and waits up to 30 s for them to take the rest.
    /// Dropping a host only cuts them off, and they reconnect.
    pub fn finish(self) {
        self.subscribers.lock().end();
        let began = Instant::now();
        while self.client_count() > 0 && began.elapsed() < FINISH_TIMEOUT {
            std::thread::sleep(POLL);
        }
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        // This waits for the thread, so the ports are free for the next host.
        self.thread = None;
    }
}
