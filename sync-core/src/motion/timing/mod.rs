//! A message in, timed points out. All guessing about senders is here.
//!
//! [`Timing::admit`] drops a stale message and classifies the rest, and [`Timing::place`] gives it its
//! times from a fitted [`clock`]. What frames need to know is summed up in a [`Sender`].

mod arrival;
mod classifier;
mod clock;
mod numbering;
mod sender;
mod sequence;
mod silence;
mod speed;
mod ticks;
mod timestamps;

use arrival::{Activity, Arrival, Previous, Times};
pub(super) use arrival::{Attention, Context};
use classifier::MessageClassifier;
use clock::MessageClock;
use numbering::Numbering;
use sender::Buffering;
pub(super) use sender::Sender;
use silence::SilencePolicy;
use speed::Speeds;
pub(super) use ticks::{Tick, TickClock, is_overtaken};

use super::path::{Ending, Entry, Path, Segment};
use super::stats::{MessageKind, TimeSource};
use super::timeline::Timeline;
use crate::anchor::Vec2;
use crate::config::{Settings, Silence};
use crate::protocol::{self, Movement, Point, TIMESTAMP_ROUNDING_MS};
use crate::time::{DataTime, Millis, SendInterval};

/// A gap this many times as long as the step across it takes holds a pause (`shows_short_stops_between_taps`).
const PAUSE_FACTOR: f64 = 1.5;

/// What the senders so far have shown, which a new one is expected to be like.
#[derive(Clone, Copy, Debug)]
pub(super) struct Priors {
    pub margin: Millis,
    silence: Silence,
}

impl Default for Priors {
    fn default() -> Self {
        // This is about the jitter of home Wi-Fi.
        Self { margin: 30.0, silence: Silence::Auto }
    }
}

/// What a message does to the path.
pub(super) enum Placement<'a> {
    /// `overdue` is how much longer than usual the sender was silent before it.
    Timed {
        segment: Segment<'a>,
        overdue: Millis,
        retraction: Option<(DataTime, Millis)>,
    },
    Waypoints,
    CutScene,
    /// The player has not moved on from the newest point.
    Stop,
    Unchanged,
}

/// What admitting a message has taught. It is kept only if the message is not refused.
pub(super) struct Receipt(Numbering, MessageClassifier);

/// What is known of how one sender sends.
#[derive(Debug, Default)]
pub(super) struct Timing {
    previous: Option<Previous>,
    numbering: Numbering,
    classifier: MessageClassifier,
    clock: MessageClock,
    silence: SilencePolicy,
    interval: SendInterval,
    speeds: Speeds,
}

impl Timing {
    /// Gives `None` for a message that is old, repeated or overtaken.
    pub fn admit<'a>(
        &mut self,
        movement: &'a Movement,
        context: &'a Context,
        settings: &'a Settings,
        timeline: &Timeline,
        priors: &Priors,
    ) -> Option<(Arrival<'a>, Receipt)> {
        // An arrival cannot precede the last one, so the caller's clock has stepped or the message was kept.
        let (now, attention) = match timeline.last_arrival {
            Some(last) if context.now < last => (context.latest, Attention::Unwatched),
            _ => (context.now, context.attention),
        };
        let (mut numbering, mut classifier) = (self.numbering, self.classifier);
        let Some((order, count)) = numbering.admit(movement, now) else {
            self.numbering = numbering;
            return None;
        };
        let (kind, previous, interval) = (MessageKind::CutScene, self.previous, self.interval.get());
        let (speed, silence) = (self.speeds.usual(settings), Silence::Auto);
        let mut arrival = Arrival {
            movement,
            now,
            count,
            order,
            kind,
            context,
            attention,
            previous,
            interval,
            speed,
            silence,
            settings,
        };
        arrival.silence = self.silence.after(&arrival, priors.silence);
        if !context.is_cut_scene {
            arrival.kind = classifier.classify(&arrival);
        }
        if arrival.kind.is_stream() {
            arrival.interval = self.interval.measured().or(arrival.duration()).unwrap_or(interval);
        }
        (!self.clock.sequence.was_overtaken(&arrival)).then_some((arrival, Receipt(numbering, classifier)))
    }

    /// Decides what an admitted message does, and learns from it.
    pub fn place<'a>(
        &mut self,
        arrival: &Arrival<'a>,
        receipt: Receipt,
        sender: &mut Sender,
        path: &Path,
        timeline: &mut Timeline,
        priors: &mut Priors,
    ) -> Placement<'a> {
        Receipt(self.numbering, self.classifier) = receipt;
        let Arrival { movement, now, kind, settings, .. } = *arrival;
        let has_teleported =
            self.numbering.has_teleported(movement, arrival.order) || arrival.context.is_teleport;
        let overdue = sender.overdue(arrival);
        (sender.heard_at, timeline.last_arrival) = (now, Some(now));
        if matches!(kind, MessageKind::Waypoints | MessageKind::CutScene) {
            let times = Times { scale: 0.0, ..Times::new(timeline.shown_by(now), TimeSource::Arrival, 1) };
            self.learn(arrival, &times, Entry::Teleport, sender, priors);
            return if kind == MessageKind::Waypoints { Placement::Waypoints } else { Placement::CutScene };
        } else if !has_teleported && self.agrees_with_plan(arrival, path, timeline) {
            return Placement::Unchanged;
        } else if !has_teleported && self.note_echo(arrival, timeline) {
            return Placement::Stop;
        }

        let times = self.clock.time(arrival, path, timeline);
        let (history, mut entry) = self.entry(arrival, &times);
        let max_step = settings.teleport_distance.unwrap_or(f64::INFINITY);
        // A planned path may have long legs, and may leave out its start.
        let first = history.first().unwrap_or(&movement.points[0]);
        let is_too_far = || arrival.distance(path.position(times.of(first)), first.pose.position) > max_step;
        if has_teleported
            || (path.newest().is_some() && (kind.is_stream() || first.offset == 0.0) && is_too_far())
        {
            entry = Entry::Teleport;
        }
        self.learn(arrival, &times, entry, sender, priors);

        let lateness = &mut timeline.playout.lateness;
        if sender.buffering != Buffering::None {
            arrival.attention.observe(lateness, sender.newest, now, settings);
        }
        if lateness.is_settled() {
            priors.margin += (lateness.margin() - priors.margin) / 20.0;
        }
        // A planned path ends where it ends, and a single point that cancels one says "stop here".
        let may_go_on = kind.is_stream() && (movement.points.len() > 1 || arrival.stream_before().is_some());
        let ending = match arrival.forecast() {
            Some(forecast) => Ending::Forecast(forecast),
            None if may_go_on && sender.silence != Silence::Stop => {
                Ending::Extrapolate(self.speeds.max_plausible(settings))
            }
            None => Ending::Rest,
        };
        let (points, Times { start, scale, retraction, .. }) = (&movement.points, times);
        let max_step = if kind.is_stream() { max_step } else { f64::INFINITY };
        let segment = Segment { history, points, start, scale, entry, max_step, ending };
        Placement::Timed { segment, overdue, retraction }
    }

    /// Whether this is a routine report, and a planned path is under way that passes through it about now.
    fn agrees_with_plan(&self, arrival: &Arrival, path: &Path, timeline: &Timeline) -> bool {
        let now = timeline.shown_by(arrival.now);
        self.classifier.is_routine_report(arrival)
            && arrival.previous.is_some_and(|previous| !previous.kind.is_stream())
            && path.newest().is_some_and(|newest| newest.at > now)
            && path.passing_time(arrival.first(), now, arrival.settings).is_some()
    }

    /// Whether the message repeats the last one so soon that the player may still be moving. A server
    /// that ticks faster than its source sends such echoes (`is_steady_with_two_messages_in_each_tick`).
    fn note_echo(&mut self, arrival: &Arrival, timeline: &Timeline) -> bool {
        let Some(previous) = self.previous.as_mut().filter(|_| arrival.stream_before().is_some()) else {
            return false;
        };
        let elapsed =
            match arrival.t().zip(previous.t).filter(|_| previous.time_source == TimeSource::Timestamp) {
                Some((t, before)) => (t - before) * timeline.sender_clock.rate(),
                None => arrival.now - previous.arrived,
            };
        let is_echo = previous.activity != Activity::Resting
            && arrival.is_single_point()
            && arrival.last_point().pose == previous.last
            && (0.0..=PAUSE_FACTOR * arrival.interval).contains(&elapsed);
        if is_echo {
            if previous.was_moving() {
                self.silence.note_reported_stop();
            }
            previous.repeats = previous.repeats.saturating_add(arrival.count);
        }
        is_echo
    }

    /// How the player got from the last message to this one, and the part of its history that says so.
    fn entry<'a>(&self, arrival: &Arrival<'a>, times: &Times) -> (&'a [Point], Entry) {
        let Some(previous) = arrival.previous.filter(|_| arrival.kind.is_stream()) else {
            return (&[], Entry::Departure(times.start));
        };
        let (end, interval, history) =
            (times.retracted(previous.end), arrival.interval, &arrival.movement.history);
        let (known, missed) =
            history.split_at(history.partition_point(|point| times.of(point) <= end + TIMESTAMP_ROUNDING_MS));
        let first = missed.first().unwrap_or(&arrival.movement.points[0]);
        // The player may have moved unheard during the lost messages, and before this one's first point.
        let lead = if arrival.kind == MessageKind::Snapshots {
            interval
        } else {
            first.offset.max(0.0) * times.scale
        };
        let unheard = f64::from(times.count - 1) * interval + lead;
        let distance = arrival.distance(previous.last.position, first.pose.position);
        let (at, travel) = (times.of(first), unheard.max(distance / arrival.speed));
        let entry = match at - end {
            ..=0.0 => Entry::Departure(times.start),
            _ if !known.is_empty() && times.count > 1 => Entry::Departure(end),
            // A far step across a tiny gap is blended, like one across none (`a_far_step_is_blended`).
            gap if unheard == 0.0 && distance > self.speeds.max_plausible(arrival.settings) * gap => {
                Entry::Departure(at)
            }
            // After a pause the player stood for most of the gap, and did not creep the whole time.
            gap if gap > interval.max(PAUSE_FACTOR * travel) => Entry::Departure(at - travel),
            _ if times.count > 1 && previous.kind.is_stream() => Entry::AfterLoss,
            _ => Entry::Departure(end),
        };
        (missed, entry)
    }

    /// Learns the sender's speed, interval and way of stopping, and keeps the message for the next.
    fn learn(
        &mut self,
        arrival: &Arrival,
        times: &Times,
        entry: Entry,
        sender: &mut Sender,
        priors: &mut Priors,
    ) {
        let (last, before) = (arrival.last_point(), arrival.movement.points.iter().nth_back(1));
        let end = times.of(last);
        let previous_end = arrival.previous.map_or(end, |previous| times.retracted(previous.end));
        let departure = match entry {
            Entry::Departure(at) => at,
            Entry::AfterLoss => previous_end,
            Entry::Teleport => end,
        };
        let from = before
            .map(|point| point.pose)
            .or(arrival.previous.map(|previous| previous.last))
            .unwrap_or(last.pose);
        let step = arrival.settings.step(from.position, last.pose.position);
        let took = before.map_or(end - departure, |before| (last.offset - before.offset) * times.scale);
        if step != Vec2::ZERO && took > 0.0 {
            self.speeds.observe(step.length() / took);
        }
        let standing = if from == last.pose { Activity::Resting } else { Activity::Changing };
        let activity = if step == Vec2::ZERO { standing } else { Activity::Moving };
        let current = Previous {
            arrived: arrival.now,
            kind: arrival.kind,
            time_source: times.source,
            t: arrival.t(),
            duration: arrival.duration(),
            start: times.start,
            end,
            due: times.start + arrival.duration().unwrap_or(last.offset) * times.scale,
            first: arrival.first(),
            last: last.pose,
            step,
            activity,
            repeats: 0,
        };

        let silence_before = self.silence.learned();
        self.silence.note_finding(times.finding);
        // The gaps of a resting player say how quiet the sender is, and not how often it sends.
        if arrival.stream_before().is_some_and(|it| it.activity != Activity::Resting) && end > previous_end {
            let has_paused = entry != Entry::Teleport && departure > previous_end + TIMESTAMP_ROUNDING_MS;
            self.learn_from_gap(arrival, times, activity, end - previous_end, has_paused);
            sender.last_streamed = Some(arrival.now);
        }
        if self.silence.learned() != silence_before && arrival.is_single_point() {
            priors.silence = self.silence.learned();
        }
        sender.interval = self.interval.measured().unwrap_or(arrival.interval);
        (sender.silence, sender.top_speed) = (self.silence.after(arrival, priors.silence), self.speeds.top());
        sender.note(arrival, &current);
        self.previous = Some(current);
    }

    fn learn_from_gap(
        &mut self,
        arrival: &Arrival,
        times: &Times,
        activity: Activity,
        gap: Millis,
        has_paused: bool,
    ) {
        // Without `t` a pause may yet prove to be a stall, and the sequence clock reports it later.
        let is_certain =
            times.source == TimeSource::Timestamp && times.count == 1 && gap > 2.0 * arrival.interval;
        match has_paused {
            _ if !arrival.previous.is_some_and(|previous| previous.was_moving()) => {}
            true if is_certain => self.silence.note_finding(Silence::Stop),
            false if activity != Activity::Moving => self.silence.note_reported_stop(),
            _ => {}
        }
        match arrival.duration().filter(|_| arrival.movement.timing == protocol::Timing::Given) {
            // A path is needed from its first point on, which may be after the last one's end.
            Some(duration) if has_paused || times.count > 1 => {
                self.interval.observe(gap.min(duration * times.scale))
            }
            Some(_) => self.interval.observe(gap),
            None if activity == Activity::Resting => {}
            // Lost messages make longer gaps too, but are no new rate (`tests/smoothness/rates.rs`).
            None if arrival.count == 1 && self.interval.detect_new_rate(gap) => {
                self.clock.sequence.note_new_interval(self.interval.get())
            }
            None if has_paused => {}
            None => self.interval.observe(gap),
        }
    }

    /// Moves the times that it remembers, for a change to another timeline.
    pub fn shift(&mut self, by: Millis) {
        if let Some(Previous { start, end, due, .. }) = &mut self.previous {
            (*start, *end, *due) = (*start + by, *end + by, *due + by);
        }
        self.clock.sequence.forget_gap();
    }
}
