//! The hub under its lock, which the connections, the timer and the program's own threads all take.

use std::collections::HashMap;
use std::fmt;
use std::net::SocketAddr;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use sync_core::LocalTime;
use sync_core::wire::{Incoming, Refusal, Transmit};
use sync_tls::Identity;
use tokio::sync::{Notify, watch};
use tokio::time::{Instant, sleep_until};

use super::feed::Feed;
use super::link::Link;
use super::origins::Origins;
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
    links: HashMap<ClientId, Link>,
    /// When the timer is set for.
    alarm: Option<LocalTime>,
}

pub(super) struct Shared {
    core: Mutex<Core>,
    started: Instant,
    alarm_moved: Notify,
    /// Each connection's task holds a receiver, so that a stop can wait for the last.
    phase: watch::Sender<Phase>,
    max_unread_bytes: usize,
    pub handshake_timeout: Duration,
    pub feed: Feed,
    pub identity: Identity,
    pub origins: Origins,
}

impl Shared {
    pub fn new(config: RelayConfig, hooks: Hooks, identity: Identity, origins: Origins) -> Self {
        Self {
            started: Instant::now(),
            alarm_moved: Notify::new(),
            phase: watch::Sender::new(Phase::Serving),
            max_unread_bytes: config.max_unread_bytes as usize,
            handshake_timeout: Duration::from_secs_f64(config.handshake_timeout_ms / 1000.0),
            feed: Feed::default(),
            identity,
            origins,
            core: Mutex::new(Core {
                hub: Hub::with_hooks(config, hooks),
                links: HashMap::new(),
                alarm: None,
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
        RelayStats { dropped_events: self.feed.dropped(), ..self.read_hub(|hub, _| hub.stats()) }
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
        self.pass_on_events(core);
        if core.alarm.is_none_or(|at| at > now + PUBLISH_DELAY_MS) {
            core.alarm = Some(now + PUBLISH_DELAY_MS);
            self.alarm_moved.notify_one();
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
            self.carry_out(core, client, transmit, now);
        }
        self.pass_on_events(core);
        let alarm = core.hub.poll_timeout();
        if std::mem::replace(&mut core.alarm, alarm) != alarm {
            self.alarm_moved.notify_one();
        }
        result
    }

    fn carry_out(&self, core: &mut Core, client: ClientId, transmit: Transmit, now: LocalTime) {
        let Some(link) = core.links.get_mut(&client) else { return };
        match transmit {
            Transmit::Datagram(bytes) => link.send_datagram(bytes),
            Transmit::Stream(bytes) => {
                let keeps_up = link.write(bytes, self.max_unread_bytes, now);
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
                self.pass_on_events(core);
                if let Some(link) = core.links.remove(&client) {
                    link.close();
                }
            }
            _ => {}
        }
    }

    fn pass_on_events(&self, core: &mut Core) {
        while let Some(event) = core.hub.poll_event() {
            if let HubEvent::Refused { client, refusal, detail, .. } = &event
                && let Some(link) = core.links.get_mut(client)
            {
                link.reason = Some((*refusal, detail.clone()));
            }
            self.feed.push(event);
        }
    }

    /// Wakes the hub whenever it asks to be.
    pub async fn keep_time(self: Arc<Self>) {
        loop {
            let alarm = self.lock().alarm;
            let wake = alarm.map(|at| self.started + Duration::from_secs_f64(at.as_millis() / 1000.0));
            tokio::select! {
                () = self.alarm_moved.notified() => {}
                () = sleep_until(wake.unwrap_or(self.started)), if wake.is_some() => self.with_hub(|_, _| ()),
            }
        }
    }

    /// Gives the hub a connection.
    pub fn attach(&self, link: Link, address: SocketAddr) -> Port<'_> {
        let client = self.with_core(|core, now| {
            let client = core.hub.connect(Some(address), now);
            core.hub.limit_datagram_size(client, link.max_datagram_bytes());
            core.links.insert(client, link);
            if self.phase() == Phase::Stopping {
                core.hub.stop(now);
            }
            client
        });
        Port { shared: self, client, _counted: self.phase.subscribe() }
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

/// A connection's way to the hub. However its task ends, the client leaves.
pub(super) struct Port<'a> {
    shared: &'a Shared,
    client: ClientId,
    _counted: watch::Receiver<Phase>,
}

impl Port<'_> {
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

impl Drop for Port<'_> {
    fn drop(&mut self) {
        self.disconnect();
    }
}
