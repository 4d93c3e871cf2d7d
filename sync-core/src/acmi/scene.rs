//! The state of every living object after some records have been applied.

use std::collections::hash_map::Entry;

use super::bytes::{Reader, write_text};
use super::raw_transform::{RawTransform, read_anchor, write_anchor};
use super::{Map, Object, Record};
use crate::DataTime;
use crate::anchor::Anchor;

/// An object, and extra data that belongs to the owner of the scene.
#[derive(Clone, Debug)]
pub(super) struct SceneObject<T> {
    pub anchor: Option<Anchor<RawTransform>>,
    pub extra: T,
    /// The transform and the anchor times in this are not updated.
    pub object: Object,
}

/// What a record did to one object.
pub(super) enum Effect<'a, T> {
    Spawned(&'a mut SceneObject<T>),
    /// Includes the time of the object's previous anchor.
    Moved(&'a mut SceneObject<T>, Option<DataTime>),
    Set(&'a mut SceneObject<T>, &'a str, &'a str),
    Removed(&'a mut SceneObject<T>),
}

#[derive(Clone, Debug, Default)]
pub(super) struct Scene<T = ()> {
    pub now: DataTime,
    /// The number of objects so far, which is also the `life` of the next one.
    pub lives: u64,
    /// The entries are boxed, because a growing map holds up to three times as many slots as entries.
    pub objects: Map<u64, Box<SceneObject<T>>>,
}

impl<T: Default> Scene<T> {
    #[inline(always)]
    pub fn apply(&mut self, record: &Record<'_>, mut report: impl FnMut(Effect<'_, T>)) {
        let now = self.now;
        match *record {
            Record::Move(id, fields) => {
                let entry = self.entry(id, &mut report);
                let before = entry.anchor.as_ref().map(|anchor| anchor.at);
                let anchor =
                    entry.anchor.get_or_insert_with(|| Anchor { at: now, value: RawTransform::default() });
                anchor.at = now;
                anchor.value.merge(fields);
                report(Effect::Moved(entry, before));
            }
            Record::Frame(at) => self.now = at,
            Record::Header | Record::Event(_) | Record::Set(0, ..) => {}
            Record::Set(id, key, value) => {
                let entry = self.entry(id, &mut report);
                entry.object.properties.set(key, value);
                report(Effect::Set(entry, key, value));
            }
            Record::Mention(id) => _ = self.entry(id, &mut report),
            Record::Remove(id) => {
                self.objects.remove(&id).into_iter().for_each(|mut gone| report(Effect::Removed(&mut gone)))
            }
            Record::Restart => {
                let ids: Vec<_> = self.in_order().iter().map(|entry| entry.object.id).collect();
                ids.iter()
                    .filter_map(|id| self.objects.remove(id))
                    .for_each(|mut gone| report(Effect::Removed(&mut gone)));
            }
        }
    }

    #[inline(always)]
    fn entry(&mut self, id: u64, report: &mut impl FnMut(Effect<'_, T>)) -> &mut SceneObject<T> {
        match self.objects.entry(id) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(slot) => {
                let object = Object::new(id, self.lives, self.now);
                self.lives += 1;
                let entry = slot.insert(Box::new(SceneObject { anchor: None, extra: T::default(), object }));
                report(Effect::Spawned(entry));
                entry
            }
        }
    }

    pub fn object(&self, id: u64) -> Option<&Object> {
        self.objects.get(&id).map(|entry| &entry.object)
    }

    /// Returns the objects, oldest first.
    pub fn in_order(&self) -> Vec<&SceneObject<T>> {
        let mut objects: Vec<_> = self.objects.values().map(Box::as_ref).collect();
        objects.sort_unstable_by_key(|entry| entry.object.life);
        objects
    }

    /// Serializes everything except the extra data.
    pub fn write(&self, bytes: &mut Vec<u8>) {
        let numbers = |bytes: &mut Vec<u8>, numbers: &[u64]| {
            numbers.iter().for_each(|number| bytes.extend(number.to_le_bytes()));
        };
        numbers(bytes, &[self.now.as_millis().to_bits(), self.lives, self.objects.len() as u64]);
        for SceneObject { anchor, object, .. } in self.objects.values().map(Box::as_ref) {
            let properties = object.properties.iter();
            numbers(
                bytes,
                &[object.id, object.life, object.spawned.as_millis().to_bits(), properties.len() as u64],
            );
            properties.flat_map(|(key, value)| [key, value]).for_each(|text| write_text(bytes, text));
            bytes.push(anchor.is_some().into());
            anchor.iter().for_each(|anchor| write_anchor(bytes, anchor));
        }
    }

    pub fn read(reader: &mut Reader<'_>) -> Option<Self> {
        let (now, lives) = (DataTime::from_millis(reader.f64()?), reader.u64()?);
        let mut objects = Map::default();
        for _ in 0..reader.u64()? {
            let mut object = Object::new(reader.u64()?, reader.u64()?, DataTime::from_millis(reader.f64()?));
            for _ in 0..reader.u64()? {
                object.properties.set(reader.text()?, reader.text()?);
            }
            let anchor = if reader.array()? == [0] { None } else { Some(read_anchor(reader)?) };
            objects.insert(object.id, Box::new(SceneObject { anchor, extra: T::default(), object }));
        }
        Some(Self { now, lives, objects })
    }
}
