//! A relay's statistics, which rooms on any thread add to.

use std::sync::atomic::{AtomicU64, Ordering};

use sync_core::wire::{Refusal, Transmit};

/// A relay's statistics. The first five describe the present, and the rest count from its start.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct RelayStats {
    /// Connections, with those that have yet to say hello.
    pub connections: u64,
    /// Those that are in a room.
    pub players: u64,
    /// Rooms.
    pub rooms: u64,
    /// Players and all other entities.
    pub entities: u64,
    /// What is held back from senders or is waiting for slow watchers, as of the last tick.
    pub queued_bytes: u64,
    /// Clients that joined a room.
    pub joins: u64,
    /// Clients that the relay disconnected.
    pub refusals: u64,
    /// Movements that were forwarded to a room.
    pub moves: u64,
    /// Movements that the hook refused.
    pub refused_moves: u64,
    /// Game messages from clients.
    pub game_messages: u64,
    /// Payload, on both channels.
    pub bytes_received: u64,
    /// Payload, on both channels.
    pub bytes_sent: u64,
    /// Events that a [`Relay`](crate::Relay) dropped because too many were waiting.
    pub dropped_events: u64,
}

#[derive(Debug, Default)]
pub(crate) struct Counter(AtomicU64);

impl Counter {
    pub fn get(&self) -> u64 {
        self.0.load(Ordering::Relaxed)
    }

    pub fn add(&self, amount: usize) {
        self.0.fetch_add(amount as u64, Ordering::Relaxed);
    }

    /// Replaces one room's share of a total.
    pub fn update(&self, share: &mut usize, new: usize) {
        if new != *share {
            self.0.fetch_add((new as u64).wrapping_sub(*share as u64), Ordering::Relaxed);
            *share = new;
        }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Counters {
    pub players: Counter,
    pub entities: Counter,
    pub queued_bytes: Counter,
    pub joins: Counter,
    /// By the code of the reason.
    pub refusals: [Counter; Refusal::ALL.len()],
    pub moves: Counter,
    pub refused_moves: Counter,
    pub game_messages: Counter,
    pub bytes_received: Counter,
    bytes_sent: Counter,
}

impl Counters {
    pub fn count_sent(&self, transmit: &Transmit) {
        if let Transmit::Stream(bytes) | Transmit::Datagram(bytes) = transmit {
            self.bytes_sent.add(bytes.len());
        }
    }

    pub fn stats(&self, connections: usize, rooms: usize) -> RelayStats {
        RelayStats {
            connections: connections as u64,
            players: self.players.get(),
            rooms: rooms as u64,
            entities: self.entities.get(),
            queued_bytes: self.queued_bytes.get(),
            joins: self.joins.get(),
            refusals: self.refusals.iter().map(Counter::get).sum(),
            moves: self.moves.get(),
            refused_moves: self.refused_moves.get(),
            game_messages: self.game_messages.get(),
            bytes_received: self.bytes_received.get(),
            bytes_sent: self.bytes_sent.get(),
            dropped_events: 0,
        }
    }
}
