//! A client that is in a room. It can name only its own entities, so it can move no other.

use std::collections::BTreeMap;

use sync_core::wire::internal::{
    Entry, Frame, History, MessageFrame, Name, Packed, SeqGate, SeqOrder, Slot, entity_id, remove_forecast,
    remove_history,
};
use sync_core::wire::{Refusal, WireError};
use sync_core::{DataTime, LocalTime, MessageError, Movement};

use super::clock::{ClockOffset, STEP_MS};
use super::members::MemberKey;
use super::room::{EntityKey, Room};
use super::{ClientId, HubEvent, Output, Rejection, relay_time};
use crate::hooks::Authority;
use crate::{Hooks, MoveRequest, RelayConfig};

/// The index that a client uses for its player.
const PLAYER: u32 = 0;

/// Everything that handling one frame may use.
pub(super) struct Context<'a> {
    pub room: &'a mut Room,
    pub config: &'a RelayConfig,
    pub hooks: &'a mut Hooks,
    pub output: &'a mut Output,
    pub now: LocalTime,
}

impl Context<'_> {
    /// Sends the room a movement that is on the relay's clock.
    pub fn publish(&mut self, room_name: &str, key: EntityKey, movement: Movement) {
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
        self.room.publish(key, movement, self.now);
    }
}

#[derive(Debug)]
struct OwnedEntity {
    key: EntityKey,
    generation: u32,
    seq: SeqGate,
    /// On the client's clock.
    last_t: Option<DataTime>,
}

impl OwnedEntity {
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
    authority: Authority,
    clock: ClockOffset,
    /// By the client's own index.
    owned: BTreeMap<u32, OwnedEntity>,
}

impl Player {
    pub fn new(
        client: ClientId,
        id: String,
        room_name: String,
        member: MemberKey,
        authority: Authority,
        room: &mut Room,
    ) -> Self {
        let own = OwnedEntity::new(room.add(&id, Some(member), authority), 0);
        Self {
            client,
            id,
            room: room_name,
            member,
            authority,
            clock: ClockOffset::default(),
            owned: [(PLAYER, own)].into(),
        }
    }

    pub fn spawn(&mut self, slot: Slot, name: &str, context: &mut Context) -> Result<(), Rejection> {
        Name::Entity.check(name)?;
        let (id, limit) = (entity_id(&self.id, name), context.config.max_entities_per_client);
        if self.owned.contains_key(&slot.index) || context.room.find(&id).is_some() {
            return Err(WireError::Invalid { field: "entity, whose index or name is in use" }.into());
        }
        if self.owned.len() > limit as usize {
            return Err(Rejection(Refusal::Malformed, format!("over the limit of {limit} entities")));
        }
        context.room.check_space()?;
        let key = context.room.add(&id, Some(self.member), self.authority);
        self.owned.insert(slot.index, OwnedEntity::new(key, slot.generation));
        context.output.events.push_back(HubEvent::Spawned {
            id,
            room: self.room.clone(),
            t: relay_time(context.now),
        });
        Ok(())
    }

    pub fn remove(&mut self, slot: Slot, context: &mut Context) {
        let is_match = |owned: &OwnedEntity| slot.index != PLAYER && owned.generation == slot.generation;
        if self.owned.get(&slot.index).is_some_and(is_match)
            && let Some(OwnedEntity { key, .. }) = self.owned.remove(&slot.index)
        {
            let (id, room) = (context.room.remove(key), self.room.clone());
            context.output.events.push_back(HubEvent::Removed { id, room, t: relay_time(context.now) });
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

    pub fn read_entry(&mut self, entry: Entry, context: &mut Context) -> Result<(), Rejection> {
        // A datagram may overtake an entity's join or trail its leave.
        let owned =
            self.owned.get_mut(&entry.slot.index).filter(|owned| owned.generation == entry.slot.generation);
        let Some(owned) = owned else { return Ok(()) };
        let movement = entry.unpack(context.config.step, &context.config.limits)?;
        Packed::check(&movement, &context.config.limits)?;
        let Some(mut movement) = owned.admit(movement, &mut self.clock, context.now) else { return Ok(()) };
        let (entity, t) =
            (context.room.entity(owned.key), History::start_of(&movement, relay_time(context.now)));
        let position = || entity.published.pose_at(t).map(|pose| pose.position());
        let request = || {
            let gap_ms = entity.published.end().map_or(0.0, |end| (t - end).max(0.0));
            MoveRequest { room: &self.room, id: &entity.id, movement: &movement, t, from: position(), gap_ms }
        };
        if !context.hooks.allows(request) {
            context.output.counts.refused_moves += 1;
            context.output.send(self.client, Frame::MoveRefused { id: &entity.id, position: position() });
        } else if self.authority == Authority::Server {
            // A server that checks the points and then publishes this movement must not pass on more.
            remove_forecast(&mut movement);
            remove_history(&mut movement);
            let (id, room) = (entity.id.clone(), self.room.clone());
            context.output.events.push_back(HubEvent::Reported { id, room, movement, t });
        } else {
            if !context.hooks.allows_forecast(request) {
                remove_forecast(&mut movement);
            }
            if context.hooks.validates_moves() {
                entity.published.history.correct_history(&mut movement, t);
            }
            context.publish(&self.room, owned.key, movement);
        }
        Ok(())
    }

    pub fn read_message(&mut self, frame: MessageFrame, context: &mut Context) -> Result<(), Rejection> {
        let (got, limit) = (frame.data.len(), context.config.max_game_message_bytes as usize);
        if got > limit {
            return Err(MessageError::TooManyBytes { got, limit }.into());
        }
        // Nobody draws an entity that has not moved yet or is gone, so its message comes from its player.
        let id = Some(entity_id(&self.id, frame.from)).filter(|id| context.room.find(id).is_some());
        let (id, present) = (id.unwrap_or_else(|| self.id.clone()), relay_time(context.now));
        let t = frame.t.map(|t| self.clock.to_relay_time(t).unwrap_or(present));
        context.room.send_message(MessageFrame { from: &id, t, ..frame }, Some(self.member));
        context.output.counts.game_messages += 1;
        let (room, data) = (self.room.clone(), frame.data.into());
        context.output.events.push_back(HubEvent::Message { id, room, data, t: t.unwrap_or(present) });
        Ok(())
    }
}
