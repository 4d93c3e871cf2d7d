//! A room's entities, and which of its members is told of each.

use std::collections::BTreeMap;

use slab::Slab;
use sync_core::wire::Departure;
use sync_core::wire::internal::{BatchWriter, Frame, MessageFrame, Recipient, SeqGate, Slot};
use sync_core::{LocalTime, Movement, Vec2};

use super::interest::InterestGrid;
use super::members::{MemberKey, Members, Outbox};
use super::published::Published;
use super::{ClientId, relay_time};
use crate::RelayConfig;
use crate::hooks::Authority;

pub(super) type EntityKey = usize;

/// The room has this many entities, and no index for another.
pub(super) struct RoomFull(pub u32);

#[derive(Debug)]
pub(super) struct Entity {
    pub id: String,
    pub owner: Option<MemberKey>,
    pub published: Published,
    slot: Slot,
    /// Present if the server moves it.
    server_seq: Option<SeqGate>,
    /// With a view radius, these are the members who have it in view, in order.
    watchers: Vec<MemberKey>,
}

impl Entity {
    /// The member who moves it, and so is not told of it.
    fn sender(&self) -> Option<MemberKey> {
        self.owner.filter(|_| self.server_seq.is_none())
    }

    fn join_frame(&self) -> Frame<'_> {
        Frame::Join { slot: self.slot, id: &self.id, is_servers: self.server_seq.is_some() }
    }

    fn send_join_and_state(&mut self, writer: &mut BatchWriter, now: LocalTime) {
        writer.push_frame(self.join_frame());
        if let Some(state) = self.published.for_newcomer(now) {
            writer.push(self.slot, &state);
        }
    }

    fn position(&self, now: LocalTime) -> Option<Vec2> {
        self.published.pose_at(relay_time(now)).map(|pose| pose.position())
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Activity {
    Idle,
    /// Something has changed since the last tick, or an entity is on a path or has a resend due.
    Active,
}

#[derive(Debug)]
pub(super) struct Room {
    step: f64,
    history_ms: f64,
    /// Present if there is a view radius.
    grid: Option<InterestGrid>,
    pub members: Members,
    entities: Slab<Entity>,
    generations: Vec<u32>,
    by_id: BTreeMap<String, EntityKey>,
    activity: Activity,
}

impl Room {
    pub fn new(config: &RelayConfig) -> Self {
        Self {
            step: config.step,
            history_ms: config.history_ms,
            grid: config.view_radius.map(|radius| InterestGrid::new(radius, config.view_hysteresis)),
            members: Members::default(),
            entities: Slab::new(),
            generations: Vec::new(),
            by_id: BTreeMap::new(),
            activity: Activity::Idle,
        }
    }

    /// Every member has an entity, so a room with no entities has no members either.
    pub fn entity_count(&self) -> usize {
        self.entities.len()
    }

    pub fn needs_tick(&self) -> bool {
        self.activity == Activity::Active
    }

    pub fn check_space(&self) -> Result<(), RoomFull> {
        if self.entities.len() < Slot::COUNT as usize { Ok(()) } else { Err(RoomFull(Slot::COUNT)) }
    }

    pub fn find(&self, id: &str) -> Option<EntityKey> {
        self.by_id.get(id).copied()
    }

    pub fn entity(&self, key: EntityKey) -> &Entity {
        &self.entities[key]
    }

    pub fn server_seq(&mut self, key: EntityKey) -> Option<&mut SeqGate> {
        self.entities[key].server_seq.as_mut()
    }

    fn owner_of(&self, id: &str) -> Option<MemberKey> {
        self.entities[self.find(id)?].owner
    }

    pub fn client_of(&self, id: &str) -> Option<ClientId> {
        Some(self.members.client(self.owner_of(id)?))
    }

    /// With no view radius, the newcomer is sent every entity and its state at once.
    pub fn join(
        &mut self,
        client: ClientId,
        mut writer: BatchWriter,
        now: LocalTime,
        outbox: &mut Outbox,
    ) -> MemberKey {
        if self.grid.is_none() {
            self.by_id.values().for_each(|&key| self.entities[key].send_join_and_state(&mut writer, now));
        }
        let member = self.members.add(client, writer);
        self.members.flush_now(member, outbox);
        member
    }

    pub fn leave(&mut self, member: MemberKey) {
        self.members.remove(member);
        if let Some(grid) = &mut self.grid {
            grid.remove_viewer(member);
            self.entities.iter_mut().for_each(|(_, entity)| entity.watchers.retain(|&key| key != member));
        }
    }

    pub fn add(&mut self, id: &str, owner: Option<MemberKey>, authority: Authority) -> EntityKey {
        let key = self.entities.vacant_key();
        self.generations.resize(self.generations.len().max(key + 1), 0);
        let entity = self.entities.vacant_entry().insert(Entity {
            id: id.to_owned(),
            owner,
            published: Published::new(self.step, self.history_ms),
            slot: Slot { index: key as u32, generation: self.generations[key] },
            server_seq: (authority == Authority::Server).then(SeqGate::default),
            watchers: Vec::new(),
        });
        let join = entity.join_frame().to_stream();
        self.by_id.insert(id.to_owned(), key);
        self.write_to_watchers(key, None, |writer| writer.push_encoded(&join));
        key
    }

    /// Its last movement goes ahead of its leave, on the same stream. Returns its id.
    pub fn remove(&mut self, key: EntityKey) -> String {
        let (slot, last) = (self.entities[key].slot, self.entities[key].published.resend());
        let leave = Frame::Leave { slot, departure: Departure::Gone }.to_stream();
        self.write_to_watchers(key, None, |writer| {
            last.iter().for_each(|last| writer.push(slot, last));
            writer.push_encoded(&leave);
        });
        self.generations[key] = self.generations[key].wrapping_add(1);
        let Entity { id, .. } = self.entities.remove(key);
        self.by_id.remove(&id);
        id
    }

    /// Those who lose sight of the entity by this movement do not learn where it went. Those who gain sight
    /// of it are sent its present state instead.
    pub fn publish(&mut self, key: EntityKey, movement: Movement, now: LocalTime) {
        let (slot, packed) = (self.entities[key].slot, self.entities[key].published.accept(movement, now));
        let entering = self.drop_distant_watchers(key, now);
        self.write_to_watchers(key, None, |writer| writer.push(slot, &packed));
        self.add_watchers(key, entering, now);
    }

    pub fn send_message(&mut self, message: MessageFrame, sender: Option<MemberKey>) {
        let frame = Frame::Message(MessageFrame { to: Recipient::Room, ..message }).to_stream();
        let write = |writer: &mut BatchWriter| writer.push_encoded(&frame);
        match (message.to, message.t.and(self.find(message.from))) {
            (Recipient::Server, _) => return,
            (Recipient::Player(id), _) => {
                let member = self.owner_of(id).filter(|&member| Some(member) != sender);
                member.into_iter().for_each(|member| write(self.members.writer(member)));
            }
            // A cue is only for those who have its entity in view.
            (Recipient::Room, Some(entity)) => self.write_to_watchers(entity, sender, write),
            (Recipient::Room, None) => self.members.write_to_all(sender, write),
        }
        self.activity = Activity::Active;
    }

    /// An owner does not watch their own entity unless the server moves it. `except` leaves them out even then.
    fn write_to_watchers(
        &mut self,
        key: EntityKey,
        except: Option<MemberKey>,
        write: impl Fn(&mut BatchWriter),
    ) {
        let entity = &self.entities[key];
        if self.grid.is_some() {
            let watchers = entity.watchers.iter().filter(|&&member| Some(member) != except);
            watchers.for_each(|&member| write(self.members.writer(member)));
        } else {
            self.members.write_to_all(except.or(entity.sender()), write);
        }
        self.activity = Activity::Active;
    }

    /// Updates the views, resends final positions, and sends everything that has waited for this tick.
    pub fn tick(&mut self, tick: i64, now: LocalTime, outbox: &mut Outbox) {
        if !self.needs_tick() {
            return;
        }
        if let Some(grid) = &mut self.grid {
            let entities = self.entities.iter().map(|(_, entity)| entity);
            grid.set_viewpoints(entities.filter_map(|entity| entity.owner.zip(entity.position(now))));
        }
        for key in Vec::from_iter(self.entities.iter().map(|(key, _)| key)) {
            let entering = self.drop_distant_watchers(key, now);
            let entity = &mut self.entities[key];
            if let (slot, Some(last)) = (entity.slot, entity.published.resend_if_due(now)) {
                self.write_to_watchers(key, None, |writer| writer.push(slot, &last));
            }
            self.add_watchers(key, entering, now);
        }
        self.members.flush_all(tick, outbox);
        let is_active = self.entities.iter().any(|(_, entity)| entity.published.is_active(now));
        self.activity = if is_active { Activity::Active } else { Activity::Idle };
    }

    /// Sends a leave to those who no longer have the entity in view. Returns those who now have it in view
    /// and did not before.
    fn drop_distant_watchers(&mut self, key: EntityKey, now: LocalTime) -> Vec<MemberKey> {
        let entity = &mut self.entities[key];
        let Some(grid) = &mut self.grid else { return Vec::new() };
        let Some(position) = entity.position(now) else { return Vec::new() };
        let viewers = grid.viewers_of(position, &entity.watchers, entity.sender());
        if viewers == entity.watchers {
            return Vec::new();
        }
        let leave = Frame::Leave { slot: entity.slot, departure: Departure::OutOfView };
        for member in entity.watchers.extract_if(.., |member| viewers.binary_search(member).is_err()) {
            self.members.writer(member).push_frame(leave);
        }
        viewers.iter().copied().filter(|member| entity.watchers.binary_search(member).is_err()).collect()
    }

    fn add_watchers(&mut self, key: EntityKey, members: Vec<MemberKey>, now: LocalTime) {
        let entity = &mut self.entities[key];
        for member in members {
            entity.send_join_and_state(self.members.writer(member), now);
            entity.watchers.insert(entity.watchers.partition_point(|&other| other < member), member);
        }
    }
}
