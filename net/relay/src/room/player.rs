//! A client that is in a room. It can name only its own entities, so it can move no other.

use std::collections::BTreeMap;
use std::sync::Weak;

use sync_core::wire::internal::{
    Entry, Frame, History, Name, Packed, SeqGate, SeqOrder, Slot, entity_id, remove_forecast, remove_history,
};
use sync_core::wire::{Refusal, WireError};
use sync_core::{DataTime, LocalTime, Movement};

use super::clock::{ClockOffset, STEP_MS};
use super::members::MemberKey;
use super::scene::Scene;
use super::send_queue::EntityKey;
use super::throttle::quiet_allowance;
use crate::admission::{Connection, Ticket};
use crate::context::{Context, Rejection};
use crate::hooks::Authority;
use crate::rate_limit::TokenBucket;
use crate::{HubEvent, MoveRequest};

/// The index that a client uses for its player.
const PLAYER: u32 = 0;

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
    pub connection: Connection,
    pub id: String,
    pub member: MemberKey,
    authority: Authority,
    pub clock: ClockOffset,
    /// By the client's own index.
    owned: BTreeMap<u32, OwnedEntity>,
    pub quiet_allowance: TokenBucket,
    /// The last game message, which lives until every watcher has been sent it, and when it was passed on.
    pub last_message: Option<(Weak<[u8]>, LocalTime)>,
}

impl Player {
    pub fn new(
        connection: Connection,
        ticket: Ticket,
        member: MemberKey,
        scene: &mut Scene,
        now: LocalTime,
    ) -> Self {
        let Ticket { id, name, authority, .. } = ticket;
        let key = scene.entities.add(&id, Some(&name), Some(member), authority);
        Self {
            connection,
            id,
            member,
            authority,
            clock: ClockOffset::default(),
            owned: [(PLAYER, OwnedEntity::new(key, 0))].into(),
            quiet_allowance: quiet_allowance(now),
            last_message: None,
        }
    }

    pub fn spawn(
        &mut self,
        slot: Slot,
        name: &str,
        scene: &mut Scene,
        context: &mut Context,
    ) -> Result<(), Rejection> {
        Name::Entity.check(name)?;
        let (id, limit) = (entity_id(&self.id, name), context.config.max_entities_per_client);
        if self.owned.contains_key(&slot.index) || scene.entities.find(&id).is_some() {
            return Err(WireError::Invalid { field: "entity, whose index or name is in use" }.into());
        }
        if self.owned.len() > limit as usize {
            return Err(Rejection(Refusal::Malformed, format!("over the limit of {limit} entities")));
        }
        let key = scene.spawn(&id, Some(self.member), self.authority, context)?;
        self.owned.insert(slot.index, OwnedEntity::new(key, slot.generation));
        Ok(())
    }

    pub fn remove(&mut self, slot: Slot, scene: &mut Scene, context: &mut Context) {
        let is_match = |owned: &OwnedEntity| slot.index != PLAYER && owned.generation == slot.generation;
        if self.owned.get(&slot.index).is_some_and(is_match)
            && let Some(OwnedEntity { key, .. }) = self.owned.remove(&slot.index)
        {
            scene.remove(key, context);
        }
    }

    pub fn leave(self, reason: String, scene: &mut Scene, context: &mut Context) {
        scene.entities.members.disconnect(self.member);
        for (&index, owned) in self.owned.iter().rev() {
            if index == PLAYER { scene.remove_player(owned.key) } else { scene.remove(owned.key, context) }
        }
        scene.entities.remove_member(self.member);
        let (client, room) = (self.connection.client, scene.name.clone());
        context.report(HubEvent::Left { client, id: self.id, room, reason, t: context.t() });
    }

    pub fn read_entry(
        &mut self,
        entry: Entry,
        scene: &mut Scene,
        context: &mut Context,
    ) -> Result<(), Rejection> {
        // A datagram may overtake an entity's join or trail its leave.
        let owned =
            self.owned.get_mut(&entry.slot.index).filter(|owned| owned.generation == entry.slot.generation);
        let Some(owned) = owned else { return Ok(()) };
        let movement = entry.unpack(context.config.step, &context.config.limits)?;
        Packed::check(&movement, &context.config.limits)?;
        let Some(mut movement) = owned.admit(movement, &mut self.clock, context.now) else { return Ok(()) };
        let (entity, t) = (scene.entities.get(owned.key), History::start_of(&movement, context.t()));
        let position = || entity.published.pose_at(t).map(|pose| pose.position());
        let request = || {
            let gap_ms = entity.published.end().map_or(0.0, |end| (t - end).max(0.0));
            MoveRequest {
                room: &scene.name,
                id: &entity.id,
                movement: &movement,
                t,
                from: position(),
                gap_ms,
            }
        };
        if !context.hooks.allows(request) {
            context.counters.refused_moves.add(1);
            let (id, position) = (&entity.id.clone(), position());
            scene.send_now(self.member, Frame::MoveRefused { id, position }, context);
        } else if self.authority != Authority::Client {
            // A server that checks the points and then publishes this movement must not pass on more.
            remove_forecast(&mut movement);
            remove_history(&mut movement);
            context.report(HubEvent::Reported {
                id: entity.id.clone(),
                room: scene.name.clone(),
                movement,
                t,
            });
        } else {
            if !context.hooks.allows_forecast(request) {
                remove_forecast(&mut movement);
            }
            if context.hooks.validates_moves() {
                entity.published.history.correct_history(&mut movement, t);
            }
            scene.publish(owned.key, movement, context);
        }
        Ok(())
    }
}
