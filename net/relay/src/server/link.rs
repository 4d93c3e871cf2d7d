//! The two ends of what joins a connection's task to the hub.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use sync_core::LocalTime;
use sync_core::wire::Refusal;
use tokio::sync::{mpsc, oneshot};
use tokio::time::sleep;

/// How long a client that is sent away has to read why, and close.
pub(super) const FAREWELL: Duration = Duration::from_secs(1);
/// A browser's network stack answers these even while its tab sleeps. Our own client's come sooner.
pub(super) const KEEP_ALIVE: Duration = Duration::from_millis(1500);
/// A newcomer's first look at a crowded room may be over the limit, and is not a fault.
const CATCH_UP_MS: f64 = 2000.0;

/// Why a client was sent away, if it was.
pub(super) type Reason = Option<(Refusal, String)>;

/// The hub's end. Closing it ends the connection after what was written.
pub(super) struct Link {
    datagrams: Option<web_transport_quinn::Session>,
    stream: mpsc::UnboundedSender<Vec<u8>>,
    unread: Arc<AtomicUsize>,
    behind_since: Option<LocalTime>,
    released: oneshot::Sender<Reason>,
    pub reason: Reason,
}

/// What the connection's task is to write.
pub(super) struct Outgoing {
    stream: mpsc::UnboundedReceiver<Vec<u8>>,
    unread: Arc<AtomicUsize>,
}

/// Tells the connection's task that the hub is done with it.
pub(super) struct Release(oneshot::Receiver<Reason>);

impl Link {
    pub fn new(datagrams: Option<web_transport_quinn::Session>) -> (Self, Outgoing, Release) {
        let ((stream, receiver), (released, release)) = (mpsc::unbounded_channel(), oneshot::channel());
        let outgoing = Outgoing { stream: receiver, unread: Arc::default() };
        let link = Self {
            datagrams,
            stream,
            unread: outgoing.unread.clone(),
            behind_since: None,
            released,
            reason: None,
        };
        (link, outgoing, Release(release))
    }

    /// Whether the client is still keeping up.
    pub fn write(&mut self, bytes: Vec<u8>, limit: usize, now: LocalTime) -> bool {
        let is_behind = self.unread.fetch_add(bytes.len(), Ordering::Relaxed) > limit;
        // If the task has ended, it has told the hub.
        _ = self.stream.send(bytes);
        self.behind_since = is_behind.then(|| self.behind_since.unwrap_or(now));
        self.behind_since.is_none_or(|since| now - since < CATCH_UP_MS)
    }

    pub fn max_datagram_bytes(&self) -> usize {
        self.datagrams.as_ref().map_or(0, web_transport_quinn::Session::max_datagram_size)
    }

    pub fn send_datagram(&self, bytes: Vec<u8>) {
        // A datagram may be lost in any case.
        _ = self.datagrams.as_ref().map(|session| session.send_datagram(bytes.into()));
    }

    pub fn close(self) {
        _ = self.released.send(self.reason);
    }
}

impl Outgoing {
    /// `None` once the link is closed and all is written.
    pub async fn next(&mut self) -> Option<Vec<u8>> {
        self.stream.recv().await.inspect(|bytes| _ = self.unread.fetch_sub(bytes.len(), Ordering::Relaxed))
    }
}

impl Release {
    /// Reads until the hub is done with the client, and then gives the writer its time: a client that
    /// neither reads nor closes must not hold the task for ever. `reading` must tell the hub when it ends.
    pub async fn after(mut self, reading: impl Future<Output = ()>) -> Reason {
        let reason = tokio::select! {
            reason = &mut self.0 => reason,
            () = reading => self.0.await,
        };
        sleep(FAREWELL).await;
        reason.ok().flatten()
    }
}
