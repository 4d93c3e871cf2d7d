//! The client's one object: messages in, frames out.

use std::collections::HashMap;
use std::fmt;

use super::frame::Frame;
use super::lifecycle::{Entity, Event, Source};
use super::outcome::{IngestError, IngestOptions, Outcome, check_t};
use super::player::Player;
use super::pool::{Departed, Pool};
use super::sample::Sample;
use super::snapshot::Group;
use super::stats::{Inspection, Stats};
use super::timeline::{Timeline, Timelines};
use super::timing::{Attention, Context, Priors};
use crate::anchor::Vec2;
use crate::config::{Config, Silence, Spawn};
use crate::protocol::Message;
use crate::time::{DataTime, LocalTime, MAX_FRAME_MS, Millis, SteadyClock};

/// Everyone but the local player: call [`ingest`](Self::ingest) for each message and
/// [`advance`](Self::advance) for each frame. With a server that has its own kind of messages, call
/// [`set`](Self::set) or [`snapshot`](Self::snapshot) in place of `ingest`.
///
/// `C` is the game's own type for [cues](Self::cue), and `D` for an entity's [data](Sample::data).
pub struct RemotePlayers<C = (), D = ()> {
    pub(super) config: Config,
    overrides: HashMap<Box<str>, Config>,
    pub(super) pool: Pool<C, D>,
    departed: Departed,
    pub(super) timelines: Timelines,
    pub(super) groups: Vec<Group>,
    /// The slots of the projectiles.
    pub(super) flights: Vec<usize>,
    pub(super) clock: SteadyClock,
    /// How long the last frame took.
    elapsed: Millis,
    /// Stands in for the last frame until there has been one.
    pub(super) first_arrival: Option<LocalTime>,
    /// The last frame's changes, and after them any that the next frame is to report.
    pub(super) events: Vec<Event<C>>,
    /// The most that one player can add to `events` in a frame, cues aside.
    events_per_player: usize,
    reported: usize,
    /// Those that no frame has reported yet.
    waiting_cues: usize,
    pub(super) priors: Priors,
    pub(super) stats_of_departed: Stats,
}

impl RemotePlayers {
    /// Starts with no players.
    pub fn new(config: Config) -> Self {
        Self::with_cues(config)
    }
}

impl<C> RemotePlayers<C> {
    /// Like [`new`](RemotePlayers::new), for a game that schedules cues of type `C`.
    pub fn with_cues(config: Config) -> Self {
        Self::with_data(config)
    }
}

impl<C, D> RemotePlayers<C, D> {
    /// Like [`new`](RemotePlayers::new), for a game whose entities have data of type `D`.
    pub fn with_data(config: Config) -> Self {
        Self {
            config,
            overrides: HashMap::new(),
            pool: Pool::default(),
            departed: Departed::default(),
            timelines: Timelines::default(),
            groups: Vec::new(),
            flights: Vec::new(),
            clock: SteadyClock::default(),
            elapsed: 0.0,
            first_arrival: None,
            events: Vec::new(),
            // A join and a leave.
            events_per_player: 2,
            reported: 0,
            waiting_cues: 0,
            priors: Priors::default(),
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
        self.first_arrival.get_or_insert(now);
        let context = self.context(&clock, now, options);
        let Some(entity) = &mut self.pool.slots[index] else { return Ok(Outcome::Absent) };
        match entity.source {
            Source::Messages => {}
            Source::Flight(_) => return Ok(Outcome::Absent),
            _ => entity.change_source(Source::Messages, &mut self.timelines),
        }
        let timeline = &mut self.timelines.all[entity.player.timeline];
        if entity.player.ingest(message.movement(), &context, &mut self.priors, timeline)?.is_none() {
            return Ok(Outcome::Stale);
        }
        self.clock = clock;
        Ok(Outcome::Accepted)
    }

    pub(super) fn context(&self, clock: &SteadyClock, now: LocalTime, options: IngestOptions) -> Context {
        Context {
            now,
            latest: clock.latest(),
            attention: self.attention(now),
            is_cut_scene: !options.allow_hard_snap,
            is_teleport: false,
            default_silence: Silence::Auto,
            max_anchors: self.config.limits().max_anchors,
        }
    }

    pub(super) fn is_local(&self, id: &str) -> bool {
        self.config.settings().local_id.as_deref() == Some(id)
    }

    fn attention(&self, now: LocalTime) -> Attention {
        match self.clock.last_tick().or(self.first_arrival) {
            Some(last_frame) if now - last_frame > MAX_FRAME_MS => Attention::Unwatched,
            _ => Attention::Watched,
        }
    }

    /// The clock is handed back, to be kept only if the call that read it has an effect.
    pub(super) fn read_clock(&self, now: LocalTime) -> Result<(SteadyClock, LocalTime), IngestError> {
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
        let is_leaving = |slot: usize| self.pool.slots[slot].as_ref().is_some_and(Entity::is_leaving);
        Ok(match self.pool.slot_of(id) {
            _ if self.is_local(id) => Err(Outcome::LocalPlayer),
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

    pub(super) fn spawn(&mut self, id: &str, now: LocalTime) -> Result<usize, IngestError> {
        let limit = self.config.limits().max_players;
        if self.pool.len() >= limit {
            return Err(IngestError::TooManyPlayers { limit });
        }
        let config = self.overrides.get(id).unwrap_or(&self.config).clone();
        let timeline = self.timelines.enter(config.shared_timeline(), Timeline::new(now, self.priors.margin));
        let player = Player::new(config, timeline, now);
        let slot = self.pool.insert(Entity::new(id.into(), player));
        self.reserve_events();
        Ok(slot)
    }

    /// Makes room for all that the next frame could report, so that it need not allocate.
    fn reserve_events(&mut self) {
        self.events.reserve(self.events_per_player * self.pool.len() + self.waiting_cues);
    }

    /// From now on, a frame may also report new data and a new animation for each player.
    pub(super) fn expect_details(&mut self) {
        self.events_per_player = 4;
        self.reserve_events();
    }

    /// Moves everyone on to `now`, and gives what to draw. It does not allocate.
    ///
    /// If the clock steps back, or `now` is not a number, no time passes in this frame.
    pub fn advance(&mut self, now: LocalTime) -> Frame<'_, C, D> {
        let last_frame = self.clock.last_tick();
        let now = self.clock.tick(now);
        let elapsed = last_frame.map_or(0.0, |last| now - last);
        self.elapsed = elapsed;
        self.events.drain(..self.reported);

        self.advance_shared_timelines(now);
        for index in 0..self.pool.slots.len() {
            let Some(entity) = self.pool.slots[index].as_mut().filter(|it| !it.is_projectile()) else {
                continue;
            };
            entity.advance(now, elapsed, &mut self.timelines.all[entity.player.timeline], &mut self.events);
            if entity.is_gone() {
                self.free(index);
            }
        }
        self.advance_flights(now, elapsed);
        self.reported = self.events.len();
        self.waiting_cues -= self.events.iter().filter(|event| matches!(event, Event::Cue(..))).count();
        Frame { pool: &self.pool, events: &self.events }
    }

    /// Keeps extrapolated positions out of walls and floors. Call it after [`advance`](Self::advance), and
    /// draw the frame that it gives.
    ///
    /// `allowed` is asked about each player whose `position` is extrapolated, forecast or being corrected.
    /// It gives the nearest place that they can have reached from their `last_known_position`.
    ///
    /// ```
    /// # use sync_core::{LocalTime, RemotePlayers, Vec2};
    /// # let (mut players, now) = (RemotePlayers::default(), LocalTime::default());
    /// const FLOOR: f64 = 400.0;
    /// players.advance(now);
    /// for player in players.constrain(|player| Vec2::new(player.position.x, player.position.y.min(FLOOR))) {
    ///     println!("{} at {:?}", player.id, player.position);
    /// }
    /// ```
    pub fn constrain(&mut self, mut allowed: impl FnMut(&Sample<D>) -> Vec2) -> Frame<'_, C, D> {
        for entity in self.pool.slots.iter_mut().flatten() {
            let Some(sample) = entity.sample().filter(|it| it.position != it.last_known_position) else {
                continue;
            };
            let (position, limit) = (allowed(&sample), self.config.limits().max_coordinate);
            if position != sample.position && position.x.abs() <= limit && position.y.abs() <= limit {
                entity.player.hold_at(position, self.elapsed);
            }
        }
        Frame { pool: &self.pool, events: &self.events[..self.reported] }
    }

    fn advance_shared_timelines(&mut self, now: LocalTime) {
        let Timelines { all, shared, .. } = &mut self.timelines;
        if shared.is_empty() {
            return;
        }
        for Entity { player, .. } in self.pool.slots.iter().flatten() {
            if all[player.timeline].is_shared() && player.path.newest().is_some() {
                let buffer = player.buffer(now, &all[player.timeline]);
                all[player.timeline].add_buffer(buffer);
            }
        }
        shared.iter().for_each(|&index| all[index].advance_together(now));
    }

    pub(super) fn free(&mut self, index: usize) {
        let Some(entity) = self.pool.remove(index) else { return };
        self.stats_of_departed.add_counts(&entity.player.stats(&self.timelines));
        self.waiting_cues -= entity.cue_count();
        self.timelines.exit(entity.player.timeline);
    }

    /// Lets a player in, even one who has just left. They appear with their first position.
    pub fn join(&mut self, id: &str, now: LocalTime) -> Result<(), IngestError> {
        self.config.limits().check_id("momoId", id)?;
        let (clock, now) = self.read_clock(now)?;
        if let Some(index) = self.pool.slot_of(id) {
            let Some(entity) = self.pool.slots[index].as_mut().filter(|entity| entity.is_leaving()) else {
                return Ok(());
            };
            entity.finish(&mut self.events);
            self.free(index);
        }
        if !self.is_local(id) {
            self.spawn(id, now)?;
        }
        self.departed.remove(id);
        self.clock = clock;
        Ok(())
    }

    /// Like [`join`](Self::join), and shows the entity on the shared timeline called `timeline` for as
    /// long as its settings name [no other](crate::ConfigBuilder::shared_timeline).
    pub fn join_timeline(&mut self, id: &str, timeline: &str, now: LocalTime) -> Result<(), IngestError> {
        self.join(id, now)?;
        if let Some(entity) =
            self.pool.get_mut(id).filter(|it| !matches!(it.source, Source::Snapshots { .. }))
        {
            entity.default_timeline = Some(timeline.into());
            entity.reconfigure(self.overrides.get(id).unwrap_or(&self.config).clone(), &mut self.timelines);
        }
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
        let (Some(index), attention) = (self.pool.slot_of(id), self.attention(now)) else { return };
        let Some(entity) = self.pool.slots[index].as_mut().filter(|entity| !entity.is_leaving()) else {
            return;
        };
        entity.leave(None, now, &self.timelines);
        self.free_if_unseen(index, attention);
    }

    /// Frees a leaver whom no frame will show. Without frames, those who come and go would pile up.
    pub(super) fn free_if_unseen(&mut self, index: usize, attention: Attention) {
        let is_unseen =
            |it: &Entity<C, D>| it.is_gone() || (!it.is_drawn() && attention == Attention::Unwatched);
        if self.pool.slots[index].as_ref().is_some_and(|it| it.is_leaving() && is_unseen(it)) {
            self.free(index);
        }
    }

    /// Schedules something of the game's own, such as a shot, to come out of [`Frame::changes`] when
    /// the player's playhead reaches it.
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
        check_t(t)?;
        let Some(entity) = self.pool.get_mut(id) else { return Ok(Outcome::Absent) };
        let limit = self.config.limits().max_cues;
        if entity.cue_count() >= limit {
            return Err(IngestError::TooManyCues { limit });
        }
        entity.schedule_cue(cue, t, now, &self.timelines);
        self.clock = clock;
        self.waiting_cues += 1;
        self.reserve_events();
        Ok(Outcome::Accepted)
    }

    /// The settings of everyone who has none of their own.
    pub fn config(&self) -> &Config {
        &self.config
    }

    /// Replaces the settings while running. Nobody jumps, because a new delay is reached gradually.
    pub fn set_config(&mut self, config: Config) {
        for entity in self.pool.slots.iter_mut().flatten() {
            if !self.overrides.contains_key(&*entity.id) {
                entity.reconfigure(config.clone(), &mut self.timelines);
            }
        }
        self.config = config;
    }

    /// Gives one entity its own settings, before or after it appears, until it
    /// [leaves](Self::leave). `None` gives it everyone's again.
    pub fn set_config_for(&mut self, id: &str, config: Option<Config>) {
        if let Some(entity) = self.pool.get_mut(id) {
            entity.reconfigure(config.as_ref().unwrap_or(&self.config).clone(), &mut self.timelines);
        }
        match config {
            Some(config) => self.overrides.insert(id.into(), config),
            None => self.overrides.remove(id),
        };
    }

    /// One player, as the last frame drew them.
    pub fn get(&self, id: &str) -> Option<Sample<'_, D>> {
        self.pool.get(id)?.sample()
    }

    /// One player's points, and how their sender was classified, for a debug overlay.
    pub fn inspect(&self, id: &str) -> Option<Inspection> {
        self.pool.get(id).map(|entity| entity.player.inspect(&self.timelines))
    }

    /// One player's network statistics.
    pub fn stats_for(&self, id: &str) -> Option<Stats> {
        self.pool.get(id).map(|entity| entity.player.stats(&self.timelines))
    }

    /// The network statistics of all players together.
    pub fn stats(&self) -> Stats {
        let (mut all, mut heard) = (self.stats_of_departed, 0.0_f64);
        let present = self.pool.slots.iter().flatten().map(|entity| entity.player.stats(&self.timelines));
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

impl<C, D> fmt::Debug for RemotePlayers<C, D> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("RemotePlayers").field("players", &self.pool.len()).finish_non_exhaustive()
    }
}
