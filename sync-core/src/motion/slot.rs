//! An entity as frames see it: what they read lies here, and the rest is behind a pointer.

use std::sync::Arc;

use super::cruise::Cruise;
use super::entity::{Entity, Presence};
use super::frame::{Happenings, Inspection, Sample};
use super::picture::Picture;
use super::shared::SharedTimelines;
use super::stats::Stats;
use crate::config::Config;
use crate::protocol::Channels;
use crate::time::{DataTime, LocalTime, Millis};

/// How much of the entity a sample needs.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Showing {
    Nothing,
    Picture,
    PictureAndChannels,
    /// The slot is to be freed.
    Gone,
}

pub(super) struct Slot<C> {
    /// While there is a cruise, the entity's own is out of date.
    picture: Picture,
    cruise: Option<Cruise>,
    showing: Showing,
    /// The sender's `t` minus shown time.
    stamp_offset: Option<Millis>,
    id: Arc<str>,
    config: Config,
    entity: Box<Entity<C>>,
}

impl<C> Slot<C> {
    pub fn new(entity: Entity<C>) -> Self {
        let (picture, id, config) = (entity.player.picture, entity.id.clone(), entity.config.clone());
        Self {
            picture,
            cruise: None,
            showing: Showing::Nothing,
            stamp_offset: None,
            id,
            config,
            entity: Box::new(entity),
        }
    }

    pub fn id(&self) -> &Arc<str> {
        &self.id
    }

    pub fn is_gone(&self) -> bool {
        self.showing == Showing::Gone
    }

    pub fn is_leaving(&self) -> bool {
        matches!(self.entity.presence, Presence::Leaving(_))
    }

    /// The only way to the entity, which is up to date for the length of the call.
    pub fn with<T>(&mut self, call: impl FnOnce(&mut Entity<C>) -> T) -> T {
        let entity = &mut *self.entity;
        if let Some(cruise) = &self.cruise {
            entity.end_cruise(cruise, self.picture);
        }
        let result = call(entity);
        self.config.follow(&entity.config);
        (self.picture, self.stamp_offset) = (entity.player.picture, entity.stamp_offset);
        self.showing = match entity.presence {
            Presence::Arriving => Showing::Nothing,
            Presence::Gone => Showing::Gone,
            _ if entity.player.route.extras.is_some() => Showing::PictureAndChannels,
            Presence::Present | Presence::Leaving(_) => Showing::Picture,
        };
        self.cruise = entity.begin_cruise();
        result
    }

    pub fn ask_shared(&mut self, now: LocalTime, shared: &mut SharedTimelines) {
        // One that cruises has its own timeline.
        if self.cruise.is_none() {
            self.entity.ask_shared(now, shared);
        }
    }

    #[inline]
    pub fn advance(
        &mut self,
        now: LocalTime,
        elapsed: Millis,
        shared: &SharedTimelines,
        happenings: &mut Happenings<C>,
    ) {
        let settings = self.config.settings();
        let may_expire =
            settings.expire_after_ms.is_some_and(|limit| now - self.entity.player.heard_at > limit);
        let cruise = self.cruise.as_mut().filter(|_| !may_expire);
        if !cruise.is_some_and(|cruise| cruise.advance(&mut self.picture, now, elapsed, settings)) {
            self.advance_entity(now, elapsed, shared, happenings);
        }
    }

    #[inline(never)]
    fn advance_entity(
        &mut self,
        now: LocalTime,
        elapsed: Millis,
        shared: &SharedTimelines,
        happenings: &mut Happenings<C>,
    ) {
        self.with(|entity| entity.advance(now, elapsed, shared, happenings));
    }

    #[inline(always)]
    pub fn sample(&self) -> Option<Sample<'_>> {
        let channels = match self.showing {
            Showing::Nothing | Showing::Gone => return None,
            Showing::Picture => &Channels::NONE,
            Showing::PictureAndChannels => &self.entity.player.route.extras.as_ref()?.drawn,
        };
        let (picture, settings) = (&self.picture, self.config.settings());
        Some(Sample {
            id: &self.id,
            position: settings.fold(picture.position),
            velocity: picture.velocity * 1000.0,
            moving: picture.animation.moving,
            facing: picture.animation.facing,
            blend_weight: picture.animation.blend_weight,
            angle: channels.angle,
            values: channels.values(),
            state: channels.state,
            snapped: picture.snapped,
            motion_state: picture.state,
            last_known_position: settings.fold(picture.last_known),
            data_time: self
                .stamp_offset
                .map(|offset| DataTime::from_millis(picture.shown.as_millis() + offset)),
        })
    }

    pub fn stats(&self, shared: &SharedTimelines) -> Stats {
        self.entity.stats(shared)
    }

    pub fn inspect(&self) -> Inspection {
        let positions = &self.entity.player.route.positions;
        let points = |is_shown: bool| {
            let anchors = positions.iter().filter(|anchor| (anchor.at <= self.picture.shown) == is_shown);
            anchors.map(|anchor| self.config.settings().fold(anchor.value)).collect()
        };
        Inspection {
            shown: points(true),
            scheduled: points(false),
            correction: self.picture.correction.offset(),
        }
    }
}
