//! The channel from the hub to a connection's task.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use sync_core::LocalTime;
use sync_core::wire::Refusal;
use tokio::sync::{mpsc, oneshot};
use tokio::time::sleep;

/// How long a disconnected client has to read the reason and close its side.
pub(super) const CLOSE_TIMEOUT: Duration = Duration::from_secs(1);
/// A browser's network stack answers these pings even while its tab sleeps.
pub(super) const KEEP_ALIVE: Duration = Duration::from_millis(1500);
/// The state of a crowded room may put a newcomer over `max_unread_bytes`, so it has this long to read it.
const CATCH_UP_MS: f64 = 2000.0;

/// Why the relay disconnected a client, if it did.
pub(super) type CloseReason = Option<(Refusal, String)>;

/// The hub's end. Closing it ends the connection after what was written.
pub(super) struct ConnectionHandle {
    datagrams: Option<web_transport_quinn::Session>,
    stream: mpsc::UnboundedSender<Vec<u8>>,
    unread: Arc<AtomicUsize>,
    behind_since: Option<LocalTime>,
    released: oneshot::Sender<CloseReason>,
    pub reason: CloseReason,
}

/// The bytes that the connection's task must write to the stream.
pub(super) struct Outgoing {
    stream: mpsc::UnboundedReceiver<Vec<u8>>,
    unread: Arc<AtomicUsize>,
}

/// Tells the connection's task that the hub is done with it.
pub(super) struct CloseSignal(oneshot::Receiver<CloseReason>);

impl ConnectionHandle {
    pub fn new(datagrams: Option<web_transport_quinn::Session>) -> (Self, Outgoing, CloseSignal) {
        let ((stream, receiver), (released, close_signal)) = (mpsc::unbounded_channel(), oneshot::channel());
        let outgoing = Outgoing { stream: receiver, unread: Arc::default() };
        let handle = Self {
            datagrams,
            stream,
            unread: outgoing.unread.clone(),
            behind_since: None,
            released,
            reason: None,
        };
        (handle, outgoing, CloseSignal(close_signal))
    }

    /// Returns whether the client is still keeping up.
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
    /// `None` once the hub has closed the connection and everything is written.
    pub async fn next(&mut self) -> Option<Vec<u8>> {
        self.stream.recv().await.inspect(|bytes| _ = self.unread.fetch_sub(bytes.len(), Ordering::Relaxed))
    }
}

impl CloseSignal {
    /// Reads until the hub is done with the client, and then leaves the writer a limited time. A client that
    /// neither reads nor closes must not hold the task for ever. `reading` must tell the hub when it ends.
    pub async fn after(mut self, reading: impl Future<Output = ()>) -> CloseReason {
        let reason = tokio::select! {
            reason = &mut self.0 => reason,
            () = reading => self.0.await,
        };
        sleep(CLOSE_TIMEOUT).await;
        reason.ok().flatten()
    }
}
