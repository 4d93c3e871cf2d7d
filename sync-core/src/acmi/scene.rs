//! The whole state after some records: which objects are alive, and all that was said of them.

use std::collections::hash_map::Entry;

use super::bytes::{Reader, write_text};
use super::cells::{Cells, read_anchor, write_anchor};
use super::{Map, Object, Record};
use crate::DataTime;
use crate::anchor::Anchor;

/// An object, and whatever the owner of the scene keeps beside it.
#[derive(Clone, Debug)]
pub(super) struct Body<T> {
    pub anchor: Option<Anchor<Cells>>,
    pub note: T,
    /// Its transform and anchor times are not kept up.
    pub object: Object,
}

/// What a record did to one object.
pub(super) enum Effect<'a, T> {
    Spawned(&'a mut Body<T>),
    /// With the time of the anchor that it had before.
    Moved(&'a mut Body<T>, Option<DataTime>),
    Set(&'a mut Body<T>, &'a str, &'a str),
    Removed(&'a mut Body<T>),
}

#[derive(Clone, Debug, Default)]
pub(super) struct Scene<T = ()> {
    pub now: DataTime,
    /// How many objects there have been, which is the life of the next.
    pub lives: u64,
    /// Boxed, since a map that grows holds up to three times its entries.
    pub bodies: Map<u64, Box<Body<T>>>,
}

impl<T: Default> Scene<T> {
    #[inline(always)]
    pub fn apply(&mut self, record: &Record<'_>, mut report: impl FnMut(Effect<'_, T>)) {
        let now = self.now;
        match *record {
            Record::Move(id, fields) => {
                let body = self.body(id, &mut report);
                let before = body.anchor.as_ref().map(|anchor| anchor.at);
                let anchor = body.anchor.get_or_insert_with(|| Anchor { at: now, value: Cells::default() });
                anchor.at = now;
                anchor.value.merge(fields);
                report(Effect::Moved(body, before));
            }
            Record::Frame(at) => self.now = at,
            Record::Header | Record::Event(_) | Record::Set(0, ..) => {}
            Record::Set(id, key, value) => {
                let body = self.body(id, &mut report);
                body.object.properties.set(key, value);
                report(Effect::Set(body, key, value));
            }
            Record::Mention(id) => _ = self.body(id, &mut report),
            Record::Remove(id) => {
                self.bodies.remove(&id).into_iter().for_each(|mut gone| report(Effect::Removed(&mut gone)))
            }
            Record::Restart => {
                let ids: Vec<_> = self.in_order().iter().map(|body| body.object.id).collect();
                ids.iter()
                    .filter_map(|id| self.bodies.remove(id))
                    .for_each(|mut gone| report(Effect::Removed(&mut gone)));
            }
        }
    }

    #[inline(always)]
    fn body(&mut self, id: u64, report: &mut impl FnMut(Effect<'_, T>)) -> &mut Body<T> {
        match self.bodies.entry(id) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => {
                let object = Object::new(id, self.lives, self.now);
                self.lives += 1;
                let body = place.insert(Box::new(Body { anchor: None, note: T::default(), object }));
                report(Effect::Spawned(body));
                body
            }
        }
    }

    /// Oldest first.
    pub fn in_order(&self) -> Vec<&Body<T>> {
        let mut bodies: Vec<_> = self.bodies.values().map(Box::as_ref).collect();
        bodies.sort_unstable_by_key(|body| body.object.life);
        bodies
    }

    /// Writes all but the notes.
    pub fn write(&self, bytes: &mut Vec<u8>) {
        let numbers = |bytes: &mut Vec<u8>, numbers: &[u64]| {
            numbers.iter().for_each(|number| bytes.extend(number.to_le_bytes()));
        };
        numbers(bytes, &[self.now.as_millis().to_bits(), self.lives, self.bodies.len() as u64]);
        for Body { anchor, object, .. } in self.bodies.values().map(Box::as_ref) {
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
        let mut bodies = Map::default();
        for _ in 0..reader.u64()? {
            let mut object = Object::new(reader.u64()?, reader.u64()?, DataTime::from_millis(reader.f64()?));
            for _ in 0..reader.u64()? {
                object.properties.set(reader.text()?, reader.text()?);
            }
            let anchor = if reader.array()? == [0] { None } else { Some(read_anchor(reader)?) };
            bodies.insert(object.id, Box::new(Body { anchor, note: T::default(), object }));
        }
        Some(Self { now, lives, bodies })
    }
}
