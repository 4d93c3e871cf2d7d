//! The client's one object: messages in, frames out.

use std::collections::HashMap;
use std::fmt;

use super::entity::Entity;
use super::frame::{Frame, Happening, Happenings, Inspection, Sample};
use super::intake::{Attention, Intake};
use super::outcome::{IngestError, IngestOptions, Outcome};
use super::roster::{Departed, Roster};
use super::shared::SharedTimelines;
use super::slot::Slot;
use super::stats::Stats;
use super::timeline::UNWATCHED;
use crate::config::{Config, Spawn};
use crate::protocol::Message;
use crate::time::{DataTime, LocalTime, Millis, SteadyClock};

/// The jitter that the first player is expected to have: about that of home Wi-Fi.
const FIRST_MARGIN: Millis = 30.0;
/// Each message moves what newcomers are expected to need this share of the way to its sender's.
const MARGIN_LEARNING: f64 = 0.05;

/// Everyone but the local player: call [`ingest`](Self::ingest) for each message and
/// [`advance`](Self::advance) for each frame.
///
/// `C` is the game's own type for [cues](Self::cue).
pub struct RemotePlayers<C = ()> {
    config: Config,
    overrides: HashMap<Box<str>, Config>,
    roster: Roster<C>,
    departed: Departed,
    shared: SharedTimelines,
    clock: SteadyClock,
    /// Stands in for the last frame until there has been one.
    first_arrival: Option<LocalTime>,
    /// The last frame's changes, and after them any that the next frame is to report.
    happenings: Happenings<C>,
    reported: usize,
    /// Those that no frame has reported yet.
    waiting_cues: usize,
    usual_margin: Millis,
    stats_of_departed: Stats,
}

impl RemotePlayers {
    /// Nobody, so far.
    pub fn new(config: Config) -> Self {
        Self::with_cues(config)
    }
}

impl<C> RemotePlayers<C> {
    /// Like [`new`](RemotePlayers::new), for a game that schedules cues of type `C`.
    pub fn with_cues(config: Config) -> Self {
        Self {
            config,
            overrides: HashMap::new(),
            roster: Roster::default(),
            departed: Departed::default(),
            shared: SharedTimelines::default(),
            clock: SteadyClock::default(),
            first_arrival: None,
            happenings: Vec::new(),
            reported: 0,
            waiting_cues: 0,
            usual_margin: FIRST_MARGIN,
            stats_of_departed: Stats::default(),
        }
    }

    /// Takes in a message that arrived at `now`, on the clock that `advance` is given.
    pub fn ingest(&mut self, message: &Message, now: LocalTime) -> Result<Outcome, IngestError> {
        self.ingest_with(message, now, IngestOptions::default())
    }

    /// Like [`ingest`](Self::ingest), with options for this one message.
    pub fn ingest_with(
        &mut self,
        message: &Message,
        now: LocalTime,
        options: IngestOptions,
    ) -> Result<Outcome, IngestError> {
        message.check(self.config.limits())?;
        let (clock, now) = self.read_clock(now)?;
        let index = match self.slot_for(message, now)? {
            Ok(index) => index,
            Err(ignored) => return Ok(ignored),
        };
        let Some(slot) = &mut self.roster.slots[index] else { return Ok(Outcome::Absent) };
        let last_seen = clock.last_tick().unwrap_or(*self.first_arrival.get_or_insert(now));
        let attention = if now - last_seen <= UNWATCHED { Attention::Watched } else { Attention::Unwatched };
        let (settings, limits) = (self.config.settings(), self.config.limits());
        let intake = Intake { now, attention, options, settings, limits };
        slot.with(|entity| {
            let outcome = entity.ingest(message.movement(), intake, &mut self.shared)?;
            if outcome == Outcome::Accepted {
                self.clock = clock;
                let lateness = &entity.timeline(&self.shared).lateness;
                if lateness.is_settled() {
                    self.usual_margin += MARGIN_LEARNING * (lateness.margin() - self.usual_margin);
                }
            }
            Ok(outcome)
        })
    }

    /// The clock is handed back, to be kept only if the call that read it has an effect.
    fn read_clock(&self, now: LocalTime) -> Result<(SteadyClock, LocalTime), IngestError> {
        let mut clock = self.clock;
        let steady = clock.arrival(now);
        if now.is_usable() {
            Ok((clock, steady))
        } else {
            Err(IngestError::BadTime { got_ms: now.as_millis() })
        }
    }

    /// The slot of the player that `message` is about, made if need be, or why it is ignored.
    fn slot_for(&mut self, message: &Message, now: LocalTime) -> Result<Result<usize, Outcome>, IngestError> {
        let (settings, id, points) =
            (self.config.settings(), message.id(), message.movement().points().len());
        let is_other_game =
            settings.game.as_deref().zip(message.game()).is_some_and(|(ours, its)| ours != its);
        let is_leaving = |slot: usize| self.roster.slots[slot].as_ref().is_some_and(Slot::is_leaving);
        Ok(match self.roster.slot_of(id) {
            _ if settings.local_id.as_deref() == Some(id) => Err(Outcome::LocalPlayer),
            _ if is_other_game => Err(Outcome::OtherGame),
            _ if points == 0 => Err(Outcome::Empty),
            Some(slot) if is_leaving(slot) => Err(Outcome::Absent),
            Some(slot) => Ok(slot),
            None if settings.spawn == Spawn::OnJoin => Err(Outcome::Absent),
            None if self.departed.contains(id, now, settings.rejoin_guard_ms) => Err(Outcome::Absent),
            None if points > settings.limits.max_anchors => {
                return Err(IngestError::TooManyAnchors { got: points, limit: settings.limits.max_anchors });
            }
            None => Ok(self.spawn(id, now)?),
        })
    }

    fn spawn(&mut self, id: &str, now: LocalTime) -> Result<usize, IngestError> {
        let limit = self.config.limits().max_players;
        if self.roster.len() >= limit {
            return Err(IngestError::TooManyPlayers { limit });
        }
        let config = self.overrides.get(id).unwrap_or(&self.config).clone();
        let entity = Entity::new(id.into(), config, now, self.usual_margin, &mut self.shared);
        let slot = self.roster.insert(Slot::new(entity));
        self.reserve_happenings();
        Ok(slot)
    }

    /// Makes room for all that the next frame could report, so that it need not allocate.
    fn reserve_happenings(&mut self) {
        self.happenings.reserve(2 * self.roster.len() + self.waiting_cues);
    }

    /// Moves everyone on to `now`, and gives what to draw. It does not allocate.
    ///
    /// If the clock steps back, or `now` is not a number, no time passes in this frame.
    pub fn advance(&mut self, now: LocalTime) -> Frame<'_, C> {
        let last_frame = self.clock.last_tick();
        let now = self.clock.tick(now);
        let elapsed = last_frame.map_or(0.0, |last| now - last);
        self.happenings.drain(..self.reported);

        if !self.shared.is_empty() {
            self.roster.slots.iter_mut().flatten().for_each(|slot| slot.ask_shared(now, &mut self.shared));
            self.shared.step(now);
        }
        for index in 0..self.roster.slots.len() {
            let Some(slot) = &mut self.roster.slots[index] else { continue };
            slot.advance(now, elapsed, &self.shared, &mut self.happenings);
            if slot.is_gone() {
                self.free(index);
            }
        }
        self.reported = self.happenings.len();
        self.waiting_cues -=
            self.happenings.iter().filter(|(_, what)| matches!(what, Happening::Cue(_))).count();
        Frame { slots: &self.roster.slots, happenings: &self.happenings }
    }

    fn free(&mut self, index: usize) {
        let Some(mut slot) = self.roster.remove(index) else { return };
        slot.with(|entity| {
            self.stats_of_departed.add_counts(&entity.stats(&self.shared));
            self.waiting_cues -= entity.cue_count();
            entity.vacate(&mut self.shared);
        });
    }

    /// Lets a player in, even one who has just left. They appear with their first position.
    pub fn join(&mut self, id: &str, now: LocalTime) -> Result<(), IngestError> {
        self.config.limits().check_id("momoId", id)?;
        let (clock, now) = self.read_clock(now)?;
        if let Some(index) = self.roster.slot_of(id) {
            let Some(slot) = self.roster.slots[index].as_mut().filter(|slot| slot.is_leaving()) else {
                return Ok(());
            };
            slot.with(|entity| entity.finish(&mut self.happenings));
            self.free(index);
        }
        if self.config.settings().local_id.as_deref() != Some(id) {
            self.spawn(id, now)?;
        }
        self.departed.remove(id);
        self.clock = clock;
        Ok(())
    }

    /// Says that a player has left. They disappear once what is known of them has been shown, and
    /// their own settings are forgotten.
    pub fn leave(&mut self, id: &str, now: LocalTime) {
        let (settings, now) = (self.config.settings(), self.clock.arrival(now));
        if settings.limits.check_id("momoId", id).is_ok() {
            self.departed.insert(id, now, settings.rejoin_guard_ms, settings.limits.max_players);
        }
        self.overrides.remove(id);
        let Some(index) = self.roster.slot_of(id) else { return };
        let Some(slot) = self.roster.slots[index].as_mut().filter(|slot| !slot.is_leaving()) else { return };
        slot.with(|entity| entity.leave(now, &self.shared));
        if slot.is_gone() {
            self.free(index);
        }
    }

    /// Schedules something of the game's own, such as a shot, to come out of [`Frame::changes`] when
    /// the player's picture reaches it.
    ///
    /// `t` is when it happened, on the clock of the player's messages. Without one, or if those have
    /// no usable `t`, it is taken to have been sent just before it arrived at `now`.
    pub fn cue(
        &mut self,
        id: &str,
        cue: C,
        t: Option<DataTime>,
        now: LocalTime,
    ) -> Result<Outcome, IngestError> {
        let (clock, now) = self.read_clock(now)?;
        if let Some(got_ms) = t.map(DataTime::as_millis).filter(|millis| !millis.is_finite()) {
            return Err(IngestError::BadTime { got_ms });
        }
        let Some(slot) = self.roster.get_mut(id) else { return Ok(Outcome::Absent) };
        let limit = self.config.limits().max_cues;
        if slot.with(|entity| entity.cue_count()) >= limit {
            return Err(IngestError::TooManyCues { limit });
        }
        slot.with(|entity| entity.schedule_cue(cue, t, now, &self.shared));
        self.clock = clock;
        self.waiting_cues += 1;
        self.reserve_happenings();
        Ok(Outcome::Accepted)
    }

    /// The settings of everyone who has none of their own.
    pub fn config(&self) -> &Config {
        &self.config
    }

    /// Replaces the settings while running. Nobody jumps: a new delay is steered to.
    pub fn set_config(&mut self, config: Config) {
        for slot in self.roster.slots.iter_mut().flatten() {
            if !self.overrides.contains_key(&**slot.id()) {
                slot.with(|entity| entity.reconfigure(config.clone(), &mut self.shared));
            }
        }
        self.config = config;
    }

    /// Gives one entity its own settings, before or after it appears, until it
    /// [leaves](Self::leave). `None` gives it everyone's again.
    pub fn set_config_for(&mut self, id: &str, config: Option<Config>) {
        if let Some(slot) = self.roster.get_mut(id) {
            slot.with(|entity| {
                entity.reconfigure(config.as_ref().unwrap_or(&self.config).clone(), &mut self.shared)
            });
        }
        match config {
            Some(config) => self.overrides.insert(id.into(), config),
            None => self.overrides.remove(id),
        };
    }

    /// One player, as the last frame drew them.
    pub fn get(&self, id: &str) -> Option<Sample<'_>> {
        self.roster.get(id)?.sample()
    }

    /// One player's points, for a debug overlay.
    pub fn inspect(&self, id: &str) -> Option<Inspection> {
        self.roster.get(id).map(Slot::inspect)
    }

    /// How one player's data has come.
    pub fn stats_for(&self, id: &str) -> Option<Stats> {
        self.roster.get(id).map(|entity| entity.stats(&self.shared))
    }

    /// How everybody's data has come.
    pub fn stats(&self) -> Stats {
        let (mut all, mut heard) = (self.stats_of_departed, 0.0_f64);
        let present = self.roster.slots.iter().flatten().map(|entity| entity.stats(&self.shared));
        for stats in present.filter(|stats| stats.messages > 0) {
            all.add_counts(&stats);
            all.delay_ms += stats.delay_ms;
            all.jitter_ms += stats.jitter_ms;
            heard += 1.0;
        }
        Stats { delay_ms: all.delay_ms / heard.max(1.0), jitter_ms: all.jitter_ms / heard.max(1.0), ..all }
    }
}

impl Default for RemotePlayers {
    fn default() -> Self {
        Self::new(Config::default())
    }
}

impl<C> fmt::Debug for RemotePlayers<C> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("RemotePlayers").field("players", &self.roster.len()).finish_non_exhaustive()
    }
}
