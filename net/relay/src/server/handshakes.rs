//! Connections that are not yet the hub's to count or to time.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use tokio::time::timeout;

/// For each listener. More are turned away, and their clients try again.
const MOST_HANDSHAKES: usize = 2048;

/// Any cause will do, since it is only logged.
pub(super) type Failure = Box<dyn std::error::Error + Send + Sync>;

#[derive(Debug, Default)]
pub(super) struct Handshakes(Arc<AtomicUsize>);

impl Handshakes {
    pub fn count(&self) -> usize {
        self.0.load(Ordering::Relaxed)
    }

    pub fn begin(&self) -> Option<Handshake> {
        (self.count() < MOST_HANDSHAKES).then(|| {
            self.0.fetch_add(1, Ordering::Relaxed);
            Handshake(self.0.clone())
        })
    }
}

#[derive(Debug)]
pub(super) struct Handshake(Arc<AtomicUsize>);

impl Handshake {
    /// The steps are boxed, or their state would stay in the connection's task for all its life.
    pub async fn finish<T, F>(self, limit: Duration, steps: impl FnOnce() -> F) -> Option<T>
    where
        F: Future<Output = Result<T, Failure>>,
    {
        let result = timeout(limit, Box::pin(steps())).await.unwrap_or_else(|late| Err(late.into()));
        result.inspect_err(|error| tracing::debug!(error = error.to_string(), "a handshake failed")).ok()
    }
}

impl Drop for Handshake {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Ordering::Relaxed);
    }
}
