//! What a room's clients and its server all change: the entities and the roster. Each change is told to the
//! members, and reported to the program.

use sync_core::Movement;
use sync_core::wire::internal::{Capabilities, Frame, History};
use sync_core::wire::{PropertyChanges, PropertyError, Roster};

use super::entities::{Entities, RoomFull};
use super::members::MemberKey;
use super::send_queue::EntityKey;
use crate::context::Context;
use crate::hooks::Authority;
use crate::{HubEvent, RelayConfig};

#[derive(Debug)]
pub(super) struct Scene {
    pub name: String,
    pub entities: Entities,
    pub roster: Roster,
    /// It counts the changes to what a list of rooms shows: the players, and the room's properties.
    pub revision: u64,
}

impl Scene {
    pub fn new(name: &str, config: &RelayConfig) -> Self {
        Self { name: name.into(), entities: Entities::new(config), roster: Roster::default(), revision: 0 }
    }

    pub fn send_now(&mut self, member: MemberKey, frame: Frame, context: &mut Context) {
        self.entities.members.send_now(member, &mut context.output.outbox, |queue| Some(queue.urgent(frame)));
    }

    fn announce(&mut self, frame: Frame) {
        self.entities.members.announce(Capabilities::ROSTER, frame);
    }

    /// Call it before the player is a member, so that they get the whole roster only once.
    pub fn add_to_roster(&mut self, id: &str, name: &str, capabilities: Capabilities) {
        self.roster.add(id, name);
        self.revision += 1;
        self.announce(Frame::RosterAdd { id, name });
        if self.roster.host().is_none() && capabilities.has(Capabilities::ROSTER) {
            self.set_host(Some(id));
        }
    }

    pub fn remove_player(&mut self, key: EntityKey) {
        let id = self.entities.remove(key);
        self.roster.remove(&id);
        self.revision += 1;
        // The new host is named first, so that no client ever has a host who is not in its roster.
        if self.roster.host() == Some(&id) {
            let can_host = |id: &&String| {
                let member = self.entities.owner_of(id).map(|member| self.entities.members.get(member));
                member.is_some_and(|member| {
                    member.is_connected() && member.capabilities.has(Capabilities::ROSTER)
                })
            };
            let next = self.roster.players().iter().map(|player| &player.id).find(can_host).cloned();
            self.set_host(next.as_deref());
        }
        self.announce(Frame::RosterRemove { id: &id });
    }

    fn set_host(&mut self, id: Option<&str>) {
        self.roster.set_host(id);
        id.into_iter().for_each(|id| self.announce(Frame::Host { id }));
    }

    /// Adds an entity that is not a player.
    pub fn spawn(
        &mut self,
        id: &str,
        owner: Option<MemberKey>,
        authority: Authority,
        context: &mut Context,
    ) -> Result<EntityKey, RoomFull> {
        self.entities.check_space()?;
        context.report(HubEvent::Spawned { id: id.into(), room: self.name.clone(), t: context.t() });
        Ok(self.entities.add(id, None, owner, authority))
    }

    /// Removes an entity that is not a player.
    pub fn remove(&mut self, key: EntityKey, context: &mut Context) {
        let id = self.entities.remove(key);
        if !self.roster.properties(&id).is_empty() {
            self.roster.remove(&id);
            self.announce(Frame::RosterRemove { id: &id });
        }
        context.report(HubEvent::Removed { id, room: self.name.clone(), t: context.t() });
    }

    /// Sends the room a movement that is on the relay's clock.
    pub fn publish(&mut self, key: EntityKey, movement: Movement, context: &mut Context) {
        context.counters.moves.add(1);
        if context.config.move_events {
            let (id, t) = (self.entities.get(key).id.clone(), History::start_of(&movement, context.t()));
            context.report(HubEvent::Moved { id, room: self.name.clone(), movement: movement.clone(), t });
        }
        self.entities.publish(key, movement, context.now);
    }

    /// `id` is an entity's, or `None` for the room.
    pub fn set_properties(
        &mut self,
        id: Option<&str>,
        changes: &PropertyChanges,
        context: &mut Context,
    ) -> Result<(), PropertyError> {
        self.roster.change(id, changes)?;
        self.revision += u64::from(id.is_none());
        self.announce(Frame::Properties { id, changes: &changes.encode() });
        let (id, room) = (id.map(Into::into), self.name.clone());
        context.report(HubEvent::PropertiesChanged { id, room, changes: changes.clone(), t: context.t() });
        Ok(())
    }
}
