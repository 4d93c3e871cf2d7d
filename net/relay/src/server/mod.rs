//! The rooms behind their listeners, on threads of their own.

mod acknowledgements;
mod builder;
mod client;
mod cluster;
mod congestion;
mod connection;
mod endpoint;
mod event_queue;
mod handshakes;
mod listing;
mod metrics;
mod monitor;
mod quic;
mod send_window;
mod shared;
mod shared_room;
mod websocket;

use std::net::SocketAddr;
use std::sync::{Arc, mpsc};
use std::time::Duration;

pub use builder::{RelayBuilder, StartError};
pub use cluster::{ClusterConfig, DirectoryError};
pub use listing::RoomListing;
use shared::Shared;
use shared_room::SharedRoom;
use sync_core::wire::{Fingerprint, GameMessage, PropertyChanges, Roster};
use sync_core::{DataTime, LocalTime, Movement, Pose};
use sync_sockets::IoThread;

use crate::context::Context;
use crate::room::Room;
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

    /// Where it answers `/metrics`, `/health` and `/rooms`, if it does.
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
        let full = PublishError::Full { what: "rooms", limit: self.shared.common.config.max_rooms };
        loop {
            if let Some(result) = self.shared.open_room(room).ok_or(full.clone())?.spawn(id, &self.shared) {
                return result;
            }
        }
    }

    /// Moves an entity that is the server's to move. See [`Hub::publish`](crate::Hub::publish).
    pub fn publish(&self, room: &str, id: &str, movement: Movement) -> Result<(), PublishError> {
        self.change(room, |room, context| room.publish(id, movement, context))
    }

    /// Takes an entity that the server spawned out of its room.
    pub fn remove(&self, room: &str, id: &str) -> Result<(), PublishError> {
        self.change(room, |room, context| room.remove(id, context))
    }

    /// Sends a game message. See [`Hub::send_message`](crate::Hub::send_message).
    pub fn send_message(&self, room: &str, message: &GameMessage) -> Result<(), PublishError> {
        self.change(room, |room, context| room.send_message(message, context))
    }

    /// Answers a player's inputs. See [`Hub::send_state`](crate::Hub::send_state).
    pub fn send_state(&self, room: &str, player: &str, data: &[u8]) -> Result<(), PublishError> {
        self.change(room, |room, context| room.send_state(player, data, context))
    }

    /// Changes the properties of any entity in a room.
    pub fn set_properties(
        &self,
        room: &str,
        id: &str,
        changes: &PropertyChanges,
    ) -> Result<(), PublishError> {
        self.change(room, |room, context| room.set_properties(Some(id), changes, context))
    }

    /// Changes a room's own properties. They last as long as the room has an entity.
    pub fn set_room_properties(&self, room: &str, changes: &PropertyChanges) -> Result<(), PublishError> {
        self.change(room, |room, context| room.set_properties(None, changes, context))
    }

    /// Disconnects a player. See [`Hub::kick`](crate::Hub::kick).
    pub fn kick(&self, room: &str, player: &str, detail: &str) -> Result<(), PublishError> {
        self.change(room, |room, context| room.kick(player, detail, context))
    }

    fn change<T>(&self, name: &str, call: impl FnOnce(&mut Room, &mut Context) -> T) -> T {
        let room = self.shared.room(name).unwrap_or_else(|| SharedRoom::missing(name, &self.shared).into());
        room.change_for_program(&self.shared, call)
    }

    /// A copy of a room's players, its host and all properties.
    pub fn roster(&self, room: &str) -> Option<Roster> {
        Some(self.shared.room(room)?.read_for_program(|room| room.roster().clone()))
    }

    /// Every room, in the order of their names. In a cluster that is those of all relays, and the call waits
    /// for the directory, whose figures are up to a quarter of a second old.
    pub fn rooms(&self) -> Result<Vec<RoomListing>, DirectoryError> {
        let shared = self.shared.clone();
        wait_for(&self.shared, async move { listing::list_rooms(&shared).await })
    }

    /// Where the room was told that an entity was at `t`. See [`Hub::pose_at`](crate::Hub::pose_at).
    pub fn pose_at(&self, room: &str, id: &str, t: DataTime) -> Option<Pose> {
        self.shared
            .room(room)?
            .read_for_program(|room| room.pose_at(id, t, &self.shared.common.config, self.now()))
    }

    /// Tells the clients, waits up to 2 s for them to hear, and closes the sockets. The last events,
    /// which say that everyone left, can still be polled.
    ///
    /// In a cluster it first hands its rooms to other relays, and redirects their players there.
    pub fn stop(&mut self) {
        self.thread = None;
    }
}

/// Runs a call to the directory on the relay's threads. Unlike `block_on`, it works inside another runtime too.
fn wait_for<T: Send + 'static>(
    shared: &Shared,
    call: impl Future<Output = Result<T, DirectoryError>> + Send + 'static,
) -> Result<T, DirectoryError> {
    let (sender, result) = mpsc::channel();
    shared.runtime.spawn(async move { _ = sender.send(call.await) });
    result.recv().unwrap_or_else(|_| Err(DirectoryError::new("the relay has stopped")))
}

impl Drop for Relay {
    fn drop(&mut self) {
        self.stop();
    }
}
