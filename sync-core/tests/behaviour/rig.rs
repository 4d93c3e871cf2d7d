//! A client whose messages and frames are scripted.

use sync_core::*;

pub const FRAME: f64 = 10.0;
pub const LATENCY: f64 = 40.0;

pub fn at(millis: f64) -> LocalTime {
    LocalTime::from_millis(millis)
}

pub fn t(millis: f64) -> DataTime {
    DataTime::from_millis(1.79e12 + millis)
}

/// A V2 path with no `t`. Each point is (offset, x, y).
pub fn path(seq: u32, points: &[(f64, f64, f64)]) -> Movement {
    Movement::v2(seq, 0.0, points.iter().map(|&(offset, x, y)| Point::new(offset, (x, y))))
}

/// The 100 ms from `start` of someone who is at `pose(time)`, stamped, and when it arrives.
pub fn stretch<P: Into<Pose>>(start: f64, pose: impl Fn(f64) -> P) -> (f64, Movement) {
    let points = [0.0, 100.0].map(|offset| Point::new(offset, pose(start + offset)));
    (start + 100.0 + LATENCY, Movement::v2((start / 100.0) as u32 + 1, 100.0, points).with_t(t(start)))
}

pub fn stream<P: Into<Pose>>(from: u32, to: u32, pose: impl Fn(f64) -> P) -> Vec<(f64, Movement)> {
    (from..to).step_by(100).map(|start| stretch(start.into(), &pose)).collect()
}

/// The forms in which a server sends one position a message.
#[derive(Clone, Copy, Debug)]
pub enum Wire {
    V1,
    /// V2 without `t`.
    Numbered,
    Stamped,
}

impl Wire {
    pub const ALL: [Self; 3] = [Self::V1, Self::Numbered, Self::Stamped];
}

pub fn ticks(from: f64, to: f64, step: f64) -> impl Iterator<Item = f64> {
    (0..).map(move |tick| from + f64::from(tick) * step).take_while(move |&time| time < to)
}

/// One position a message, for each of `times`.
pub fn reports<P: Into<Pose>>(
    wire: Wire,
    times: impl Iterator<Item = f64>,
    pose: impl Fn(f64) -> P,
) -> Vec<(f64, Movement)> {
    let report = |(time, seq): (f64, u32)| match wire {
        Wire::V1 => (time + LATENCY, Movement::v1([pose(time)])),
        Wire::Numbered => (time + LATENCY, Movement::v2(seq, 0.0, [Point::new(0.0, pose(time))])),
        Wire::Stamped => {
            (time + LATENCY, Movement::v2(seq, 0.0, [Point::new(0.0, pose(time))]).with_t(t(time)))
        }
    };
    times.zip(1..).map(report).collect()
}

/// Those of the reports that a server would send if it sent only on change.
pub fn on_change(mut reports: Vec<(f64, Movement)>) -> Vec<(f64, Movement)> {
    reports.dedup_by(|next, last| next.1.points() == last.1.points());
    for ((_, sent), seq) in reports.iter_mut().zip(1..).filter(|((_, sent), _)| sent.seq().is_some()) {
        *sent = sent.t().into_iter().fold(Movement::v2(seq, 0.0, sent.points().to_vec()), Movement::with_t);
    }
    reports
}

/// East at 200 px/s from the origin.
pub fn east(time: f64) -> (f64, f64) {
    (time * 0.2, 0.0)
}

/// A sample of the player `p`, with its frame's time.
#[derive(Clone, Debug, PartialEq)]
pub struct Drawn {
    pub time: f64,
    pub position: Vec2,
    pub velocity: Vec2,
    pub moving: bool,
    pub facing: Facing,
    pub blend_weight: f64,
    pub angle: Option<f64>,
    pub values: Vec<f64>,
    pub state: Option<i64>,
    pub snapped: Option<SnapReason>,
    pub motion_state: MotionState,
    pub last_known_position: Vec2,
    pub data_time: Option<DataTime>,
}

pub struct Rig {
    pub players: RemotePlayers<&'static str>,
    pub now: f64,
    pub drawn: Vec<Drawn>,
    /// Each change, as text, with its frame's time.
    pub changes: Vec<(f64, String)>,
    inbox: Vec<(f64, Message)>,
}

impl Rig {
    pub fn new() -> Self {
        Self::with(Config::builder())
    }

    pub fn with(config: ConfigBuilder) -> Self {
        let players = RemotePlayers::with_cues(config.build().unwrap());
        Self { players, now: 0.0, drawn: Vec::new(), changes: Vec::new(), inbox: Vec::new() }
    }

    pub fn send(self, arrivals: impl IntoIterator<Item = (f64, Movement)>) -> Self {
        self.send_as("p", arrivals)
    }

    pub fn send_as(mut self, id: &str, arrivals: impl IntoIterator<Item = (f64, Movement)>) -> Self {
        self.inbox.extend(arrivals.into_iter().map(|(time, movement)| (time, Message::new(id, movement))));
        self.inbox.sort_by(|a, b| a.0.total_cmp(&b.0));
        self
    }

    /// Ingests what arrives by `time`, and draws nothing.
    pub fn hide_until(mut self, time: f64) -> Self {
        for (arrived, message) in self.inbox.drain(..self.inbox.partition_point(|arrival| arrival.0 <= time))
        {
            self.players.ingest(&message, at(arrived)).unwrap();
        }
        Self { now: time, ..self }
    }

    pub fn until(mut self, time: f64) -> Self {
        while self.now < time {
            let now = self.now + FRAME;
            self = self.hide_until(now);
            let frame = self.players.advance(at(now));
            self.changes.extend(frame.changes().map(|change| match change {
                Change::Joined { id } => (now, format!("{id} joined")),
                Change::Left { id } => (now, format!("{id} left")),
                Change::Cue { id, cue } => (now, format!("{id} {cue}")),
                other => panic!("{other:?}"),
            }));
            self.drawn.extend(frame.samples().filter(|sample| sample.id == "p").map(|sample| Drawn {
                time: now,
                position: sample.position,
                velocity: sample.velocity,
                moving: sample.moving,
                facing: sample.facing,
                blend_weight: sample.blend_weight,
                angle: sample.angle,
                values: sample.values.to_vec(),
                state: sample.state,
                snapped: sample.snapped,
                motion_state: sample.motion_state,
                last_known_position: sample.last_known_position,
                data_time: sample.data_time,
            }));
        }
        self
    }

    pub fn ingest(&mut self, id: &str, movement: Movement) -> Result<Outcome, IngestError> {
        self.players.ingest(&Message::new(id, movement), at(self.now))
    }

    pub fn at(&self, time: f64) -> &Drawn {
        self.drawn.iter().find(|drawn| drawn.time >= time).unwrap()
    }

    pub fn last(&self) -> &Drawn {
        self.drawn.last().unwrap()
    }

    /// The least and the most speed from one frame to the next, from `time` on.
    pub fn speeds_from(&self, time: f64) -> (f64, f64) {
        let steps = self.drawn.array_windows().filter(|[before, _]| before.time >= time);
        let speeds = steps.map(|[a, b]| a.position.distance(b.position) / (b.time - a.time) * 1000.0);
        speeds.fold((f64::INFINITY, 0.0), |(least, most), speed| (speed.min(least), speed.max(most)))
    }

    pub fn most(&self, measure: impl Fn(&Drawn) -> f64) -> f64 {
        self.drawn.iter().map(measure).fold(f64::NEG_INFINITY, f64::max)
    }

    pub fn passed(&self, x: f64, y: f64) -> bool {
        -self.most(|drawn| -drawn.position.distance(Vec2::new(x, y))) < 2.5
    }

    pub fn snaps(&self) -> Vec<SnapReason> {
        self.drawn.iter().filter_map(|drawn| drawn.snapped).collect()
    }

    pub fn change_texts(&self) -> Vec<&str> {
        self.changes.iter().map(|change| change.1.as_str()).collect()
    }

    /// How far behind `east` the last frame is, in milliseconds.
    pub fn lag(&self) -> f64 {
        self.now - self.last().position.x / 0.2
    }
}

#[track_caller]
pub fn assert_near(got: f64, wanted: f64, within: f64) {
    assert!((got - wanted).abs() <= within, "{got} is not within {within} of {wanted}");
}

#[track_caller]
pub fn assert_within((least, most): (f64, f64), low: f64, high: f64) {
    assert!(low <= least && least <= most && most <= high, "{least} to {most} is not within {low} to {high}");
}
