//! One entity's state, from a server's own kind of message.

use super::entity_state::EntityState;
use super::lifecycle::Source;
use super::outcome::{IngestError, IngestOptions, Outcome, check_t};
use super::players::RemotePlayers;
use super::timing::{Context, is_overtaken};
use crate::config::{Silence, Spawn};
use crate::protocol::{Movement, Point};
use crate::time::{DataTime, LocalTime};

impl<C, D: PartialEq> RemotePlayers<C, D> {
    /// Takes in one entity's state, which arrived at `now`. Call it for each message about the entity.
    ///
    /// `t` is the sender's time or tick, in any unit. Unless the settings say otherwise, silence means
    /// that the entity has stopped. One that has left is shown again.
    ///
    /// ```
    /// use sync_core::{Config, EntityState, LocalTime, RemotePlayers};
    ///
    /// let mut players: RemotePlayers<(), &str> = RemotePlayers::with_data(Config::default());
    /// let now = LocalTime::from_secs(1.0);
    /// players.set("7", EntityState::new((120, 80)).with_data("Ada").with_animation("idle"), None, now)?;
    /// let frame = players.advance(now);
    /// assert_eq!(frame.get("7").unwrap().data, Some(&"Ada"));
    /// # Ok::<(), sync_core::IngestError>(())
    /// ```
    pub fn set<'a>(
        &mut self,
        id: &str,
        state: impl Into<EntityState<'a, D>>,
        t: Option<DataTime>,
        now: LocalTime,
    ) -> Result<Outcome, IngestError> {
        let state = state.into();
        state.check(id, self.config.limits())?;
        check_t(t)?;
        let (clock, now) = self.read_clock(now)?;
        let needs_join = self.config.settings().spawn == Spawn::OnJoin;
        let slot = match self.pool.slot_of(id) {
            _ if self.is_local(id) => return Ok(Outcome::LocalPlayer),
            Some(slot) => slot,
            None if needs_join => return Ok(Outcome::Absent),
            None => self.spawn(id, now)?,
        };
        self.first_arrival.get_or_insert(now);
        let context = self.context(&clock, now, IngestOptions::default());
        let Some(entity) = self.pool.slots[slot]
            .as_mut()
            .filter(|entity| !(entity.is_projectile() || (needs_join && entity.is_leaving())))
        else {
            return Ok(Outcome::Absent);
        };
        let newest_t = t.unwrap_or(DataTime::EARLIEST);
        let seq = match entity.source {
            Source::Set { t: newest, .. }
                if is_overtaken(t, Some(newest), now - entity.player.heard_at()) =>
            {
                entity.player.count_stale();
                return Ok(Outcome::Stale);
            }
            Source::Set { seq, .. } => seq.wrapping_add(1),
            _ => {
                entity.change_source(Source::Set { seq: 0, t: newest_t }, &mut self.timelines);
                0
            }
        };
        let movement = Movement { t, ..Movement::v2(seq, 0.0, [Point::new(0.0, state.pose)]) };
        let is_teleport = state.is_teleport || entity.is_leaving();
        let context = Context { is_teleport, default_silence: Silence::Stop, ..context };
        let index = entity.player.timeline;
        let timeline = &mut self.timelines.all[index];
        let Some(placed) = entity.player.ingest(&movement, &context, &mut self.priors, timeline)? else {
            return Ok(Outcome::Stale);
        };
        entity.source = Source::Set { seq, t: newest_t };
        entity.cancel_leave();
        placed.retraction.into_iter().for_each(|(after, by)| entity.shift_schedule(after, -by));
        entity.schedule_details(state.data, state.animation, placed.newest, &context, timeline);
        placed.retraction.into_iter().for_each(|(after, by)| self.shift_launches(index, after, -by));
        self.clock = clock;
        self.expect_details();
        Ok(Outcome::Accepted)
    }

    /// Gives new data to an entity that is there, such as one that [`ingest`](Self::ingest) moves.
    /// `t` is when it changed, as for a [`cue`](Self::cue).
    pub fn set_data(
        &mut self,
        id: &str,
        data: D,
        t: Option<DataTime>,
        now: LocalTime,
    ) -> Result<Outcome, IngestError> {
        check_t(t)?;
        let (clock, now) = self.read_clock(now)?;
        let context = self.context(&clock, now, IngestOptions::default());
        let Some(entity) = self.pool.get_mut(id) else { return Ok(Outcome::Absent) };
        let at = entity.time_of_event(t, now, &self.timelines);
        entity.schedule_details(Some(data), None, at, &context, &self.timelines.all[entity.player.timeline]);
        self.clock = clock;
        self.expect_details();
        Ok(Outcome::Accepted)
    }
}
