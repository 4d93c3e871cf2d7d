//! One remote player: `ingest` takes in a message, and `advance` makes a frame.

use std::sync::Arc;

use super::outcome::{IngestError, Outcome};
use super::path::Path;
use super::render::Rendered;
use super::sample::{MotionState, Sample};
use super::stats::{Inspection, Stats, TimeSource};
use super::timeline::{SharedTimelines, Timeline, TimelineRef};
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
    timeline: TimelineRef,
    /// What frames need to know of the sender. The rest is in `timing`, which only messages touch.
    sender: Sender,
    path: Path,
    rendered: Rendered,
    data_time: Option<DataTime>,
    stats: Stats,
    timing: Box<Timing>,
    /// The shared timeline to use if the settings name none.
    pub default_timeline: Option<Arc<str>>,
}

impl Player {
    pub fn new(
        config: Config,
        now: LocalTime,
        expected_margin: Millis,
        shared: &mut SharedTimelines,
    ) -> Self {
        Self {
            timeline: shared.enter(config.shared_timeline(), Timeline::new(now, expected_margin)),
            sender: Sender::new(now),
            path: Path::default(),
            rendered: Rendered::new(config.settings()),
            data_time: None,
            stats: Stats::default(),
            timing: Box::default(),
            default_timeline: None,
            config,
        }
    }

    /// `movement` is within the limits, and has a point.
    pub fn ingest(
        &mut self,
        movement: &Movement,
        context: &Context,
        priors: &mut Priors,
        shared: &mut SharedTimelines,
    ) -> Result<Outcome, IngestError> {
        let (settings, timeline) = (self.config.settings(), self.timeline.get_mut(shared));
        let movement = &*movement.spread_if_instant(self.sender.interval);
        let Some((arrival, receipt)) = self.timing.admit(movement, context, settings, timeline) else {
            self.stats.stale_messages += 1;
            return Ok(Outcome::Stale);
        };
        let (now, limit) = (arrival.now, context.max_anchors);
        if self.path.len() + movement.points.len() > limit {
            let waiting = self.path.anchors().count_after(self.sender.present(now, timeline, settings));
            let got = movement.points.len() + if arrival.queues_after(&self.path) { waiting } else { 0 };
            if got > limit {
                return Err(IngestError::TooManyAnchors { got, limit });
            }
        }
        self.stats.messages += 1;
        self.stats.lost_messages += u64::from(arrival.count - 1);

        let placement = self.timing.place(&arrival, receipt, &mut self.sender, &self.path, timeline, priors);
        let update = Update {
            path: &mut self.path,
            rendered: &mut self.rendered,
            timeline,
            sender: &self.sender,
            settings,
            now,
        };
        update.apply(&movement.points, &placement);

        let needed_from = match context.attention {
            Attention::Watched => timeline.shown(),
            // The next frame will skip to the present, give or take a change of delay.
            Attention::Unwatched => {
                timeline.shown().max(self.sender.present(now, timeline, settings) - MAX_FRAME_MS)
            }
        };
        self.path.prune(needed_from - settings.snapshot_retention_ms, limit.saturating_add(MAX_JOINTS));
        Ok(Outcome::Accepted)
    }

    /// Gives a shared timeline this member's buffer. The timeline moves before its members do.
    #[inline]
    pub fn prepare_frame(&mut self, now: LocalTime, shared: &mut SharedTimelines) {
        if let TimelineRef::Shared(index) = self.timeline
            && self.path.len() > 0
        {
            shared.add_buffer(index, self.buffer(now, self.timeline.get(shared)));
        }
    }

    #[inline]
    pub fn advance(&mut self, now: LocalTime, elapsed: Millis, shared: &SharedTimelines) {
        if self.sender.is_given_up(now) && self.path.newest().is_some_and(|newest| self.shown() >= newest.at)
        {
            self.stop_extrapolating(shared);
        }
        if let TimelineRef::Own(timeline) = &self.timeline {
            let buffer = self.buffer(now, timeline);
            if let TimelineRef::Own(timeline) = &mut self.timeline {
                timeline.advance(now, &buffer);
            }
        }
        let timeline = self.timeline.get(shared);
        let moment = (timeline.shown(), timeline.step);
        self.rendered.draw(&mut self.path, moment, elapsed, &self.sender, self.config.settings());
        self.data_time = match self.sender.time_source {
            TimeSource::Timestamp => timeline.sender_clock.to_timestamp(timeline.shown()),
            _ => None,
        };
        if self.rendered.state == MotionState::Extrapolating && timeline.step == Step::Played {
            self.stats.extrapolating_ms += elapsed;
        }
        self.stats.snaps += u64::from(self.rendered.snapped.is_some());
    }

    #[inline]
    fn buffer(&self, now: LocalTime, timeline: &Timeline) -> Buffer {
        let (settings, sender) = (self.config.settings(), &self.sender);
        let delay = sender.delay(&timeline.playout, settings);
        let underruns = match self.timeline {
            TimelineRef::Own(_) => self.path.is_extrapolated(),
            // A standing member holds the others up too, since a late start would part it from them.
            // One that has long been silent holds up nobody.
            TimelineRef::Shared(_) => {
                (self.path.is_extrapolated() || sender.reports_at_rest()) && !sender.is_silent(now)
            }
        };
        let due = timeline.playout.target(now, delay).unwrap_or(DataTime::EARLIEST);
        let drift = || self.rendered.position.distance(self.path.position(due.min(sender.newest)));
        let must_snap = settings.should_snap(due - timeline.shown_by(now), sender.top_speed, drift);
        Buffer {
            delay,
            max_steering: sender.max_steering(),
            max_lag: if must_snap { settings.stale_threshold_ms.min(MAX_LAG_MS) } else { MAX_LAG_MS },
            newest: sender.newest,
            underrun: if underruns { sender.newest } else { DataTime::LATEST },
            max_extrapolation: settings.max_extrapolation_ms,
            idle_until: self.path.idle_until(timeline.shown()),
        }
    }

    /// Lets the player ease back to the last known point.
    fn stop_extrapolating(&mut self, shared: &SharedTimelines) {
        if self.path.is_extrapolated() {
            let shown = self.timeline.get(shared).shown();
            let before = self.path.position(shown);
            self.path.stop();
            self.rendered.absorb(before, self.path.position(shown), &self.sender, self.config.settings());
        }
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

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The moment that was last drawn.
    #[inline]
    pub fn shown(&self) -> DataTime {
        self.rendered.shown
    }

    pub fn is_on_shared_timeline(&self) -> bool {
        matches!(self.timeline, TimelineRef::Shared(_))
    }

    /// Whether the player can appear. On a shared timeline that waits for their own first moment.
    pub fn is_due(&self, shared: &SharedTimelines) -> bool {
        let has_begun =
            |first: DataTime| !self.is_on_shared_timeline() || self.timeline.get(shared).shown() >= first;
        self.path.anchors().first().is_some_and(|first| has_begun(first.at))
    }

    /// Whether the player has been silent for `expire_after_ms`, and has nowhere left to go.
    #[inline]
    pub fn has_expired(&self, now: LocalTime) -> bool {
        self.config.settings().expire_after_ms.is_some_and(|limit| now - self.sender.heard_at > limit)
            && self.path.newest().is_none_or(|newest| self.shown() >= newest.at)
    }

    /// The moment of something that the sender did at `t`, or else just before it arrived at `now`.
    pub fn time_of_event(&self, t: Option<DataTime>, now: LocalTime, shared: &SharedTimelines) -> DataTime {
        let timeline = self.timeline.get(shared);
        t.filter(|_| self.sender.time_source == TimeSource::Timestamp)
            .and_then(|t| timeline.sender_clock.to_timeline(t))
            .unwrap_or_else(|| {
                timeline.time_of_arrival(now, self.sender.delay(&timeline.playout, self.config.settings()))
            })
    }

    /// Takes in that the player left at `now`, and gives the last moment at which to draw them.
    pub fn leave(&mut self, now: LocalTime, shared: &SharedTimelines) -> DataTime {
        // Others on a shared timeline must reach a standing entity, such as a coin, before it goes.
        let ends_with_its_data =
            self.sender.kind.is_stream() && !(self.sender.is_at_rest() && self.is_on_shared_timeline());
        self.stop_extrapolating(shared);
        if ends_with_its_data { self.sender.newest } else { self.time_of_event(None, now, shared) }
    }

    pub fn exit_timeline(&self, shared: &mut SharedTimelines) {
        shared.exit(&self.timeline);
    }

    /// Takes up new settings. Returns how far the player's times moved, if the timeline changed.
    pub fn reconfigure(&mut self, config: Config, shared: &mut SharedTimelines) -> Millis {
        let old = std::mem::replace(&mut self.config, config);
        let (old, new) = (old.settings(), self.config.settings());
        if (old.wrap_x, old.wrap_y) != (new.wrap_x, new.wrap_y) {
            let laps = old.fold(self.rendered.position) - self.rendered.position;
            self.rendered.position = self.rendered.position + laps;
            self.path.translate(laps);
        }
        self.rendered.animation.reconfigure(new);

        let name = new.shared_timeline.as_deref().or(self.default_timeline.as_deref());
        if name == self.timeline.get(shared).name() {
            return 0.0;
        }
        let from = self.timeline.get(shared).clone();
        shared.exit(&self.timeline);
        self.timeline = shared.enter(name, from.clone());
        let to = self.timeline.get(shared);
        let by_timestamp =
            from.sender_clock.to_timestamp(from.shown()).and_then(|t| to.sender_clock.to_timeline(t));
        let same_moment =
            by_timestamp.filter(|&at| (at - to.shown()).abs() < OTHER_CLOCK_MS).unwrap_or(to.shown());
        let by = same_moment - from.shown();
        self.path.shift(DataTime::EARLIEST, by);
        self.timing.shift(by);
        (self.sender.newest, self.rendered.shown) = (self.sender.newest + by, self.rendered.shown + by);
        self.rendered.absorb(
            self.path.position(same_moment),
            self.path.position(to.shown()),
            &self.sender,
            new,
        );
        by
    }

    pub fn stats(&self, shared: &SharedTimelines) -> Stats {
        let playout = &self.timeline.get(shared).playout;
        let delay_ms = self.sender.delay(playout, self.config.settings()).unwrap_or_default();
        Stats { delay_ms, jitter_ms: playout.lateness.typical(), ..self.stats }
    }

    pub fn inspect(&self, shared: &SharedTimelines) -> Inspection {
        let points = |is_shown: bool| {
            let anchors = self.path.anchors().iter().filter(|anchor| (anchor.at <= self.shown()) == is_shown);
            anchors.map(|anchor| self.config.settings().fold(anchor.value)).collect()
        };
        Inspection {
            shown: points(true),
            scheduled: points(false),
            correction: self.rendered.correction.offset(),
            sender: (self.stats.messages > 0).then(|| self.sender.profile(self.timeline.get(shared))),
        }
    }
}
