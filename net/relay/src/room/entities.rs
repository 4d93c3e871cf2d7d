//! A room's entities, and which of its members is told of each.

use std::collections::{BTreeMap, BTreeSet};

use slab::Slab;
use sync_core::wire::Departure;
use sync_core::wire::internal::{Frame, MessageFrame, Recipient, SeqGate, Slot};
use sync_core::{LocalTime, Movement};

use super::interest::{Interest, Spot, ViewChanges};
use super::members::{MemberKey, Members};
use super::published::Published;
use super::send_queue::{EntityKey, Owed, SendQueue, SharedFrame};
use crate::RelayConfig;
use crate::context::relay_time;
use crate::hooks::Authority;

/// The room has this many entities, and no index for another.
pub(super) struct RoomFull(pub u32);

#[derive(Debug)]
pub(super) struct Entity {
    pub id: String,
    pub owner: Option<MemberKey>,
    pub published: Published,
    slot: Slot,
    join_frame: Vec<u8>,
    /// Present if the server moves it.
    server_seq: Option<SeqGate>,
}

impl Entity {
    /// The member who moves it, and so is not told of it.
    fn sender(&self) -> Option<MemberKey> {
        self.owner.filter(|_| self.server_seq.is_none())
    }

    fn leave_frame(&self, departure: Departure) -> Vec<u8> {
        Frame::Leave { slot: self.slot, departure }.to_stream()
    }

    fn send_join_and_state(&mut self, queue: &mut SendQueue, now: LocalTime) {
        if queue.push_join(self.slot.index as usize, &self.join_frame) {
            self.send_state(queue, now);
        }
    }

    fn send_state(&mut self, queue: &mut SendQueue, now: LocalTime) {
        if let Some(state) = self.published.for_newcomer(now) {
            queue.writer.push(self.slot, state);
        }
    }
}

#[derive(Debug)]
pub(super) struct Entities {
    step: f64,
    history_ms: f64,
    /// Present if there is a view radius.
    interest: Option<Interest>,
    pub members: Members,
    entities: Slab<Entity>,
    generations: Vec<u32>,
    by_id: BTreeMap<String, EntityKey>,
    /// Those that have moved since the last tick, are on a path, or have a resend due. Ticks skip all others.
    active: BTreeSet<EntityKey>,
}

impl Entities {
    pub fn new(config: &RelayConfig) -> Self {
        Self {
            step: config.step,
            history_ms: config.history_ms,
            interest: config.view_radius.map(|radius| Interest::new(radius, config.view_hysteresis)),
            members: Members::default(),
            entities: Slab::new(),
            generations: Vec::new(),
            by_id: BTreeMap::new(),
            active: BTreeSet::new(),
        }
    }

    pub fn len(&self) -> usize {
        self.entities.len()
    }

    pub fn needs_tick(&self) -> bool {
        !self.active.is_empty()
            || self.members.needs_tick()
            || self.interest.as_ref().is_some_and(Interest::has_moved_viewers)
    }

    pub fn check_space(&self) -> Result<(), RoomFull> {
        if self.entities.len() < Slot::COUNT as usize { Ok(()) } else { Err(RoomFull(Slot::COUNT)) }
    }

    pub fn find(&self, id: &str) -> Option<EntityKey> {
        self.by_id.get(id).copied()
    }

    pub fn get(&self, key: EntityKey) -> &Entity {
        &self.entities[key]
    }

    pub fn server_seq(&mut self, key: EntityKey) -> Option<&mut SeqGate> {
        self.entities[key].server_seq.as_mut()
    }

    pub fn owner_of(&self, id: &str) -> Option<MemberKey> {
        self.entities[self.find(id)?].owner
    }

    /// With no view radius, a newcomer is sent every entity and its state.
    pub fn introduce(&mut self, queue: &mut SendQueue, now: LocalTime) {
        if self.interest.is_none() {
            self.by_id.values().for_each(|&key| self.entities[key].send_join_and_state(queue, now));
        }
    }

    /// Call it after the member's entities have been removed.
    pub fn remove_member(&mut self, member: MemberKey) {
        self.members.remove(member);
        self.interest.iter_mut().for_each(|interest| interest.remove_viewer(member));
    }

    pub fn add(
        &mut self,
        id: &str,
        name: Option<&str>,
        owner: Option<MemberKey>,
        authority: Authority,
    ) -> EntityKey {
        let key = self.entities.vacant_key();
        self.generations.resize(self.generations.len().max(key + 1), 0);
        let slot = Slot { index: key as u32, generation: self.generations[key] };
        let join = Frame::Join { slot, id, is_servers: authority == Authority::Server, name }.to_stream();
        self.entities.insert(Entity {
            id: id.to_owned(),
            owner,
            published: Published::new(self.step, self.history_ms),
            slot,
            join_frame: join.clone(),
            server_seq: (authority != Authority::Client).then(SeqGate::default),
        });
        self.by_id.insert(id.to_owned(), key);
        self.write_to_watchers(key, &[], |queue| _ = queue.push_join(key, &join));
        key
    }

    /// Its last movement goes ahead of its leave, on the same stream. Returns its id.
    pub fn remove(&mut self, key: EntityKey) -> String {
        let entity = &mut self.entities[key];
        let (slot, last, leave) =
            (entity.slot, entity.published.resend(), entity.leave_frame(Departure::Gone));
        self.write_to_watchers(key, &[], |queue| {
            last.iter().for_each(|last| queue.push_movement(key, slot, last));
            queue.push_leave(key, &leave);
        });
        self.interest.iter_mut().for_each(|interest| interest.remove_entity(key));
        self.active.remove(&key);
        self.generations[key] = self.generations[key].wrapping_add(1);
        let Entity { id, .. } = self.entities.remove(key);
        self.by_id.remove(&id);
        id
    }

    /// Those who lose sight of the entity by this movement do not learn where it went. Those who gain sight
    /// of it are sent its present state instead.
    pub fn publish(&mut self, key: EntityKey, movement: Movement, now: LocalTime) {
        let (slot, packed) = (self.entities[key].slot, self.entities[key].published.accept(movement, now));
        let newcomers = self.update_watchers(key, now);
        self.write_to_watchers(key, &newcomers, |queue| queue.push_movement(key, slot, &packed));
        self.active.insert(key);
    }

    /// Returns the frame that its watchers share.
    pub fn send_message(&mut self, message: MessageFrame, sender: Option<MemberKey>) -> SharedFrame {
        let frame =
            SharedFrame::from(Frame::Message(MessageFrame { to: Recipient::Room, ..message }).to_stream());
        let write = |queue: &mut SendQueue| queue.push_message(&frame);
        match (message.to, message.t.and(self.find(message.from))) {
            (Recipient::Server, _) => {}
            (Recipient::Player(id), _) => {
                let member = self.owner_of(id).filter(|&member| Some(member) != sender);
                member.into_iter().for_each(|member| self.members.write(member, write));
            }
            // A cue is only for those who have its entity in view.
            (Recipient::Room, Some(entity)) => self.write_to_watchers(entity, sender.as_slice(), write),
            (Recipient::Room, None) => self.members.write_to_all(sender, write),
        }
        frame
    }

    /// An owner does not watch their own entity unless the server moves it. `except` is sorted. With no view
    /// radius it can only be that owner.
    fn write_to_watchers(&mut self, key: EntityKey, except: &[MemberKey], write: impl Fn(&mut SendQueue)) {
        let Some(interest) = &self.interest else {
            return self.members.write_to_all(except.first().copied().or(self.entities[key].sender()), write);
        };
        let watchers = interest.watchers(key).iter().filter(|member| except.binary_search(member).is_err());
        watchers.for_each(|&member| self.members.write(member, &write));
    }

    /// Sends a member as much of what had to wait as their stream can take now.
    pub fn catch_up(&mut self, member: MemberKey, now: LocalTime) {
        self.members.write(member, |queue| {
            while let Some((key, owed)) = queue.take_owed() {
                match owed {
                    Owed::State => self.entities[key].send_state(queue, now),
                    Owed::JoinAndState => self.entities[key].send_join_and_state(queue, now),
                }
            }
            queue.write_due_messages();
        });
    }

    /// Updates the views, and resends final positions.
    pub fn tick(&mut self, now: LocalTime) {
        for key in Vec::from_iter(self.active.iter().copied()) {
            let newcomers = self.update_watchers(key, now);
            let Entity { slot, ref mut published, .. } = self.entities[key];
            let last = published.resend_if_due(now);
            if !published.is_active(now) {
                self.active.remove(&key);
            }
            if let Some(last) = last {
                self.write_to_watchers(key, &newcomers, |queue| queue.push_movement(key, slot, &last));
            }
        }
        while let Some((member, changes)) = self.interest.as_mut().and_then(Interest::update_next_view) {
            self.send_view_changes(&changes, |key| (key, member), now);
        }
    }

    /// Returns those who have the entity in view now, and did not before.
    fn update_watchers(&mut self, key: EntityKey, now: LocalTime) -> Vec<MemberKey> {
        let (Some(interest), entity) = (&mut self.interest, &self.entities[key]) else { return Vec::new() };
        let Some(pose) = entity.published.pose_at(relay_time(now)) else { return Vec::new() };
        let changes = interest.place(Spot {
            key,
            position: pose.position(),
            owner: entity.owner,
            sender: entity.sender(),
        });
        self.send_view_changes(&changes, |member| (key, member), now);
        changes.gained
    }

    fn send_view_changes(
        &mut self,
        changes: &ViewChanges,
        pair: impl Fn(usize) -> (EntityKey, MemberKey),
        now: LocalTime,
    ) {
        for (key, member) in changes.lost.iter().copied().map(&pair) {
            let leave = self.entities[key].leave_frame(Departure::OutOfView);
            self.members.write(member, |queue| queue.push_leave(key, &leave));
        }
        for (key, member) in changes.gained.iter().copied().map(&pair) {
            self.members.write(member, |queue| self.entities[key].send_join_and_state(queue, now));
        }
    }
}
