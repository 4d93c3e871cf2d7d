//! A client that is in a room. It can name only its own entities, so it can move no other.

use std::collections::BTreeMap;

use sync_core::wire::internal::{
    Entry, Frame, History, MessageFrame, Name, Packed, SeqGate, SeqOrder, Slot, entity_id,
};
use sync_core::wire::{Refusal, WireError};
use sync_core::{DataTime, LocalTime, MessageError, Movement};

use super::clock::{ClockOffset, STEP_MS};
use super::room::{EntityKey, MemberKey, Room};
use super::{ClientId, Fault, HubEvent, Output, relay_time};
use crate::hooks::Mover;
use crate::{Hooks, MoveRequest, RelayConfig};

/// The index by which a client speaks of its player.
const PLAYER: u32 = 0;

/// All that one frame may touch.
pub(super) struct Scene<'a> {
    pub room: &'a mut Room,
    pub config: &'a RelayConfig,
    pub hooks: &'a mut Hooks,
    pub output: &'a mut Output,
    pub now: LocalTime,
}

impl Scene<'_> {
    /// Shows the room a movement that is on the relay's clock.
    pub fn show(&mut self, room_name: &str, key: EntityKey, movement: Movement) {
        self.output.counts.moves += 1;
        if self.config.move_events {
            let (id, t) =
                (self.room.entity(key).id.clone(), History::start_of(&movement, relay_time(self.now)));
            self.output.events.push_back(HubEvent::Moved {
                id,
                room: room_name.into(),
                movement: movement.clone(),
                t,
            });
        }
        self.room.show(key, movement, self.now);
    }
}

#[derive(Debug)]
struct Owned {
    key: EntityKey,
    generation: u32,
    seq: SeqGate,
    /// On the client's clock.
    last_t: Option<DataTime>,
}

impl Owned {
    fn new(key: EntityKey, generation: u32) -> Self {
        Self { key, generation, seq: SeqGate::default(), last_t: None }
    }

    /// Puts a movement on the relay's clock. Returns `None` if it is stale or empty.
    fn admit(&mut self, movement: Movement, clock: &mut ClockOffset, now: LocalTime) -> Option<Movement> {
        movement.points().first()?;
        let order = self.seq.admit(&movement, now)?;
        let Some(t) = movement.t() else { return Some(movement) };
        if self.last_t.replace(t).is_some_and(|last| t < last - STEP_MS || order == SeqOrder::Restarted) {
            *clock = ClockOffset::default();
        }
        let t = clock.observe(&movement, t, now);
        Some(movement.with_t(t))
    }
}

#[derive(Debug)]
pub(super) struct Player {
    client: ClientId,
    id: String,
    pub room: String,
    pub member: MemberKey,
    mover: Mover,
    clock: ClockOffset,
    /// By the client's own index.
    owned: BTreeMap<u32, Owned>,
}

impl Player {
    pub fn new(
        client: ClientId,
        id: String,
        room_name: String,
        seat: (MemberKey, Mover),
        room: &mut Room,
    ) -> Self {
        let (member, mover) = seat;
        let own = Owned::new(room.add(&id, Some(member), mover), 0);
        Self {
            client,
            id,
            room: room_name,
            member,
            mover,
            clock: ClockOffset::default(),
            owned: [(PLAYER, own)].into(),
        }
    }

    pub fn spawn(&mut self, slot: Slot, name: &str, scene: &mut Scene) -> Result<(), Fault> {
        Name::Entity.check(name)?;
        let (id, limit) = (entity_id(&self.id, name), scene.config.max_entities_per_client);
        if self.owned.contains_key(&slot.index) || scene.room.find(&id).is_some() {
            return Err(WireError::Invalid { field: "entity, whose index or name is in use" }.into());
        }
        if self.owned.len() > limit as usize {
            return Err(Fault(Refusal::Malformed, format!("over the limit of {limit} entities")));
        }
        scene.room.check_space()?;
        let key = scene.room.add(&id, Some(self.member), self.mover);
        self.owned.insert(slot.index, Owned::new(key, slot.generation));
        scene.output.events.push_back(HubEvent::Spawned {
            id,
            room: self.room.clone(),
            t: relay_time(scene.now),
        });
        Ok(())
    }

    pub fn remove(&mut self, slot: Slot, scene: &mut Scene) {
        let is_meant = |owned: &Owned| slot.index != PLAYER && owned.generation == slot.generation;
        if self.owned.get(&slot.index).is_some_and(is_meant)
            && let Some(Owned { key, .. }) = self.owned.remove(&slot.index)
        {
            let (id, room) = (scene.room.remove(key), self.room.clone());
            scene.output.events.push_back(HubEvent::Removed { id, room, t: relay_time(scene.now) });
        }
    }

    pub fn leave(&self, room: &mut Room, output: &mut Output, now: LocalTime) {
        room.leave(self.member);
        for (&index, owned) in self.owned.iter().rev() {
            let (id, room, t) = (room.remove(owned.key), self.room.clone(), relay_time(now));
            output.events.push_back(match index {
                PLAYER => HubEvent::Left { client: self.client, id, room, t },
                _ => HubEvent::Removed { id, room, t },
            });
        }
    }

    pub fn read_entry(&mut self, entry: Entry, scene: &mut Scene) -> Result<(), Fault> {
        // A datagram may overtake an entity's join or trail its leave.
        let owned =
            self.owned.get_mut(&entry.slot.index).filter(|owned| owned.generation == entry.slot.generation);
        let Some(owned) = owned else { return Ok(()) };
        let movement = entry.unpack(scene.config.step, &scene.config.limits)?;
        Packed::check(&movement, &scene.config.limits)?;
        let Some(movement) = owned.admit(movement, &mut self.clock, scene.now) else { return Ok(()) };
        let (entity, t) = (scene.room.entity(owned.key), History::start_of(&movement, relay_time(scene.now)));
        let place = || entity.published.pose_at(t).map(|pose| pose.position());
        let request = || {
            let gap_ms = entity.published.end().map_or(0.0, |end| (t - end).max(0.0));
            MoveRequest { room: &self.room, id: &entity.id, movement: &movement, t, from: place(), gap_ms }
        };
        if !scene.hooks.allows(request) {
            scene.output.counts.refused_moves += 1;
            scene.output.send(self.client, Frame::MoveRefused { id: &entity.id, position: place() });
        } else if self.mover == Mover::Server {
            let (id, room) = (entity.id.clone(), self.room.clone());
            scene.output.events.push_back(HubEvent::Reported { id, room, movement, t });
        } else {
            scene.show(&self.room, owned.key, movement);
        }
        Ok(())
    }

    pub fn read_note(&mut self, note: MessageFrame, scene: &mut Scene) -> Result<(), Fault> {
        let (got, limit) = (note.data.len(), scene.config.max_game_message_bytes as usize);
        if got > limit {
            return Err(MessageError::TooManyBytes { got, limit }.into());
        }
        // An entity that has not moved yet, or is gone, has no picture: its player speaks for it.
        let id = Some(entity_id(&self.id, note.from)).filter(|id| scene.room.find(id).is_some());
        let (id, present) = (id.unwrap_or_else(|| self.id.clone()), relay_time(scene.now));
        let t = note.t.map(|t| self.clock.to_relay_time(t).unwrap_or(present));
        scene.room.tell(MessageFrame { from: &id, t, ..note }, Some(self.member));
        scene.output.counts.game_messages += 1;
        let (room, data) = (self.room.clone(), note.data.into());
        scene.output.events.push_back(HubEvent::Message { id, room, data, t: t.unwrap_or(present) });
        Ok(())
    }
}
