//! The properties that this client sets. They outlive a connection, and each new one is told of them.

use std::collections::BTreeMap;

use super::{Session, State};
use crate::wire::batch_writer::BatchWriter;
use crate::wire::frame::Frame;
use crate::wire::names::Name;
use crate::wire::{Properties, PropertyChanges, Roster, SendError};

#[derive(Debug, Default)]
pub(super) struct OwnProperties {
    /// By the entity's name, which is empty for the player.
    entities: BTreeMap<String, Properties>,
    /// Changes to the room that were made with no connection.
    room: PropertyChanges,
}

impl OwnProperties {
    pub fn remove(&mut self, entity: &str) {
        if !entity.is_empty() {
            self.entities.remove(entity);
        }
    }

    /// Sends all properties of an entity that the relay has just been told of.
    pub fn send_entity(&self, entity: &str, writer: &mut BatchWriter) {
        if let Some(properties) = self.entities.get(entity) {
            send(writer, Some(entity), &properties.to_changes());
        }
    }

    /// A room that emptied or was lost with its relay opens again with no properties. The first client to
    /// return then puts back those that it last saw.
    pub fn send_all(&mut self, earlier: &Roster, present: &Roster, writer: &mut BatchWriter) {
        self.entities.keys().for_each(|entity| self.send_entity(entity, writer));
        if !present.has_had_room_properties() {
            send(writer, None, &earlier.room_properties().to_changes());
        }
        send(writer, None, &std::mem::take(&mut self.room));
    }
}

fn send(writer: &mut BatchWriter, id: Option<&str>, changes: &PropertyChanges) {
    if !changes.is_empty() {
        writer.push_frame(Frame::Properties { id, changes: &changes.encode() });
    }
}

impl Session {
    /// The room's players, its host and all properties. While there is no connection, it is as it last was.
    /// It stays empty with a relay of version 0.1.0.
    pub fn roster(&self) -> &Roster {
        &self.roster
    }

    /// Changes the local player's properties. They show in every [`roster`](Self::roster), ours too, once
    /// the relay has taken them. They are sent again after each reconnection.
    pub fn set_properties(&mut self, changes: &PropertyChanges) -> Result<(), SendError> {
        self.change_entity("", changes)
    }

    /// The same for another entity of ours. If [`send_as`](Self::send_as) has not made it yet, they wait.
    pub fn set_entity_properties(
        &mut self,
        entity: &str,
        changes: &PropertyChanges,
    ) -> Result<(), SendError> {
        Name::Entity.check(entity)?;
        self.local.check_space(entity, self.relay_limits.entities)?;
        self.change_entity(entity, changes)
    }

    fn change_entity(&mut self, entity: &str, changes: &PropertyChanges) -> Result<(), SendError> {
        let properties = self.own_properties.entities.entry(entity.into()).or_default();
        properties.apply(changes, Properties::MAX_ENTITY_BYTES)?;
        if let Some(uplink) = self.state.uplink() {
            send(&mut uplink.writer, Some(entity), changes);
        }
        Ok(())
    }

    /// Changes the room's properties. Any player may, and the last change to reach the relay wins. With no
    /// connection, the changes wait for the next.
    pub fn set_room_properties(&mut self, changes: &PropertyChanges) -> Result<(), SendError> {
        let waiting = self.own_properties.room.clone().then(changes);
        self.roster.room_properties().clone().apply(&waiting, Properties::MAX_ROOM_BYTES)?;
        match &mut self.state {
            State::Open(open) => send(&mut open.uplink.writer, None, changes),
            _ => self.own_properties.room = waiting,
        }
        Ok(())
    }
}
