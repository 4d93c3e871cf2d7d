//! Holds the visible objects with their anchors around the playhead, and samples them.

use std::collections::{BTreeSet, VecDeque};
use std::fmt::Debug;
use std::sync::Arc;

use crate::DataTime;
use crate::acmi::raw_transform::RawTransform;
use crate::acmi::scene::Scene;
use crate::acmi::{Change, Object, Timeline};
use crate::anchor::{Anchor, Span, Track};

/// Decides where to show an object that has no next anchor. Files and live sources differ only in this.
pub(in crate::acmi) trait Extrapolator: Default + Debug {
    /// `recorded` is interpolated, or held after the last anchor. `newest` is the timeline's end.
    fn adjust(
        &mut self,
        recorded: RawTransform,
        track: &Track<RawTransform>,
        at: DataTime,
        newest: DataTime,
    ) -> RawTransform;
}

/// A file is complete, so its objects are never extrapolated.
#[derive(Debug, Default)]
pub(in crate::acmi) struct NoExtrapolation;

impl Extrapolator for NoExtrapolation {
    fn adjust(
        &mut self,
        recorded: RawTransform,
        _: &Track<RawTransform>,
        _: DataTime,
        _: DataTime,
    ) -> RawTransform {
        recorded
    }
}

#[derive(Debug, Default)]
struct Motion<O> {
    track: Track<RawTransform>,
    /// The page and the `next_anchor_count` at the last search for a next anchor. While both are unchanged,
    /// another search would find nothing new.
    last_search: Option<(u64, u64)>,
    extrapolator: O,
}

/// Three parallel lists, sorted by life. Objects that the read-ahead has found but that have not spawned
/// yet are at the end of `lives` and `motions`, and are not in `objects`.
#[derive(Debug, Default)]
pub(super) struct ObjectTable<O> {
    lives: VecDeque<u64>,
    motions: VecDeque<Motion<O>>,
    pub objects: Vec<Object>,
    /// The indices of removed objects, which `compact` deletes all at once.
    removed: Vec<usize>,
    /// The only lives that the table takes, or `None` for all.
    pub chosen: Option<Arc<BTreeSet<u64>>>,
}

impl<O: Extrapolator> ObjectTable<O> {
    /// Takes the properties out of `scene`.
    pub fn of(scene: &mut Scene, chosen: Option<Arc<BTreeSet<u64>>>) -> Self {
        let mut table = Self { chosen, ..Self::default() };
        let mut objects =
            Vec::from_iter(scene.objects.values_mut().filter(|entry| table.takes(entry.object.life)));
        objects.sort_unstable_by_key(|entry| entry.object.life);
        for entry in objects {
            let properties = std::mem::take(&mut entry.object.properties);
            table.add_track(entry.object.life);
            table.add_anchor(entry.object.life, entry.anchor);
            table.objects.push(Object { properties, ..entry.object.clone() });
        }
        table
    }

    pub fn takes(&self, life: u64) -> bool {
        self.chosen.as_ref().is_none_or(|chosen| chosen.contains(&life))
    }

    pub fn add_track(&mut self, life: u64) {
        self.lives.push_back(life);
        self.motions.push_back(Motion::default());
    }

    #[inline]
    pub fn add_anchor(&mut self, life: u64, anchor: Option<Anchor<RawTransform>>) {
        if let (Ok(index), Some(anchor)) = (self.lives.binary_search(&life), anchor) {
            self.motions[index].track.put(anchor);
        }
    }

    pub fn set(&mut self, life: u64, key: &str, value: &str) {
        if let Ok(index) = self.lives.binary_search(&life) {
            self.objects[index].properties.set(key, value);
        }
    }

    /// Returns the object in its last state.
    pub fn remove(&mut self, life: u64, timeline: &Timeline) -> Option<Object> {
        let index = self.lives.binary_search(&life).ok()?;
        self.removed.push(index);
        let (object, last) = (&mut self.objects[index], self.motions[index].track.last());
        Some(Object {
            transform: last.map(|last| last.value.transform(timeline.reference(life))),
            previous_anchor: last.map(|last| last.at),
            next_anchor: None,
            properties: std::mem::take(&mut object.properties),
            ..*object
        })
    }

    /// The table of `last_read_page` has the anchors that follow those in the tracks.
    pub fn sample(
        &mut self,
        at: DataTime,
        timeline: &Timeline,
        last_read_page: Option<u64>,
        newest: DataTime,
    ) {
        self.compact();
        let pages = &timeline.pages;
        for (object, motion) in self.objects.iter_mut().zip(&mut self.motions) {
            let Motion { track, last_search, extrapolator } = motion;
            if let (Some(page), Some(last)) = (last_read_page, track.last().map(|last| last.at))
                && last <= at
                && last_search.replace((page, pages.next_anchor_count())) != *last_search
                && let Some(next) = pages.next_anchor(page, object.life, last).filter(|next| next.at > last)
            {
                track.put(next);
            }
            let span = track.span(at);
            let (previous, next) = match span {
                Span::Empty | Span::Before(_) => continue,
                Span::Between(from, to) => (from.at, Some(to.at)),
                Span::After(last) => (last.at, None),
            };
            let Some(recorded) = span.value(at) else { continue };
            let shown = extrapolator.adjust(recorded, track, at, newest);
            object.transform = Some(shown.transform(timeline.reference(object.life)));
            (object.previous_anchor, object.next_anchor) = (Some(previous), next);
            // Keep one more anchor before `previous`, because extrapolation needs two for a velocity.
            track.prune(DataTime::from_millis(previous.as_millis().next_down()), usize::MAX);
        }
    }

    /// It leaves the ends of the lists untouched, since the read-ahead can be far longer than what is shown.
    fn compact(&mut self) {
        if self.removed.is_empty() {
            return;
        }
        self.removed.sort_unstable();
        let (mut removed, mut first_kept) = (self.removed.iter().rev().peekable(), self.objects.len());
        for index in (0..self.objects.len()).rev().filter(|index| removed.next_if_eq(&index).is_none()) {
            first_kept -= 1;
            self.lives.swap(index, first_kept);
            self.motions.swap(index, first_kept);
            self.objects.swap(index, first_kept);
        }
        self.lives.drain(..first_kept);
        self.motions.drain(..first_kept);
        self.objects.drain(..first_kept);
        self.removed.clear();
    }

    /// Lists the changes that turn `old` into this table.
    pub fn differences(&self, mut old: Self, changes: &mut Vec<Change>) {
        old.compact();
        let mut old = old.objects.into_iter().peekable();
        for new in &self.objects {
            while let Some(gone) = old.next_if(|old| old.life < new.life) {
                changes.push(Change::Gone(gone.life));
            }
            match old.next_if(|old| old.life == new.life) {
                None => changes.push(Change::Added(new.life)),
                Some(old) if old.transform == new.transform && old.properties == new.properties => {}
                Some(_) => changes.push(Change::Updated(new.life)),
            }
        }
        changes.extend(old.map(|gone| Change::Gone(gone.life)));
    }
}
