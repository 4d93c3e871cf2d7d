//! A client of a server that has its own kind of messages.

use sync_core::*;

use crate::rig::{FRAME, LATENCY, at};

pub type Players = RemotePlayers<u32, &'static str>;
type Call = Box<dyn FnOnce(&mut Players, LocalTime)>;

/// An entity in one frame.
#[derive(Clone, Debug)]
pub struct Seen {
    pub time: f64,
    pub id: String,
    pub position: Vec2,
    pub data: Option<&'static str>,
    pub animation: Option<String>,
    pub snapped: Option<SnapReason>,
    pub data_time: Option<DataTime>,
}

pub struct World {
    pub players: Players,
    pub now: f64,
    /// Each change, as text, with its frame's time.
    pub changes: Vec<(f64, String)>,
    /// What `constrain` is given after each frame.
    pub walls: fn(Vec2) -> Vec2,
    seen: Vec<Seen>,
    inbox: Vec<(f64, Call)>,
    last_arrival: f64,
}

impl World {
    pub fn new() -> Self {
        Self::with(Config::builder())
    }

    pub fn with(config: ConfigBuilder) -> Self {
        let players = RemotePlayers::with_data(config.build().unwrap());
        let (changes, seen, inbox) = Default::default();
        Self { players, now: 0.0, changes, walls: |position| position, seen, inbox, last_arrival: 0.0 }
    }

    /// Makes the call once it has crossed an ordered link with up to 24 ms of jitter.
    pub fn send(&mut self, sent: f64, call: impl FnOnce(&mut Players, LocalTime) + 'static) {
        self.last_arrival = self.last_arrival.max(sent + LATENCY + (sent * sent * 0.37) % 24.0);
        self.inbox.push((self.last_arrival, Box::new(call)));
    }

    /// Holds all that is sent from now on, until `time`.
    pub fn stall_until(&mut self, time: f64) {
        self.last_arrival = time;
    }

    pub fn set(&mut self, sent: f64, id: &'static str, state: impl Into<EntityState<'static, &'static str>>) {
        let state = state.into();
        self.send(sent, move |players, now| _ = players.set(id, state, None, now).unwrap());
    }

    pub fn snapshot<S>(
        &mut self,
        sent: f64,
        entities: Vec<(&'static str, S)>,
        options: SnapshotOptions<'static>,
    ) where
        S: Into<EntityState<'static, &'static str>> + 'static,
    {
        self.send(sent, move |players, now| _ = players.snapshot(entities, options, now).unwrap());
    }

    /// Takes in what arrives by `time`, and draws nothing.
    pub fn hide_until(&mut self, time: f64) {
        for (arrived, call) in self.inbox.drain(..self.inbox.partition_point(|arrival| arrival.0 <= time)) {
            call(&mut self.players, at(arrived));
        }
        self.now = time;
    }

    pub fn until(&mut self, end: f64) {
        while self.now < end {
            self.hide_until(self.now + FRAME);
            let (time, walls) = (self.now, self.walls);
            self.players.advance(at(time));
            let frame = self.players.constrain(|sample| walls(sample.position));
            self.changes.extend(frame.changes().map(|change| match change {
                Change::Joined { id } => (time, format!("{id} joined")),
                Change::Left { id } => (time, format!("{id} left")),
                Change::Cue { id, cue } => (time, format!("{id} cue {cue}")),
                Change::Data { id, .. } => (time, format!("{id} data")),
                Change::Animation { id, .. } => (time, format!("{id} animation")),
                other => panic!("{other:?}"),
            }));
            self.seen.extend(frame.samples().map(|sample| Seen {
                time,
                id: sample.id.into(),
                position: sample.position,
                data: sample.data.copied(),
                animation: sample.animation.map(Into::into),
                snapped: sample.snapped,
                data_time: sample.data_time,
            }));
        }
    }

    /// Every frame in which the entity was drawn.
    pub fn frames_of(&self, id: &str) -> Vec<&Seen> {
        self.seen.iter().filter(|seen| seen.id == id).collect()
    }

    pub fn last(&self, id: &str) -> &Seen {
        self.frames_of(id).pop().unwrap()
    }

    pub fn at(&self, id: &str, time: f64) -> &Seen {
        self.frames_of(id).into_iter().find(|seen| seen.time >= time).unwrap()
    }

    /// The least and the most speed along x from one frame to the next, within these times.
    pub fn speeds(&self, id: &str, times: std::ops::Range<f64>) -> (f64, f64) {
        let frames = self.frames_of(id);
        let steps = frames.array_windows().filter(|[before, _]| times.contains(&before.time));
        let speeds = steps.map(|[a, b]| (b.position.x - a.position.x) / (b.time - a.time) * 1000.0);
        speeds.fold((f64::INFINITY, f64::MIN), |(least, most), speed| (speed.min(least), speed.max(most)))
    }

    pub fn changes_of(&self, id: &str) -> Vec<&str> {
        self.changes.iter().filter_map(|(_, text)| text.strip_prefix(id)?.strip_prefix(' ')).collect()
    }
}
