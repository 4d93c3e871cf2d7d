//! A player's life on screen: its timeline, its cues, and its coming and going.

use std::collections::VecDeque;
use std::sync::Arc;

use super::cruise::Cruise;
use super::delay::Pace;
use super::frame::{Happening, Happenings};
use super::intake::Intake;
use super::outcome::{IngestError, Outcome};
use super::picture::Picture;
use super::player::Player;
use super::shared::SharedTimelines;
use super::stats::Stats;
use super::timeline::Timeline;
use crate::anchor::Anchor;
use crate::config::Config;
use crate::protocol::Movement;
use crate::time::{DataTime, LocalTime, Millis};

/// Two timelines whose `t` are this far apart are not reading the same clock.
const ANOTHER_CLOCK: Millis = 10_000.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Presence {
    /// Not drawn yet.
    Arriving,
    Present,
    /// Drawn until shown time reaches this.
    Leaving(DataTime),
    Gone,
}

/// Where an entity's playhead is.
#[expect(clippy::large_enum_variant, reason = "most have their own")]
enum Seat {
    Own(Timeline),
    Shared(usize),
}

impl Seat {
    fn timeline<'a>(&'a self, shared: &'a SharedTimelines) -> &'a Timeline {
        match self {
            Self::Own(timeline) => timeline,
            Self::Shared(index) => &shared[*index].timeline,
        }
    }

    fn timeline_mut<'a>(&'a mut self, shared: &'a mut SharedTimelines) -> &'a mut Timeline {
        match self {
            Self::Own(timeline) => timeline,
            Self::Shared(index) => &mut shared[*index].timeline,
        }
    }
}

pub(super) struct Entity<C> {
    pub id: Arc<str>,
    pub config: Config,
    pub presence: Presence,
    pub player: Player,
    seat: Seat,
    cues: VecDeque<Anchor<C>>,
    /// The sender's `t` minus the time on the timeline, if they have a usable one.
    pub stamp_offset: Option<Millis>,
}

impl<C> Entity<C> {
    pub fn new(
        id: Arc<str>,
        config: Config,
        now: LocalTime,
        margin: Millis,
        shared: &mut SharedTimelines,
    ) -> Self {
        let own = Timeline::new(now, margin);
        let seat = match &config.settings().shared_timeline {
            Some(name) => Seat::Shared(shared.enter(name, &own)),
            None => Seat::Own(own),
        };
        let player = Player::new(now, config.settings());
        Self {
            id,
            config,
            presence: Presence::Arriving,
            player,
            seat,
            cues: VecDeque::new(),
            stamp_offset: None,
        }
    }

    pub fn timeline<'a>(&'a self, shared: &'a SharedTimelines) -> &'a Timeline {
        self.seat.timeline(shared)
    }

    pub fn cue_count(&self) -> usize {
        self.cues.len()
    }

    /// `intake.settings` is replaced by the entity's own.
    pub fn ingest(
        &mut self,
        movement: &Movement,
        intake: Intake,
        shared: &mut SharedTimelines,
    ) -> Result<Outcome, IngestError> {
        let intake = Intake { settings: self.config.settings(), ..intake };
        let outcome = self.player.ingest(movement, &intake, self.seat.timeline_mut(shared));
        self.note_stamps(shared);
        outcome
    }

    fn note_stamps(&mut self, shared: &SharedTimelines) {
        let t_at_zero = self.timeline(shared).t_of(DataTime::default());
        self.stamp_offset = t_at_zero.filter(|_| self.player.sender.is_stamped()).map(DataTime::as_millis);
    }

    /// The place on the timeline of something that the sender did just before it arrived at `now`.
    fn place_of_arrival(&self, now: LocalTime, shared: &SharedTimelines) -> DataTime {
        let timeline = self.timeline(shared);
        match self.player.sender.pace() {
            Pace::Free => timeline.shown_by(now),
            pace => timeline.place_of_arrival(now, pace, self.config.settings()),
        }
    }

    pub fn schedule_cue(&mut self, cue: C, t: Option<DataTime>, now: LocalTime, shared: &SharedTimelines) {
        let by_stamp =
            t.filter(|_| self.player.sender.is_stamped()).and_then(|t| self.timeline(shared).place_of(t));
        let at = by_stamp.unwrap_or_else(|| self.place_of_arrival(now, shared));
        self.cues.insert(self.cues.partition_point(|earlier| earlier.at <= at), Anchor { at, value: cue });
    }

    /// Lets what is known of the player be shown first.
    pub fn leave(&mut self, now: LocalTime, shared: &SharedTimelines) {
        self.player.give_up(self.timeline(shared).shown());
        let sender = &self.player.sender;
        let at = if sender.is_streaming() { sender.known() } else { self.place_of_arrival(now, shared) };
        self.presence =
            if self.presence == Presence::Arriving { Presence::Gone } else { Presence::Leaving(at) };
    }

    /// Ends it at once. Its cues still come out, so that no shot is lost with its shooter.
    pub fn finish(&mut self, happenings: &mut Happenings<C>) {
        self.release_cues(DataTime::LATEST, happenings);
        happenings.push((self.id.clone(), Happening::Left));
        self.presence = Presence::Gone;
    }

    fn release_cues(&mut self, shown: DataTime, happenings: &mut Happenings<C>) {
        while let Some(cue) = self.cues.pop_front_if(|cue| cue.at <= shown) {
            happenings.push((self.id.clone(), Happening::Cue(cue.value)));
        }
    }

    pub fn vacate(&self, shared: &mut SharedTimelines) {
        if let Seat::Shared(index) = self.seat {
            shared.exit(index);
        }
    }

    /// Tells a shared timeline what this member needs of the coming frame.
    pub fn ask_shared(&mut self, now: LocalTime, shared: &mut SharedTimelines) {
        if let Seat::Shared(index) = self.seat
            && self.player.route.newest().is_some()
        {
            let demand = self.player.demand(now, &shared[index].timeline, self.config.settings());
            shared[index].ask(demand);
        }
    }

    pub fn advance(
        &mut self,
        now: LocalTime,
        elapsed: Millis,
        shared: &SharedTimelines,
        happenings: &mut Happenings<C>,
    ) {
        let settings = self.config.settings();
        let is_expired = settings.expire_after_ms.is_some_and(|limit| now - self.player.heard_at > limit);
        let Some(newest) = self.player.route.newest() else {
            self.presence = if is_expired { Presence::Gone } else { self.presence };
            return;
        };
        let (timeline, step) = match &mut self.seat {
            Seat::Own(timeline) => {
                let demand = self.player.demand(now, timeline, settings);
                let step =
                    timeline.step(now, &demand, |behind, due| self.player.must_snap(behind, due, settings));
                (&*timeline, step)
            }
            Seat::Shared(index) => (&shared[*index].timeline, shared[*index].step),
        };
        let shown = timeline.shown();
        if self.presence == Presence::Arriving {
            // Among others, it appears at its own moment. Alone, it waits in plain sight.
            let is_early = self.player.route.positions.iter().next().is_some_and(|first| shown < first.at);
            if is_early && matches!(self.seat, Seat::Shared(_)) {
                return;
            }
            self.presence = Presence::Present;
            happenings.push((self.id.clone(), Happening::Joined));
        }
        self.player.draw(shown, step, elapsed, settings);
        self.release_cues(shown, happenings);
        match self.presence {
            Presence::Leaving(at) if shown >= at => self.finish(happenings),
            Presence::Present if is_expired && shown >= newest.at => self.finish(happenings),
            _ => {}
        }
    }

    pub fn reconfigure(&mut self, config: Config, shared: &mut SharedTimelines) {
        let old = std::mem::replace(&mut self.config, config);
        self.player.reconfigure(old.settings(), self.config.settings());
        if old.settings().shared_timeline == self.config.settings().shared_timeline {
            return;
        }
        let old = self.timeline(shared).clone();
        self.vacate(shared);
        self.seat = match &self.config.settings().shared_timeline {
            Some(name) => Seat::Shared(shared.enter(name, &old)),
            None => Seat::Own(old.clone()),
        };
        let new = self.timeline(shared);
        let by_stamp = old.t_of(old.shown()).and_then(|t| new.place_of(t));
        let same_moment =
            by_stamp.filter(|&at| (at - new.shown()).abs() < ANOTHER_CLOCK).unwrap_or(new.shown());
        let (by, shown) = (same_moment - old.shown(), new.shown());
        self.player.shift(by);
        self.player
            .picture
            .correction
            .absorb(self.player.route.position(same_moment), self.player.route.position(shown));
        self.cues.iter_mut().for_each(|cue| cue.at = cue.at + by);
        if let Presence::Leaving(at) = &mut self.presence {
            *at = *at + by;
        }
        self.note_stamps(shared);
    }

    pub fn begin_cruise(&self) -> Option<Cruise> {
        let (Seat::Own(timeline), Presence::Present) = (&self.seat, self.presence) else { return None };
        let next_cue = self.cues.front().map_or(DataTime::LATEST, |cue| cue.at);
        Cruise::begin(&self.player, timeline, next_cue, self.config.settings())
    }

    pub fn end_cruise(&mut self, cruise: &Cruise, picture: Picture) {
        if let Seat::Own(timeline) = &mut self.seat {
            timeline.playhead = cruise.playhead;
        }
        self.player.picture = picture;
    }

    pub fn stats(&self, shared: &SharedTimelines) -> Stats {
        let timeline = self.timeline(shared);
        Stats {
            delay_ms: timeline.delay(self.player.sender.pace(), self.config.settings()).unwrap_or_default(),
            jitter_ms: timeline.lateness.typical(),
            ..self.player.stats
        }
    }
}
