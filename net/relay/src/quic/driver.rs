//! The one task that owns the hub, and gives it connections, bytes and time.

use std::collections::HashMap;
use std::sync::mpsc::SyncSender;
use std::time::Duration;

use quinn::Endpoint;
use sync_core::LocalTime;
use sync_core::wire::{Incoming, Refusal, Transmit};
use tokio::sync::{mpsc, oneshot};
use tokio::time::{Instant, sleep_until, timeout};

use super::connection::{self, FAREWELL, Link, Report};
use crate::{ClientId, Hub, HubEvent};

/// When this many reports wait, connections stop reading and QUIC pushes back.
const MOST_REPORTS: usize = 1024;

pub(super) struct Driver {
    hub: Hub,
    links: HashMap<ClientId, Link>,
    started: Instant,
    events: SyncSender<HubEvent>,
}

impl Driver {
    pub fn new(hub: Hub, events: SyncSender<HubEvent>) -> Self {
        Self { hub, links: HashMap::new(), started: Instant::now(), events }
    }

    fn now(&self) -> LocalTime {
        self.started.elapsed().into()
    }

    pub async fn run(mut self, endpoint: Endpoint, mut stopped: oneshot::Receiver<()>) {
        let (reporter, mut reports) = mpsc::channel(MOST_REPORTS);
        loop {
            let wake = self
                .hub
                .poll_timeout()
                .map(|at| self.started + Duration::from_secs_f64(at.as_millis() / 1000.0));
            tokio::select! {
                Some(incoming) = endpoint.accept() => drop(tokio::spawn(connection::serve(incoming, reporter.clone()))),
                Some(report) = reports.recv() => self.take(report),
                () = sleep_until(wake.unwrap_or(self.started)), if wake.is_some() => {}
                _ = &mut stopped => break,
            }
            self.flush();
        }
        drop(reports);
        for client in Vec::from_iter(self.links.keys().copied()) {
            self.hub.refuse(client, Refusal::Stopping, "it is stopping");
        }
        self.flush();
        _ = timeout(FAREWELL, endpoint.wait_idle()).await;
        endpoint.close(0_u8.into(), b"");
    }

    fn take(&mut self, report: Report) {
        let now = self.now();
        match report {
            Report::Connected(link, name) => {
                let client = self.hub.connect(now);
                self.links.insert(client, link);
                // If the task is gone, the hello never comes and the hub closes it.
                _ = name.send(client);
            }
            Report::Stream(client, bytes) => self.hub.receive(client, Incoming::Stream(&bytes), now),
            Report::Datagram(client, bytes) => self.hub.receive(client, Incoming::Datagram(&bytes), now),
            Report::Ended(client) => self.hub.disconnect(client),
        }
    }

    fn flush(&mut self) {
        let now = self.now();
        while let Some((client, transmit)) = self.hub.poll_transmit(now) {
            let Some(link) = self.links.get(&client) else { continue };
            match transmit {
                Transmit::Datagram(bytes) => link.send_datagram(bytes),
                Transmit::Stream(bytes) => {
                    let keeps_up = link.write(bytes);
                    if !keeps_up {
                        self.hub.refuse(client, Refusal::TooSlow, "the client does not read what it is sent");
                    }
                }
                Transmit::Close => drop(self.links.remove(&client)),
                _ => {}
            }
        }
        while let Some(event) = self.hub.poll_event() {
            _ = self.events.try_send(event);
        }
    }
}
