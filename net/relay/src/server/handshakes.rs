//! Limits the number and the duration of handshakes, which last until a client has joined a room.

use std::collections::{BTreeMap, HashMap};
use std::net::{IpAddr, SocketAddr};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::sync::oneshot;
use tokio::time::timeout;

use crate::connections::address_key;
use crate::lock;

/// Each listener takes this many at once.
const MAX_HANDSHAKES: usize = 2048;

/// It is only logged, so any error will do.
pub(super) type Failure = Box<dyn std::error::Error + Send + Sync>;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct HandshakeCounts {
    pub under_way: usize,
    pub started: u64,
    pub failed: u64,
    pub evicted: u64,
}

#[derive(Default)]
struct Table {
    /// Each address's handshakes, oldest first, with the signals that end them.
    by_address: HashMap<IpAddr, BTreeMap<u64, oneshot::Sender<()>>>,
    counts: HandshakeCounts,
}

impl Table {
    fn remove(&mut self, key: IpAddr, number: u64) -> Option<oneshot::Sender<()>> {
        let handshakes = self.by_address.get_mut(&key)?;
        let removed = handshakes.remove(&number)?;
        if handshakes.is_empty() {
            self.by_address.remove(&key);
        }
        self.counts.under_way -= 1;
        Some(removed)
    }

    /// Ends the oldest handshake of the address that has the most. Whoever fills the table thus loses their
    /// own places, and a real player, who is done within a few round trips, still gets in.
    fn evict(&mut self) {
        let oldest =
            self.by_address.iter().filter_map(|(&key, all)| Some((all.len(), *all.keys().next()?, key)));
        if let Some((_, number, key)) =
            oldest.max_by_key(|&(count, number, _)| (count, std::cmp::Reverse(number)))
        {
            _ = self.remove(key, number).map(|signal| signal.send(()));
            self.counts.evicted += 1;
        }
    }
}

#[derive(Default)]
pub(super) struct Handshakes(Arc<Mutex<Table>>);

impl Handshakes {
    pub fn counts(&self) -> HandshakeCounts {
        lock(&self.0).counts
    }

    /// Spawns a connection's task. It is cancelled if its handshake has to make way for another.
    pub fn spawn<F>(&self, address: SocketAddr, serve: impl FnOnce(Handshake) -> F)
    where
        F: Future<Output = ()> + Send + 'static,
    {
        let (key, (signal, evicted)) = (address_key(address), oneshot::channel());
        let mut table = lock(&self.0);
        if table.counts.under_way >= MAX_HANDSHAKES {
            table.evict();
        }
        table.counts.under_way += 1;
        table.counts.started += 1;
        let number = table.counts.started;
        table.by_address.entry(key).or_default().insert(number, signal);
        drop(table);
        let task = Box::pin(serve(Handshake {
            table: self.0.clone(),
            key,
            number,
            is_complete: Default::default(),
        }));
        tokio::spawn(async move {
            tokio::select! {
                Ok(()) = evicted => {}
                () = task => {}
            }
        });
    }
}

pub(super) struct Handshake {
    table: Arc<Mutex<Table>>,
    key: IpAddr,
    number: u64,
    is_complete: std::sync::OnceLock<bool>,
}

impl Handshake {
    /// Runs the transport's part. The steps are boxed, or their state would stay in the connection's task for
    /// as long as that runs.
    pub async fn open<T, F>(&self, limit: Duration, steps: impl FnOnce() -> F) -> Option<T>
    where
        F: Future<Output = Result<T, Failure>>,
    {
        let result = timeout(limit, Box::pin(steps())).await.unwrap_or_else(|late| Err(late.into()));
        let log = |error: &Failure| {
            lock(&self.table).counts.failed += 1;
            tracing::debug!(error = error.to_string(), "a handshake failed");
        };
        result.inspect_err(log).ok()
    }

    /// Gives up its place, after which the task is never cancelled. It is `None` if it was evicted first.
    pub fn complete(&self) -> Option<()> {
        self.is_complete
            .get_or_init(|| lock(&self.table).remove(self.key, self.number).is_some())
            .then_some(())
    }
}

impl Drop for Handshake {
    fn drop(&mut self) {
        self.complete();
    }
}
