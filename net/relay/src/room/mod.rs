//! One room and its clients, as a state machine with no socket and no clock. Rooms know nothing of each
//! other, so each can run on any thread.

mod clock;
mod entities;
mod flow_control;
mod interest;
mod members;
mod membership;
mod player;
mod publish;
mod published;
mod receive;
mod scene;
mod send_queue;
mod throttle;

use std::collections::BTreeMap;

use player::Player;
pub use publish::PublishError;
use scene::Scene;
use sync_core::LocalTime;
use sync_core::wire::internal::{Capabilities, Frame};
use sync_core::wire::{PropertyChanges, Roster};
use throttle::Throttle;

use crate::ClientId;
use crate::context::Context;

/// A player whose connection has ended, and whose last messages are still on their way.
#[derive(Debug)]
struct Leaving {
    since: LocalTime,
    reason: String,
}

/// This room's shares of the relay's statistics.
#[derive(Debug, Default)]
struct Reported {
    players: usize,
    entities: usize,
    queued_bytes: usize,
}

#[derive(Debug)]
pub(crate) struct Room {
    scene: Scene,
    players: BTreeMap<ClientId, Player>,
    leaving: BTreeMap<ClientId, Leaving>,
    throttle: Throttle,
    /// The clients that are over `max_unread_bytes`, and since when.
    behind_since: BTreeMap<ClientId, LocalTime>,
    /// It is `None` while the room is idle.
    next_tick: Option<LocalTime>,
    reported: Reported,
}

impl Room {
    pub fn new(name: &str, context: &Context) -> Self {
        Self {
            scene: Scene::new(name, context.config),
            players: BTreeMap::new(),
            leaving: BTreeMap::new(),
            throttle: Throttle::new(context.config.min_message_bytes_per_second, context.now),
            behind_since: BTreeMap::new(),
            next_tick: None,
            reported: Reported::default(),
        }
    }

    /// Every player has an entity, so a room with no entities has no players either.
    pub fn is_empty(&self) -> bool {
        self.scene.entities.len() == 0
    }

    pub fn roster(&self) -> &Roster {
        &self.scene.roster
    }

    /// It changes whenever the players or the room's properties do.
    pub fn revision(&self) -> u64 {
        self.scene.revision
    }

    /// When to call [`poll`](Self::poll) even if nothing arrives.
    pub fn next_tick(&self) -> Option<LocalTime> {
        self.next_tick
    }

    /// Every call that changes the room goes through here, which then brings the statistics and the next
    /// tick up to date.
    pub fn change<T>(&mut self, context: &mut Context, call: impl FnOnce(&mut Self, &mut Context) -> T) -> T {
        let (result, counters) = (call(self, context), context.counters);
        counters.players.update(&mut self.reported.players, self.players.len());
        counters.entities.update(&mut self.reported.entities, self.scene.entities.len());
        if self.is_empty() {
            counters.queued_bytes.update(&mut self.reported.queued_bytes, 0);
        }
        let needs_tick =
            self.scene.entities.needs_tick() || self.throttle.bytes() > 0 || !self.leaving.is_empty();
        if needs_tick && self.next_tick.is_none() {
            self.next_tick = Some(tick_after(context));
        }
        result
    }

    /// Sends what may go at once, and everything else if a tick is due.
    pub fn poll(&mut self, context: &mut Context) {
        let tick = tick_number(context);
        if self.next_tick.take_if(|at| *at <= context.now).is_none() {
            return self.scene.entities.members.flush_newly_queued(tick, &mut context.output.outbox);
        }
        self.tick_queues(context);
        self.remove_those_who_have_left(context);
        self.scene.entities.tick(context.now);
        self.scene.entities.members.flush_all(tick, &mut context.output.outbox);

        let queues = || self.scene.entities.members.queues().map(|(_, queue)| queue);
        let queued = self.throttle.bytes() + queues().map(|queue| queue.unread_bytes()).sum::<usize>();
        context.counters.queued_bytes.update(&mut self.reported.queued_bytes, queued);
        self.next_tick =
            (queued > 0 || queues().any(|queue| queue.has_backlog())).then(|| tick_after(context));
    }

    pub fn limit_datagram_size(&mut self, client: ClientId, bytes: usize) {
        if let Some(player) = self.players.get(&client) {
            self.scene.entities.members.write(player.member, |queue| queue.writer.limit_datagram_size(bytes));
        }
    }

    /// Sends one client a frame at once.
    pub fn send_to(&mut self, client: ClientId, frame: Frame, context: &mut Context) {
        if let Some(player) = self.players.get(&client) {
            self.scene.send_now(player.member, frame, context);
        }
    }

    /// The same for every client that has the capability.
    pub fn send_to_all(&mut self, capability: Capabilities, frame: Frame, context: &mut Context) {
        for player in self.players.values() {
            if self.scene.entities.members.get(player.member).capabilities.has(capability) {
                self.scene.send_now(player.member, frame, context);
            }
        }
    }

    /// Gives a room that has come from another relay the properties that it had there.
    pub fn restore_properties(&mut self, properties: &PropertyChanges, context: &mut Context) {
        if self.roster().encode_room_properties().is_none() {
            // They were within the limits when they were stored.
            _ = self.scene.set_properties(None, properties, context);
        }
    }
}

/// The number of the last tick at or before now. Ticks keep to one grid, or each wake from idle would change
/// the delay that every watcher sees.
fn tick_number(context: &Context) -> i64 {
    // The small addition keeps rounding from putting a tick's own time before that tick.
    (context.now.as_millis() / (1000.0 / context.config.tick_hz) + 1e-6).floor() as i64
}

fn tick_after(context: &Context) -> LocalTime {
    LocalTime::from_millis((tick_number(context) as f64 + 1.0) * (1000.0 / context.config.tick_hz))
}
