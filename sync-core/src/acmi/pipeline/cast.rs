//! The objects that are shown, the anchors around the playhead, and sampling them.

use std::fmt::Debug;

use crate::DataTime;
use crate::acmi::cells::Cells;
use crate::acmi::scene::Scene;
use crate::acmi::{Change, Object, Timeline};
use crate::anchor::{Anchor, Span, Track};

/// Where to show one object, given what is known of it. Files and live sources differ only in this.
pub(in crate::acmi) trait Outlook: Default + Debug {
    /// `recorded` is interpolated, or held after the last anchor. `newest` is the timeline's end.
    fn adjust(&mut self, recorded: Cells, track: &Track<Cells>, at: DataTime, newest: DataTime) -> Cells;
}

/// A file holds all that will ever be known.
#[derive(Debug, Default)]
pub(in crate::acmi) struct AsRecorded;

impl Outlook for AsRecorded {
    fn adjust(&mut self, recorded: Cells, _: &Track<Cells>, _: DataTime, _: DataTime) -> Cells {
        recorded
    }
}

#[derive(Debug, Default)]
struct Motion<O> {
    track: Track<Cells>,
    /// The page, and the timeline's count of exits, when it last had no next anchor.
    still_as_of: Option<(u64, u64)>,
    outlook: O,
}

/// Three lists in the order of lives. The objects that the scout has met but that have not spawned
/// yet are at the end of `lives` and `motions`, and not in `objects`.
#[derive(Debug, Default)]
pub(super) struct Cast<O> {
    lives: Vec<u64>,
    motions: Vec<Motion<O>>,
    pub objects: Vec<Object>,
    /// Places in the lists, to be closed up all at once.
    removed: Vec<usize>,
}

impl<O: Outlook> Cast<O> {
    /// Takes the properties out of `scene`.
    pub fn of(scene: &mut Scene) -> Self {
        let (mut cast, mut bodies) = (Self::default(), Vec::from_iter(scene.bodies.values_mut()));
        bodies.sort_unstable_by_key(|body| body.object.life);
        for body in bodies {
            let properties = std::mem::take(&mut body.object.properties);
            cast.expect(body.object.life);
            cast.add_anchor(body.object.life, body.anchor);
            cast.objects.push(Object { properties, ..body.object.clone() });
        }
        cast
    }

    pub fn expect(&mut self, life: u64) {
        self.lives.push(life);
        self.motions.push(Motion::default());
    }

    #[inline]
    pub fn add_anchor(&mut self, life: u64, anchor: Option<Anchor<Cells>>) {
        if let (Ok(place), Some(anchor)) = (self.lives.binary_search(&life), anchor) {
            self.motions[place].track.put(anchor);
        }
    }

    pub fn set(&mut self, life: u64, key: &str, value: &str) {
        if let Ok(place) = self.lives.binary_search(&life) {
            self.objects[place].properties.set(key, value);
        }
    }

    /// Returns the object as it was last.
    pub fn remove(&mut self, life: u64, timeline: &Timeline) -> Option<Object> {
        let place = self.lives.binary_search(&life).ok()?;
        self.removed.push(place);
        let (object, last) = (&mut self.objects[place], self.motions[place].track.last());
        Some(Object {
            transform: last.map(|last| last.value.transform(timeline.reference(life))),
            previous_anchor: last.map(|last| last.at),
            next_anchor: None,
            properties: std::mem::take(&mut object.properties),
            ..*object
        })
    }

    /// `exit_page` has the anchors that lie beyond the tracks.
    pub fn sample(&mut self, at: DataTime, timeline: &Timeline, exit_page: Option<u64>, newest: DataTime) {
        self.close_up();
        let pages = &timeline.pages;
        for (object, motion) in self.objects.iter_mut().zip(&mut self.motions) {
            let Motion { track, still_as_of, outlook } = motion;
            if let (Some(page), Some(last)) = (exit_page, track.last().map(|last| last.at))
                && last <= at
                && still_as_of.replace((page, pages.exits_found())) != *still_as_of
                && let Some(exit) = pages.exit(page, object.life, last).filter(|exit| exit.at > last)
            {
                track.put(exit);
            }
            let span = track.span(at);
            let (previous, next) = match span {
                Span::Empty | Span::Before(_) => continue,
                Span::Between(from, to) => (from.at, Some(to.at)),
                Span::After(last) => (last.at, None),
            };
            let Some(recorded) = span.value(at) else { continue };
            let shown = outlook.adjust(recorded, track, at, newest);
            object.transform = Some(shown.transform(timeline.reference(object.life)));
            (object.previous_anchor, object.next_anchor) = (Some(previous), next);
            // The anchor before the previous one stays: an outlook takes the velocity from it.
            track.prune(DataTime::from_millis(previous.as_millis().next_down()), usize::MAX);
        }
    }

    fn close_up(&mut self) {
        fn without<T>(list: &mut Vec<T>, places: &[usize]) {
            let (mut places, mut place) = (places.iter().peekable(), 0..);
            list.retain(|_| place.next().is_none_or(|place| places.next_if_eq(&&place).is_none()));
        }
        if !self.removed.is_empty() {
            self.removed.sort_unstable();
            without(&mut self.lives, &self.removed);
            without(&mut self.motions, &self.removed);
            without(&mut self.objects, &self.removed);
            self.removed.clear();
        }
    }

    /// What a reader of `old` must change.
    pub fn differences(&self, mut old: Self, changes: &mut Vec<Change>) {
        old.close_up();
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
