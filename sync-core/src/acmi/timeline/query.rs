//! Queries that read history without playing it. Each reads the pages of its span once.

use std::collections::BTreeMap;
use std::ops::{Bound, ControlFlow, Range, RangeBounds};

use super::Timeline;
use crate::DataTime;
use crate::acmi::scene::{Effect, Scene, SceneObject};
use crate::acmi::{Error, Event, Object, Record, Transform};

/// One recorded position of an object.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct TrailPoint {
    /// The time of the position.
    pub at: DataTime,
    /// The position and the attitude.
    pub transform: Transform,
}

impl Timeline {
    /// The events within `span`, in order. Pages with none are not read.
    pub fn events(&self, span: impl RangeBounds<DataTime>) -> Result<Vec<Event>, Error> {
        let mut events = Vec::new();
        for number in self.pages_of(&span) {
            let Some(summary) = self.pages.summary(number).filter(|page| page.events > 0) else { continue };
            let mut now = summary.start;
            for record in self.pages.get(number)?.records() {
                match record {
                    Record::Frame(at) => now = at,
                    Record::Event(value) if span.contains(&now) => events.push(Event::parse(now, value)),
                    _ => {}
                }
            }
        }
        Ok(events)
    }

    /// The recorded positions of one object within `span`, by its [`life`](Object::life).
    pub fn trail(&self, life: u64, span: impl RangeBounds<DataTime>) -> Result<Vec<TrailPoint>, Error> {
        let (mut pages, mut trail) = (self.pages_of(&span), Vec::new());
        while pages.start + 1 < pages.end
            && self.pages.summary(pages.start + 1).is_some_and(|next| next.lives <= life)
        {
            pages.start += 1;
        }
        let mut scene = self.pages.get(pages.start)?.scene::<()>();
        let mut id =
            scene.objects.values().find(|entry| entry.object.life == life).map(|entry| entry.object.id);
        for number in pages {
            if id.is_none() && life < scene.lives {
                break;
            }
            for record in self.pages.get(number)?.records() {
                let now = scene.now;
                scene.apply(&record, |effect| match effect {
                    Effect::Spawned(entry) if entry.object.life == life => id = Some(entry.object.id),
                    Effect::Removed(entry) if entry.object.life == life => id = None,
                    Effect::Moved(entry, _) if entry.object.life == life && span.contains(&now) => {
                        self.extend_trail(&mut trail, entry);
                    }
                    _ => {}
                });
            }
        }
        Ok(trail)
    }

    /// The recorded positions of every object within `span`, by [`life`](Object::life).
    pub fn trails(&self, span: impl RangeBounds<DataTime>) -> Result<BTreeMap<u64, Vec<TrailPoint>>, Error> {
        let (pages, mut trails) = (self.pages_of(&span), BTreeMap::new());
        let mut scene = self.pages.get(pages.start)?.scene::<()>();
        for number in pages {
            for record in self.pages.get(number)?.records() {
                let is_within = span.contains(&scene.now);
                scene.apply(&record, |effect| match effect {
                    Effect::Moved(entry, _) if is_within => {
                        self.extend_trail(trails.entry(entry.object.life).or_default(), entry);
                    }
                    _ => {}
                });
            }
        }
        Ok(trails)
    }

    /// For each frame within `span`, visits every object that has a line in it, in its state at the end of
    /// that frame. Nothing is interpolated, and `next_anchor` is `None`.
    pub fn for_each_update(
        &self,
        span: impl RangeBounds<DataTime>,
        mut visit: impl FnMut(DataTime, &Object) -> ControlFlow<()>,
    ) -> Result<(), Error> {
        let pages = self.pages_of(&span);
        // An object's extra data says whether it has a line in this frame.
        let (mut scene, mut touched) = (self.pages.get(pages.start)?.scene::<bool>(), Vec::new());
        let mut emit = |at: DataTime, entry: &mut SceneObject<bool>| {
            if !std::mem::take(&mut entry.extra) || !span.contains(&at) {
                return ControlFlow::Continue(());
            }
            entry.object.transform = self.point(entry).map(|point| point.transform);
            entry.object.previous_anchor = entry.anchor.map(|anchor| anchor.at);
            visit(at, &entry.object)
        };
        let mut play = |scene: &mut Scene<bool>, record: Record<'_>| {
            let (now, mut flow) = (scene.now, ControlFlow::Continue(()));
            if let Record::Frame(_) = record {
                for id in touched.drain(..) {
                    scene.objects.get_mut(&id).map_or(ControlFlow::Continue(()), |entry| emit(now, entry))?;
                }
            }
            scene.apply(&record, |effect| match effect {
                Effect::Spawned(entry) | Effect::Moved(entry, _) | Effect::Set(entry, ..) => {
                    if !std::mem::replace(&mut entry.extra, true) {
                        touched.push(entry.object.id);
                    }
                }
                Effect::Removed(entry) if flow.is_continue() => flow = emit(now, entry),
                Effect::Removed(_) => {}
            });
            flow
        };
        for number in pages {
            if self.pages.get(number)?.records().try_for_each(|record| play(&mut scene, record)).is_break() {
                return Ok(());
            }
        }
        _ = play(&mut scene, Record::Frame(DataTime::LATEST));
        Ok(())
    }

    /// Visits every record that is still kept, in order of time.
    pub fn for_each_record(&self, mut visit: impl FnMut(Record<'_>) -> ControlFlow<()>) -> Result<(), Error> {
        for number in self.pages_of(&..) {
            if self.pages.get(number)?.records().try_for_each(&mut visit).is_break() {
                break;
            }
        }
        Ok(())
    }

    pub(in crate::acmi) fn frame_after(&self, at: DataTime) -> Option<DataTime> {
        self.pages_of(&(at..)).find_map(|number| self.frames_of(number).into_iter().find(|&frame| frame > at))
    }

    pub(in crate::acmi) fn frame_before(&self, at: DataTime) -> Option<DataTime> {
        let mut pages = self.pages_of(&(..=at)).rev();
        pages.find_map(|number| self.frames_of(number).into_iter().rfind(|&frame| frame < at))
    }

    fn frames_of(&self, number: u64) -> Vec<DataTime> {
        let time_of = |record: Record<'_>| if let Record::Frame(at) = record { Some(at) } else { None };
        self.pages.get(number).map(|page| page.records().filter_map(time_of).collect()).unwrap_or_default()
    }

    fn pages_of(&self, span: &impl RangeBounds<DataTime>) -> Range<u64> {
        let time = |bound: Bound<&DataTime>, unbounded| match bound {
            Bound::Included(at) | Bound::Excluded(at) => *at,
            Bound::Unbounded => unbounded,
        };
        self.pages.pages_between(
            time(span.start_bound(), DataTime::EARLIEST),
            time(span.end_bound(), DataTime::LATEST),
        )
    }

    fn point<T>(&self, entry: &SceneObject<T>) -> Option<TrailPoint> {
        let (anchor, reference) = (entry.anchor.as_ref()?, self.reference(entry.object.life));
        Some(TrailPoint { at: anchor.at, transform: anchor.value.transform(reference) })
    }

    fn extend_trail(&self, trail: &mut Vec<TrailPoint>, entry: &SceneObject<()>) {
        let Some(point) = self.point(entry) else { return };
        trail.pop_if(|last| last.at == point.at);
        trail.push(point);
    }
}
