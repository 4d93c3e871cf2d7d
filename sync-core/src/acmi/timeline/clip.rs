//! Writes a span of a timeline, and a choice of its objects, as a recording of its own.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::ops::{ControlFlow, RangeInclusive};

use super::{Episode, Timeline};
use crate::DataTime;
use crate::acmi::raw_transform::{RawTransform, Reference};
use crate::acmi::record::EPISODE_KEY;
use crate::acmi::scene::{Effect, Scene};
use crate::acmi::{Error, Event, Object, Record, WriteError, Writer};
use crate::anchor::{Anchor, Blend};

impl Timeline {
    /// Writes `span` as ACMI text, with the objects that `choose` accepts at any time in it. Returns how many
    /// objects that is.
    ///
    /// The clip keeps the timeline's times, and samples as the timeline does. It has the events that are
    /// about its objects, or about none.
    pub fn write_clip(
        &self,
        span: RangeInclusive<DataTime>,
        mut choose: impl FnMut(&Object) -> bool,
        mut out: impl io::Write,
    ) -> io::Result<u64> {
        if span.is_empty() {
            return Err(io::Error::new(io::ErrorKind::InvalidInput, "the clip ends before it begins"));
        }
        let [from, to] = [span.start(), span.end()].map(|at| at.max(self.start()).min(self.end()));
        let (mut scene, first_positions) = self.state_at(from).map_err(io::Error::other)?;
        let mut chosen = BTreeSet::new();
        let mut consider = |object: &Object| {
            if !chosen.contains(&object.life) && choose(object) {
                chosen.insert(object.life);
            }
            ControlFlow::Continue(())
        };
        scene.in_order().iter().for_each(|entry| _ = consider(&entry.object));
        let later = DataTime::from_millis(from.as_millis().next_up())..=to;
        self.for_each_update(later, |_, object| consider(object)).map_err(io::Error::other)?;

        let reference = self.reference(chosen.first().copied().unwrap_or_default());
        let (writer, ids, interpolated) =
            (Writer::new(), BTreeSet::new(), first_positions.keys().copied().collect());
        let mut clip =
            Clip { timeline: self, writer, chosen, ids, interpolated, reference, written_frame: None };
        clip.begin(&scene, &first_positions, from).map_err(io::Error::other)?;
        for event in self.events(from..=from).map_err(io::Error::other)? {
            let value = Event::format(
                &event.kind,
                if event.is_timeout() { &[] } else { &event.objects },
                &event.text,
            );
            clip.event(from, &value).map_err(io::Error::other)?;
        }
        'pages: for number in self.pages.page_at(from)..=self.pages.page_at(to) {
            let page = self.pages.get(number).map_err(io::Error::other)?;
            let mut now = self.pages.summary(number).map_or(from, |summary| summary.start);
            for record in page.records() {
                if let Record::Frame(at) = record {
                    now = at;
                }
                // A clip of one episode ends with that episode's last frame, and not with the next one's first.
                if record == Record::Restart
                    && now == to
                    && to > from
                    && clip.chosen.range(scene.lives..).next().is_none()
                {
                    break 'pages;
                }
                if now > from && now <= to {
                    clip.copy(&mut scene, &record).map_err(io::Error::other)?;
                }
            }
            out.write_all(clip.writer.take().as_bytes())?;
        }
        let (_, last_positions) = self.state_at(to).map_err(io::Error::other)?;
        if to > from {
            clip.end(&scene, &last_positions, to).map_err(io::Error::other)?;
        }
        out.write_all(clip.writer.take().as_bytes())?;
        Ok(clip.chosen.len() as u64)
    }

    /// Returns the scene at `at`, and by life the positions of the objects that are between two anchors.
    fn state_at(&self, at: DataTime) -> Result<(Scene, BTreeMap<u64, RawTransform>), Error> {
        let mut number = self.pages.page_at(at);
        let (mut scene, mut state) = (self.pages.get(number)?.scene::<()>(), None);
        let mut next_anchors = BTreeMap::<u64, Anchor<RawTransform>>::new();
        loop {
            for record in self.pages.get(number)?.records() {
                if state.is_none() && matches!(record, Record::Frame(frame) if frame > at) {
                    state = Some(scene.clone());
                }
                scene.apply(&record, |effect| {
                    if let (Effect::Moved(entry, _), Some(_)) = (effect, &state)
                        && let Some(anchor) = entry.anchor
                        && next_anchors.get(&entry.object.life).is_none_or(|next| next.at == anchor.at)
                    {
                        next_anchors.insert(entry.object.life, anchor);
                    }
                });
            }
            // A large frame continues on the next page.
            if self.pages.summary(number + 1).is_none_or(|next| next.start > scene.now) {
                break;
            }
            number += 1;
        }
        let state = state.unwrap_or(scene);
        let positions = state.objects.values().filter_map(|entry| {
            let (life, last) = (entry.object.life, entry.anchor.filter(|last| last.at < at)?);
            let next =
                next_anchors.get(&life).copied().or_else(|| self.pages.next_anchor(number, life, last.at));
            let next = next.filter(|next| next.at > at)?;
            Some((life, last.value.blend(&next.value, (at - last.at) / (next.at - last.at))))
        });
        let positions = positions.collect();
        Ok((state, positions))
    }
}

struct Clip<'a> {
    timeline: &'a Timeline,
    writer: Writer,
    chosen: BTreeSet<u64>,
    /// The ids that have been written. They stay after a removal, because its event may come later.
    ids: BTreeSet<u64>,
    /// The lives whose last written position is interpolated. Their next one is written in full, because an
    /// empty field would repeat the interpolated value and not the recorded one.
    interpolated: BTreeSet<u64>,
    reference: Reference,
    /// Frames with nothing in them are left out.
    written_frame: Option<DataTime>,
}

type Positions = BTreeMap<u64, RawTransform>;

impl Clip<'_> {
    fn begin(&mut self, scene: &Scene, positions: &Positions, at: DataTime) -> Result<(), WriteError> {
        let episode = self.timeline.episode_at(at);
        for (key, value) in self.timeline.properties().iter().filter(|(key, _)| !Reference::is_set_by(key)) {
            let own = episode.reference_time.filter(|_| key == "ReferenceTime");
            self.writer.set(0, key, own.unwrap_or(value))?;
        }
        self.writer.set(0, "ReferenceLongitude", &self.reference.lon.to_string())?;
        self.writer.set(0, "ReferenceLatitude", &self.reference.lat.to_string())?;
        self.enter(at)?;
        if episode.source_time(at) != at {
            self.mark_episode(&episode, at)?;
        }
        for entry in scene.in_order() {
            let object = &entry.object;
            if !self.chosen.contains(&object.life) {
                continue;
            }
            self.ids.insert(object.id);
            match positions.get(&object.life).or(entry.anchor.as_ref().map(|anchor| &anchor.value)) {
                Some(position) => self.place(object, position.fields_with_position())?,
                None => self.writer.record(&Record::Mention(object.id))?,
            }
            object.properties.iter().try_for_each(|(key, value)| self.writer.set(object.id, key, value))?;
        }
        Ok(())
    }

    fn mark_episode(&mut self, episode: &Episode<'_>, at: DataTime) -> Result<(), WriteError> {
        self.enter(at)?;
        self.writer.set(0, EPISODE_KEY, &episode.source_time(at).as_secs().to_string())?;
        episode.reference_time.map_or(Ok(()), |time| self.writer.set(0, "ReferenceTime", time))
    }

    /// Ends each path that goes on after the clip, at the position that it has reached.
    fn end(&mut self, scene: &Scene, positions: &Positions, at: DataTime) -> Result<(), WriteError> {
        self.enter(at)?;
        for object in scene.in_order().iter().map(|entry| &entry.object) {
            if let Some(position) = positions.get(&object.life).filter(|_| self.chosen.contains(&object.life))
            {
                self.place(object, position.fields_with_position())?;
            }
        }
        Ok(())
    }

    fn copy(&mut self, scene: &mut Scene, record: &Record<'_>) -> Result<(), WriteError> {
        let (now, mut outcome) = (scene.now, Ok(()));
        if let Record::Restart = record {
            self.mark_episode(&self.timeline.episode_of(scene.lives), now)?;
        }
        scene.apply(record, |effect| outcome = outcome.and_then(|()| self.apply(now, record, &effect)));
        if let Record::Event(value) = record { self.event(now, value) } else { outcome }
    }

    fn apply(
        &mut self,
        now: DataTime,
        record: &Record<'_>,
        effect: &Effect<'_, ()>,
    ) -> Result<(), WriteError> {
        let (Effect::Spawned(entry)
        | Effect::Moved(entry, _)
        | Effect::Set(entry, ..)
        | Effect::Removed(entry)) = effect;
        let object = &entry.object;
        if !self.chosen.contains(&object.life) {
            if let Effect::Spawned(_) = effect {
                self.ids.remove(&object.id);
            }
            return Ok(());
        }
        self.enter(now)?;
        match (effect, record, &entry.anchor) {
            (Effect::Spawned(_), ..) => {
                self.ids.insert(object.id);
                if let Record::Mention(_) = record { self.writer.record(record) } else { Ok(()) }
            }
            (Effect::Moved(_, before), _, Some(anchor))
                if before.is_none() || self.interpolated.remove(&object.life) =>
            {
                self.place(object, anchor.value.fields_with_position())
            }
            (Effect::Moved(..), Record::Move(_, fields), _) => self.place(object, fields.to_array()),
            (Effect::Removed(_), ..) => self.writer.remove(object.id),
            _ => self.writer.record(record),
        }
    }

    fn event(&mut self, at: DataTime, value: &str) -> Result<(), WriteError> {
        let about = Event::parse(at, value).objects;
        if about.is_empty() || about.iter().any(|id| self.ids.contains(id)) {
            self.enter(at)?;
            self.writer.record(&Record::Event(value))?;
        }
        Ok(())
    }

    /// A text has one reference point, so the positions of an episode that has another are shifted.
    fn place(&mut self, object: &Object, mut fields: [Option<f64>; 9]) -> Result<(), WriteError> {
        let own = self.timeline.reference(object.life);
        fields[0] = fields[0].map(|lon| lon + (own.lon - self.reference.lon));
        fields[1] = fields[1].map(|lat| lat + (own.lat - self.reference.lat));
        self.writer.fields(object.id, fields)
    }

    fn enter(&mut self, at: DataTime) -> Result<(), WriteError> {
        if self.written_frame.replace(at) == Some(at) { Ok(()) } else { self.writer.frame(at) }
    }
}
