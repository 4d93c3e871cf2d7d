//! Maps slots to entities. Datagrams and the stream can overtake each other, so an entry may arrive before
//! its entity's join or after its leave.

use std::collections::{BTreeMap, VecDeque};

use crate::wire::batch::{Entry, Slot};

/// This many entries wait for their joins, which is a second of a busy room. The oldest are dropped first.
/// The state that follows each join, or the next message, makes up for them.
const MAX_EARLY_ENTRIES: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Owner {
    Remote,
    /// One of our own entities, as the server publishes it.
    Local,
}

#[derive(Debug)]
pub(super) struct Entity {
    pub id: String,
    pub owner: Owner,
    /// A final position arrives twice, and the second copy should not count as a stale message.
    pub last_seq: Option<u32>,
}

#[derive(Debug)]
struct SlotState {
    generation: u32,
    entity: Option<Entity>,
}

/// An entry whose datagram overtook its player's join.
#[derive(Debug)]
pub(super) struct EarlyEntry {
    slot: Slot,
    t: i64,
    body: Vec<u8>,
}

impl EarlyEntry {
    pub fn entry(&self) -> Entry<'_> {
        Entry { slot: self.slot, t: self.t, body: &self.body }
    }
}

#[derive(Debug, Default)]
pub(super) struct SlotTable {
    states: BTreeMap<u32, SlotState>,
    early: VecDeque<EarlyEntry>,
}

impl SlotTable {
    /// The entity that the entry is about. The entry is buffered if that has not joined yet, and dropped if
    /// it has left.
    pub fn find_or_buffer(&mut self, entry: &Entry) -> Option<&mut Entity> {
        let Entry { slot, t, body } = *entry;
        match self.states.get_mut(&slot.index) {
            Some(state) if state.generation == slot.generation => state.entity.as_mut(),
            Some(state) if slot.generation.wrapping_sub(state.generation).cast_signed() < 0 => None,
            _ => {
                if self.early.len() == MAX_EARLY_ENTRIES {
                    self.early.pop_front();
                }
                self.early.push_back(EarlyEntry { slot, t, body: body.to_vec() });
                None
            }
        }
    }

    /// Returns the entity that held the index until now, and the entries that were waiting for this join.
    pub fn join(&mut self, slot: Slot, id: &str, owner: Owner) -> (Option<Entity>, VecDeque<EarlyEntry>) {
        let state = SlotState {
            generation: slot.generation,
            entity: Some(Entity { id: id.to_owned(), owner, last_seq: None }),
        };
        let waiting;
        (waiting, self.early) = self.early.drain(..).partition(|early| early.slot == slot);
        (self.states.insert(slot.index, state).and_then(|state| state.entity), waiting)
    }

    pub fn leave(&mut self, slot: Slot) -> Option<Entity> {
        self.states.get_mut(&slot.index).filter(|state| state.generation == slot.generation)?.entity.take()
    }

    pub fn leave_all(&mut self) -> impl Iterator<Item = Entity> + use<> {
        std::mem::take(self).states.into_values().filter_map(|state| state.entity)
    }
}
