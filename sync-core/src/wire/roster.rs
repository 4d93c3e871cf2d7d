//! Who is in a room, who hosts it, and all properties. The relay and each client keep a copy.

use std::collections::BTreeMap;

use super::batch::Slot;
use super::frame::Frame;
use super::properties::{Properties, PropertyChanges, PropertyError, check_size};
use super::{Event, WireError};
use crate::time::LocalTime;

/// A newcomer is sent the properties of all entities before the welcome, so their sum has a limit too.
const MAX_TOTAL_BYTES: usize = 256 * 1024;

/// One player in a [`Roster`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RosterEntry {
    /// The id of the player's entity.
    pub id: String,
    /// What the player calls themselves. It is not unique, and it is their own text.
    pub name: String,
}

/// The whole room, whatever the view radius: its players, its host, and all properties.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Roster {
    players: Vec<RosterEntry>,
    host: Option<String>,
    /// It is `None` until somebody has set one, which shows a returning client that the room is new.
    room: Option<Properties>,
    entities: BTreeMap<String, Properties>,
    entity_bytes: usize,
}

impl Roster {
    /// Every player, ourselves too, in the order in which they joined.
    pub fn players(&self) -> &[RosterEntry] {
        &self.players
    }

    /// The id of the host, who is the player that has been in the room longest. A client of version 0.1.0
    /// never hosts.
    pub fn host(&self) -> Option<&str> {
        self.host.as_deref()
    }

    /// The room's own properties.
    pub fn room_properties(&self) -> &Properties {
        self.room.as_ref().unwrap_or(Properties::NONE)
    }

    /// The properties of a player or another entity.
    pub fn properties(&self, id: &str) -> &Properties {
        self.entities.get(id).unwrap_or(Properties::NONE)
    }

    pub(super) fn has_had_room_properties(&self) -> bool {
        self.room.is_some()
    }

    /// Applies a frame from the relay, and returns the event for the game, if there is one.
    pub(super) fn read(&mut self, frame: Frame, at: LocalTime) -> Result<Option<Event>, WireError> {
        Ok(match frame {
            // This bounds the memory that a relay can make us use.
            Frame::RosterAdd { .. } if self.players.len() >= Slot::COUNT as usize => {
                return Err(WireError::Invalid { field: "number of players" });
            }
            Frame::RosterAdd { id, name } => {
                self.add(id, name);
                Some(Event::RosterChanged { at })
            }
            Frame::RosterRemove { id } => self.remove(id).then_some(Event::RosterChanged { at }),
            Frame::Host { id } => {
                self.set_host(Some(id));
                Some(Event::HostChanged { id: id.into(), at })
            }
            Frame::Properties { id, changes } => {
                let changes = PropertyChanges::decode(changes)?;
                self.change(id, &changes).map_err(|_| WireError::Invalid { field: "property" })?;
                Some(Event::PropertiesChanged { id: id.map(Into::into), changes, at })
            }
            _ => None,
        })
    }

    /// What a game that last saw `earlier` must be told after a connection.
    pub(super) fn events_since(&self, earlier: &Self, at: LocalTime) -> Vec<Event> {
        let mut events =
            Vec::from_iter((self.players != earlier.players).then_some(Event::RosterChanged { at }));
        let new_host = self.host.clone().filter(|_| self.host != earlier.host);
        events.extend(new_host.map(|id| Event::HostChanged { id, at }));
        let room = (None, self.room_properties().changes_since(earlier.room_properties()));
        let entities = self
            .entities
            .iter()
            .map(|(id, now)| (Some(id.clone()), now.changes_since(earlier.properties(id))));
        let changed = [room].into_iter().chain(entities).filter(|(_, changes)| !changes.is_empty());
        events.extend(changed.map(|(id, changes)| Event::PropertiesChanged { id, changes, at }));
        events
    }
}

#[doc(hidden)]
impl Roster {
    pub fn add(&mut self, id: &str, name: &str) {
        self.players.push(RosterEntry { id: id.into(), name: name.into() });
    }

    /// Forgets an entity's properties. Returns whether it was a player.
    pub fn remove(&mut self, id: &str) -> bool {
        self.entity_bytes -= self.entities.remove(id).map_or(0, |properties| id.len() + properties.size());
        self.players.extract_if(.., |player| player.id == id).next().is_some()
    }

    pub fn set_host(&mut self, id: Option<&str>) {
        self.host = id.map(Into::into);
    }

    /// `id` is an entity's, or `None` for the room.
    pub fn change(&mut self, id: Option<&str>, changes: &PropertyChanges) -> Result<(), PropertyError> {
        let Some(id) = id else {
            changes.check(Properties::MAX_ROOM_BYTES)?;
            return self.room.get_or_insert_default().apply(changes, Properties::MAX_ROOM_BYTES);
        };
        let mut properties = self.properties(id).clone();
        properties.apply(changes, Properties::MAX_ENTITY_BYTES)?;
        let size =
            |properties: &Properties| if properties.is_empty() { 0 } else { id.len() + properties.size() };
        let total = self.entity_bytes + size(&properties) - size(self.properties(id));
        check_size(total, MAX_TOTAL_BYTES)?;
        self.entity_bytes = total;
        match properties.is_empty() {
            true => self.entities.remove(id),
            false => self.entities.insert(id.into(), properties),
        };
        Ok(())
    }

    /// The room's properties as they are sent and stored, or `None` if it has never had any.
    pub fn encode_room_properties(&self) -> Option<Vec<u8>> {
        self.room.as_ref().map(|properties| properties.to_changes().encode())
    }

    /// Writes the frames that give a newcomer all of it.
    pub fn write_all(&self, mut write: impl FnMut(Frame)) {
        self.players.iter().for_each(|RosterEntry { id, name }| write(Frame::RosterAdd { id, name }));
        self.host.iter().for_each(|id| write(Frame::Host { id }));
        self.encode_room_properties()
            .iter()
            .for_each(|changes| write(Frame::Properties { id: None, changes }));
        for (id, properties) in &self.entities {
            write(Frame::Properties { id: Some(id), changes: &properties.to_changes().encode() });
        }
    }
}
