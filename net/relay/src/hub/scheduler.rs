//! Keeps track of the next tick, and of the rooms that may have something to send before it.

use sync_core::LocalTime;

use super::room::Room;

#[derive(Debug)]
pub(super) struct Scheduler {
    interval_ms: f64,
    /// It is `None` while every room is idle.
    pub next_tick: Option<LocalTime>,
    pub rooms_to_flush: Vec<String>,
}

impl Scheduler {
    pub fn new(tick_hz: f64) -> Self {
        Self { interval_ms: 1000.0 / tick_hz, next_tick: None, rooms_to_flush: Vec::new() }
    }

    /// The number of the last tick at or before `now`. Ticks keep to one grid, or each wake from idle would
    /// change the delay that every watcher sees.
    pub fn tick_at(&self, now: LocalTime) -> i64 {
        // The small addition keeps rounding from putting a tick's own time before that tick.
        (now.as_millis() / self.interval_ms + 1e-6).floor() as i64
    }

    /// Call it after anything that may have changed a room.
    pub fn update(&mut self, name: &str, room: &Room, now: LocalTime) {
        if room.members.has_newly_queued() && self.rooms_to_flush.last().is_none_or(|last| last != name) {
            self.rooms_to_flush.push(name.into());
        }
        if room.needs_tick() && self.next_tick.is_none() {
            self.next_tick =
                Some(LocalTime::from_millis((self.tick_at(now) as f64 + 1.0) * self.interval_ms));
        }
    }
}
