//! The replay viewer's state, with no drawing: the player, and the data that is derived from it.

mod connection;
pub mod effects;
pub mod geo;
pub mod kind;
pub mod markers;
pub mod opening;
mod reader;
pub mod trails;

use std::time::{Duration, Instant};

use sync_core::acmi::{Debrief, Error, Frame, Object, Player, Separation, Units};
use sync_core::{DataTime, LocalTime};

use connection::Connection;
use effects::Effects;
use geo::Projection;
use markers::Marker;
use trails::{Profile, Trails};

/// A live stream can produce warnings without end.
const MAX_WARNINGS: usize = 200;
/// How long a frame may spend on the log of a live source.
const DEBRIEF_BUDGET: Duration = Duration::from_millis(3);

pub struct Selection {
    /// The object in its last known state.
    pub object: Object,
    pub profile: Profile,
}

pub struct Replay {
    /// The file's name, or the source's address.
    pub name: String,
    pub player: Player,
    pub debrief: Debrief,
    pub warnings: Vec<String>,
    pub markers: Vec<Marker>,
    pub trails: Trails,
    pub trail_seconds: f64,
    pub effects: Effects,
    pub selection: Option<Selection>,
    /// The life of the object to which the range from the selected one is measured.
    pub other: Option<u64>,
    pub separation: Option<Separation>,
    pub units: Units,
    pub now: LocalTime,
    /// Whether the trails and the selection's profile are fully loaded.
    pub is_loaded: bool,
    /// This is centred on the first object that has a position.
    projection: Option<Projection>,
    /// This is `None` for a file.
    connection: Option<Connection>,
    markers_revision: Option<u64>,
    started: Instant,
}

impl Replay {
    pub fn new(name: String, player: Player, debrief: Debrief, warnings: Vec<String>) -> Self {
        let timeline = player.timeline();
        let trail_seconds = match (timeline.end() - timeline.start()) / 60_000.0 {
            ..20.0 => 30.0,
            ..120.0 => 120.0,
            _ => 600.0,
        };
        Self {
            name,
            player,
            debrief,
            warnings,
            markers: Vec::new(),
            trails: Trails::default(),
            trail_seconds,
            effects: Effects::default(),
            selection: None,
            other: None,
            separation: None,
            units: Units::Metric,
            now: LocalTime::default(),
            is_loaded: false,
            projection: None,
            connection: None,
            markers_revision: None,
            started: Instant::now(),
        }
    }

    pub fn frame(&self) -> Frame<'_> {
        self.player.frame()
    }

    /// Why no data is arriving from a live source, if it is not.
    pub fn connection_problem(&self) -> Option<String> {
        self.connection.as_ref()?.problem()
    }

    pub fn projection(&self) -> Projection {
        self.projection.unwrap_or_default()
    }

    pub fn object(&self, marker: &Marker) -> &Object {
        &self.frame().objects()[marker.index]
    }

    pub fn marker(&self, life: u64) -> Option<&Marker> {
        self.markers.iter().find(|marker| marker.life == life)
    }

    pub fn selected(&self) -> Option<&Marker> {
        self.marker(self.selection.as_ref()?.object.life)
    }

    pub fn select(&mut self, life: Option<u64>) {
        if life != self.selection.as_ref().map(|selection| selection.object.life) {
            let object = life.and_then(|life| self.frame().object(life));
            self.selection =
                object.map(|object| Selection { profile: Profile::of(object), object: object.clone() });
            self.measure_to(self.other.filter(|_| life.is_some()));
        }
    }

    pub fn measure_to(&mut self, life: Option<u64>) {
        let (frame, timeline) = (self.player.frame(), self.player.timeline());
        let selected = self.selected().map(|marker| marker.life);
        self.other = life.filter(|_| life != selected);
        let [from, to] = [selected, self.other].map(|life| frame.object(life?));
        // A page that cannot be read is reported by the player, which needs it too.
        self.separation =
            from.zip(to).and_then(|(from, to)| timeline.separation(from, to, frame.at()).ok()?);
    }

    pub fn seek(&mut self, to: DataTime) {
        self.jump(|player| _ = player.seek(to));
    }

    pub fn step_episode(&mut self, is_forward: bool) {
        self.jump(|player| _ = if is_forward { player.next_episode() } else { player.previous_episode() });
    }

    fn jump(&mut self, go: impl FnOnce(&mut Player)) {
        go(&mut self.player);
        self.effects.clear();
        self.take_frame();
    }

    /// At the end of a file, it plays from the start.
    pub fn toggle_playing(&mut self) {
        if !self.player.is_paused() {
            return self.player.pause();
        }
        let timeline = self.player.timeline();
        if self.player.live().is_none() && self.frame().at() >= timeline.end() {
            self.seek(timeline.start());
        }
        self.player.play();
    }

    pub fn go_live(&mut self) {
        if self.player.live().is_some() {
            self.jump(|player| player.live_mut().into_iter().for_each(|live| _ = live.go_live()));
        }
    }

    pub fn step(&mut self, is_forward: bool) {
        _ = if is_forward { self.player.step_forward() } else { self.player.step_back() };
        self.take_frame();
    }

    /// Call it once a frame.
    pub fn update(&mut self) {
        let started = self.started;
        self.now = started.elapsed().into();
        if let Some((connection, live)) = self.connection.as_mut().zip(self.player.live_mut()) {
            connection.feed(live, self.now);
        }
        self.player.advance(|| started.elapsed().into());
        self.take_frame();
    }

    fn take_frame(&mut self) {
        let outcome = self.read_history();
        let frame = self.player.frame();
        let warnings = frame.warnings().iter().map(ToString::to_string);
        for warning in warnings.chain(outcome.as_ref().err().map(ToString::to_string)) {
            if self.warnings.len() < MAX_WARNINGS && !self.warnings.contains(&warning) {
                self.warnings.push(warning);
            }
        }
        self.effects.update(frame, self.projection(), self.now);
        let was_loaded = std::mem::replace(&mut self.is_loaded, outcome.unwrap_or(true));
        if self.markers_revision.replace(frame.revision()) != Some(frame.revision()) || !was_loaded {
            self.markers = markers::of_frame(frame, &self.trails, self.projection());
            if let Some(selection) = &mut self.selection {
                frame.object(selection.object.life).inspect(|object| selection.object.clone_from(object));
            }
            self.measure_to(self.other);
        }
    }

    fn read_history(&mut self) -> Result<bool, Error> {
        let (frame, timeline) = (self.player.frame(), self.player.timeline());
        if self.player.live().is_some() {
            let began = Instant::now();
            self.debrief.update(timeline, || began.elapsed() < DEBRIEF_BUDGET)?;
        }
        let first = || frame.objects().iter().find_map(|object| object.transform);
        self.projection = self.projection.or_else(|| Some(Projection { meridian: first()?.lon }));
        let Some(projection) = self.projection else { return Ok(true) };
        let has_trails = self.trails.update(timeline, frame.at(), 1000.0 * self.trail_seconds, projection)?;
        // The newest frame of a live source may still be incomplete.
        let until = timeline.end() + if self.player.live().is_some() { 0.0 } else { 1.0 };
        let profile =
            self.selection.as_mut().map(|selection| selection.profile.update(timeline, until, projection));
        Ok(profile.transpose()?.unwrap_or(true) && has_trails)
    }
}

#[cfg(test)]
mod tests {
    use sync_core::acmi::{Playback, Recording};

    use super::*;

    /// A hundred aircraft that fly east with no recorded heading, all shot down at 5 s.
    fn shot_down() -> Replay {
        let all = |line: &dyn Fn(u32) -> String| String::from_iter((1..=100).map(line));
        let text = format!(
            "FileType=text/acmi/tacview\nFileVersion=2.2\n#0\n{}#4\n{}#5\n{}#9\n",
            all(&|id| format!("{id:x},T=0|60|100,Type=Air\n")),
            all(&|id| format!("{id:x},T=0.01||\n")),
            all(&|id| format!("0,Event=Destroyed|{id:x}|\n-{id:x}\n")),
        );
        let playback = Playback::new(Recording::from_text(text.as_bytes()).unwrap().timeline);
        Replay::new(String::new(), playback.into(), Debrief::new(), Vec::new())
    }

    #[test]
    fn playing_starts_a_few_effects_and_a_seek_none() {
        let mut replay = shot_down();
        let effects = |replay: &Replay| replay.effects.aged(replay.now).count();
        for seconds in [4.0, 9.0, 4.0] {
            replay.seek(DataTime::from_secs(seconds));
            assert_eq!(effects(&replay), 0);
        }
        replay.step(true);
        assert_eq!((replay.markers.len(), effects(&replay)), (0, 16));
        replay.seek(DataTime::from_secs(0.0));
        assert_eq!((replay.markers.len(), effects(&replay)), (100, 0));
    }

    #[test]
    fn a_course_and_a_speed_come_from_the_trail() {
        let mut replay = shot_down();
        replay.seek(DataTime::from_secs(3.0));
        while !replay.is_loaded {
            replay.update();
        }
        let Marker { heading, speed, .. } = replay.markers[0];
        assert!((heading.unwrap().to_degrees() - 90.0).abs() < 0.01 && (speed.unwrap() - 139.0).abs() < 0.1);
    }
}
