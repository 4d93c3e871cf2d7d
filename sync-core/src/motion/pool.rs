//! Who is there, in which slot, and who has just left.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use super::lifecycle::Entity;
use crate::time::{LocalTime, Millis};

/// Entities in pooled slots. A slot keeps its entity for life, and is then used again.
pub(super) struct Pool<C, D> {
    pub slots: Vec<Option<Entity<C, D>>>,
    free: Vec<usize>,
    by_id: HashMap<Arc<str>, usize>,
}

impl<C, D> Default for Pool<C, D> {
    fn default() -> Self {
        Self { slots: Vec::new(), free: Vec::new(), by_id: HashMap::new() }
    }
}

impl<C, D> Pool<C, D> {
    pub fn len(&self) -> usize {
        self.by_id.len()
    }

    pub fn slot_of(&self, id: &str) -> Option<usize> {
        self.by_id.get(id).copied()
    }

    /// Like `slot_of`, and quicker if it is `likely`. Snapshots mostly list their entities in one order.
    #[inline]
    pub fn slot_near(&self, id: &str, likely: usize) -> Option<usize> {
        match self.slots.get(likely) {
            Some(Some(entity)) if &*entity.id == id => Some(likely),
            _ => self.slot_of(id),
        }
    }

    pub fn get(&self, id: &str) -> Option<&Entity<C, D>> {
        self.slots[self.slot_of(id)?].as_ref()
    }

    pub fn get_mut(&mut self, id: &str) -> Option<&mut Entity<C, D>> {
        let slot = self.slot_of(id)?;
        self.slots[slot].as_mut()
    }

    pub fn insert(&mut self, entity: Entity<C, D>) -> usize {
        let slot = self.free.pop().unwrap_or_else(|| {
            self.slots.push(None);
            // So that `remove`, which frames call, never allocates.
            self.free.reserve(self.slots.len());
            self.slots.len() - 1
        });
        self.by_id.insert(entity.id.clone(), slot);
        self.slots[slot] = Some(entity);
        slot
    }

    pub fn remove(&mut self, slot: usize) -> Option<Entity<C, D>> {
        let entity = self.slots[slot].take()?;
        self.by_id.remove(&entity.id);
        self.free.push(slot);
        Some(entity)
    }
}

/// Those who left lately, whose late messages must not bring them back.
#[derive(Default)]
pub(super) struct Departed {
    left_at: HashMap<Arc<str>, LocalTime>,
    oldest_first: VecDeque<(Arc<str>, LocalTime)>,
}

impl Departed {
    pub fn contains(&self, id: &str, now: LocalTime, guard: Millis) -> bool {
        self.left_at.get(id).is_some_and(|&at| now - at < guard)
    }

    pub fn insert(&mut self, id: &str, now: LocalTime, guard: Millis, max_len: usize) {
        let id = Arc::<str>::from(id);
        self.left_at.insert(id.clone(), now);
        self.oldest_first.push_back((id, now));
        while let Some((id, at)) = self
            .oldest_first
            .front()
            .filter(|(_, at)| now - *at >= guard || self.oldest_first.len() > max_len)
        {
            if self.left_at.get(id) == Some(at) {
                self.left_at.remove(id);
            }
            self.oldest_first.pop_front();
        }
    }

    pub fn remove(&mut self, id: &str) {
        self.left_at.remove(id);
    }
}
