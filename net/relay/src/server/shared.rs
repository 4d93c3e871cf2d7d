//! What the relay's threads share: the settings, the table of rooms, and the clock.

use std::collections::HashMap;
use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use sync_core::LocalTime;
use sync_sockets::Origins;
use sync_tls::Identity;
use tokio::runtime::Handle;
use tokio::sync::watch;
use tokio::time::Instant;

use super::cluster::Cluster;
use super::event_queue::EventQueue;
use super::handshakes::Handshakes;
use super::metrics::Metrics;
use super::shared_room::SharedRoom;
use crate::connections::Connections;
use crate::context::Common;
use crate::{ClientId, RelayStats, lock};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Phase {
    Serving,
    Stopping,
}

pub(super) struct Shared {
    pub common: Common,
    pub runtime: Handle,
    started: Instant,
    /// It is locked only to find, open or close a room. Clients keep a pointer to their own.
    rooms: Mutex<HashMap<String, Arc<SharedRoom>>>,
    last_client: AtomicU64,
    /// Those that have yet to say hello. They count against no limit but that on handshakes, or idle
    /// sockets could keep players out.
    pub greeting: Connections,
    pub connections: Connections,
    pub quic_handshakes: Handshakes,
    pub tcp_handshakes: Handshakes,
    /// Each connection's task holds a receiver, so that a stop can wait for the last.
    pub phase: watch::Sender<Phase>,
    pub events: EventQueue,
    pub metrics: Metrics,
    pub identity: Identity,
    pub origins: Origins,
    pub cluster: Option<Cluster>,
}

impl Shared {
    pub fn new(
        common: Common,
        runtime: Handle,
        identity: Identity,
        origins: Origins,
        metrics: Metrics,
        cluster: Option<Cluster>,
    ) -> Self {
        Self {
            common,
            runtime,
            started: Instant::now(),
            rooms: Mutex::default(),
            last_client: AtomicU64::new(0),
            greeting: Connections::default(),
            connections: Connections::default(),
            quic_handshakes: Handshakes::default(),
            tcp_handshakes: Handshakes::default(),
            phase: watch::Sender::new(Phase::Serving),
            events: EventQueue::default(),
            metrics,
            identity,
            origins,
            cluster,
        }
    }

    pub fn now(&self) -> LocalTime {
        self.started.elapsed().into()
    }

    pub fn instant(&self, time: LocalTime) -> Instant {
        self.started + Duration::from_secs_f64(time.as_millis() / 1000.0)
    }

    pub fn phase(&self) -> Phase {
        *self.phase.borrow()
    }

    pub async fn stopping(&self) {
        _ = self.phase.subscribe().wait_for(|&phase| phase == Phase::Stopping).await;
    }

    pub fn handshake_timeout(&self) -> Duration {
        Duration::from_secs_f64(self.common.config.handshake_timeout_ms / 1000.0)
    }

    pub fn next_client(&self) -> ClientId {
        ClientId(self.last_client.fetch_add(1, Ordering::Relaxed) + 1)
    }

    pub fn stats(&self) -> RelayStats {
        let (connections, rooms) = (self.greeting.len() + self.connections.len(), lock(&self.rooms).len());
        RelayStats { dropped_events: self.events.dropped(), ..self.common.counters.stats(connections, rooms) }
    }

    pub fn room(&self, name: &str) -> Option<Arc<SharedRoom>> {
        lock(&self.rooms).get(name).cloned()
    }

    pub fn all_rooms(&self) -> Vec<Arc<SharedRoom>> {
        lock(&self.rooms).values().cloned().collect()
    }

    /// Finds a room or opens it. It is `None` if there are too many.
    pub fn open_room(self: &Arc<Self>, name: &str) -> Option<Arc<SharedRoom>> {
        let mut rooms = lock(&self.rooms);
        if !rooms.contains_key(name) && rooms.len() < self.common.config.max_rooms as usize {
            rooms.insert(name.into(), SharedRoom::open(name, self));
        }
        rooms.get(name).cloned()
    }

    pub fn forget_room(&self, name: &str) {
        lock(&self.rooms).remove(name);
    }

    /// Moves the rooms to other relays if there are any, tells every client, and waits for their tasks to end.
    pub async fn stop(&self, wait: Duration) {
        self.phase.send_replace(Phase::Stopping);
        let mut new_homes = match &self.cluster {
            Some(cluster) => cluster.leave(self).await,
            None => HashMap::new(),
        };
        for room in self.all_rooms() {
            room.send_everyone_away(new_homes.remove(room.name()).as_ref(), self).await;
        }
        _ = tokio::time::timeout(wait, self.phase.closed()).await;
    }
}

impl fmt::Debug for Shared {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Shared").finish_non_exhaustive()
    }
}
