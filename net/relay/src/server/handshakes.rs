//! Limits the number and the duration of handshakes, which the hub does not see.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use sync_sockets::Listener;
use tokio::net::TcpStream;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::timeout;

/// Each listener takes this many at once. More are refused, and their clients try again.
const MAX_HANDSHAKES: usize = 2048;

/// It is only logged, so any error will do.
pub(super) type Failure = Box<dyn std::error::Error + Send + Sync>;

pub(super) struct Handshakes(Arc<Semaphore>);

impl Handshakes {
    pub fn new() -> Self {
        Self(Arc::new(Semaphore::new(MAX_HANDSHAKES)))
    }

    pub fn count(&self) -> usize {
        MAX_HANDSHAKES - self.0.available_permits()
    }

    pub fn begin(&self) -> Option<Handshake> {
        self.0.clone().try_acquire_owned().ok().map(|_permit| Handshake { _permit })
    }
}

pub(super) struct Handshake {
    _permit: OwnedSemaphorePermit,
}

impl Handshake {
    /// The steps are boxed, or their state would stay in the connection's task for as long as that runs.
    pub async fn finish<T, F>(self, limit: Duration, steps: impl FnOnce() -> F) -> Option<T>
    where
        F: Future<Output = Result<T, Failure>>,
    {
        let result = timeout(limit, Box::pin(steps())).await.unwrap_or_else(|late| Err(late.into()));
        result.inspect_err(|error| tracing::debug!(error = error.to_string(), "a handshake failed")).ok()
    }
}

/// Spawns `serve` for each connection that is within the limit.
pub(super) async fn accept_tcp<F>(listener: Listener, serve: impl Fn(TcpStream, SocketAddr, Handshake) -> F)
where
    F: Future<Output = ()> + Send + 'static,
{
    let handshakes = Handshakes::new();
    loop {
        let (stream, address) = listener.accept().await;
        if let Some(handshake) = handshakes.begin() {
            tokio::spawn(serve(stream, address, handshake));
        }
    }
}
