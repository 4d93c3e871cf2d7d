//! Reading history without playing it. Each query reads the pages of its span once.

use std::collections::BTreeMap;
use std::ops::{Bound, ControlFlow, Range, RangeBounds};

use super::Timeline;
use crate::DataTime;
use crate::acmi::scene::{Body, Effect, Scene};
use crate::acmi::{Error, Event, Object, Record, Transform};

/// One recorded position of an object.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct TrailPoint {
    /// When.
    pub at: DataTime,
    /// Where.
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
        let mut id = scene.bodies.values().find(|body| body.object.life == life).map(|body| body.object.id);
        for number in pages {
            if id.is_none() && life < scene.lives {
                break;
            }
            for record in self.pages.get(number)?.records() {
                let now = scene.now;
                scene.apply(&record, |effect| match effect {
                    Effect::Spawned(body) if body.object.life == life => id = Some(body.object.id),
                    Effect::Removed(body) if body.object.life == life => id = None,
                    Effect::Moved(body, _) if body.object.life == life && span.contains(&now) => {
                        self.extend_trail(&mut trail, body);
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
                    Effect::Moved(body, _) if is_within => {
                        self.extend_trail(trails.entry(body.object.life).or_default(), body);
                    }
                    _ => {}
                });
            }
        }
        Ok(trails)
    }

    /// For each frame within `span`, gives every object that has a line in it, as the frame leaves it.
    /// Nothing is interpolated, and `next_anchor` is `None`.
    pub fn for_each_update(
        &self,
        span: impl RangeBounds<DataTime>,
        mut visit: impl FnMut(DataTime, &Object) -> ControlFlow<()>,
    ) -> Result<(), Error> {
        let pages = self.pages_of(&span);
        // A body's note says whether it has a line in this frame.
        let (mut scene, mut touched) = (self.pages.get(pages.start)?.scene::<bool>(), Vec::new());
        let mut give = |at: DataTime, body: &mut Body<bool>| {
            if !std::mem::take(&mut body.note) || !span.contains(&at) {
                return ControlFlow::Continue(());
            }
            body.object.transform = self.point(body).map(|point| point.transform);
            body.object.previous_anchor = body.anchor.map(|anchor| anchor.at);
            visit(at, &body.object)
        };
        let mut play = |scene: &mut Scene<bool>, record: Record<'_>| {
            let (now, mut flow) = (scene.now, ControlFlow::Continue(()));
            if let Record::Frame(_) = record {
                for id in touched.drain(..) {
                    scene.bodies.get_mut(&id).map_or(ControlFlow::Continue(()), |body| give(now, body))?;
                }
            }
            scene.apply(&record, |effect| match effect {
                Effect::Spawned(body) | Effect::Moved(body, _) | Effect::Set(body, ..) => {
                    if !std::mem::replace(&mut body.note, true) {
                        touched.push(body.object.id);
                    }
                }
                Effect::Removed(body) if flow.is_continue() => flow = give(now, body),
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

    /// Gives every record that is still kept, in order of time.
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
        self.pages
            .spanning(time(span.start_bound(), DataTime::EARLIEST), time(span.end_bound(), DataTime::LATEST))
    }

    fn point<T>(&self, body: &Body<T>) -> Option<TrailPoint> {
        let (anchor, reference) = (body.anchor.as_ref()?, self.reference(body.object.life));
        Some(TrailPoint { at: anchor.at, transform: anchor.value.transform(reference) })
    }

    fn extend_trail(&self, trail: &mut Vec<TrailPoint>, body: &Body<()>) {
        let Some(point) = self.point(body) else { return };
        trail.pop_if(|last| last.at == point.at);
        trail.push(point);
    }
}
