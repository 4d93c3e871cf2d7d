//! The clients who see each other, and what each is sent at a tick.

use std::collections::{BTreeMap, VecDeque};

use slab::Slab;
use sync_core::wire::internal::{BatchWriter, Frame, MessageFrame, Packed, Recipient, SeqGate, Slot};
use sync_core::wire::{Departure, Refusal, Transmit};
use sync_core::{LocalTime, Movement, Vec2};

use super::published::Published;
use super::view::View;
use super::{ClientId, Fault, relay_time};
use crate::RelayConfig;
use crate::hooks::Mover;

pub(super) type Outbox = VecDeque<(ClientId, Transmit)>;
pub(super) type MemberKey = usize;
pub(super) type EntityKey = usize;

/// A room has this many entities, and no index for another.
pub(super) struct RoomFull(pub u32);

impl From<RoomFull> for Fault {
    fn from(RoomFull(limit): RoomFull) -> Self {
        Self(Refusal::Full, format!("the room is at its limit of {limit} entities"))
    }
}

#[derive(Debug)]
struct Member {
    client: ClientId,
    writer: BatchWriter,
    /// How much of this tick's news is from before they joined, and so was in their first look.
    missed: usize,
}

#[derive(Debug)]
pub(super) struct Entity {
    pub id: String,
    pub owner: Option<MemberKey>,
    pub published: Published,
    slot: Slot,
    /// Only if the server moves it.
    server_seq: Option<SeqGate>,
    /// With a view radius, those who have it in view, in order.
    watchers: Vec<MemberKey>,
}

impl Entity {
    /// Nobody is told what they said themselves.
    fn concerns(&self, member: MemberKey) -> bool {
        self.server_seq.is_some() || self.owner != Some(member)
    }

    fn join_frame(&self) -> Frame<'_> {
        Frame::Join { slot: self.slot, id: &self.id, is_servers: self.server_seq.is_some() }
    }

    fn introduce(&mut self, writer: &mut BatchWriter, now: LocalTime) {
        writer.push_frame(self.join_frame());
        if let Some(place) = self.published.for_newcomer(now) {
            writer.push(self.slot, &place);
        }
    }

    fn position(&self, now: LocalTime) -> Option<Vec2> {
        self.published.pose_at(relay_time(now)).map(|pose| pose.position())
    }
}

#[derive(Clone, Copy, Debug)]
enum Hearers {
    All,
    Only(MemberKey),
    Watching(EntityKey),
}

#[derive(Debug)]
enum News {
    Added(EntityKey),
    Moved(EntityKey, Packed),
    Removed(EntityKey),
    Message { to: Hearers, sender: Option<MemberKey>, frame: Vec<u8> },
}

#[derive(Debug)]
pub(super) struct Room {
    step: f64,
    history_ms: f64,
    view: Option<View>,
    members: Slab<Member>,
    /// A removed entity stays until the tick that tells of it.
    entities: Slab<Entity>,
    generations: Vec<u32>,
    present: BTreeMap<String, EntityKey>,
    /// What the next tick forwards, in order of arrival.
    news: Vec<News>,
    /// Entities that were on a path at the last tick, or had a last word to come.
    restless: usize,
}

impl Room {
    pub fn new(config: &RelayConfig) -> Self {
        Self {
            step: config.step,
            history_ms: config.history_ms,
            view: config.view_radius.map(|radius| View::new(radius, config.view_hysteresis)),
            members: Slab::new(),
            entities: Slab::new(),
            generations: Vec::new(),
            present: BTreeMap::new(),
            news: Vec::new(),
            restless: 0,
        }
    }

    pub fn member_count(&self) -> usize {
        self.members.len()
    }

    pub fn entity_count(&self) -> usize {
        self.present.len()
    }

    /// Every member has an entity, so there is no member either.
    pub fn is_empty(&self) -> bool {
        self.present.is_empty()
    }

    pub fn has_work(&self) -> bool {
        !self.news.is_empty() || self.restless > 0
    }

    pub fn check_space(&self) -> Result<(), RoomFull> {
        if self.entities.len() < Slot::COUNT as usize { Ok(()) } else { Err(RoomFull(Slot::COUNT)) }
    }

    pub fn find(&self, id: &str) -> Option<EntityKey> {
        self.present.get(id).copied()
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
        Some(self.members[self.owner_of(id)?].client)
    }

    /// With no view radius, the newcomer is told at once of everyone and where they are.
    pub fn join(
        &mut self,
        client: ClientId,
        mut writer: BatchWriter,
        now: LocalTime,
        outbox: &mut Outbox,
    ) -> MemberKey {
        if self.view.is_none() {
            self.present.values().for_each(|&key| self.entities[key].introduce(&mut writer, now));
            outbox.extend(writer.flush().map(|transmit| (client, transmit)));
        }
        self.members.insert(Member { client, writer, missed: self.news.len() })
    }

    pub fn limit_datagram_size(&mut self, member: MemberKey, bytes: usize) {
        self.members[member].writer.limit_datagram_size(bytes);
    }

    pub fn leave(&mut self, member: MemberKey) {
        self.members.remove(member);
        if self.view.is_some() {
            self.entities.iter_mut().for_each(|(_, entity)| entity.watchers.retain(|&key| key != member));
        }
    }

    pub fn add(&mut self, id: &str, owner: Option<MemberKey>, mover: Mover) -> EntityKey {
        let key = self.entities.vacant_key();
        self.generations.resize(self.generations.len().max(key + 1), 0);
        self.entities.insert(Entity {
            id: id.to_owned(),
            owner,
            published: Published::new(self.step, self.history_ms),
            slot: Slot { index: key as u32, generation: self.generations[key] },
            server_seq: (mover == Mover::Server).then(SeqGate::default),
            watchers: Vec::new(),
        });
        self.present.insert(id.to_owned(), key);
        self.news.push(News::Added(key));
        key
    }

    /// Its last word goes ahead of its leave, on the same stream. Gives its id.
    pub fn remove(&mut self, key: EntityKey) -> String {
        let entity = &mut self.entities[key];
        self.present.remove(&entity.id);
        self.news.extend(entity.published.resend().map(|last_word| News::Moved(key, last_word)));
        self.news.push(News::Removed(key));
        entity.id.clone()
    }

    pub fn show(&mut self, key: EntityKey, movement: Movement, now: LocalTime) {
        self.news.push(News::Moved(key, self.entities[key].published.accept(movement, now)));
    }

    /// A cue is only for those who have its entity in view.
    pub fn tell(&mut self, note: MessageFrame, sender: Option<MemberKey>) {
        let to = match note.to {
            Recipient::Server => None,
            Recipient::Player(id) => self.owner_of(id).map(Hearers::Only),
            Recipient::Room => Some(note.t.and(self.find(note.from)).map_or(Hearers::All, Hearers::Watching)),
        };
        let frame = || Frame::Message(MessageFrame { to: Recipient::Room, ..note }).to_stream();
        self.news.extend(to.map(|to| News::Message { to, sender, frame: frame() }));
    }

    pub fn tick(&mut self, now: LocalTime, outbox: &mut Outbox) {
        if !self.has_work() {
            return;
        }
        self.restless = 0;
        for (key, entity) in &mut self.entities {
            self.news
                .extend(entity.published.resend_if_due(now).map(|last_word| News::Moved(key, last_word)));
            self.restless += usize::from(entity.published.is_active(now));
        }
        // Those who lose sight of an entity do not learn where it went, and those who gain it get no past.
        let sightings = self.update_views(now);
        self.forward_news();
        for (key, watcher) in sightings {
            let entity = &mut self.entities[key];
            entity.introduce(&mut self.members[watcher].writer, now);
            entity.watchers.insert(entity.watchers.partition_point(|&other| other < watcher), watcher);
        }
        for (_, member) in &mut self.members {
            member.missed = 0;
            outbox.extend(member.writer.flush().map(|transmit| (member.client, transmit)));
        }
    }

    /// Tells of those who left a view, and gives those who came into one.
    fn update_views(&mut self, now: LocalTime) -> Vec<(EntityKey, MemberKey)> {
        let Some(view) = &mut self.view else { return Vec::new() };
        let place = |&key: &EntityKey| Some((key, self.entities[key].position(now)?));
        let places = Vec::from_iter(self.present.values().filter_map(place));
        view.set_eyes(places.iter().filter_map(|&(key, place)| Some((self.entities[key].owner?, place))));
        let (mut sightings, mut near) = (Vec::new(), Vec::new());
        for (key, place) in places {
            let entity = &mut self.entities[key];
            view.watchers_of(place, &entity.watchers, &mut near);
            near.retain(|&member| entity.concerns(member));
            if near == entity.watchers {
                continue;
            }
            let leave = Frame::Leave { slot: entity.slot, departure: Departure::OutOfView };
            for member in entity.watchers.extract_if(.., |member| near.binary_search(member).is_err()) {
                self.members[member].writer.push_frame(leave);
            }
            let newly = near.iter().filter(|member| entity.watchers.binary_search(member).is_err());
            sightings.extend(newly.map(|&member| (key, member)));
        }
        sightings
    }

    fn forward_news(&mut self) {
        let mut news = std::mem::take(&mut self.news);
        for (place, item) in news.drain(..).enumerate() {
            match item {
                News::Added(key) => {
                    let frame = self.entities[key].join_frame().to_stream();
                    self.write(place, Hearers::Watching(key), |_, writer| writer.push_encoded(&frame));
                }
                News::Moved(key, packed) => {
                    let slot = self.entities[key].slot;
                    self.write(place, Hearers::Watching(key), |_, writer| writer.push(slot, &packed));
                }
                News::Removed(key) => {
                    let frame = Frame::Leave { slot: self.entities[key].slot, departure: Departure::Gone }
                        .to_stream();
                    self.write(place, Hearers::Watching(key), |_, writer| writer.push_encoded(&frame));
                    self.entities.remove(key);
                    self.generations[key] = self.generations[key].wrapping_add(1);
                }
                News::Message { to, sender, frame } => self.write(place, to, |member, writer| {
                    if sender != Some(member) {
                        writer.push_encoded(&frame);
                    }
                }),
            }
        }
        self.news = news;
    }

    /// Calls `write` for each who is to hear the news at this `place` in the tick's order.
    fn write(&mut self, place: usize, to: Hearers, mut write: impl FnMut(MemberKey, &mut BatchWriter)) {
        let mut tell = |key, member: &mut Member| {
            if member.missed <= place {
                write(key, &mut member.writer);
            }
        };
        match to {
            Hearers::All => self.members.iter_mut().for_each(|(key, member)| tell(key, member)),
            Hearers::Only(key) => self.members.get_mut(key).into_iter().for_each(|member| tell(key, member)),
            Hearers::Watching(entity) if self.view.is_some() => {
                self.entities[entity].watchers.iter().for_each(|&key| tell(key, &mut self.members[key]));
            }
            Hearers::Watching(entity) => {
                let others = self.members.iter_mut().filter(|(key, _)| self.entities[entity].concerns(*key));
                others.for_each(|(key, member)| tell(key, member));
            }
        }
    }
}
