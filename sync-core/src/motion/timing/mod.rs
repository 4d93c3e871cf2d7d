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
mod timestamps;

use arrival::{Activity, Arrival, Previous};
pub(super) use arrival::{Attention, Context};
use classifier::MessageClassifier;
use clock::{MessageClock, Times};
use numbering::Numbering;
pub(super) use sender::{Priors, Sender};
use silence::SilencePolicy;
use speed::Speeds;

use super::path::{Entry, Path, Segment};
use super::stats::{MessageKind, TimeSource};
use super::timeline::Timeline;
use crate::anchor::Vec2;
use crate::config::{Settings, Silence};
use crate::protocol::{self, Movement, TIMESTAMP_ROUNDING_MS};
use crate::time::{DataTime, Millis, SendInterval};

/// A gap this many times as long as the step across it takes holds a pause (`shows_short_stops_between_taps`).
const PAUSE_FACTOR: f64 = 1.5;

/// What a message does to the path.
pub(super) enum Placement<'a> {
    Timed {
        segment: Segment<'a>,
        /// How much longer than usual the sender was silent before it.
        overdue: Millis,
        /// The player is extrapolated after it if they move no faster than this.
        max_speed: Option<f64>,
        /// First, everything after this moment is to be moved earlier by this much.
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
        context: &Context,
        settings: &'a Settings,
        timeline: &Timeline,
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
        let mut arrival =
            Arrival { movement, now, count, order, kind, attention, previous, interval, settings };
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
        let has_teleported = self.numbering.has_teleported(movement, arrival.order);
        let overdue = sender.overdue(arrival);
        (sender.heard_at, timeline.last_arrival) = (now, Some(now));
        if matches!(kind, MessageKind::Waypoints | MessageKind::CutScene) {
            let times = Times { scale: 0.0, ..Times::new(timeline.shown_by(now), TimeSource::Arrival, 1) };
            self.learn(arrival, &times, Entry::Teleport, sender, priors);
            return if kind == MessageKind::Waypoints { Placement::Waypoints } else { Placement::CutScene };
        } else if !has_teleported && self.agrees_with_order(arrival, path, timeline) {
            return Placement::Unchanged;
        } else if !has_teleported && self.note_echo(arrival, timeline) {
            return Placement::Stop;
        }

        sender.silence = self.silence.after(arrival, priors.silence);
        let times = self.clock.time(arrival, sender, self.speeds.usual(settings), path, timeline);
        let max_step = settings.teleport_distance.unwrap_or(f64::INFINITY);
        // A planned path may have long legs, and may leave out its start.
        let is_too_far = path.len() > 0
            && (kind.is_stream() || movement.points[0].offset == 0.0)
            && arrival.distance(path.position(times.start), arrival.first()) > max_step;
        let segment = Segment {
            points: &movement.points,
            start: times.start,
            scale: times.scale,
            entry: if has_teleported || is_too_far { Entry::Teleport } else { self.entry(arrival, &times) },
            max_step: if kind.is_stream() { max_step } else { f64::INFINITY },
        };
        self.learn(arrival, &times, segment.entry, sender, priors);
        sender.observe_lateness(arrival, &mut timeline.playout.lateness, priors);

        // A planned path ends where it ends, and a single point that cancels one says "stop here".
        let may_go_on = kind.is_stream() && (movement.points.len() > 1 || arrival.stream_before().is_some());
        let max_speed =
            (may_go_on && sender.silence != Silence::Stop).then(|| self.speeds.max_plausible(settings));
        Placement::Timed { segment, overdue, max_speed, retraction: times.retraction }
    }

    /// Whether this is a routine report, and an order is under way that passes through it about now.
    fn agrees_with_order(&self, arrival: &Arrival, path: &Path, timeline: &Timeline) -> bool {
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

    /// How the player got from the last message to this one.
    fn entry(&self, arrival: &Arrival, times: &Times) -> Entry {
        let first = times.start + arrival.movement.points[0].offset * times.scale;
        let Some(previous) = arrival.previous.filter(|_| arrival.kind.is_stream()) else {
            return Entry::Departure(times.start);
        };
        let (end, interval) = (times.retracted(previous.end), arrival.interval);
        // The player may have moved unheard during the lost messages, and before this one's first point.
        let lead = if arrival.kind == MessageKind::Snapshots { interval } else { first - times.start };
        let unheard = f64::from(times.count - 1) * interval + lead;
        let distance = arrival.distance(previous.last.position, arrival.first());
        let travel = unheard.max(distance / self.speeds.usual(arrival.settings));
        match first - end {
            ..=0.0 => Entry::Departure(times.start),
            gap if unheard == 0.0 && distance > self.speeds.max_plausible(arrival.settings) * gap => {
                Entry::Departure(first)
            }
            // After a pause the player stood for most of the gap, and did not creep the whole time.
            gap if gap > interval.max(PAUSE_FACTOR * travel) => Entry::Departure(first - travel),
            _ if times.count > 1 && previous.kind.is_stream() => Entry::AfterLoss,
            _ => Entry::Departure(end),
        }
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
        let end = times.start + last.offset * times.scale;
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
            activity: Activity::between(&from, &last.pose, step),
            repeats: 0,
        };

        let silence_before = self.silence.learned();
        self.silence.note_finding(times.finding);
        // The gaps of a resting player say how quiet the sender is, and not how often it sends.
        if let Some(previous) =
            arrival.stream_before().filter(|it| it.activity != Activity::Resting && end > previous_end)
        {
            let has_paused = entry != Entry::Teleport && departure > previous_end + TIMESTAMP_ROUNDING_MS;
            self.learn_from_gap(arrival, (previous, &current), end - previous_end, has_paused, times);
            sender.last_streamed = Some(arrival.now);
        }
        if self.silence.learned() != silence_before && arrival.is_single_point() {
            priors.silence = self.silence.learned();
        }
        sender.interval = self.interval.measured().unwrap_or(arrival.interval);
        (sender.silence, sender.top_speed) = (self.silence.after(arrival, priors.silence), self.speeds.top());
        sender.note(&current);
        self.previous = Some(current);
    }

    fn learn_from_gap(
        &mut self,
        arrival: &Arrival,
        (previous, current): (&Previous, &Previous),
        gap: Millis,
        has_paused: bool,
        times: &Times,
    ) {
        // Without `t` a pause may yet prove to be a stall, and the sequence clock reports it later.
        let is_certain =
            times.source == TimeSource::Timestamp && times.count == 1 && gap > 2.0 * arrival.interval;
        match has_paused {
            _ if !previous.was_moving() => {}
            true if is_certain => self.silence.note_finding(Some(Silence::Stop)),
            false if current.activity != Activity::Moving => self.silence.note_reported_stop(),
            _ => {}
        }
        let has_new_rate =
            match arrival.duration().filter(|_| arrival.movement.timing == protocol::Timing::Given) {
                // A path is needed from its first point on, which may be after the last one's end.
                Some(duration) if has_paused || times.count > 1 => {
                    self.interval.observe(gap.min(duration * times.scale))
                }
                None if current.activity == Activity::Resting => false,
                None if has_paused => self.interval.observe_pause(gap),
                _ => self.interval.observe(gap),
            };
        // Lost messages make longer gaps too, but leave the length of one message as it was.
        if has_new_rate && arrival.count == 1 {
            self.clock.sequence.note_new_interval(self.interval.get());
            if has_paused {
                // What seemed to be stops was the new interval.
                self.silence = SilencePolicy::default();
            }
        }
    }

    /// Moves the times that it remembers, for a change to another timeline.
    pub fn shift(&mut self, by: Millis) {
        self.previous.iter_mut().for_each(|previous| previous.shift(by));
        self.clock.sequence.forget_gap();
    }
}
