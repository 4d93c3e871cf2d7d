//! One remote player: `ingest` takes in a message, `advance` makes a frame, and `sample` reads it.

use super::outcome::{IngestError, Outcome};
use super::path::Path;
use super::render::Rendered;
use super::sample::{MotionState, Sample};
use super::stats::{Inspection, Stats, TimeSource};
use super::timeline::{Timeline, Timelines};
use super::timing::{Attention, Context, Priors, Sender, Timing};
use super::update::Update;
use crate::config::Config;
use crate::protocol::{Channels, Movement};
use crate::time::{Buffer, DataTime, LocalTime, MAX_FRAME_MS, MAX_LAG_MS, Millis, Step};

/// Joining a message to the path adds at most this many anchors to its points.
const MAX_JOINTS: usize = 3;
/// Two timelines whose `t` are this far apart are not reading the same clock.
const OTHER_CLOCK_MS: Millis = 10_000.0;

pub(super) struct Player {
    config: Config,
    /// Its index in [`Timelines`].
    pub timeline: usize,
    /// What frames need to know of the sender. The rest is in `timing`, which only messages touch.
    sender: Sender,
    pub path: Path,
    pub rendered: Rendered,
    data_time: Option<DataTime>,
    stats: Stats,
    timing: Box<Timing>,
}

impl Player {
    pub fn new(config: Config, timeline: usize, now: LocalTime) -> Self {
        let (sender, path, rendered) = (Sender::new(now), Path::default(), Rendered::new(config.settings()));
        let (stats, timing) = Default::default();
        Self { config, timeline, sender, path, rendered, data_time: None, stats, timing }
    }

    /// `movement` is within the limits, and has a point.
    pub fn ingest(
        &mut self,
        movement: &Movement,
        context: &Context,
        priors: &mut Priors,
        timeline: &mut Timeline,
    ) -> Result<Outcome, IngestError> {
        let Self { config, sender, path, rendered, stats, timing, .. } = self;
        let (settings, movement) = (config.settings(), &*movement.spread_if_instant(sender.interval));
        let Some((arrival, receipt)) = timing.admit(movement, context, settings, timeline, priors) else {
            stats.stale_messages += 1;
            return Ok(Outcome::Stale);
        };
        let (now, limit, points) = (arrival.now, context.max_anchors, movement.points.len());
        if path.anchors().len() + points > limit {
            let waiting = path.anchors().count_after(sender.present(now, timeline, settings));
            let got = points + if arrival.queues_after(path) { waiting } else { 0 };
            if got > limit {
                return Err(IngestError::TooManyAnchors { got, limit });
            }
        }
        stats.messages += 1;
        stats.lost_messages += u64::from(arrival.count - 1);

        let placement = timing.place(&arrival, receipt, sender, path, timeline, priors);
        Update { path, rendered, timeline, sender, settings, now }.apply(&movement.points, &placement);

        let mut needed_from = timeline.shown();
        if context.attention == Attention::Unwatched {
            // The next frame will skip to the present, give or take a change of delay.
            needed_from = needed_from.max(sender.present(now, timeline, settings) - MAX_FRAME_MS);
        }
        path.prune(needed_from - settings.snapshot_retention_ms, limit.saturating_add(MAX_JOINTS));
        Ok(Outcome::Accepted)
    }

    /// Makes the frame at `now`. A shared timeline has already moved, by the buffers of all its members.
    pub fn advance(&mut self, now: LocalTime, elapsed: Millis, timeline: &mut Timeline) {
        if self.path.is_extrapolated()
            && self.sender.is_given_up(now)
            && timeline.shown() >= self.sender.newest
        {
            self.stop_extrapolating(timeline);
        }
        if !timeline.is_shared() {
            timeline.advance(now, &self.buffer(now, timeline));
        }
        self.rendered.draw(&mut self.path, timeline, elapsed, &self.sender, self.config.settings());
        let has_timestamps = self.sender.time_source == TimeSource::Timestamp;
        self.data_time = timeline.sender_clock.to_timestamp(timeline.shown()).filter(|_| has_timestamps);
        if self.rendered.state == MotionState::Extrapolating && timeline.step == Step::Played {
            self.stats.extrapolating_ms += elapsed;
        }
        if self.rendered.snapped.is_some() {
            self.stats.snaps += 1;
        }
    }

    /// What this player asks of the playout clock in the frame at `now`.
    #[inline(always)]
    pub fn buffer(&self, now: LocalTime, timeline: &Timeline) -> Buffer {
        let (settings, sender) = (self.config.settings(), &self.sender);
        let (delay, newest) = (sender.delay(&timeline.playout, settings), sender.newest + sender.forecast_ms);
        let underruns = match timeline.is_shared() {
            false => self.path.is_extrapolated(),
            // A standing member holds the others up too, since a late start would part it from them.
            // One that has long been silent holds up nobody (`tests/smoothness/company.rs`).
            true => (self.path.is_extrapolated() || sender.reports_at_rest()) && !sender.is_silent(now),
        };
        let due = timeline.playout.target(now, delay).unwrap_or(DataTime::EARLIEST);
        let drift = || self.rendered.position.distance(self.path.position(due.min(newest)));
        let must_snap = settings.should_snap(due - timeline.shown_by(now), sender.top_speed, drift);
        Buffer {
            delay,
            max_steering: sender.max_steering(self.rendered.correction.speed(), settings),
            max_lag: if must_snap { settings.stale_threshold_ms.min(MAX_LAG_MS) } else { MAX_LAG_MS },
            newest,
            underrun: if underruns { newest } else { DataTime::LATEST },
            max_extrapolation: settings.max_extrapolation_ms,
            idle_until: self.path.idle_until(timeline.shown()),
        }
    }

    /// Lets the player ease back to the last known point.
    fn stop_extrapolating(&mut self, timeline: &Timeline) {
        let before = self.path.position(timeline.shown());
        self.path.stop();
        let after = self.path.position(timeline.shown());
        self.rendered.absorb(before, after, &self.sender, self.config.settings());
    }

    #[inline]
    pub fn sample<'a>(&'a self, id: &'a str) -> Sample<'a> {
        let (rendered, settings) = (&self.rendered, self.config.settings());
        let channels = self.path.channels.as_ref().map_or(&Channels::NONE, |channels| &channels.drawn);
        Sample {
            id,
            position: settings.fold(rendered.position),
            velocity: rendered.velocity * 1000.0,
            moving: rendered.animation.moving,
            facing: rendered.animation.facing,
            blend_weight: rendered.animation.blend_weight,
            angle: channels.angle,
            values: channels.values(),
            state: channels.state,
            snapped: rendered.snapped,
            motion_state: rendered.state,
            last_known_position: settings.fold(rendered.last_known),
            data_time: self.data_time,
        }
    }

    /// Whether the player has been silent for `expire_after_ms`, and has nowhere left to go.
    #[inline]
    pub fn has_expired(&self, now: LocalTime) -> bool {
        self.config.settings().expire_after_ms.is_some_and(|limit| now - self.sender.heard_at > limit)
            && self.path.newest().is_none_or(|newest| self.rendered.shown >= newest.at)
    }

    /// The moment of something that the sender did at `t`, or else just before it arrived at `now`.
    pub fn time_of_event(&self, t: Option<DataTime>, now: LocalTime, timeline: &Timeline) -> DataTime {
        let t = t.filter(|_| self.sender.time_source == TimeSource::Timestamp);
        let delay = self.sender.delay(&timeline.playout, self.config.settings());
        t.and_then(|t| timeline.sender_clock.to_timeline(t)).unwrap_or(timeline.time_of_arrival(now, delay))
    }

    /// Takes in that the player left at `now`, and gives the last moment at which to draw them.
    pub fn leave(&mut self, now: LocalTime, timeline: &Timeline) -> DataTime {
        self.stop_extrapolating(timeline);
        // Others on a shared timeline must reach a standing entity, such as a coin, before it goes.
        let outlasts_its_data =
            !self.sender.kind.is_stream() || (self.sender.is_at_rest() && timeline.is_shared());
        if outlasts_its_data { self.time_of_event(None, now, timeline) } else { self.sender.newest }
    }

    /// Takes up new settings. Returns how far the player's times moved, if the timeline changed.
    pub fn reconfigure(
        &mut self,
        config: Config,
        default_timeline: Option<&str>,
        timelines: &mut Timelines,
    ) -> Millis {
        let old = std::mem::replace(&mut self.config, config);
        let (old, new) = (old.settings(), self.config.settings());
        if (old.wrap_x, old.wrap_y) != (new.wrap_x, new.wrap_y) {
            let laps = old.fold(self.rendered.position) - self.rendered.position;
            self.rendered.position = self.rendered.position + laps;
            self.path.translate(laps);
        }
        self.rendered.animation.reconfigure(new);

        let name = new.shared_timeline.as_deref().or(default_timeline);
        if name == timelines.all[self.timeline].name() {
            return 0.0;
        }
        let from = timelines.all[self.timeline].clone();
        timelines.exit(self.timeline);
        self.timeline = timelines.enter(name, from.clone());
        let (to, t) = (&timelines.all[self.timeline], from.sender_clock.to_timestamp(from.shown()));
        let same_moment = t.and_then(|t| to.sender_clock.to_timeline(t));
        let by = same_moment.filter(|&at| (at - to.shown()).abs() < OTHER_CLOCK_MS).unwrap_or(to.shown())
            - from.shown();
        let before = self.path.position(from.shown());
        self.path.shift(DataTime::EARLIEST, by);
        self.timing.shift(by);
        (self.sender.newest, self.rendered.shown) = (self.sender.newest + by, self.rendered.shown + by);
        self.rendered.absorb(before, self.path.position(to.shown()), &self.sender, new);
        by
    }

    pub fn stats(&self, timelines: &Timelines) -> Stats {
        let playout = &timelines.all[self.timeline].playout;
        let delay_ms = self.sender.delay(playout, self.config.settings()).unwrap_or_default();
        Stats { delay_ms, jitter_ms: playout.lateness.typical(), ..self.stats }
    }

    pub fn inspect(&self, timelines: &Timelines) -> Inspection {
        let points = |is_shown: bool| {
            let anchors =
                self.path.anchors().iter().filter(|anchor| (anchor.at <= self.rendered.shown) == is_shown);
            anchors.map(|anchor| self.config.settings().fold(anchor.value)).collect()
        };
        let sender = (self.stats.messages > 0).then(|| self.sender.profile(&timelines.all[self.timeline]));
        Inspection {
            shown: points(true),
            scheduled: points(false),
            correction: self.rendered.correction.offset(),
            sender,
        }
    }
}
