//! What all rooms have in common, and where a room puts what it has to send and to report.

use std::collections::VecDeque;
use std::net::SocketAddr;

use sync_core::wire::internal::Frame;
use sync_core::wire::{Refusal, Transmit, WireError};
use sync_core::{DataTime, LocalTime, MessageError};

use crate::stats::Counters;
use crate::{ClientId, Hooks, HubEvent, RelayConfig};

/// This is enough to explain a refusal, and fits the close reason of both QUIC and WebTransport.
const MAX_DETAIL_BYTES: usize = 512;

/// Rooms on different threads share it, so it changes only through atomics and the hooks' own locks.
#[derive(Debug)]
pub(crate) struct Common {
    pub config: RelayConfig,
    pub hooks: Hooks,
    pub counters: Counters,
}

impl Common {
    pub fn new(config: RelayConfig, hooks: Hooks) -> Self {
        Self { config, hooks, counters: Counters::default() }
    }
}

pub(crate) type Outbox = VecDeque<(ClientId, Transmit)>;

/// What is waiting for the driver.
#[derive(Debug, Default)]
pub(crate) struct Output {
    pub outbox: Outbox,
    pub events: VecDeque<HubEvent>,
    /// Clients whose connections have ended.
    pub closed: Vec<ClientId>,
    /// Clients whose streams may be read again.
    pub resumed: Vec<ClientId>,
}

/// Why a client must be disconnected.
#[derive(Debug)]
pub(crate) struct Rejection(pub Refusal, pub String);

impl Rejection {
    pub fn stopping() -> Self {
        Self(Refusal::Stopping, "it is stopping".into())
    }
}

impl From<WireError> for Rejection {
    fn from(error: WireError) -> Self {
        Self(Refusal::Malformed, error.to_string())
    }
}

impl From<MessageError> for Rejection {
    fn from(error: MessageError) -> Self {
        WireError::from(error).into()
    }
}

/// Everything that one call into a room may use.
pub(crate) struct Context<'a> {
    pub config: &'a RelayConfig,
    pub hooks: &'a Hooks,
    pub counters: &'a Counters,
    pub output: &'a mut Output,
    pub now: LocalTime,
}

impl<'a> Context<'a> {
    pub fn new(common: &'a Common, output: &'a mut Output, now: LocalTime) -> Self {
        Self { config: &common.config, hooks: &common.hooks, counters: &common.counters, output, now }
    }

    pub fn t(&self) -> DataTime {
        relay_time(self.now)
    }

    pub fn report(&mut self, event: HubEvent) {
        self.output.events.push_back(event);
    }

    /// Sends a frame to a client that has no queue: it is not in a room, or is about to be closed.
    pub fn send(&mut self, client: ClientId, frame: Frame) {
        self.output.outbox.push_back((client, Transmit::Stream(frame.to_stream())));
    }

    pub fn close(&mut self, client: ClientId) {
        self.output.outbox.push_back((client, Transmit::Close));
        self.output.closed.push(client);
    }

    /// Closes a connection, and tells the client why. Returns what it was told.
    pub fn refuse(&mut self, client: ClientId, address: Option<SocketAddr>, why: &Rejection) -> String {
        let (refusal, detail) = (why.0, printable(&why.1));
        self.send(client, Frame::Close { refusal, detail: &detail });
        self.report(HubEvent::Refused { client, address, refusal, detail: detail.clone() });
        self.counters.refusals[refusal as usize].add(1);
        self.close(client);
        detail
    }
}

/// Text that may quote a client or a hook, made fit for a frame and for the log.
pub(crate) fn printable(text: &str) -> String {
    text[..text.floor_char_boundary(MAX_DETAIL_BYTES)].replace(char::is_control, " ")
}

/// The relay's clock is the timeline of all that it forwards.
pub(crate) fn relay_time(now: LocalTime) -> DataTime {
    DataTime::from_millis(now.as_millis())
}
