//! The entities that this client moves. They outlive a connection, and each new one is told of them.

use super::connection::Uplink;
use crate::protocol::Movement;
use crate::time::LocalTime;
use crate::wire::batch::Slot;
use crate::wire::frame::Frame;
use crate::wire::last_movement::LastMovement;
use crate::wire::movement::Packed;
use crate::wire::{Departure, SendError};

#[derive(Debug)]
struct Entity {
    /// Empty for the player.
    name: String,
    slot: Slot,
    last: LastMovement,
}

impl Entity {
    /// The movement goes on the stream too, since a datagram could overtake the join.
    fn join(&mut self, movement: &Movement, uplink: &mut Uplink) {
        if !self.name.is_empty() {
            uplink.writer.push_frame(Frame::Join {
                slot: self.slot,
                id: &self.name,
                is_servers: false,
                name: None,
            });
        }
        uplink.writer.push(self.slot, &Packed::new(movement, uplink.step).reliably());
        self.last.cancel_resend();
    }

    fn resend(&mut self, uplink: &mut Uplink) {
        if let Some(packed) = self.last.take_resend(uplink.step) {
            uplink.writer.push(self.slot, &packed);
        }
    }
}

#[derive(Debug, Default)]
pub(super) struct LocalEntities {
    entities: Vec<Entity>,
    /// No index is used twice, so a late datagram cannot move the wrong entity.
    last_index: u32,
}

impl LocalEntities {
    /// Sends a movement, or only remembers it while there is no connection.
    pub fn send(&mut self, name: &str, movement: &Movement, uplink: Option<&mut Uplink>, now: LocalTime) {
        let Some(entity) = self.entities.iter_mut().find(|entity| entity.name == name) else {
            self.last_index = self.last_index.checked_add(1).unwrap_or(1);
            let slot = Slot { index: if name.is_empty() { 0 } else { self.last_index }, generation: 0 };
            let mut entity = Entity { name: name.to_owned(), slot, last: LastMovement::default() };
            entity.last.replace(movement.clone(), now);
            if let Some(uplink) = uplink {
                entity.join(movement, uplink);
            }
            return self.entities.push(entity);
        };
        entity.last.replace(movement.clone(), now);
        if let Some(uplink) = uplink {
            let packed = Packed::new(movement, uplink.step);
            uplink.writer.push(entity.slot, &packed);
            if !uplink.writer.fits_datagram(&packed) {
                entity.last.cancel_resend();
            }
        }
    }

    pub fn contains(&self, name: &str) -> bool {
        self.entities.iter().any(|entity| entity.name == name)
    }

    pub fn check_space(&self, name: &str, limit: usize) -> Result<(), SendError> {
        let others = self.entities.iter().filter(|entity| !entity.name.is_empty() && entity.name != name);
        if others.count() < limit { Ok(()) } else { Err(SendError::TooManyEntities { limit }) }
    }

    pub fn remove(&mut self, name: &str, uplink: Option<&mut Uplink>) {
        let removed = self.entities.extract_if(.., |entity| !name.is_empty() && entity.name == name).next();
        if let (Some(mut entity), Some(uplink)) = (removed, uplink) {
            entity.resend(uplink);
            uplink.writer.push_frame(Frame::Leave { slot: entity.slot, departure: Departure::Gone });
        }
    }

    /// Tells a new connection of every entity, and where it is by now.
    pub fn join_all(&mut self, uplink: &mut Uplink, now: LocalTime) {
        for entity in &mut self.entities {
            if let Some(movement) = entity.last.as_of(now) {
                entity.join(&movement, uplink);
            }
        }
    }

    pub fn resend_times(&self) -> impl Iterator<Item = LocalTime> {
        self.entities.iter().filter_map(|entity| entity.last.resend_at())
    }

    pub fn resend_due(&mut self, uplink: &mut Uplink, now: LocalTime) {
        let is_due = |entity: &&mut Entity| entity.last.resend_at().is_some_and(|at| at <= now);
        self.entities.iter_mut().filter(is_due).for_each(|entity| entity.resend(uplink));
    }

    pub fn resend_all(&mut self, uplink: &mut Uplink) {
        self.entities.iter_mut().for_each(|entity| entity.resend(uplink));
    }
}
