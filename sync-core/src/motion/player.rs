//! One remote player: `ingest` takes in a message, `advance` makes a frame, and `sample` reads it.

use super::outcome::IngestError;
use super::path::{Ending, Entry, Path, Segment};
use super::render::Rendered;
use super::sample::{MotionState, Sample};
use super::schedule::Schedule;
use super::stats::{Inspection, Stats, TimeSource};
use super::timeline::{Timeline, Timelines};
use super::timing::{Attention, Context, Placement, Priors, Sender, Tick, Timing};
use super::update::Update;
use crate::anchor::Vec2;
use crate::config::Config;
use crate::protocol::{Channels, Movement, Point, Pose};
use crate::time::{Buffer, DataTime, LocalTime, MAX_FRAME_MS, MAX_LAG_MS, Millis, Step};

/// Joining a message to the path adds at most this many anchors to its points.
const MAX_JOINTS: usize = 3;
/// Two timelines whose `t` are this far apart are not reading the same clock.
const OTHER_CLOCK_MS: Millis = 10_000.0;

/// An entity that a few snapshots missed has moved all the while, if that is at most this many times as
/// long as its step takes. The usual cause is a late upload from its own client.
const MAX_MISSED_TRAVEL: f64 = 1.5;
const MAX_MISSED_INTERVALS: f64 = 4.5;

/// Where an accepted message went.
pub(super) struct Placed {
    pub newest: DataTime,
    /// Everything after this moment was moved earlier by this much.
    pub retraction: Option<(DataTime, Millis)>,
}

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

    /// `movement` is within the limits, and has a point. Gives `None` if it is stale.
    pub fn ingest(
        &mut self,
        movement: &Movement,
        context: &Context,
        priors: &mut Priors,
        timeline: &mut Timeline,
    ) -> Result<Option<Placed>, IngestError> {
        let Self { config, sender, path, rendered, stats, timing, .. } = self;
        let (settings, movement) = (config.settings(), &*movement.spread_if_instant(sender.interval));
        let Some((arrival, receipt)) = timing.admit(movement, context, settings, timeline, priors) else {
            stats.stale_messages += 1;
            return Ok(None);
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
        let retraction = if let Placement::Timed { retraction, .. } = placement { retraction } else { None };
        self.prune(&Context { now, ..*context }, timeline);
        Ok(Some(Placed { newest: self.sender.newest, retraction }))
    }

    /// No frame will show a moment before this.
    #[inline]
    pub fn needed_from(&self, context: &Context, timeline: &Timeline) -> DataTime {
        match context.attention {
            Attention::Watched => timeline.shown(),
            // The next frame will skip to the present, give or take a change of delay.
            Attention::Unwatched => timeline
                .shown()
                .max(self.sender.present(context.now, timeline, self.config.settings()) - MAX_FRAME_MS),
        }
    }

    #[inline]
    fn prune(&mut self, context: &Context, timeline: &Timeline) {
        let horizon = self.needed_from(context, timeline) - self.config.settings().snapshot_retention_ms;
        self.path.prune(horizon, context.max_anchors.saturating_add(MAX_JOINTS));
    }

    /// Takes in the entity's pose in a snapshot. `speed` is that of its last step, and is updated.
    pub fn follow_snapshot(
        &mut self,
        pose: &Pose,
        is_teleport: bool,
        speed: &mut f64,
        tick: &Tick,
        context: &Context,
        timeline: &mut Timeline,
    ) {
        let overdue = tick.now - std::mem::replace(&mut self.sender.heard_at, tick.now) - tick.interval;
        self.stats.messages += 1;
        let Self { config, sender, path, rendered, .. } = self;
        let (settings, newest) = (config.settings(), path.newest());
        let distance = newest.map_or(0.0, |it| settings.unfold(pose.position, it.value).distance(it.value));
        if newest.is_some() && distance == 0.0 && !path.is_changed_by(&pose.channels) {
            return self.stand(tick, timeline);
        }
        sender.note_snapshot(tick);
        let (mut entry, mut ending) = (Entry::Departure(tick.departure), Ending::Rest);
        if let Some(newest) = newest.filter(|_| distance > 0.0) {
            let gap = tick.at - newest.at;
            let has_kept_moving =
                gap * *speed <= MAX_MISSED_TRAVEL * distance && gap <= MAX_MISSED_INTERVALS * tick.interval;
            let departure = if has_kept_moving { newest.at.max(timeline.shown()) } else { tick.departure };
            let departure = departure.min(tick.departure);
            if is_teleport || settings.teleport_distance.is_some_and(|max_step| distance > max_step) {
                entry = Entry::Teleport;
            } else {
                let before = std::mem::replace(speed, distance / (tick.at - departure).max(f64::EPSILON));
                entry = Entry::Departure(departure);
                ending = sender.note_snapshot_motion(before.min(*speed), settings);
            }
        }
        let (points, start, max_step) = (&[Point::new(0.0, *pose)], tick.at, f64::INFINITY);
        let segment = Segment { history: &[], points, start, scale: 1.0, entry, max_step, ending };
        let placement = Placement::Timed { segment, overdue, retraction: None };
        Update { path, rendered, timeline, sender, settings, now: tick.now }.apply(points, &placement);
        self.prune(context, timeline);
    }

    /// Takes in a snapshot in which the entity has not moved.
    #[inline]
    pub fn stand(&mut self, tick: &Tick, timeline: &Timeline) {
        self.sender.note_snapshot(tick);
        if self.path.is_extrapolated() {
            self.stop_extrapolating(timeline);
        }
    }

    /// Moves all after `after` earlier `by` this much. The playhead has gone back from `shown_before`.
    pub fn retract(&mut self, after: DataTime, by: Millis, shown_before: DataTime, timeline: &Timeline) {
        let before = self.path.position(shown_before);
        self.path.shift(after, -by);
        self.sender.newest = (self.sender.newest - by).max(after.min(self.sender.newest));
        let after = self.path.position(timeline.shown());
        self.rendered.absorb(before, after, &self.sender, self.config.settings());
    }

    pub fn config(&self) -> &Config {
        &self.config
    }

    pub fn heard_at(&self) -> LocalTime {
        self.sender.heard_at
    }

    pub fn is_at_rest(&self) -> bool {
        self.sender.is_at_rest()
    }

    pub fn count_stale(&mut self) {
        self.stats.stale_messages += 1;
    }

    /// Forgets how the sender sent, since the entity's states now come in another way.
    pub fn forget_sender(&mut self) {
        *self.timing = Timing::default();
    }

    /// Draws the player at `allowed`, in place of where the last frame had them.
    pub fn hold_at(&mut self, allowed: Vec2, elapsed: Millis) {
        let settings = self.config.settings();
        let (on_path, position) = (self.path.position(self.rendered.shown), self.rendered.position);
        let moved = settings.step(position, allowed);
        // As a correction it lasts, so the motion that follows starts here and not inside the wall.
        self.rendered.absorb(on_path + moved, on_path, &self.sender, settings);
        self.rendered.position = settings.unfold(allowed, position);
        if elapsed > 0.0 {
            self.rendered.velocity = self.rendered.velocity + moved / elapsed;
        }
    }

    /// Makes a projectile's frame.
    pub fn fly(&mut self, position: Vec2, velocity: Vec2, elapsed: Millis) {
        self.rendered.fly(position, velocity, elapsed, self.config.settings());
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
    pub fn sample<'a, C, D>(&'a self, id: &'a str, schedule: Option<&'a Schedule<C, D>>) -> Sample<'a, D> {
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
            animation: schedule.and_then(|schedule| schedule.animation.current.as_deref()),
            data: schedule.and_then(|schedule| schedule.data.current.as_ref()),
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

    /// The moment of something with no usable `t`, which came in order with the entity's states. During a
    /// backlog, its place among them says more than its arrival does.
    pub fn time_in_stream(&self, t: Option<DataTime>, now: LocalTime) -> Option<DataTime> {
        let Sender { newest, heard_at, interval, time_source, .. } = self.sender;
        let is_stamped = t.is_some() && time_source == TimeSource::Timestamp;
        (!is_stamped && now - heard_at <= interval).then_some(newest + (now - heard_at))
    }

    /// Takes in that the player left at `now`, and gives the last moment at which to draw them.
    pub fn leave(&mut self, now: LocalTime, timeline: &Timeline) -> DataTime {
        self.stop_extrapolating(timeline);
        // Others on a shared timeline must reach a standing entity, such as a coin, before it goes.
        let outlasts_its_data =
            !self.sender.kind.is_stream() || (self.sender.is_at_rest() && timeline.is_shared());
        if outlasts_its_data { self.time_of_event(None, now, timeline) } else { self.sender.newest }
    }

    /// Takes up new settings, and the shared timeline called `name`.
    /// Returns how far the player's times moved, if the timeline changed.
    pub fn reconfigure(&mut self, config: Config, name: Option<&str>, timelines: &mut Timelines) -> Millis {
        let old = std::mem::replace(&mut self.config, config);
        let (old, new) = (old.settings(), self.config.settings());
        if (old.wrap_x, old.wrap_y) != (new.wrap_x, new.wrap_y) {
            let laps = old.fold(self.rendered.position) - self.rendered.position;
            self.rendered.position = self.rendered.position + laps;
            self.path.translate(laps);
        }
        self.rendered.animation.reconfigure(new);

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
