//! Logs the rooms' events, and queues them for the program.

use std::collections::VecDeque;
use std::sync::{Condvar, Mutex, PoisonError};
use std::time::Duration;

use sync_core::Point;
use sync_core::wire::Refusal;

use crate::{HubEvent, lock};

/// This holds several seconds of the movements of 1,000 players.
const MAX_BYTES: usize = 32 << 20;
/// This is roughly what an event's ids and their allocations take.
const TEXT_BYTES: usize = 128;

#[derive(Debug, Default)]
struct Queue {
    events: VecDeque<HubEvent>,
    bytes: usize,
    dropped: u64,
}

#[derive(Debug, Default)]
pub(super) struct EventQueue {
    queue: Mutex<Queue>,
    filled: Condvar,
}

impl EventQueue {
    pub fn push(&self, event: HubEvent) {
        log(&event);
        let mut queue = lock(&self.queue);
        if queue.bytes >= MAX_BYTES {
            queue.dropped += 1;
            return;
        }
        queue.bytes += size(&event);
        queue.events.push_back(event);
        self.filled.notify_one();
    }

    pub fn take(&self, timeout: Duration) -> Option<HubEvent> {
        let is_empty = |queue: &mut Queue| queue.events.is_empty() && !timeout.is_zero();
        let waited = self.filled.wait_timeout_while(lock(&self.queue), timeout, is_empty);
        let (mut queue, _) = waited.unwrap_or_else(PoisonError::into_inner);
        queue.events.pop_front().inspect(|event| queue.bytes -= size(event))
    }

    pub fn dropped(&self) -> u64 {
        lock(&self.queue).dropped
    }
}

fn size(event: &HubEvent) -> usize {
    let payload = match event {
        HubEvent::Moved { movement, .. } | HubEvent::Reported { movement, .. } => {
            size_of_val::<[Point]>(movement.points())
        }
        HubEvent::Message { data, .. } | HubEvent::Input { data, .. } => data.len(),
        HubEvent::PropertiesChanged { changes, .. } => changes.size(),
        _ => 0,
    };
    size_of::<HubEvent>() + TEXT_BYTES + payload
}

fn log(event: &HubEvent) {
    match event {
        HubEvent::Joined { client, address, id, room, .. } => {
            tracing::info!(
                client = client.0,
                address = address.map(tracing::field::display),
                id,
                room,
                "joined"
            );
        }
        HubEvent::Left { client, id, room, reason, .. } => {
            tracing::info!(client = client.0, id, room, reason, "left")
        }
        HubEvent::Refused { refusal: Refusal::Stopping, .. } => {}
        HubEvent::Refused { client, refusal: Refusal::Moved, detail, .. } => {
            tracing::info!(client = client.0, detail, "redirected")
        }
        HubEvent::Refused { client, address, refusal, detail } => {
            let address = address.map(tracing::field::display);
            tracing::warn!(client = client.0, address, ?refusal, detail, "sent away");
        }
        _ => {}
    }
}
