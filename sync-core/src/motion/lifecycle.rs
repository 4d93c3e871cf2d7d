//! A player's life on screen: when they appear, when their cues come out, and when they leave.

use std::collections::VecDeque;
use std::sync::Arc;

use super::player::Player;
use super::sample::Sample;
use super::timeline::{Timeline, Timelines};
use crate::anchor::Anchor;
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
    /// The player's shown time has reached a cue.
    Cue { id: &'a str, cue: &'a C },
}

/// A [`Change`] that owns its parts.
pub(super) enum Event<C> {
    Joined(Arc<str>),
    Left(Arc<str>),
    Cue(Arc<str>, C),
}

impl<C> Event<C> {
    pub fn as_change(&self) -> Change<'_, C> {
        match self {
            Self::Joined(id) => Change::Joined { id },
            Self::Left(id) => Change::Left { id },
            Self::Cue(id, cue) => Change::Cue { id, cue },
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Presence {
    NotYetDrawn,
    Drawn,
    Gone,
}

pub(super) struct Entity<C> {
    pub id: Arc<str>,
    presence: Presence,
    /// The last moment to draw, once the player has left.
    leaves_at: Option<DataTime>,
    cues: VecDeque<Anchor<C>>,
    pub player: Player,
    /// The shared timeline to use if the settings name none.
    pub default_timeline: Option<Arc<str>>,
}

impl<C> Entity<C> {
    pub fn new(id: Arc<str>, player: Player) -> Self {
        let (presence, cues) = (Presence::NotYetDrawn, VecDeque::new());
        Self { id, presence, leaves_at: None, cues, player, default_timeline: None }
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

    pub fn cue_count(&self) -> usize {
        self.cues.len()
    }

    #[inline]
    pub fn sample(&self) -> Option<Sample<'_>> {
        self.is_drawn().then(|| self.player.sample(&self.id))
    }

    pub fn schedule_cue(&mut self, cue: C, t: Option<DataTime>, now: LocalTime, timelines: &Timelines) {
        let at = self.player.time_of_event(t, now, &timelines.all[self.player.timeline]);
        self.cues.insert(self.cues.partition_point(|earlier| earlier.at <= at), Anchor { at, value: cue });
    }

    /// Lets what is known of the player be shown first, even if they have not been drawn yet.
    pub fn leave(&mut self, now: LocalTime, timelines: &Timelines) {
        let (timeline, points) = (&timelines.all[self.player.timeline], self.player.path.anchors().len());
        self.leaves_at = Some(self.player.leave(now, timeline));
        let is_worth_showing = points > 1 || (points > 0 && (timeline.is_shared() || !self.cues.is_empty()));
        if !self.is_drawn() && !is_worth_showing {
            self.presence = Presence::Gone;
        }
    }

    /// Removes the player at once. Their cues still come out, so that no shot is lost with its shooter.
    pub fn finish(&mut self, events: &mut Vec<Event<C>>) {
        if !self.is_drawn() && !self.cues.is_empty() {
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
        while let Some(cue) = self.cues.pop_front_if(|cue| cue.at <= shown) {
            events.push(Event::Cue(self.id.clone(), cue.value));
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
        self.release_cues(timeline.shown(), events);
        if self.player.has_expired(now) {
            self.finish(events);
        }
    }

    pub fn reconfigure(&mut self, config: Config, timelines: &mut Timelines) {
        let moved_by = self.player.reconfigure(config, self.default_timeline.as_deref(), timelines);
        for at in self.cues.iter_mut().map(|cue| &mut cue.at).chain(&mut self.leaves_at) {
            *at = *at + moved_by;
        }
    }
}
