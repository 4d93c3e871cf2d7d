//! The channel from a room to a connection's task.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use sync_core::wire::{Refusal, Transmit};
use tokio::sync::{Notify, mpsc, oneshot};
use tokio::time::sleep;

use super::shared::Shared;
use crate::connections::Permit;
use crate::context::{Context, Output};
use crate::{ClientId, HubEvent};

/// How long a disconnected client has to read the reason and close its side.
pub(super) const CLOSE_TIMEOUT: Duration = Duration::from_secs(1);
/// A browser's network stack answers these pings even while its tab sleeps.
pub(super) const KEEP_ALIVE: Duration = Duration::from_millis(1500);

/// Why the relay disconnected a client, if it did.
pub(super) type CloseReason = Option<(Refusal, String)>;

/// The bytes that the connection's task must write to the stream. The room bounds them. It ends once the
/// room has closed the connection and everything is written.
pub(super) type Outgoing = mpsc::UnboundedReceiver<Vec<u8>>;

/// The room's end. Closing it ends the connection after what was written.
pub(super) struct ConnectionHandle {
    datagrams: Option<web_transport_quinn::Session>,
    stream: mpsc::UnboundedSender<Vec<u8>>,
    released: oneshot::Sender<CloseReason>,
    reason: CloseReason,
    /// It tells the task to read the stream again.
    pub resumed: Arc<Notify>,
    pub permit: Option<Permit>,
}

/// Tells the connection's task that the room is done with it.
pub(super) struct CloseSignal(oneshot::Receiver<CloseReason>);

impl ConnectionHandle {
    pub fn new(datagrams: Option<web_transport_quinn::Session>) -> (Self, Outgoing, CloseSignal) {
        let ((stream, outgoing), (released, close_signal)) = (mpsc::unbounded_channel(), oneshot::channel());
        let handle =
            Self { datagrams, stream, released, reason: None, resumed: Arc::default(), permit: None };
        (handle, outgoing, CloseSignal(close_signal))
    }

    pub fn max_datagram_bytes(&self) -> usize {
        self.datagrams.as_ref().map_or(0, web_transport_quinn::Session::max_datagram_size)
    }
}

impl CloseSignal {
    /// Reads until the room is done with the client, and then leaves the writer a limited time. A client that
    /// neither reads nor closes must not hold the task for ever. `reading` must close the handle when it ends.
    pub async fn after(mut self, reading: impl Future<Output = ()>) -> CloseReason {
        let reason = tokio::select! {
            reason = &mut self.0 => reason,
            () = reading => self.0.await,
        };
        sleep(CLOSE_TIMEOUT).await;
        reason.ok().flatten()
    }
}

/// Takes a room's output to its clients' tasks, and its events to the program.
#[derive(Default)]
pub(super) struct Dispatcher {
    handles: HashMap<ClientId, ConnectionHandle>,
    output: Output,
}

impl Dispatcher {
    pub fn add(&mut self, client: ClientId, handle: ConnectionHandle) {
        self.handles.insert(client, handle);
    }

    pub fn context<'a>(&'a mut self, shared: &'a Shared) -> Context<'a> {
        Context::new(&shared.common, &mut self.output, shared.now())
    }

    pub fn dispatch(&mut self, shared: &Shared) {
        for event in self.output.events.drain(..) {
            if let HubEvent::Refused { client, refusal, detail, .. } = &event
                && let Some(handle) = self.handles.get_mut(client)
            {
                handle.reason = Some((*refusal, detail.clone()));
            }
            shared.events.push(event);
        }
        for (client, transmit) in self.output.outbox.drain(..) {
            shared.common.counters.count_sent(&transmit);
            // If a task has ended it has told the room, and a datagram may be lost in any case.
            match (self.handles.get(&client), transmit) {
                (Some(handle), Transmit::Stream(bytes)) => _ = handle.stream.send(bytes),
                (Some(ConnectionHandle { datagrams: Some(session), .. }), Transmit::Datagram(bytes)) => {
                    _ = session.send_datagram(bytes.into());
                }
                _ => {}
            }
        }
        let resumed = self.output.resumed.drain(..).filter_map(|client| self.handles.get(&client));
        resumed.for_each(|handle| handle.resumed.notify_one());
        for handle in self.output.closed.drain(..).filter_map(|client| self.handles.remove(&client)) {
            _ = handle.released.send(handle.reason);
        }
    }
}
