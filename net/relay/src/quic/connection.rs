//! Moving one client's bytes between its QUIC connection and the driver.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use quinn::{Connection, RecvStream, SendStream};
use tokio::sync::{mpsc, oneshot};
use tokio::time::timeout;

use crate::ClientId;

/// What a client may leave unread, on top of what QUIC holds for it.
const MOST_QUEUED_BYTES: usize = 1 << 20;
/// How long a client that is sent away has to read why, and close.
pub(super) const FAREWELL: Duration = Duration::from_secs(1);

pub(super) enum Report {
    Connected(Link, oneshot::Sender<ClientId>),
    Stream(ClientId, Vec<u8>),
    Datagram(ClientId, Vec<u8>),
    Ended(ClientId),
}

/// The driver's end of a connection. Dropping it closes the connection after what was written.
pub(super) struct Link {
    connection: Connection,
    stream: mpsc::UnboundedSender<Vec<u8>>,
    queued: Arc<AtomicUsize>,
    _held: oneshot::Sender<()>,
}

impl Link {
    /// Whether the client is still keeping up.
    pub fn write(&self, bytes: Vec<u8>) -> bool {
        let queued = self.queued.fetch_add(bytes.len(), Ordering::Relaxed);
        // If the task has ended, its report of that is on the way.
        _ = self.stream.send(bytes);
        queued <= MOST_QUEUED_BYTES
    }

    pub fn send_datagram(&self, bytes: Vec<u8>) {
        // A datagram may be lost in any case.
        _ = self.connection.send_datagram(bytes.into());
    }
}

pub(super) async fn serve(incoming: quinn::Incoming, reports: mpsc::Sender<Report>) -> Option<()> {
    let connection = incoming.await.ok()?;
    let (stream, outgoing) = mpsc::unbounded_channel();
    let (held, released) = oneshot::channel();
    let queued = Arc::<AtomicUsize>::default();
    let link = Link { connection: connection.clone(), stream, queued: queued.clone(), _held: held };
    let (name, named) = oneshot::channel();
    reports.send(Report::Connected(link, name)).await.ok()?;
    let client = named.await.ok()?;

    let exchange = async {
        let (send, receive) = connection.accept_bi().await.ok()?;
        tokio::join!(write(send, outgoing, &queued), async {
            read(&connection, receive, client, &reports).await;
            reports.send(Report::Ended(client)).await
        })
        .0
    };
    // A client that neither reads nor closes must not hold the task for ever.
    let overdue = async {
        _ = released.await;
        _ = timeout(FAREWELL, connection.closed()).await;
    };
    tokio::select! {
        _ = exchange => {}
        () = overdue => {}
    }
    connection.close(0_u8.into(), b"");
    reports.send(Report::Ended(client)).await.ok()
}

async fn write(
    mut send: SendStream,
    mut outgoing: mpsc::UnboundedReceiver<Vec<u8>>,
    queued: &AtomicUsize,
) -> Option<()> {
    while let Some(bytes) = outgoing.recv().await {
        send.write_all(&bytes).await.ok()?;
        queued.fetch_sub(bytes.len(), Ordering::Relaxed);
    }
    send.finish().ok()
}

/// Until the client ends its stream, which is how it leaves, or the connection dies.
async fn read(
    connection: &Connection,
    mut receive: RecvStream,
    client: ClientId,
    reports: &mpsc::Sender<Report>,
) -> Option<()> {
    loop {
        let report = tokio::select! {
            biased;
            datagram = connection.read_datagram() => Report::Datagram(client, datagram.ok()?.into()),
            chunk = receive.read_chunk(usize::MAX, true) => Report::Stream(client, chunk.ok()??.bytes.into()),
        };
        reports.send(report).await.ok()?;
    }
}
