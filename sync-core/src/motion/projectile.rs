//! Projectiles: one call launches one, and it flies with no more messages.

use super::flight::{Flight, Phase};
use super::lifecycle::{Entity, Source};
use super::outcome::{IngestError, IngestOptions, Outcome, check_t};
use super::players::RemotePlayers;
use super::schedule::shift;
use super::timing::Attention;
use crate::anchor::Vec2;
use crate::protocol::{Limits, MessageError};
use crate::time::{DataTime, LocalTime, Millis};

/// A projectile that is at most this late starts late, from the muzzle. A later one starts on its way.
const MAX_LATE_START_MS: Millis = 250.0;
/// It waits this long beyond the longest delay for a shooter whose playhead is held up.
const MAX_EXTRA_WAIT_MS: Millis = 1000.0;

/// A bullet, an arrow or a grenade, for [`RemotePlayers::launch`].
#[derive(Clone, Debug)]
#[must_use]
pub struct Projectile<'a, D = ()> {
    muzzle: Vec2,
    velocity: Vec2,
    acceleration: Vec2,
    duration: Millis,
    shooter: Option<&'a str>,
    t: Option<DataTime>,
    data: Option<D>,
}

impl<'a, D> Projectile<'a, D> {
    /// One that starts at `muzzle`, with a velocity in px/s.
    pub fn new(muzzle: impl Into<Vec2>, velocity: impl Into<Vec2>) -> Self {
        let (muzzle, velocity, acceleration) = (muzzle.into(), velocity.into(), Vec2::ZERO);
        Self { muzzle, velocity, acceleration, duration: 5000.0, shooter: None, t: None, data: None }
    }

    /// Names the player who fired it. It starts when their drawn position reaches the shot.
    pub fn by(self, id: &'a str) -> Self {
        Self { shooter: Some(id), ..self }
    }

    /// Sets when it was fired, on the clock of the shooter's `t`.
    pub fn with_t(self, t: DataTime) -> Self {
        Self { t: Some(t), ..self }
    }

    /// Adds an acceleration, such as gravity, in px/s².
    pub fn with_acceleration(self, acceleration: impl Into<Vec2>) -> Self {
        Self { acceleration: acceleration.into(), ..self }
    }

    /// Sets how long it flies if it hits nothing. That is 5,000 ms by default.
    pub fn with_duration_ms(self, duration: f64) -> Self {
        Self { duration, ..self }
    }

    /// Adds the game's own data, such as the kind of weapon.
    pub fn with_data(self, data: D) -> Self {
        Self { data: Some(data), ..self }
    }

    fn check(&self, limits: &Limits) -> Result<(), MessageError> {
        let vectors =
            [(["x", "y"], self.muzzle), (["vx", "vy"], self.velocity), (["ax", "ay"], self.acceleration)];
        for ([x, y], vector) in vectors {
            limits.check_coordinate(x, vector.x)?;
            limits.check_coordinate(y, vector.y)?;
        }
        if !(0.0..=limits.max_duration_ms).contains(&self.duration) {
            return Err(MessageError::BadDuration {
                got_ms: self.duration,
                limit_ms: limits.max_duration_ms,
            });
        }
        Ok(())
    }
}

impl<C, D: PartialEq> RemotePlayers<C, D> {
    /// Launches a projectile, which is then a sample like any other until it [`hit`](Self::hit)s, is
    /// told to [`leave`](Self::leave) or runs out of time. It replaces an earlier projectile with its id.
    pub fn launch(
        &mut self,
        id: &str,
        projectile: Projectile<D>,
        now: LocalTime,
    ) -> Result<Outcome, IngestError> {
        self.config.limits().check_id("id", id)?;
        projectile.check(self.config.limits())?;
        check_t(projectile.t)?;
        let (clock, now) = self.read_clock(now)?;
        if self.pool.get(id).is_some_and(|entity| !entity.is_projectile()) {
            return Err(IngestError::IdInUse);
        }
        let context = self.context(&clock, now, IngestOptions::default());
        if context.attention == Attention::Unwatched {
            self.drop_finished_flights(now);
        }
        if let Some(slot) = self.pool.slot_of(id) {
            self.flights.retain(|&other| other != slot);
            self.pool.slots[slot].iter_mut().for_each(|earlier| earlier.finish(&mut self.events));
            self.free(slot);
        }

        let Projectile { muzzle, velocity, acceleration, duration, shooter, t, data } = projectile;
        let mut flight = Flight::new(muzzle, velocity * 1e-3, acceleration * 1e-6, duration, now);
        if let Some(shooter) = shooter.and_then(|id| self.pool.get(id)).filter(|it| !it.is_projectile()) {
            let (at, timeline) = (shooter.time_of_event(t, now, &self.timelines), shooter.player.timeline);
            flight.phase = Phase::Waiting { shooter: shooter.id.clone(), timeline, at };
        }
        let slot = self.spawn(id, now)?;
        self.flights.push(slot);
        if let Some(entity) = &mut self.pool.slots[slot] {
            entity.source = Source::Flight(flight.into());
            let timeline = &self.timelines.all[entity.player.timeline];
            entity.schedule_details(data, None, DataTime::EARLIEST, &context, timeline);
        }
        self.clock = clock;
        self.expect_details();
        Ok(Outcome::Accepted)
    }
}

impl<C, D> RemotePlayers<C, D> {
    /// Says where a projectile hit. It is drawn all the way there, and leaves in the frame after.
    pub fn hit(
        &mut self,
        id: &str,
        position: impl Into<Vec2>,
        now: LocalTime,
    ) -> Result<Outcome, IngestError> {
        let (position, limits) = (position.into(), self.config.limits());
        limits.check_coordinate("x", position.x)?;
        limits.check_coordinate("y", position.y)?;
        let (_, now) = self.read_clock(now)?;
        let Some(Entity { source: Source::Flight(flight), player, .. }) = self.pool.get_mut(id) else {
            return Ok(Outcome::Absent);
        };
        flight.hit(position, now, player.config().settings());
        Ok(Outcome::Accepted)
    }

    /// Call it after the shooters have been drawn.
    pub(super) fn advance_flights(&mut self, now: LocalTime, elapsed: Millis) {
        let mut flights = std::mem::take(&mut self.flights);
        flights.retain(|&slot| {
            let start = self.flight(slot).and_then(|flight| self.start_of(flight, now));
            let Some(entity) = &mut self.pool.slots[slot] else { return false };
            entity.fly(start, now, elapsed, &mut self.events);
            let is_gone = entity.is_gone();
            if is_gone {
                self.free(slot);
            }
            !is_gone
        });
        self.flights = flights;
    }

    fn flight(&self, slot: usize) -> Option<&Flight> {
        if let Source::Flight(flight) = &self.pool.slots[slot].as_ref()?.source { Some(flight) } else { None }
    }

    /// If a flight starts in this frame: since when it has flown, and how far its shooter is drawn from
    /// where they really fired.
    fn start_of(&self, flight: &Flight, now: LocalTime) -> Option<(LocalTime, Vec2)> {
        let (mut late, mut offset) = (now - flight.heard_at, Vec2::ZERO);
        match &flight.phase {
            Phase::Flying { .. } => return None,
            Phase::Ready => {}
            Phase::Waiting { shooter, timeline, at } => {
                let shooter = self.pool.get(shooter).filter(|it| it.player.timeline == *timeline);
                if let Some(Entity { player, .. }) = shooter.filter(|it| it.player.path.newest().is_some()) {
                    let max_wait = player.config().settings().max_delay_ms + MAX_EXTRA_WAIT_MS;
                    if player.rendered.shown >= *at {
                        late = player.rendered.shown - *at;
                        offset = player.rendered.position - player.path.position(*at);
                    } else if late < max_wait {
                        return None;
                    }
                } else {
                    // The time that it has waited for a shooter who is now gone does not make it late.
                    late = (late - self.config.settings().max_delay_ms).max(0.0);
                }
            }
        }
        Some(if late <= MAX_LATE_START_MS { (now, offset) } else { (now - late, Vec2::ZERO) })
    }

    /// Without frames, projectiles would pile up.
    fn drop_finished_flights(&mut self, now: LocalTime) {
        let mut flights = std::mem::take(&mut self.flights);
        flights.retain(|&slot| {
            let is_over = self.flight(slot).is_some_and(|flight| now - flight.heard_at > flight.end)
                && self.pool.slots[slot].as_ref().is_some_and(|entity| !entity.is_drawn());
            if is_over {
                self.free(slot);
            }
            !is_over
        });
        self.flights = flights;
    }

    /// Keeps the launches that wait on a timeline in step with it, when a pause is taken back.
    pub(super) fn shift_launches(&mut self, on: usize, after: DataTime, by: Millis) {
        for &slot in &self.flights {
            if let Some(Entity { source: Source::Flight(flight), .. }) = &mut self.pool.slots[slot]
                && let Phase::Waiting { timeline, at, .. } = &mut flight.phase
                && *timeline == on
            {
                shift(at, after, by);
            }
        }
    }
}
