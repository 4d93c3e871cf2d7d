//! Slows down loud senders while someone in the room cannot keep up with the game messages.
//!
//! Their messages are held here, in order, and are released in turns. A quiet sender is never held.

use std::collections::{BTreeMap, VecDeque};

use sync_core::LocalTime;

use super::send_queue::MESSAGE_OVERHEAD_BYTES;
use crate::ClientId;
use crate::rate_limit::TokenBucket;

/// This much a second is always passed on at once. It is about ten small cues.
const QUIET_BYTES_PER_SECOND: u32 = 1 << 10;
/// The guaranteed rate can be saved up for this long, which is several ticks.
const FLOOR_BURST_MS: f64 = 250.0;
/// The notice also shows a client whose pings are stuck behind its own messages that the relay is alive.
const NOTICE_INTERVAL_MS: f64 = 500.0;

pub(super) fn quiet_allowance(now: LocalTime) -> TokenBucket {
    TokenBucket::new(QUIET_BYTES_PER_SECOND, 1000.0, now)
}

pub(super) fn cost(frame: &[u8]) -> usize {
    frame.len() + MESSAGE_OVERHEAD_BYTES
}

#[derive(Debug)]
struct Held {
    frames: VecDeque<Vec<u8>>,
    bytes: usize,
    notices: u32,
    since: LocalTime,
}

/// A frame whose turn has come.
pub(super) struct Released {
    pub sender: ClientId,
    pub frame: Vec<u8>,
    /// Whether it was the last, of a sender who had been told that it was held.
    pub ends_notices: bool,
}

#[derive(Debug)]
pub(super) struct Throttle {
    held: BTreeMap<ClientId, Held>,
    turns: VecDeque<ClientId>,
    bytes: usize,
    /// What all loud senders together may pass on however slow a watcher is. Without it, one watcher could
    /// silence the room by not reading.
    floor: TokenBucket,
}

impl Throttle {
    pub fn new(min_bytes_per_second: u32, now: LocalTime) -> Self {
        let floor = TokenBucket::new(min_bytes_per_second, FLOOR_BURST_MS, now);
        Self { held: BTreeMap::new(), turns: VecDeque::new(), bytes: 0, floor }
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn bytes_of(&self, sender: ClientId) -> usize {
        self.held.get(&sender).map_or(0, |held| held.bytes)
    }

    pub fn hold(&mut self, sender: ClientId, frame: Vec<u8>, now: LocalTime) {
        let held = self.held.entry(sender).or_insert_with(|| {
            self.turns.push_back(sender);
            Held { frames: VecDeque::new(), bytes: 0, notices: 0, since: now }
        });
        held.bytes += cost(&frame);
        self.bytes += cost(&frame);
        held.frames.push_back(frame);
    }

    pub fn release(&mut self, is_congested: impl FnOnce() -> bool, now: LocalTime) -> Option<Released> {
        let sender = *self.turns.front()?;
        let uses_floor = is_congested();
        if uses_floor && !self.floor.has(0, now) {
            return None;
        }
        let held = self.held.get_mut(&sender)?;
        let frame = held.frames.pop_front()?;
        held.bytes -= cost(&frame);
        self.bytes -= cost(&frame);
        self.floor.spend(if uses_floor { cost(&frame) } else { 0 });
        let ends_notices = held.frames.is_empty() && held.notices > 0;
        if held.frames.is_empty() {
            self.held.remove(&sender);
            self.turns.pop_front();
        } else {
            self.turns.rotate_left(1);
        }
        Some(Released { sender, frame, ends_notices })
    }

    pub fn discard(&mut self, sender: ClientId) {
        if let Some(held) = self.held.remove(&sender) {
            self.bytes -= held.bytes;
            self.turns.retain(|&other| other != sender);
        }
    }

    /// The senders that are to be told that they are held, with their bytes and how often they were told before.
    pub fn due_notices(&mut self, now: LocalTime) -> impl Iterator<Item = (ClientId, usize, u32)> {
        self.held.iter_mut().filter_map(move |(&sender, held)| {
            (now - held.since >= f64::from(held.notices) * NOTICE_INTERVAL_MS).then(|| {
                held.notices += 1;
                (sender, held.bytes, held.notices - 1)
            })
        })
    }
}
