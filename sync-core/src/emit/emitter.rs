//! One player's poses in, the messages that describe them out.

use std::collections::VecDeque;

use super::EmitterConfig;
use super::fixed_step::FixedStepFilter;
use super::forecaster::Forecaster;
use super::pacer::Pacer;
use crate::anchor::{Anchor, Span, Track};
use crate::protocol::{Limits, MessageError, Movement, Point, Pose, Timing, Version};
use crate::time::{DataTime, LocalTime, Millis, SteadyClock};

/// A stop is sent this many more times, so that one lost packet leaves nobody running on.
const STOP_REPEATS: u8 = 2;
/// A forecast runs on for longer than an extrapolation, so the last repeat of a stop is sent once more
/// after this many intervals, which outlasts a usual outage (`emit/keys/starlink-isl`).
const RESEND_STOP_INTERVALS: f64 = 5.0;
/// With no pose for this many intervals, the game records only changes and the player has stopped.
const IDLE_INTERVALS: f64 = 2.5;
/// No frame takes this long, so a longer gap between poses was not spent moving.
const MAX_POSE_GAP_MS: Millis = 5000.0;
/// A change below this share of the tolerance is a physics engine at rest.
const REST_NOISE: f64 = 0.01;
/// An emitter that is never polled keeps this many messages.
const MAX_UNSENT: usize = 64;
/// The finest time that the relay carries.
const MIN_SAMPLE_GAP_MS: Millis = 1.0 / 16.0;

#[derive(Clone, Debug)]
enum Phase {
    /// The first sample must be sent even if the player stands: it is a spawn or a teleport.
    Appearing,
    Moving,
    Resting {
        repeats_left: u8,
    },
    /// Nothing is sent while the player keeps to the plan.
    Following(Track<Pose>),
}

/// Turns one player's poses into messages.
///
/// Call [`record`](Self::record) as the game simulates and [`poll`](Self::poll) on each network
/// tick or frame, and send what comes out. The clock that they are given becomes `t`.
#[derive(Clone, Debug)]
pub struct Emitter {
    config: EmitterConfig,
    clock: SteadyClock,
    fixed_step: FixedStepFilter,
    phase: Phase,
    /// From the last pose that others know of.
    samples: Vec<Anchor<Pose>>,
    unsent: VecDeque<Movement>,
    /// The last repeat of a stop, and when to send it again.
    last_stop: Option<(Movement, DataTime)>,
    pacer: Pacer,
    forecaster: Forecaster,
    seq: u32,
    teleports: u32,
}

impl Emitter {
    /// An emitter that has seen nothing yet.
    pub fn new(config: EmitterConfig) -> Self {
        Self {
            config,
            clock: SteadyClock::default(),
            fixed_step: FixedStepFilter::default(),
            phase: Phase::Appearing,
            samples: Vec::new(),
            unsent: VecDeque::new(),
            last_stop: None,
            pacer: Pacer::default(),
            forecaster: Forecaster::default(),
            seq: 0,
            teleports: 0,
        }
    }

    /// Replaces the settings while running. `seq` and the teleport count run on, so that others do
    /// not take the next messages for stale ones.
    pub fn set_config(&mut self, config: EmitterConfig) {
        self.config = config;
    }

    /// Notes where the player is at `now`. Call it on every frame or step, since a change is only
    /// reported once it has been recorded.
    ///
    /// A game with a fixed physics step may call it on every frame. The emitter detects the step, and
    /// sends the motion without the staircase that the frames show.
    pub fn record(&mut self, pose: impl Into<Pose>, now: LocalTime) -> Result<(), MessageError> {
        let frame = self.complete(pose.into(), now)?;
        if let Some(sample) = self.fixed_step.push(frame) {
            self.add_sample(sample);
        }
        Ok(())
    }

    /// Notes that the player was put at `pose`, so that others see them snap there instead of sliding.
    pub fn teleport(&mut self, pose: impl Into<Pose>, now: LocalTime) -> Result<(), MessageError> {
        let frame = self.complete(pose.into(), now)?;
        self.catch_up(frame.at);
        self.send_news();
        self.teleports = self.teleports.wrapping_add(1);
        self.samples = vec![self.fixed_step.restart(frame)];
        self.forecaster.restart(self.samples[0]);
        self.forecaster.forget();
        self.phase = Phase::Appearing;
        Ok(())
    }

    /// Sends a path that the player starts on at `now`, as after a click on the map, ahead of time.
    ///
    /// If its first offset is above 0, it starts from the last recorded pose. Go on recording:
    /// nothing more is sent while the player keeps to it, and streaming resumes if they do not. When
    /// the path ends, a stop is sent, so that a newcomer who is given the last message does not replay it.
    pub fn plan(
        &mut self,
        path: impl IntoIterator<Item = Point>,
        now: LocalTime,
    ) -> Result<(), MessageError> {
        let mut points = Vec::from_iter(path);
        let Some(first) = points.first() else { return Ok(()) };
        match self.fixed_step.newest() {
            Some(here) if first.offset > 0.0 => points.insert(0, Point::new(0.0, here)),
            // A newcomer may get this message alone, so it must have every channel.
            Some(here) => points[0].pose.channels = first.pose.channels.or(&here.channels),
            None => {}
        }
        let path = Movement::v2(0, 0.0, points);
        path.check(&Limits::default())?;
        if path.timing == Timing::Spread {
            return Err(MessageError::WrongType { field: "offsetMs", expected: "at least 0, and rising" });
        }
        let start = self.time_of(now);
        self.catch_up(start);
        self.send_news();
        let (mut plan, mut channels) = (Track::default(), path.points[0].pose.channels);
        for point in &path.points {
            channels = point.pose.channels.or(&channels);
            plan.push(start + point.offset, Pose { channels, ..point.pose });
        }
        self.phase = Phase::Following(plan);
        self.forecaster.forget();
        self.send(start, path.points, true);
        Ok(())
    }

    /// The messages that are due at `now`: usually one or none. Wrap each in a
    /// [`Message`](crate::Message) to send it down from a server.
    pub fn poll(&mut self, now: LocalTime) -> impl Iterator<Item = Movement> + '_ {
        let (now, interval) = (self.time_of(now), self.config.interval());
        self.catch_up(now);
        self.finish_plan(now);
        self.pacer.note_poll(now, interval);
        let is_ready = if self.fixed_step.is_between_steps() {
            // Waiting for the next physics step gives a fresher message. With no new sample it is no stop.
            self.pacer.poll_gap().is_none_or(|gap| gap >= interval / 2.0) && self.samples.len() > 1
        } else {
            !self.samples.is_empty()
        };
        if is_ready && self.pacer.is_due(now, self.forecaster.has_news(), &self.config) {
            self.tick(now);
        }
        // It keeps its `seq`, so that only a watcher who missed it takes it in.
        self.unsent.extend(self.last_stop.take_if(|(_, due)| now >= *due).map(|(stop, _)| stop));
        std::iter::from_fn(|| self.unsent.pop_front())
    }

    /// Like [`poll`](Self::poll), and also gives all that has been recorded and is not due yet. Call it
    /// before an entity is removed, or the end of its path is never sent.
    pub fn flush(&mut self, now: LocalTime) -> impl Iterator<Item = Movement> + '_ {
        let at = self.time_of(now);
        self.catch_up(at);
        self.send_news();
        std::iter::from_fn(|| self.unsent.pop_front())
    }

    /// `now` on the clock of the messages' `t`, for a cue that is to be shown in step with them.
    pub fn time_of(&mut self, now: LocalTime) -> DataTime {
        DataTime::from_millis(self.clock.tick(now).as_millis())
    }

    /// Checks a pose, and fills in the channels that it leaves out from the plan or the last pose.
    fn complete(&mut self, mut pose: Pose, now: LocalTime) -> Result<Anchor<Pose>, MessageError> {
        pose.check(&Limits::default())?;
        let at = self.time_of(now);
        let planned = if let Phase::Following(plan) = &self.phase { plan.peek(at).value(at) } else { None };
        for earlier in [planned, self.fixed_step.newest()].iter().flatten() {
            pose.channels = pose.channels.or(&earlier.channels);
        }
        Ok(Anchor { at, value: pose })
    }

    /// Takes the newest recorded pose out of the fixed-step filter.
    fn catch_up(&mut self, now: DataTime) {
        if let Some(sample) = self.fixed_step.pop(now) {
            self.add_sample(sample);
        }
    }

    fn add_sample(&mut self, Anchor { at, value: pose }: Anchor<Pose>) {
        if let Phase::Following(plan) = &mut self.phase {
            let span = plan.span(at);
            // A plan is followed roughly, but its end is where the player rests for good.
            let tolerance =
                if let Span::After(_) = span { self.config.tolerance } else { self.config.plan_tolerance };
            if self.config.error(&span.value(at).unwrap_or_default(), &pose, tolerance) <= 1.0 {
                self.samples.clear();
                self.forecaster.restart(Anchor { at, value: pose });
            } else {
                self.phase = Phase::Moving;
            }
        }
        self.skip_standstill(at);
        let Some(at) = self.make_room(at, &pose) else { return };
        let limits = Limits::default();
        if self.samples.len() >= limits.max_points
            || self.samples.first().is_some_and(|first| at - first.at > limits.max_duration_ms)
        {
            self.send_news();
        }
        self.samples.push(Anchor { at, value: pose });
        self.forecaster.observe(Anchor { at, value: pose }, &self.config);
    }

    /// Turns a plan that has ended into a stop at its last point, whether or not the game still records.
    fn finish_plan(&mut self, now: DataTime) {
        let Phase::Following(plan) = &self.phase else { return };
        let Some(&end) = plan.last().filter(|end| now - end.at >= self.config.interval()) else { return };
        self.samples.retain(|sample| sample.at > end.at);
        self.samples.insert(0, Anchor { value: self.samples.first().unwrap_or(&end).value, ..end });
        self.fixed_step.restart(self.samples[self.samples.len() - 1]);
        self.phase = Phase::Resting { repeats_left: STOP_REPEATS };
    }

    /// When to put a pose whose time may be taken, if it is news. It replaces an earlier one of that
    /// time, but not the one that others know of: the move from there would never be sent.
    fn make_room(&mut self, at: DataTime, pose: &Pose) -> Option<DataTime> {
        let known = usize::from(!matches!(self.phase, Phase::Appearing));
        if self.samples.len() > known {
            self.samples.pop_if(|last| last.at >= at);
        }
        match self.samples.last() {
            Some(last) if last.at >= at => (last.value != *pose).then_some(last.at + MIN_SAMPLE_GAP_MS),
            _ => Some(at),
        }
    }

    /// A player who stood unrecorded set out a moment ago, and did not creep all that time.
    fn skip_standstill(&mut self, now: DataTime) {
        let (Some(&last), interval) = (self.samples.last(), self.config.interval()) else { return };
        let was_moving = matches!(self.phase, Phase::Moving) || !self.is_still();
        if now - last.at > if was_moving { MAX_POSE_GAP_MS } else { 1.5 * interval } {
            self.send_news();
            self.samples = vec![Anchor { at: now - interval, ..last }];
            self.forecaster.restart(self.samples[0]);
        }
    }

    fn is_still(&self) -> bool {
        let moved = |sample: &Anchor<Pose>| {
            self.config.error(&self.samples[0].value, &sample.value, self.config.tolerance)
        };
        self.samples.iter().all(|sample| moved(sample) <= REST_NOISE)
    }

    fn tick(&mut self, now: DataTime) {
        let repeats_left = match self.phase {
            Phase::Following(_) => return,
            Phase::Appearing => return self.send_news(),
            _ if !self.is_still() => return self.send_news(),
            // A forecast of motion makes the stop itself a message of its own.
            Phase::Moving => STOP_REPEATS + u8::from(self.config.forecasts()),
            Phase::Resting { repeats_left } => repeats_left,
        };
        let (rest, mut until) = (self.samples[0], self.samples[self.samples.len() - 1].at);
        if until == rest.at {
            if now - rest.at <= IDLE_INTERVALS * self.config.interval() {
                return;
            }
            // The player may set out again at any moment, and that must not overlap this.
            until = now - self.config.interval();
        }
        if repeats_left > 0 {
            let since = rest.at.max(until - MAX_POSE_GAP_MS);
            self.send(since, vec![Point::new(0.0, rest.value), Point::new(until - since, rest.value)], false);
        }
        if repeats_left == 1 {
            let due = now + RESEND_STOP_INTERVALS * self.config.interval();
            // Only a forecasting emitter whose player has just moved has a history.
            let stop = self.unsent.back().filter(|stop| !stop.history.is_empty());
            self.last_stop = stop.map(|stop| (stop.clone(), due));
        }
        self.samples.clear();
        self.samples.push(Anchor { at: until, ..rest });
        self.phase = Phase::Resting { repeats_left: repeats_left.saturating_sub(1) };
    }

    /// Sends whatever others do not know yet.
    fn send_news(&mut self) {
        let is_still = self.is_still();
        if let Some(start) = self.samples.first().map(|first| first.at)
            && (!is_still || matches!(self.phase, Phase::Appearing))
        {
            let kept = self.config.simplify(&self.samples, self.config.tolerance);
            let points = kept.iter().map(|sample| Point::new(sample.at - start, sample.value)).collect();
            self.send(start, points, false);
            let has_stopped = is_still || (self.config.forecasts() && self.forecaster.expects_rest());
            self.phase =
                if has_stopped { Phase::Resting { repeats_left: STOP_REPEATS } } else { Phase::Moving };
        }
        self.samples.drain(..self.samples.len().saturating_sub(1));
    }

    fn send(&mut self, start: DataTime, points: Vec<Point>, planned: bool) {
        // A spell of V1 leaves no gap in `seq`, which others would take for loss.
        self.seq = self.seq.wrapping_add(u32::from(self.config.version == Version::V2));
        let (mut history, mut forecast) = (Vec::new(), None);
        if self.config.forecasts() && !planned {
            self.pacer.spend(self.forecaster.has_news());
            let min_wait = self.pacer.poll_gap().unwrap_or_default();
            let described = self.forecaster.describe(start, &points, min_wait, &self.config);
            (history, forecast) = (described.0, Some(Box::new(described.1)));
            // Both count towards the limit that receivers put on a message's points.
            history.drain(
                ..(history.len() + points.len())
                    .saturating_sub(Limits::default().max_points)
                    .min(history.len()),
            );
        }
        let movement = match self.config.version {
            Version::V2 => Movement { history, forecast, ..Movement::v2(self.seq, 0.0, points) }
                .with_t(start)
                .with_planned(planned)
                .with_teleports(self.teleports),
            Version::V1 if planned => Movement::v1(points.iter().map(|point| point.pose)),
            Version::V1 => Movement::v1(points.last().map(|point| point.pose)),
        };
        if self.unsent.len() == MAX_UNSENT {
            self.unsent.pop_front();
        }
        self.unsent.push_back(movement);
        self.last_stop = None;
    }
}

impl Default for Emitter {
    fn default() -> Self {
        Self::new(EmitterConfig::default())
    }
}
