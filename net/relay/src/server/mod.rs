//! The hub behind its listeners, on a thread of its own.

mod builder;
mod congestion;
mod connection;
mod endpoint;
mod event_queue;
mod handshakes;
mod monitor;
mod quic;
mod shared;
mod websocket;

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

pub use builder::{RelayBuilder, StartError};
use shared::Shared;
use sync_core::wire::{Fingerprint, GameMessage};
use sync_core::{DataTime, LocalTime, Movement, Pose};
use sync_sockets::IoThread;

use crate::{HubEvent, PublishError, RelayConfig, RelayStats};

/// A running relay, which any thread may call. Dropping it [stops](Self::stop) it.
#[derive(Debug)]
pub struct Relay {
    address: SocketAddr,
    websocket_address: Option<SocketAddr>,
    metrics_address: Option<SocketAddr>,
    shared: Arc<Shared>,
    thread: Option<IoThread>,
}

impl Relay {
    /// Listens on `address` over UDP, with a newly made certificate, and lets everyone in. Port 0 takes
    /// any free one.
    pub fn start(address: SocketAddr, config: RelayConfig) -> Result<Self, StartError> {
        Self::builder(address).config(config).start()
    }

    /// The same, with a choice of the certificate, the hooks and the other listeners.
    pub fn builder(address: SocketAddr) -> RelayBuilder {
        RelayBuilder::new(address)
    }

    /// Where it listens for QUIC and WebTransport.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Where it listens for WebSocket, if it does.
    pub fn websocket_address(&self) -> Option<SocketAddr> {
        self.websocket_address
    }

    /// Where it answers `/metrics` and `/health`, if it does.
    pub fn metrics_address(&self) -> Option<SocketAddr> {
        self.metrics_address
    }

    /// What clients must expect of its certificate.
    pub fn fingerprint(&self) -> Fingerprint {
        self.shared.identity.fingerprint()
    }

    /// What a page must give WebTransport as `serverCertificateHashes`. Browsers take only a short-lived
    /// certificate that way, so a generated one is renewed for them every 12 days. This has the present
    /// one, which at first is [`fingerprint`](Self::fingerprint), and the next.
    pub fn browser_fingerprints(&self) -> Vec<Fingerprint> {
        self.shared.identity.browser_fingerprints()
    }

    /// The relay's clock. Give it to the server's emitters, so that their `t` is on it.
    pub fn now(&self) -> LocalTime {
        self.shared.now()
    }

    /// The next thing that happened, without waiting. About 32 MiB of events are kept, and later ones
    /// are [counted](RelayStats::dropped_events) and dropped.
    pub fn poll_event(&self) -> Option<HubEvent> {
        self.wait_event(Duration::ZERO)
    }

    /// The same, waiting up to `timeout` for one.
    pub fn wait_event(&self, timeout: Duration) -> Option<HubEvent> {
        self.shared.events.take(timeout)
    }

    /// The present numbers of connections, rooms and entities, and the counters since the start.
    pub fn stats(&self) -> RelayStats {
        self.shared.stats()
    }

    /// Puts an entity of the server's own in a room. See [`Hub::spawn`](crate::Hub::spawn).
    pub fn spawn(&self, room: &str, id: &str) -> Result<(), PublishError> {
        self.shared.change_hub(|hub, now| hub.spawn(room, id, now))
    }

    /// Moves an entity that is the server's to move. See [`Hub::publish`](crate::Hub::publish).
    pub fn publish(&self, room: &str, id: &str, movement: Movement) -> Result<(), PublishError> {
        self.shared.change_hub(|hub, now| hub.publish(room, id, movement, now))
    }

    /// Takes an entity that the server spawned out of its room.
    pub fn remove(&self, room: &str, id: &str) -> Result<(), PublishError> {
        self.shared.change_hub(|hub, now| hub.remove(room, id, now))
    }

    /// Sends a game message. See [`Hub::send_message`](crate::Hub::send_message).
    pub fn send_message(&self, room: &str, message: &GameMessage) -> Result<(), PublishError> {
        self.shared.change_hub(|hub, now| hub.send_message(room, message, now))
    }

    /// Disconnects a player. See [`Hub::kick`](crate::Hub::kick).
    pub fn kick(&self, room: &str, player: &str, detail: &str) -> Result<(), PublishError> {
        self.shared.change_hub(|hub, now| hub.kick(room, player, detail, now))
    }

    /// Where the room was told that an entity was at `t`. See [`Hub::pose_at`](crate::Hub::pose_at).
    pub fn pose_at(&self, room: &str, id: &str, t: DataTime) -> Option<Pose> {
        self.shared.read_hub(|hub, now| hub.pose_at(room, id, t, now))
    }

    /// Tells the clients, waits up to 2 s for them to hear, and closes the sockets. The last events,
    /// which say that everyone left, can still be polled.
    pub fn stop(&mut self) {
        self.thread = None;
    }
}

impl Drop for Relay {
    fn drop(&mut self) {
        self.stop();
    }
}
