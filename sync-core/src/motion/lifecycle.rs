//! A player's life on screen: when they appear, when their cues come out, and when they leave.

use std::collections::VecDeque;
use std::sync::Arc;

use super::player::Player;
use super::sample::Sample;
use super::timeline::SharedTimelines;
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
}

impl<C> Entity<C> {
    pub fn new(id: Arc<str>, player: Player) -> Self {
        Self { id, presence: Presence::NotYetDrawn, leaves_at: None, cues: VecDeque::new(), player }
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

    pub fn schedule_cue(&mut self, cue: C, t: Option<DataTime>, now: LocalTime, shared: &SharedTimelines) {
        let at = self.player.time_of_event(t, now, shared);
        self.cues.insert(self.cues.partition_point(|earlier| earlier.at <= at), Anchor { at, value: cue });
    }

    /// Lets what is known of the player be shown first, even if they have not been drawn yet.
    pub fn leave(&mut self, now: LocalTime, shared: &SharedTimelines) {
        self.leaves_at = Some(self.player.leave(now, shared));
        let path = self.player.path();
        let has_something_to_show =
            path.len() > 1 || !self.cues.is_empty() || self.player.is_on_shared_timeline();
        if !self.is_drawn() && (path.len() == 0 || !has_something_to_show) {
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

    #[inline]
    pub fn advance(
        &mut self,
        now: LocalTime,
        elapsed: Millis,
        shared: &SharedTimelines,
        events: &mut Vec<Event<C>>,
    ) {
        // A leaver goes one frame after their last moment was drawn, so that even the shortest life is seen.
        if self.is_drawn() && self.leaves_at.is_some_and(|at| self.player.shown() >= at) {
            return self.finish(events);
        }
        if !self.is_drawn() && !self.player.is_due(shared) {
            if self.player.has_expired(now) && self.player.path().len() == 0 {
                self.presence = Presence::Gone;
            }
            return;
        }
        self.player.advance(now, elapsed, shared);
        if !self.is_drawn() {
            self.appear(events);
        }
        self.release_cues(self.player.shown(), events);
        if self.player.has_expired(now) {
            self.finish(events);
        }
    }

    pub fn reconfigure(&mut self, config: Config, shared: &mut SharedTimelines) {
        let moved_by = self.player.reconfigure(config, shared);
        for at in self.cues.iter_mut().map(|cue| &mut cue.at).chain(&mut self.leaves_at) {
            *at = *at + moved_by;
        }
    }
}
