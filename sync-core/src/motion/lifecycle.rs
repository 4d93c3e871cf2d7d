//! A player's life on screen: when they appear, when their cues come out, and when they leave.

use std::sync::Arc;

use super::flight::{Flight, Phase};
use super::player::Player;
use super::sample::Sample;
use super::schedule::{Schedule, shift};
use super::snapshot::Listing;
use super::timeline::{Timeline, Timelines};
use super::timing::Context;
use crate::anchor::Vec2;
use crate::config::Config;
use crate::time::{DataTime, LocalTime, Millis};

/// Something that happens in this frame. Each comes out once.
#[derive(Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields are the player and the game's own value")]
pub enum Change<'a, C = ()> {
    /// The player has a sample from this frame on.
    Joined { id: &'a str },
    /// The player has none from this frame on.
    Left { id: &'a str },
    /// The player's shown time has reached a cue. [`Frame::cues`](crate::Frame::cues) tells how late.
    Cue { id: &'a str, cue: &'a C },
    /// The player's [`data`](Sample::data) is new, or is their first.
    #[non_exhaustive]
    Data { id: &'a str },
    /// The player's [`animation`](Sample::animation) is new, or is their first.
    #[non_exhaustive]
    Animation { id: &'a str },
}

/// A [`Change`] that owns its parts.
pub(super) enum Event<C> {
    Joined(Arc<str>),
    Left(Arc<str>),
    /// With how many milliseconds late it is.
    Cue(Arc<str>, C, f32),
    Data(Arc<str>),
    Animation(Arc<str>),
}

impl<C> Event<C> {
    pub fn as_change(&self) -> Change<'_, C> {
        match self {
            Self::Joined(id) => Change::Joined { id },
            Self::Left(id) => Change::Left { id },
            Self::Cue(id, cue, _) => Change::Cue { id, cue },
            Self::Data(id) => Change::Data { id },
            Self::Animation(id) => Change::Animation { id },
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Presence {
    NotYetDrawn,
    Drawn,
    Gone,
}

/// What moves an entity.
pub(super) enum Source {
    Messages,
    /// The number that its last state was given, and that state's `t` or else the earliest time.
    Set {
        seq: u32,
        t: DataTime,
    },
    /// The speed of its last step.
    Snapshots {
        speed: f64,
    },
    Flight(Box<Flight>),
}

pub(super) struct Entity<C, D> {
    pub id: Arc<str>,
    presence: Presence,
    /// The last moment to draw, once the player has left.
    leaves_at: Option<DataTime>,
    /// It is boxed because many entities never have one.
    schedule: Option<Box<Schedule<C, D>>>,
    pub source: Source,
    pub listing: Option<Listing>,
    pub player: Player,
    /// The shared timeline to use if the settings name none, or else that of its snapshots.
    pub default_timeline: Option<Arc<str>>,
}

impl<C, D> Entity<C, D> {
    pub fn new(id: Arc<str>, player: Player) -> Self {
        let (presence, source) = (Presence::NotYetDrawn, Source::Messages);
        let (leaves_at, schedule, listing, default_timeline) = Default::default();
        Self { id, presence, leaves_at, schedule, source, listing, player, default_timeline }
    }

    pub fn is_gone(&self) -> bool {
        self.presence == Presence::Gone
    }

    pub fn is_leaving(&self) -> bool {
        self.leaves_at.is_some()
    }

    pub fn is_drawn(&self) -> bool {
        self.presence == Presence::Drawn
    }

    pub fn is_projectile(&self) -> bool {
        matches!(self.source, Source::Flight(_))
    }

    pub fn cue_count(&self) -> usize {
        self.schedule.as_ref().map_or(0, |schedule| schedule.cues.len())
    }

    #[inline]
    pub fn sample(&self) -> Option<Sample<'_, D>> {
        self.is_drawn().then(|| self.player.sample(&self.id, self.schedule.as_deref()))
    }

    /// The moment of something that the entity did at `t`, or else just before it arrived at `now`.
    pub fn time_of_event(&self, t: Option<DataTime>, now: LocalTime, timelines: &Timelines) -> DataTime {
        let in_stream = match self.source {
            Source::Messages => None,
            Source::Set { .. } | Source::Snapshots { .. } => self.player.time_in_stream(t, now),
            Source::Flight(_) => Some(DataTime::EARLIEST),
        };
        in_stream.unwrap_or_else(|| self.player.time_of_event(t, now, &timelines.all[self.player.timeline]))
    }

    /// A value that only repeats the newest one is dropped.
    #[inline]
    pub fn schedule_details(
        &mut self,
        data: Option<D>,
        animation: Option<&str>,
        at: DataTime,
        context: &Context,
        timeline: &Timeline,
    ) where
        D: PartialEq,
    {
        if data.is_none() && animation.is_none() {
            return;
        }
        let (schedule, horizon) =
            (self.schedule.get_or_insert_default(), self.player.needed_from(context, timeline));
        let data = data.filter(|data| schedule.data.newest() != Some(data));
        let animation = animation.filter(|&key| schedule.animation.newest().is_none_or(|it| &**it != key));
        data.into_iter().for_each(|data| schedule.data.push(at, data, horizon, context.max_anchors));
        animation
            .into_iter()
            .for_each(|key| schedule.animation.push(at, key.into(), horizon, context.max_anchors));
    }

    /// Moves what is scheduled after `after`, in step with the path.
    pub fn shift_schedule(&mut self, after: DataTime, by: Millis) {
        self.schedule.iter_mut().for_each(|schedule| schedule.shift(after, by));
        self.leaves_at.iter_mut().for_each(|at| shift(at, after, by));
    }

    /// Goes on from where the entity is, with states that come in another way.
    pub fn change_source(&mut self, source: Source, timelines: &mut Timelines) {
        if matches!(self.source, Source::Snapshots { .. }) && !matches!(source, Source::Snapshots { .. }) {
            self.default_timeline = None;
        }
        self.source = source;
        self.player.forget_sender();
        self.reconfigure(self.player.config().clone(), timelines);
    }

    /// Keeps an entity that has come back before it was gone. Tells whether it was leaving.
    #[inline]
    pub fn cancel_leave(&mut self) -> bool {
        self.leaves_at.take().is_some()
    }

    pub fn schedule_cue(&mut self, cue: C, t: Option<DataTime>, now: LocalTime, timelines: &Timelines) {
        let at = self.time_of_event(t, now, timelines);
        self.schedule.get_or_insert_default().add_cue(at, cue);
    }

    /// Lets what is known of the player be shown first, even if they have not been drawn yet.
    /// `at` is their last moment, if that is known.
    pub fn leave(&mut self, at: Option<DataTime>, now: LocalTime, timelines: &Timelines) {
        if let Source::Flight(flight) = &mut self.source {
            return flight.end_at(now);
        }
        let (timeline, points) = (&timelines.all[self.player.timeline], self.player.path.anchors().len());
        self.leaves_at = at.or(Some(self.player.leave(now, timeline)));
        let is_worth_showing = points > 1 || (points > 0 && (timeline.is_shared() || self.cue_count() > 0));
        if !self.is_drawn() && !is_worth_showing {
            self.presence = Presence::Gone;
        }
    }

    /// Removes the player at once. Their cues still come out, so that no shot is lost with its shooter.
    pub fn finish(&mut self, events: &mut Vec<Event<C>>) {
        if !self.is_drawn() && self.cue_count() > 0 {
            self.appear(events);
        }
        self.release_cues(DataTime::LATEST, events);
        events.extend(self.is_drawn().then(|| Event::Left(self.id.clone())));
        self.presence = Presence::Gone;
    }

    fn appear(&mut self, events: &mut Vec<Event<C>>) {
        self.presence = Presence::Drawn;
        events.push(Event::Joined(self.id.clone()));
    }

    #[inline]
    fn release_cues(&mut self, shown: DataTime, events: &mut Vec<Event<C>>) {
        let Some(schedule) = &mut self.schedule else { return };
        while let Some(cue) = schedule.cues.pop_front_if(|cue| cue.at <= shown) {
            let late = (self.player.rendered.shown - cue.at).max(0.0);
            events.push(Event::Cue(self.id.clone(), cue.value, late as f32));
        }
    }

    #[inline]
    fn release_details(&mut self, shown: DataTime, events: &mut Vec<Event<C>>) {
        if let Some(schedule) = &mut self.schedule {
            events.extend(schedule.data.advance(shown).then(|| Event::Data(self.id.clone())));
            events.extend(schedule.animation.advance(shown).then(|| Event::Animation(self.id.clone())));
        }
    }

    pub fn advance(
        &mut self,
        now: LocalTime,
        elapsed: Millis,
        timeline: &mut Timeline,
        events: &mut Vec<Event<C>>,
    ) {
        // A leaver goes one frame after their last moment was drawn, so that even the shortest life is seen.
        if self.is_drawn() && self.leaves_at.is_some_and(|at| self.player.rendered.shown >= at) {
            return self.finish(events);
        }
        if !self.is_drawn() {
            match self.player.path.anchors().first() {
                None if self.player.has_expired(now) => return self.presence = Presence::Gone,
                // Among others, a player appears at their own first moment.
                Some(first) if !timeline.is_shared() || timeline.shown() >= first.at => self.appear(events),
                _ => return,
            }
        }
        self.player.advance(now, elapsed, timeline);
        self.release_details(timeline.shown(), events);
        self.release_cues(timeline.shown(), events);
        if self.player.has_expired(now) {
            self.finish(events);
        }
    }

    /// Makes a projectile's frame. `start` is what [`Flight::start`] takes, if it starts now.
    pub fn fly(
        &mut self,
        start: Option<(LocalTime, Vec2)>,
        now: LocalTime,
        elapsed: Millis,
        events: &mut Vec<Event<C>>,
    ) {
        let is_drawn = self.is_drawn();
        let Source::Flight(flight) = &mut self.source else { return };
        start.into_iter().for_each(|(since, offset)| flight.start(since, offset));
        let Phase::Flying { since } = flight.phase else { return };
        // It goes one frame after its end was drawn. One that ended while nobody watched is never shown.
        let is_over = if is_drawn { flight.age == flight.end } else { now - since > flight.end };
        if is_over {
            return self.finish(events);
        }
        flight.age = (now - since).min(flight.end);
        self.player.fly(flight.position(), flight.velocity(), elapsed);
        if !is_drawn {
            self.appear(events);
        }
        self.release_details(DataTime::LATEST, events);
        self.release_cues(DataTime::LATEST, events);
    }

    pub fn reconfigure(&mut self, config: Config, timelines: &mut Timelines) {
        let configured =
            config.shared_timeline().filter(|_| !matches!(self.source, Source::Snapshots { .. }));
        let name = configured.or(self.default_timeline.as_deref());
        let moved_by = self.player.reconfigure(config.clone(), name, timelines);
        self.shift_schedule(DataTime::EARLIEST, moved_by);
    }
}
