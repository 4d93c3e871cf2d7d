//! Snapshots of a whole world: one timeline for all of its entities, and removal by absence.

use std::sync::Arc;

use super::entity_state::{EntityState, SnapshotOptions};
use super::lifecycle::Source;
use super::outcome::{IngestError, IngestOptions, Outcome, check_t};
use super::players::RemotePlayers;
use super::timeline::Timeline;
use super::timing::{Context, Tick, TickClock};
use crate::config::Silence;
use crate::time::{LocalTime, Subject};

/// One series of snapshots. It keeps its timeline while it has no entities.
pub(super) struct Group {
    name: Box<str>,
    timeline: usize,
    timeline_name: Arc<str>,
    clock: TickClock,
    /// Only whether two counts are equal matters, so it may wrap.
    snapshots: u32,
}

/// The last snapshot that had an entity.
#[derive(Clone, Copy)]
pub(super) struct Listing {
    /// The index of the group's timeline, which also names the group.
    group: u32,
    snapshot: u32,
}

impl Listing {
    fn timeline(self) -> usize {
        self.group as usize
    }
}

impl<C, D: PartialEq> RemotePlayers<C, D> {
    /// Takes in the state of a whole world, which arrived at `now`. Call it for each snapshot or patch.
    ///
    /// Its entities are shown on one timeline. One that has not moved is standing, one that is missing
    /// is removed, and one that comes back is shown again. If any entity is refused, nothing changes.
    ///
    /// ```
    /// use sync_core::{LocalTime, RemotePlayers, SnapshotOptions};
    ///
    /// let mut players = RemotePlayers::default();
    /// let now = LocalTime::from_secs(1.0);
    /// players.snapshot([("ada", (120, 80)), ("bob", (40, 0))], SnapshotOptions::default(), now)?;
    /// assert_eq!(players.advance(now + 500.0).samples().count(), 2);
    /// # Ok::<(), sync_core::IngestError>(())
    /// ```
    pub fn snapshot<'a>(
        &mut self,
        entities: impl IntoIterator<Item = (impl AsRef<str>, impl Into<EntityState<'a, D>>)>,
        options: SnapshotOptions,
        now: LocalTime,
    ) -> Result<Outcome, IngestError> {
        let (clock, now) = self.read_clock(now)?;
        check_t(options.t)?;
        let limits = self.config.limits();
        limits.check_id("group", options.group)?;
        let entities = entities.into_iter();
        let mut listed = Vec::with_capacity(entities.size_hint().0.min(limits.max_players));
        let (mut newcomers, mut next_slot) = (0, 0);
        for (index, (id, state)) in entities.enumerate() {
            let state = state.into();
            state.check(id.as_ref(), limits).map_err(|cause| IngestError::BadEntity { index, cause })?;
            let slot = self.pool.slot_near(id.as_ref(), next_slot);
            next_slot = slot.map_or(next_slot, |slot| slot + 1);
            let is_shown = !self.is_local(id.as_ref());
            newcomers += usize::from(slot.is_none() && is_shown);
            if newcomers > limits.max_players.saturating_sub(self.pool.len()) {
                return Err(IngestError::TooManyPlayers { limit: limits.max_players });
            }
            listed.extend(is_shown.then_some((id, slot, state)));
        }

        let context = self.context(&clock, now, IngestOptions::default());
        let index = self.group(options.group, now);
        let group = &mut self.groups[index];
        let timeline = &mut self.timelines.all[group.timeline];
        let Some(tick) = group.clock.time(options.t, &context, self.config.settings(), timeline) else {
            self.stats_of_departed.stale_messages += 1;
            return Ok(Outcome::Stale);
        };
        group.snapshots = group.snapshots.wrapping_add(1);
        let (listing, name) = (
            Listing { group: group.timeline as u32, snapshot: group.snapshots },
            group.timeline_name.clone(),
        );
        self.clock = clock;
        self.first_arrival.get_or_insert(now);
        self.make_room_for(&tick, listing.timeline());

        for (id, slot, state) in listed {
            let slot = match slot.or_else(|| self.pool.slot_of(id.as_ref())) {
                Some(slot) => slot,
                None => self.spawn(id.as_ref(), now)?,
            };
            self.follow(slot, state, &tick, &context, listing, &name);
        }
        self.handle_missing(listing, options.remove_missing, &tick, &context);
        self.expect_details();
        Ok(Outcome::Accepted)
    }

    fn follow(
        &mut self,
        slot: usize,
        state: EntityState<D>,
        tick: &Tick,
        context: &Context,
        listing: Listing,
        timeline_name: &Arc<str>,
    ) {
        let Some(entity) = self.pool.slots[slot].as_mut().filter(|entity| !entity.is_projectile()) else {
            return;
        };
        if entity.player.timeline != listing.timeline() || !matches!(entity.source, Source::Snapshots { .. })
        {
            entity.default_timeline = Some(timeline_name.clone());
            entity.change_source(Source::Snapshots { speed: 0.0 }, &mut self.timelines);
        }
        entity.listing = Some(listing);
        let is_teleport = entity.cancel_leave() | state.is_teleport;
        let timeline = &mut self.timelines.all[listing.timeline()];
        if let Source::Snapshots { speed } = &mut entity.source {
            entity.player.follow_snapshot(&state.pose, is_teleport, speed, tick, context, timeline);
        }
        entity.schedule_details(state.data, state.animation, tick.at, context, timeline);
    }
}

impl<C, D> RemotePlayers<C, D> {
    /// The index of the group called `name`, which is made if need be.
    fn group(&mut self, name: &str, now: LocalTime) -> usize {
        if let Some(index) = self.groups.iter().position(|group| &*group.name == name) {
            return index;
        }
        // Without this, a game that names a group after each of its rooms would pile them up.
        let mut is_used = vec![false; self.timelines.all.len()];
        for listing in self.pool.slots.iter().flatten().filter_map(|entity| entity.listing) {
            is_used[listing.timeline()] = true;
        }
        for unused in self.groups.extract_if(.., |group| !is_used[group.timeline]) {
            self.timelines.exit(unused.timeline);
        }
        let timeline_name: Arc<str> = ["snapshots of ", name].concat().into();
        let timeline = self.timelines.enter(Some(&timeline_name), Timeline::new(now, self.priors.margin));
        self.timelines.all[timeline].playout.subject = Subject::World;
        let clock = TickClock::default();
        self.groups.push(Group { name: name.into(), timeline, timeline_name, clock, snapshots: 0 });
        self.groups.len() - 1
    }

    /// Takes back a pause that was a stall, and puts the playhead where the new motion starts.
    fn make_room_for(&mut self, tick: &Tick, index: usize) {
        let timeline = &mut self.timelines.all[index];
        let before = timeline.shown();
        if let Some((after, by)) = tick.retraction {
            timeline.rewind_all((before - by).max(after));
            for entity in self.pool.slots.iter_mut().flatten().filter(|it| it.player.timeline == index) {
                entity.player.retract(after, by, before, timeline);
                entity.shift_schedule(after, -by);
            }
            self.shift_launches(index, after, -by);
        }
        // With no data everybody has stood since then, so nobody sees the playhead go back.
        if tick.silence == Silence::Stop {
            self.timelines.all[index].rewind_all(tick.departure);
        }
    }

    fn handle_missing(&mut self, listing: Listing, remove: bool, tick: &Tick, context: &Context) {
        let is_missing =
            |last: Listing| last.timeline() == listing.timeline() && last.snapshot != listing.snapshot;
        for slot in 0..self.pool.slots.len() {
            let Some(entity) = &mut self.pool.slots[slot] else { continue };
            if !entity.listing.is_some_and(is_missing) || entity.is_leaving() {
                continue;
            }
            let is_on_timeline = entity.player.timeline == listing.timeline();
            if remove {
                // One that stands goes at this snapshot's moment, and one that moves where it was last seen.
                let at = (is_on_timeline && entity.player.is_at_rest()).then_some(tick.at);
                entity.leave(at, tick.now, &self.timelines);
                self.free_if_unseen(slot, context.attention);
            } else if is_on_timeline {
                entity.player.stand(tick, &self.timelines.all[listing.timeline()]);
            }
        }
    }
}
