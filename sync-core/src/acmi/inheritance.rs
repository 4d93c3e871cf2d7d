//! Carries properties over a clock restart. Training runs name their aircraft once, and then only move them.

use super::{Map, Object, Properties, Record};

/// A new episode reuses the first ids of the old one, so only this many are remembered.
pub(super) const MAX_TRACKED_IDS: usize = 1 << 16;
/// Only the first objects that are removed are remembered, because a long battle removes shells without end.
const MAX_REMOVED: usize = 4096;
/// These tell how the last episode ended, and not what an object is.
const NOT_INHERITED: [&str; 3] = ["Health", "Disabled", "Visible"];
/// An object that gives another value for one of these is something else with the same id.
const IDENTITY: [&str; 2] = ["Name", "Type"];

#[derive(Debug, Default)]
pub(super) struct Inheritance {
    /// The properties of each id, and the number of restarts when the id was last seen.
    declared: Map<u64, (Properties, u64)>,
    restarts: u64,
    /// The ids that have come back in the current frame.
    returned: Vec<u64>,
    stage: Stage,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Stage {
    #[default]
    Running,
    /// A header has come, and no frame since. A new text declares its own objects.
    NewText,
}

impl Inheritance {
    pub fn begin_text(&mut self) {
        self.stage = Stage::NewText;
    }

    pub fn begin_frame(&mut self) {
        self.stage = Stage::Running;
    }

    /// `living` are the objects at the end of the old episode.
    pub fn restart<'a>(&mut self, living: impl Iterator<Item = &'a Object>) {
        match self.stage {
            Stage::NewText => self.declared = Map::default(),
            Stage::Running => living.for_each(|object| self.remember(object)),
        }
        self.restarts += 1;
    }

    fn remember(&mut self, object: &Object) {
        if self.declared.len() < MAX_TRACKED_IDS || self.knows(object.id) {
            self.declared.insert(object.id, (object.properties.clone(), self.restarts));
        }
    }

    pub fn knows(&self, id: u64) -> bool {
        self.declared.contains_key(&id)
    }

    /// Call it before the record is applied. `find` gives a living object.
    #[inline]
    pub fn observe<'a>(&mut self, record: &Record<'_>, find: impl FnOnce(u64) -> Option<&'a Object>) {
        if let Record::Remove(id) = *record {
            // An aircraft that is shot down is no longer there when its episode ends.
            let has_room = self.declared.len() < MAX_REMOVED;
            if let Some(object) = find(id).filter(|object| has_room || object.life < MAX_REMOVED as u64) {
                self.remember(object);
            }
        } else if self.restarts > 0
            && let Some(id) = record.subject()
            && let Some((_, seen)) = self.declared.get_mut(&id)
            && std::mem::replace(seen, self.restarts) != self.restarts
        {
            self.returned.push(id);
        }
    }

    /// Returns packed records that give the objects which came back the properties that they left out.
    #[inline]
    pub fn end_frame<'a>(&mut self, find: impl Fn(u64) -> Option<&'a Object>) -> Vec<u8> {
        let mut records = Vec::new();
        for Object { id, properties: own, .. } in self.returned.drain(..).filter_map(find) {
            let Some((old, _)) = self.declared.get(id) else { continue };
            if IDENTITY.iter().all(|key| own.get(key).zip(old.get(key)).is_none_or(|(own, old)| own == old)) {
                let missing =
                    old.iter().filter(|(key, _)| own.get(key).is_none() && !NOT_INHERITED.contains(key));
                missing.for_each(|(key, value)| Record::Set(*id, key, value).write(&mut records));
            }
        }
        records
    }
}
