//! The entities that this client moves. They outlive a connection, and are told to each new one.

use super::connection::Uplink;
use crate::protocol::Movement;
use crate::time::LocalTime;
use crate::wire::batch::Slot;
use crate::wire::frame::Frame;
use crate::wire::latest::Latest;
use crate::wire::movement::Packed;
use crate::wire::settle::Settler;
use crate::wire::{Departure, SendError};

#[derive(Debug)]
struct Entity {
    /// Empty for the player.
    name: String,
    slot: Slot,
    latest: Latest,
    settler: Settler,
}

impl Entity {
    fn declare(&self, uplink: &mut Uplink) {
        if !self.name.is_empty() {
            uplink.writer.push_frame(Frame::Join { slot: self.slot, id: &self.name, is_servers: false });
        }
    }

    fn send_last_word(&mut self, uplink: &mut Uplink) {
        if let Some(packed) = self.settler.take() {
            uplink.writer.push(self.slot, &packed);
        }
    }
}

#[derive(Debug, Default)]
pub(super) struct OwnEntities {
    entities: Vec<Entity>,
    /// No index is used twice, so a late datagram cannot move the wrong entity.
    last_index: u32,
}

impl OwnEntities {
    /// Sends a movement, or only remembers it while there is no connection.
    pub fn send(&mut self, name: &str, movement: &Movement, uplink: Option<&mut Uplink>, now: LocalTime) {
        let latest = Latest { movement: movement.clone(), at: now };
        let Some(entity) = self.entities.iter_mut().find(|entity| entity.name == name) else {
            self.last_index = self.last_index.checked_add(1).unwrap_or(1);
            let slot = Slot { index: if name.is_empty() { 0 } else { self.last_index }, generation: 0 };
            let entity = Entity { name: name.to_owned(), slot, latest, settler: Settler::default() };
            if let Some(uplink) = uplink {
                entity.declare(uplink);
                // A datagram could overtake the declaration.
                uplink.writer.push(slot, &Packed::new(movement, uplink.step).reliably());
            }
            return self.entities.push(entity);
        };
        entity.latest = latest;
        if let Some(uplink) = uplink {
            let packed = Packed::new(movement, uplink.step);
            if uplink.has_datagrams {
                entity.settler.sent(movement, &packed, now);
            }
            uplink.writer.push(entity.slot, &packed);
        }
    }

    pub fn check_space(&self, name: &str, limit: usize) -> Result<(), SendError> {
        let others = self.entities.iter().filter(|entity| !entity.name.is_empty() && entity.name != name);
        if others.count() < limit { Ok(()) } else { Err(SendError::TooManyEntities { limit }) }
    }

    pub fn remove(&mut self, name: &str, uplink: Option<&mut Uplink>) {
        let removed = self.entities.extract_if(.., |entity| !name.is_empty() && entity.name == name).next();
        if let (Some(mut entity), Some(uplink)) = (removed, uplink) {
            entity.send_last_word(uplink);
            uplink.writer.push_frame(Frame::Leave { slot: entity.slot, departure: Departure::Gone });
        }
    }

    /// Tells a new connection of every entity, and where it is by now.
    pub fn introduce(&mut self, uplink: &mut Uplink, now: LocalTime) {
        for entity in &mut self.entities {
            entity.settler = Settler::default();
            entity.declare(uplink);
            if let Some(movement) = entity.latest.as_of(now) {
                uplink.writer.push(entity.slot, &Packed::new(&movement, uplink.step).reliably());
            }
        }
    }

    pub fn settle_times(&self) -> impl Iterator<Item = LocalTime> {
        self.entities.iter().filter_map(|entity| entity.settler.due())
    }

    /// Sends again, reliably, each last word that is due by `now`.
    pub fn settle(&mut self, uplink: &mut Uplink, now: LocalTime) {
        let due = self.entities.iter_mut().filter(|entity| entity.settler.due().is_some_and(|at| at <= now));
        due.for_each(|entity| entity.send_last_word(uplink));
    }

    pub fn settle_all(&mut self, uplink: &mut Uplink) {
        self.entities.iter_mut().for_each(|entity| entity.send_last_word(uplink));
    }
}
