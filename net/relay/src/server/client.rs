//! One client from its hello to its end, on any transport.

use std::net::SocketAddr;
use std::sync::{Arc, OnceLock};

use sync_core::wire::Incoming;
use sync_core::wire::internal::{Capabilities, Frame, RelayAddress};
use tokio::sync::{Notify, watch};
use tokio::time::sleep;
use tokio_tungstenite::tungstenite::Bytes;

use super::cluster::{Claim, Placement, moved_to};
use super::connection::{ConnectionHandle, Dispatcher};
use super::handshakes::Handshake;
use super::send_window::MIN_WINDOW_BYTES;
use super::shared::{Phase, Shared};
use super::shared_room::{Newcomer, SharedRoom};
use crate::ClientId;
use crate::admission::{Connection, Ticket, no_hello, too_many_rooms};
use crate::context::{Context, Output, Rejection};

/// What the log says of a client that closed its connection itself.
pub(super) const LEFT: &str = "the client left";

/// The receiving side of a transport.
pub(super) trait Source {
    /// It must lose nothing if it is cancelled.
    async fn next(&mut self, reading: Reading) -> Result<Arrival, End>;
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Reading {
    Everything,
    /// The stream is left unread, which slows the client down.
    DatagramsOnly,
}

pub(super) enum Arrival {
    Stream(Bytes),
    Datagram(Bytes),
    /// The client has acknowledged bytes, so its stream can take more, up to this offset.
    StreamLimit(u64),
}

impl Arrival {
    /// An acknowledgement counts against the rate limit, as an empty chunk.
    fn incoming(&self) -> Incoming<'_> {
        match self {
            Self::Stream(bytes) => Incoming::Stream(bytes),
            Self::Datagram(bytes) => Incoming::Datagram(bytes),
            Self::StreamLimit(_) => Incoming::Stream(&[]),
        }
    }
}

/// Why a client is not served any further.
pub(super) enum End {
    /// The transport has ended, for this reason.
    Closed(String),
    Refused(Rejection),
    Redirected(RelayAddress),
}

impl From<Rejection> for End {
    fn from(rejection: Rejection) -> Self {
        Self::Refused(rejection)
    }
}

/// However its task ends, the player leaves.
pub(super) struct Client {
    shared: Arc<Shared>,
    id: ClientId,
    address: SocketAddr,
    room: OnceLock<Arc<SharedRoom>>,
    _counted: watch::Receiver<Phase>,
}

impl Client {
    pub fn new(shared: Arc<Shared>, address: SocketAddr) -> Self {
        let (id, _counted) = (shared.next_client(), shared.phase.subscribe());
        Self { shared, id, address, room: OnceLock::new(), _counted }
    }

    /// Runs until the client's transport ends. It is cancelled if the relay closes the handle first.
    pub async fn serve(&self, mut source: impl Source, handle: ConnectionHandle, handshake: &Handshake) {
        let resumed = handle.resumed.clone();
        // The box keeps the state of the hello out of the task for the rest of its life.
        let Some(room) = Box::pin(self.admit(&mut source, handle, handshake)).await else { return };
        let room = self.room.get_or_init(|| room);
        let end = self.play(&mut source, room, &resumed).await;
        room.change(&self.shared, |room, context| match &end {
            End::Refused(rejection) => room.refuse(self.id, rejection, context),
            End::Closed(reason) => room.disconnect(self.id, reason, context),
            End::Redirected(relay) => room.refuse(self.id, &moved_to(relay), context),
        })
        .await;
    }

    async fn admit(
        &self,
        source: &mut impl Source,
        mut handle: ConnectionHandle,
        handshake: &Handshake,
    ) -> Option<Arc<SharedRoom>> {
        let shared = &self.shared;
        handle.permit = Some(shared.greeting.add(None));
        let greeted = tokio::select! {
            greeted = self.read_hello(source, handle.max_datagram_bytes()) => greeted,
            () = sleep(shared.handshake_timeout()) => Err(no_hello().into()),
            () = shared.stopping() => Err(Rejection::stopping().into()),
        };
        let mut newcomer = match greeted {
            Ok((connection, ticket)) => Box::new(Newcomer { connection, ticket, handle }),
            Err(end) => return self.turn_away(handle, Capabilities::default(), &end),
        };
        let end = match shared.connections.admit(Some(self.address), &shared.common.config) {
            Err(full) => full.into(),
            Ok(permit) => {
                newcomer.handle.permit = Some(permit);
                loop {
                    let (room, claim) = match self.find_room(&newcomer.ticket).await {
                        Ok(found) => found,
                        Err(end) => break end,
                    };
                    handshake.complete()?;
                    match room.join(newcomer, claim, shared).await {
                        Ok(()) => return Some(room),
                        Err(given_back) => newcomer = given_back,
                    }
                }
            }
        };
        self.turn_away(newcomer.handle, newcomer.ticket.capabilities, &end)
    }

    async fn read_hello(
        &self,
        source: &mut impl Source,
        max_datagram_bytes: usize,
    ) -> Result<(Connection, Ticket), End> {
        let mut output = Output::default();
        let connection = Connection::new(
            self.id,
            Some(self.address),
            &Context::new(&self.shared.common, &mut output, self.shared.now()),
        );
        let mut connection = Connection { max_datagram_bytes, stream_limit: MIN_WINDOW_BYTES, ..connection };
        loop {
            let arrival = source.next(Reading::Everything).await?;
            let context = &Context::new(&self.shared.common, &mut output, self.shared.now());
            if let Some(ticket) = connection.read_hello(arrival.incoming(), context)? {
                return Ok((connection, ticket));
            }
            tokio::task::coop::consume_budget().await;
        }
    }

    /// The ticket's room, with the directory's claim on it if that had to be asked.
    async fn find_room(&self, ticket: &Ticket) -> Result<(Arc<SharedRoom>, Option<Claim>), End> {
        let (shared, running) = (&self.shared, self.shared.room(&ticket.room));
        let is_claimed = match &running {
            Some(room) => room.is_claimed().await,
            None => false,
        };
        let claim = match shared.cluster.as_ref().filter(|_| !is_claimed) {
            None => None,
            Some(cluster) => {
                let can_move = running.is_none() && ticket.capabilities.has(Capabilities::REDIRECTS);
                match cluster.place(&ticket.room, can_move).await? {
                    Placement::Here(claim) => Some(claim),
                    Placement::Elsewhere(relay) => return Err(End::Redirected(relay)),
                }
            }
        };
        Ok((shared.open_room(&ticket.room).ok_or_else(|| too_many_rooms(&shared.common.config))?, claim))
    }

    /// Closes the connection of a client that is in no room.
    fn turn_away(
        &self,
        handle: ConnectionHandle,
        capabilities: Capabilities,
        end: &End,
    ) -> Option<Arc<SharedRoom>> {
        let mut dispatcher = Dispatcher::default();
        dispatcher.add(self.id, handle);
        let context = &mut dispatcher.context(&self.shared);
        if let Some(cluster) = &self.shared.cluster
            && capabilities.has(Capabilities::REDIRECTS)
        {
            context.send(self.id, Frame::Relays(&cluster.other_relays()));
            if let End::Redirected(relay) = end {
                context.send(self.id, Frame::Redirect(&relay.encode()));
            }
        }
        match end {
            End::Closed(_) => context.close(self.id),
            End::Refused(rejection) => _ = context.refuse(self.id, Some(self.address), rejection),
            End::Redirected(relay) => _ = context.refuse(self.id, Some(self.address), &moved_to(relay)),
        }
        dispatcher.dispatch(&self.shared);
        None
    }

    async fn play(&self, source: &mut impl Source, room: &SharedRoom, resumed: &Notify) -> End {
        let mut reading = Reading::Everything;
        loop {
            let arrival = tokio::select! {
                arrival = source.next(reading) => arrival.map(Some),
                () = resumed.notified(), if reading == Reading::DatagramsOnly => Ok(None),
            };
            let arrival = match arrival {
                Ok(arrival) => arrival,
                Err(end) => return end,
            };
            let should_read = room.change(&self.shared, |room, context| {
                arrival.iter().for_each(|arrival| room.receive(self.id, arrival.incoming(), context));
                if let Some(Arrival::StreamLimit(offset)) = arrival {
                    room.limit_stream(self.id, offset, context);
                }
                room.should_read(self.id, context.config, context.counters)
            });
            reading = if should_read.await { Reading::Everything } else { Reading::DatagramsOnly };
            tokio::task::coop::consume_budget().await;
        }
    }

    /// See [`Hub::limit_stream`](crate::Hub::limit_stream).
    pub async fn limit_stream(&self, offset: u64) {
        if let Some(room) = self.room.get() {
            room.change(&self.shared, |room, context| room.limit_stream(self.id, offset, context)).await;
        }
    }

    /// The player leaves, unless they have already.
    pub fn disconnect(&mut self) {
        if let Some(room) = self.room.take() {
            let (shared, id) = (self.shared.clone(), self.id);
            self.shared.runtime.spawn(async move {
                // A closed room takes calls too, and does nothing with them.
                room.change(&shared, |room, context| room.disconnect(id, "the connection was lost", context))
                    .await;
            });
        }
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        self.disconnect();
    }
}
