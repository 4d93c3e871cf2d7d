//! The hub under its lock, which the connections, the timer and the program's own threads all take.

use std::collections::HashMap;
use std::fmt;
use std::net::SocketAddr;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use sync_core::LocalTime;
use sync_core::wire::{Incoming, Refusal, Transmit};
use sync_sockets::Origins;
use sync_tls::Identity;
use tokio::sync::{Notify, watch};
use tokio::time::{Instant, sleep_until};

use super::connection::ConnectionHandle;
use super::event_queue::EventQueue;
use crate::{ClientId, Hooks, Hub, HubEvent, RelayConfig, RelayStats};

/// A server publishes its entities one call at a time. Waiting this long puts them in one batch, where sending
/// each at once would use up every watcher's budget.
const PUBLISH_DELAY_MS: f64 = 1.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Phase {
    Serving,
    Stopping,
}

struct Core {
    hub: Hub,
    connections: HashMap<ClientId, ConnectionHandle>,
    /// When the timer is set for.
    wake_at: Option<LocalTime>,
}

pub(super) struct Shared {
    core: Mutex<Core>,
    started: Instant,
    timer_changed: Notify,
    /// Each connection's task holds a receiver, so that a stop can wait for the last.
    phase: watch::Sender<Phase>,
    max_unread_bytes: usize,
    pub handshake_timeout: Duration,
    pub events: EventQueue,
    pub identity: Identity,
    pub origins: Origins,
}

impl Shared {
    pub fn new(config: RelayConfig, hooks: Hooks, identity: Identity, origins: Origins) -> Self {
        Self {
            started: Instant::now(),
            timer_changed: Notify::new(),
            phase: watch::Sender::new(Phase::Serving),
            max_unread_bytes: config.max_unread_bytes as usize,
            handshake_timeout: Duration::from_secs_f64(config.handshake_timeout_ms / 1000.0),
            events: EventQueue::default(),
            identity,
            origins,
            core: Mutex::new(Core {
                hub: Hub::with_hooks(config, hooks),
                connections: HashMap::new(),
                wake_at: None,
            }),
        }
    }

    pub fn now(&self) -> LocalTime {
        self.started.elapsed().into()
    }

    pub fn phase(&self) -> Phase {
        *self.phase.borrow()
    }

    pub fn stats(&self) -> RelayStats {
        RelayStats { dropped_events: self.events.dropped(), ..self.read_hub(|hub, _| hub.stats()) }
    }

    fn lock(&self) -> MutexGuard<'_, Core> {
        self.core.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn read_hub<T>(&self, call: impl FnOnce(&Hub, LocalTime) -> T) -> T {
        call(&self.lock().hub, self.now())
    }

    /// Calls the hub for the program that embeds the relay, and leaves the sending to the timer.
    pub fn change_hub<T>(&self, call: impl FnOnce(&mut Hub, LocalTime) -> T) -> T {
        let (core, now) = (&mut *self.lock(), self.now());
        let result = call(&mut core.hub, now);
        self.queue_events(core);
        if core.wake_at.is_none_or(|at| at > now + PUBLISH_DELAY_MS) {
            core.wake_at = Some(now + PUBLISH_DELAY_MS);
            self.timer_changed.notify_one();
        }
        result
    }

    /// Calls the hub, and then sends everything that it has to send.
    fn with_hub<T>(&self, call: impl FnOnce(&mut Hub, LocalTime) -> T) -> T {
        self.with_core(|core, now| call(&mut core.hub, now))
    }

    fn with_core<T>(&self, call: impl FnOnce(&mut Core, LocalTime) -> T) -> T {
        let core = &mut *self.lock();
        let now = self.now();
        let result = call(core, now);
        while let Some((client, transmit)) = core.hub.poll_transmit(now) {
            self.transmit(core, client, transmit, now);
        }
        self.queue_events(core);
        let wake_at = core.hub.poll_timeout();
        if std::mem::replace(&mut core.wake_at, wake_at) != wake_at {
            self.timer_changed.notify_one();
        }
        result
    }

    fn transmit(&self, core: &mut Core, client: ClientId, transmit: Transmit, now: LocalTime) {
        let Some(handle) = core.connections.get_mut(&client) else { return };
        match transmit {
            Transmit::Datagram(bytes) => handle.send_datagram(bytes),
            Transmit::Stream(bytes) => {
                let keeps_up = handle.write(bytes, self.max_unread_bytes, now);
                if !keeps_up {
                    core.hub.refuse(
                        client,
                        Refusal::TooSlow,
                        "the client does not read what it is sent",
                        now,
                    );
                }
            }
            Transmit::Close => {
                self.queue_events(core);
                if let Some(handle) = core.connections.remove(&client) {
                    handle.close();
                }
            }
            _ => {}
        }
    }

    fn queue_events(&self, core: &mut Core) {
        while let Some(event) = core.hub.poll_event() {
            if let HubEvent::Refused { client, refusal, detail, .. } = &event
                && let Some(handle) = core.connections.get_mut(client)
            {
                handle.reason = Some((*refusal, detail.clone()));
            }
            self.events.push(event);
        }
    }

    /// Polls the hub whenever its timeout expires.
    pub async fn run_timer(self: Arc<Self>) {
        loop {
            let wake_at = self.lock().wake_at;
            let wake = wake_at.map(|at| self.started + Duration::from_secs_f64(at.as_millis() / 1000.0));
            tokio::select! {
                () = self.timer_changed.notified() => {}
                () = sleep_until(wake.unwrap_or(self.started)), if wake.is_some() => self.with_hub(|_, _| ()),
            }
        }
    }

    /// Gives the hub a connection.
    pub fn attach(&self, handle: ConnectionHandle, address: SocketAddr) -> HubHandle<'_> {
        let client = self.with_core(|core, now| {
            let client = core.hub.connect(Some(address), now);
            core.hub.limit_datagram_size(client, handle.max_datagram_bytes());
            core.connections.insert(client, handle);
            if self.phase() == Phase::Stopping {
                core.hub.stop(now);
            }
            client
        });
        HubHandle { shared: self, client, _counted: self.phase.subscribe() }
    }

    /// Tells every client, and waits for their tasks to end.
    pub async fn stop(&self) {
        self.phase.send_replace(Phase::Stopping);
        self.with_hub(Hub::stop);
        self.phase.closed().await;
    }
}

impl fmt::Debug for Shared {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Shared").finish_non_exhaustive()
    }
}

/// How a connection's task calls the hub. However its task ends, the client leaves.
pub(super) struct HubHandle<'a> {
    shared: &'a Shared,
    client: ClientId,
    _counted: watch::Receiver<Phase>,
}

impl HubHandle<'_> {
    pub fn receive(&self, incoming: Incoming) {
        self.shared.with_hub(|hub, now| hub.receive(self.client, incoming, now));
    }

    pub fn refuse(&self, refusal: Refusal, detail: &str) {
        self.shared.with_hub(|hub, now| hub.refuse(self.client, refusal, detail, now));
    }

    pub fn disconnect(&self) {
        self.shared.with_hub(|hub, now| hub.disconnect(self.client, now));
    }
}

impl Drop for HubHandle<'_> {
    fn drop(&mut self) {
        self.disconnect();
    }
}
