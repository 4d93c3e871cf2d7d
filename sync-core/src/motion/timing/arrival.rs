//! The message in hand, and what is remembered of the one before.

use crate::anchor::Vec2;
use crate::config::{Settings, Silence};
use crate::motion::path::Path;
use crate::motion::stats::{MessageKind, TimeSource};
use crate::protocol::{Forecast, Movement, Point, Pose, SeqOrder};
use crate::time::{DataTime, Lateness, LocalTime, Millis};

/// A stream that is silent for this long beyond its interval has stopped, unless it reports its stops.
pub(super) const MAX_SILENCE_MS: Millis = 900.0;
/// No link gets more than this much quicker from one message to the next (`path/keys/reroute`).
pub(super) const MAX_ROUTE_CHANGE_MS: Millis = 250.0;

/// Whether a message's arrival time can be relied on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::motion) enum Attention {
    Watched,
    /// It may have waited for a hidden tab, so its lateness says nothing about the link.
    Unwatched,
}

impl Attention {
    /// Notes how late something that was sent at `sent` has arrived. While unwatched, that moves only the floor.
    pub(super) fn observe(
        self,
        lateness: &mut Lateness,
        sent: DataTime,
        now: LocalTime,
        settings: &Settings,
    ) {
        match self {
            Self::Watched => lateness.observe(sent, now, settings.preset.delay_policy().coverage),
            Self::Unwatched => _ = lateness.observe_floor(sent, now),
        }
    }
}

/// The circumstances of one `ingest`.
#[derive(Clone, Copy)]
pub(in crate::motion) struct Context {
    pub now: LocalTime,
    /// The latest time of any frame or arrival.
    pub latest: LocalTime,
    pub attention: Attention,
    pub is_cut_scene: bool,
    pub is_teleport: bool,
    /// What silence means if the settings do not say. With `Auto` it is learned.
    pub default_silence: Silence,
    pub max_anchors: usize,
}

/// A message that passed the `seq` gate, with what is needed to judge it.
pub(in crate::motion) struct Arrival<'a> {
    /// It has at least one point.
    pub(super) movement: &'a Movement,
    pub now: LocalTime,
    /// How many messages on from the last one it is, as far as `seq` tells. It is 1 if none was lost.
    pub count: u32,
    pub(super) order: SeqOrder,
    pub(super) kind: MessageKind,
    pub(super) context: &'a Context,
    pub(super) attention: Attention,
    pub(super) previous: Option<Previous>,
    /// The sender's usual interval.
    pub(super) interval: Millis,
    /// The player's usual speed, per millisecond.
    pub(super) speed: f64,
    pub(super) silence: Silence,
    pub(super) settings: &'a Settings,
}

impl<'a> Arrival<'a> {
    pub(super) fn first(&self) -> Vec2 {
        self.movement.points[0].pose.position
    }

    pub(super) fn last_point(&self) -> &Point {
        &self.movement.points[self.movement.points.len() - 1]
    }

    pub(super) fn last(&self) -> Vec2 {
        self.last_point().pose.position
    }

    pub(super) fn is_single_point(&self) -> bool {
        self.movement.points.len() == 1 && self.last_point().offset == 0.0
    }

    /// The time that it covers by its own account. Snapshots and V1 messages give none.
    pub(super) fn duration(&self) -> Option<Millis> {
        (self.movement.seq.is_some() && self.last_point().offset > 0.0).then_some(self.movement.duration)
    }

    /// Only V2 has a `t`.
    pub(super) fn t(&self) -> Option<DataTime> {
        self.movement.t.filter(|_| self.movement.seq.is_some())
    }

    /// Only a stream has a forecast.
    pub(super) fn forecast(&self) -> Option<&'a Forecast> {
        self.movement.forecast.as_deref().filter(|_| self.kind.is_stream())
    }

    /// The offset of the moment at which it was sent: the end of a stream's stretch, or the start of a plan.
    pub(super) fn sent_offset(&self) -> Millis {
        if self.kind.is_stream() { self.last_point().offset } else { 0.0 }
    }

    /// The previous message, if this one continues its stream.
    pub(super) fn stream_before(&self) -> Option<&Previous> {
        let continues = self.kind.is_stream() && self.order != SeqOrder::Restarted;
        self.previous.as_ref().filter(|previous| continues && previous.kind.is_stream())
    }

    /// Whether it goes after what is scheduled on `path`, and does not replace it.
    pub fn queues_after(&self, path: &Path) -> bool {
        match self.kind {
            MessageKind::PlannedPath => path.is_continued_by(&self.movement.points[0], self.settings),
            MessageKind::CutScene => true,
            _ => self.stream_before().is_some(),
        }
    }

    pub(super) fn distance(&self, from: Vec2, to: Vec2) -> f64 {
        self.settings.step(from, to).length()
    }
}

/// Where a message lies on the timeline, and how that was found.
#[derive(Clone, Copy, Debug)]
pub(super) struct Times {
    pub start: DataTime,
    /// Milliseconds on the timeline for each millisecond of a point's offset.
    pub scale: f64,
    pub source: TimeSource,
    /// How many messages on from the last it is.
    pub count: u32,
    /// Everything after this moment is to be moved earlier by this much.
    pub retraction: Option<(DataTime, Millis)>,
    /// What an earlier silence has turned out to be, or else `Auto`.
    pub finding: Silence,
}

impl Times {
    pub fn new(start: DataTime, source: TimeSource, count: u32) -> Self {
        Self { start, scale: 1.0, source, count, retraction: None, finding: Silence::Auto }
    }

    pub fn of(&self, point: &Point) -> DataTime {
        self.start + point.offset * self.scale
    }

    /// Where an earlier moment lies once the retraction is made.
    pub fn retracted(&self, at: DataTime) -> DataTime {
        self.retraction.map_or(at, |(after, by)| (at - by).max(after.min(at)))
    }
}

/// What a message said of its player.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Activity {
    Resting,
    /// They stood, but a channel such as their aim changed.
    Changing,
    Moving,
}

/// As much of the last message as the next is compared with.
#[derive(Clone, Copy, Debug)]
pub(super) struct Previous {
    pub arrived: LocalTime,
    pub kind: MessageKind,
    pub time_source: TimeSource,
    pub t: Option<DataTime>,
    pub duration: Option<Millis>,
    pub start: DataTime,
    /// The time of its last point.
    pub end: DataTime,
    /// When its duration is over.
    pub due: DataTime,
    pub first: Vec2,
    pub last: Pose,
    /// Its last step, from the point before in it or in the message before.
    pub step: Vec2,
    pub activity: Activity,
    /// How many messages since then have only repeated it.
    pub repeats: u32,
}

impl Previous {
    /// Whether the player was moving when they were last heard of.
    pub fn was_moving(&self) -> bool {
        self.activity == Activity::Moving && self.repeats == 0
    }
}
