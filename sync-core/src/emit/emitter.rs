//! One player's poses in, the messages that describe them out.

use std::collections::VecDeque;

use super::EmitterConfig;
use crate::anchor::{Anchor, Span, Track};
use crate::protocol::{Limits, MessageError, Movement, Point, Pose, Timing, Version};
use crate::time::{DataTime, LocalTime, Millis, SteadyClock};

/// A stop is said this many more times, so that one lost packet leaves nobody running on.
const STOP_REPEATS: u8 = 2;
/// A poll this share of an interval early still counts, or a tick that jitters would skip a beat.
const EARLY_POLL: f64 = 0.25;
/// With no pose for this many intervals, the game records only changes and the player has stopped.
const UNRECORDED: f64 = 2.5;
/// No frame takes this long, so a longer gap between poses was not spent moving.
const LONGEST_HITCH: Millis = 5000.0;
/// A change below this share of the tolerance is a physics engine at rest.
const TREMOR: f64 = 0.01;
/// An emitter that is never polled keeps this many messages.
const MOST_UNSENT: usize = 64;
/// The finest time that the relay carries.
const LEAST_STEP: Millis = 1.0 / 16.0;

#[derive(Clone, Debug)]
enum Phase {
    /// The first sample is news in itself: a spawn or a teleport.
    Appearing,
    Moving,
    Resting {
        repeats_left: u8,
    },
    /// Nothing is said while the player keeps to the plan.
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
    phase: Phase,
    /// From the last pose that others know of.
    samples: Vec<Anchor<Pose>>,
    unsent: VecDeque<Movement>,
    next_tick: Option<DataTime>,
    seq: u32,
    teleports: u32,
}

impl Emitter {
    /// An emitter that has seen nothing yet.
    pub fn new(config: EmitterConfig) -> Self {
        Self {
            config,
            clock: SteadyClock::default(),
            phase: Phase::Appearing,
            samples: Vec::new(),
            unsent: VecDeque::new(),
            next_tick: None,
            seq: 0,
            teleports: 0,
        }
    }

    /// Replaces the settings while running. `seq` and the teleport count run on, so that others do
    /// not take the next messages for stale ones.
    pub fn set_config(&mut self, config: EmitterConfig) {
        self.config = config;
    }

    /// Notes where the player is at `now`. While they move, call it at least once a message.
    pub fn record(&mut self, pose: impl Into<Pose>, now: LocalTime) -> Result<(), MessageError> {
        let pose = self.complete(pose.into())?;
        let at = self.time_of(now);
        if let Phase::Following(plan) = &mut self.phase {
            let span = plan.span(at);
            // A plan is kept to roughly, but its end is where the player rests for good.
            let tolerance =
                if let Span::After(_) = span { self.config.tolerance } else { self.config.plan_tolerance };
            let mut planned = span.value(at).unwrap_or_default();
            planned.channels =
                planned.channels.or(&self.samples.last().map_or(pose, |last| last.value).channels);
            if self.config.error(&planned, &pose, tolerance) <= 1.0 {
                self.samples.clear();
            } else {
                self.phase = Phase::Moving;
            }
        }
        self.skip_standstill(at);
        let Some(at) = self.make_room(at, &pose) else { return Ok(()) };
        let limits = Limits::default();
        if self.samples.len() >= limits.max_points
            || self.samples.first().is_some_and(|first| at - first.at > limits.max_duration_ms)
        {
            self.flush();
        }
        self.samples.push(Anchor { at, value: pose });
        Ok(())
    }

    /// Notes that the player was put at `pose`, so that others cut there and do not slide.
    pub fn teleport(&mut self, pose: impl Into<Pose>, now: LocalTime) -> Result<(), MessageError> {
        let pose = self.complete(pose.into())?;
        let at = self.time_of(now);
        self.flush();
        self.teleports = self.teleports.wrapping_add(1);
        self.samples = vec![Anchor { at, value: pose }];
        self.phase = Phase::Appearing;
        Ok(())
    }

    /// Sends a path that the player starts on at `now`, such as a click order, ahead of time.
    ///
    /// If its first offset is above 0, it starts from the last recorded pose. Go on recording:
    /// nothing more is sent while the player keeps to it, and streaming resumes if they do not.
    pub fn plan(
        &mut self,
        path: impl IntoIterator<Item = Point>,
        now: LocalTime,
    ) -> Result<(), MessageError> {
        let mut points = Vec::from_iter(path);
        let Some(first) = points.first() else { return Ok(()) };
        if let Some(here) = self.samples.last().filter(|_| first.offset > 0.0) {
            points.insert(0, Point::new(0.0, here.value));
        }
        let path = Movement::v2(0, 0.0, points);
        path.check(&Limits::default())?;
        if path.timing == Timing::Spread {
            return Err(MessageError::WrongType { field: "offsetMs", expected: "at least 0, and rising" });
        }
        let start = self.time_of(now);
        self.flush();
        let mut plan = Track::default();
        for point in &path.points {
            plan.push(start + point.offset, point.pose);
        }
        self.phase = Phase::Following(plan);
        self.send(start, path.points, true);
        Ok(())
    }

    /// The messages that are due at `now`: usually one or none. Wrap each in a
    /// [`Message`](crate::Message) to send it down from a server.
    pub fn poll(&mut self, now: LocalTime) -> impl Iterator<Item = Movement> + '_ {
        let (now, interval) = (self.time_of(now), self.config.interval());
        let tick = self.next_tick.unwrap_or(now);
        if now >= tick - EARLY_POLL * interval && !self.samples.is_empty() {
            self.next_tick = Some(if now - tick > interval / 2.0 { now } else { tick } + interval);
            self.tick(now);
        }
        std::iter::from_fn(|| self.unsent.pop_front())
    }

    /// `now` on the clock of the messages' `t`, for a cue that is to be shown in step with them.
    pub fn time_of(&mut self, now: LocalTime) -> DataTime {
        DataTime::from_millis(self.clock.tick(now).as_millis())
    }

    fn complete(&self, mut pose: Pose) -> Result<Pose, MessageError> {
        pose.check(&Limits::default())?;
        if let Some(last) = self.samples.last() {
            pose.channels = pose.channels.or(&last.value.channels);
        }
        Ok(pose)
    }

    /// When to put a pose whose time may be taken, if it is news. It replaces an earlier one of that
    /// time, but not the one that others know of: the move from there would never be sent.
    fn make_room(&mut self, at: DataTime, pose: &Pose) -> Option<DataTime> {
        let known = usize::from(!matches!(self.phase, Phase::Appearing));
        if self.samples.len() > known {
            self.samples.pop_if(|last| last.at >= at);
        }
        match self.samples.last() {
            Some(last) if last.at >= at => (last.value != *pose).then_some(last.at + LEAST_STEP),
            _ => Some(at),
        }
    }

    /// A player who stood unrecorded set out a moment ago, and did not creep all that time.
    fn skip_standstill(&mut self, now: DataTime) {
        let (Some(&last), interval) = (self.samples.last(), self.config.interval()) else { return };
        let was_moving = matches!(self.phase, Phase::Moving) || !self.is_still();
        if now - last.at > if was_moving { LONGEST_HITCH } else { 1.5 * interval } {
            self.flush();
            self.samples = vec![Anchor { at: now - interval, ..last }];
        }
    }

    fn is_still(&self) -> bool {
        let moved = |sample: &Anchor<Pose>| {
            self.config.error(&self.samples[0].value, &sample.value, self.config.tolerance)
        };
        self.samples.iter().all(|sample| moved(sample) <= TREMOR)
    }

    fn tick(&mut self, now: DataTime) {
        let repeats_left = match self.phase {
            Phase::Following(_) => return,
            Phase::Appearing => return self.flush(),
            _ if !self.is_still() => return self.flush(),
            Phase::Moving => STOP_REPEATS,
            Phase::Resting { repeats_left } => repeats_left,
        };
        let (rest, mut until) = (self.samples[0], self.samples[self.samples.len() - 1].at);
        if until == rest.at {
            if now - rest.at <= UNRECORDED * self.config.interval() {
                return;
            }
            // The player may set out again at any moment, and that must not overlap this.
            until = now - self.config.interval();
        }
        if repeats_left > 0 {
            let since = rest.at.max(until - LONGEST_HITCH);
            self.send(since, vec![Point::new(0.0, rest.value), Point::new(until - since, rest.value)], false);
        }
        self.samples.clear();
        self.samples.push(Anchor { at: until, ..rest });
        self.phase = Phase::Resting { repeats_left: repeats_left.saturating_sub(1) };
    }

    /// Sends whatever others do not know yet.
    fn flush(&mut self) {
        let is_still = self.is_still();
        if let Some(start) = self.samples.first().map(|first| first.at)
            && (!is_still || matches!(self.phase, Phase::Appearing))
        {
            let kept = self.config.simplify(&self.samples);
            let points = kept.iter().map(|sample| Point::new(sample.at - start, sample.value)).collect();
            self.send(start, points, false);
            self.phase = if is_still { Phase::Resting { repeats_left: STOP_REPEATS } } else { Phase::Moving };
        }
        self.samples.drain(..self.samples.len().saturating_sub(1));
    }

    fn send(&mut self, start: DataTime, points: Vec<Point>, planned: bool) {
        // A spell of V1 leaves no gap in `seq`, which others would take for loss.
        self.seq = self.seq.wrapping_add(u32::from(self.config.version == Version::V2));
        let movement = match self.config.version {
            Version::V2 => Movement::v2(self.seq, 0.0, points)
                .with_t(start)
                .with_planned(planned)
                .with_teleports(self.teleports),
            Version::V1 if planned => Movement::v1(points.iter().map(|point| point.pose)),
            Version::V1 => Movement::v1(points.last().map(|point| point.pose)),
        };
        if self.unsent.len() == MOST_UNSENT {
            self.unsent.pop_front();
        }
        self.unsent.push_back(movement);
    }
}

impl Default for Emitter {
    fn default() -> Self {
        Self::new(EmitterConfig::default())
    }
}
