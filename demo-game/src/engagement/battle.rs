//! An air exercise that never ends, played in virtual time and written as ACMI.

use std::f64::consts::FRAC_PI_2;

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;
use sync_core::acmi::{WriteError, Writer};
use sync_core::{DataTime, Vec2};

use super::flight::{Envelope, Flight, course_of, direction_of};
use super::units::{self, FIGHTER_SPEED, FIGHTERS_A_SIDE, Properties, Side};

pub const STEPS_PER_SECOND: u32 = 10;
const STEP: f64 = 1.0 / STEPS_PER_SECOND as f64;
const FIGHTER: Envelope = Envelope { max_bank: 1.38, roll_rate: 1.1, max_pitch: 0.3 };
/// Beyond this many metres from the middle, a fighter turns back.
const AREA: f64 = 4500.0;
const FIRING_RANGE: std::ops::Range<f64> = 1200.0..7500.0;
const MISSILE_SPEED: f64 = 540.0;
const MISSILE_SECONDS: f64 = 16.0;
const FUSE_METRES: f64 = 110.0;
const KILL_CHANCE: f64 = 0.25;
/// A fighter breaks, and drops flares, when a missile is this near.
const THREAT_METRES: f64 = 2600.0;
const REPLACED_AFTER_SECONDS: f64 = 12.0;

#[derive(Clone, Copy)]
enum Role {
    Fighter { side: Side, slot: u8, loaded_at: f64 },
    Missile { shooter: u64, target: u64, spent_at: f64 },
    Falling { sink: f64, gone_at: f64 },
    Circling { radius: f64 },
}

#[derive(Clone, Copy)]
struct Entity {
    id: u64,
    flight: Flight,
    role: Role,
}

pub struct Battle {
    steps: u64,
    entities: Vec<Entity>,
    next_id: u64,
    replacements: Vec<(f64, Side, u8)>,
    random: Pcg64Mcg,
    writer: Writer,
}

type WriteResult = Result<(), WriteError>;

impl Battle {
    pub fn new(seed: u64) -> Result<Self, WriteError> {
        let mut battle = Self {
            steps: 0,
            entities: Vec::new(),
            next_id: 0x100,
            replacements: Vec::new(),
            random: Pcg64Mcg::seed_from_u64(seed),
            writer: Writer::new(),
        };
        battle.writer.set(0, "ReferenceTime", "2026-06-01T10:00:00Z")?;
        battle.writer.set(0, "Title", "Generated air exercise")?;
        battle.writer.set(0, "DataSource", "The Motion Sync demo")?;
        battle.writer.frame(DataTime::default())?;
        for side in [Side::Blue, Side::Red] {
            (0..FIGHTERS_A_SIDE).try_for_each(|slot| battle.add_fighter(side, slot, 3000.0).map(drop))?;
        }
        for one in units::bystanders() {
            battle.add(one.flight, Role::Circling { radius: one.radius }, &one.properties)?;
        }
        Ok(battle)
    }

    fn now(&self) -> f64 {
        self.steps as f64 / f64::from(STEPS_PER_SECOND)
    }

    /// Simulates one step, and returns the text that is new since the last call.
    pub fn step(&mut self) -> Result<String, WriteError> {
        self.steps += 1;
        let now = self.now();
        self.writer.frame(DataTime::from_secs(now))?;
        if self.steps % (120 * u64::from(STEPS_PER_SECOND)) == 20 {
            self.writer.event("Bookmark", &[], &format!("Round {} begins", (now / 120.0).ceil()))?;
        }
        for id in Vec::from_iter(self.entities.iter().map(|entity| entity.id)) {
            // It may have been shot down earlier in this step.
            let Some(mut entity) = self.find(id) else { continue };
            if self.fly(&mut entity)? {
                entity.flight.advance(STEP);
                self.writer.place(id, &entity.flight.transform())?;
                self.entities.iter_mut().filter(|old| old.id == id).for_each(|old| *old = entity);
            } else {
                self.remove(id)?;
            }
        }
        for (_, side, slot) in Vec::from_iter(self.replacements.extract_if(.., |&mut (at, ..)| at <= now)) {
            let id = self.add_fighter(side, slot, 5000.0)?;
            self.writer.event("Message", &[id], "is back in the fight")?;
        }
        Ok(self.writer.take())
    }

    /// Returns whether the entity still exists.
    fn fly(&mut self, entity: &mut Entity) -> Result<bool, WriteError> {
        let flight = &mut entity.flight;
        match entity.role {
            Role::Fighter { side, loaded_at, .. } => self.fight(entity, side, self.now() - loaded_at)?,
            Role::Missile { shooter, target, spent_at } => {
                let Some(target) = self.find(target).filter(|_| self.now() < spent_at) else {
                    return Ok(false);
                };
                flight.speed += (MISSILE_SPEED - flight.speed) * 0.8 * STEP;
                flight.home(&target.flight, 0.55, STEP);
                if flight.range_to(&target.flight) < FUSE_METRES {
                    self.detonate(shooter, target)?;
                    return Ok(false);
                }
            }
            Role::Falling { sink, gone_at } => {
                flight.speed *= 1.0 - 0.7 * STEP;
                flight.altitude -= sink * STEP;
                return Ok(self.now() < gone_at);
            }
            Role::Circling { radius: 0.0 } => {}
            Role::Circling { radius } => {
                flight.course += flight.speed / radius * STEP;
                flight.bank = (flight.speed.powi(2) / radius / 9.81).atan();
            }
        }
        Ok(true)
    }

    fn fight(&mut self, entity: &mut Entity, side: Side, idle_seconds: f64) -> WriteResult {
        let (id, flight) = (entity.id, &mut entity.flight);
        let nearest = |is_wanted: &dyn Fn(Role) -> bool| {
            let wanted = self.entities.iter().filter(|other| is_wanted(other.role)).copied();
            wanted.min_by(|a, b| flight.range_to(&a.flight).total_cmp(&flight.range_to(&b.flight)))
        };
        let enemy = nearest(&|role| matches!(role, Role::Fighter { side: other, .. } if other != side));
        let threat = nearest(&|role| matches!(role, Role::Missile { target, .. } if target == id))
            .filter(|missile| flight.range_to(&missile.flight) < THREAT_METRES);
        let (goal, altitude) = match (threat, enemy) {
            (Some(missile), _) => {
                let away = -FRAC_PI_2.copysign(flight.off_nose(missile.flight.position));
                (
                    flight.position
                        + direction_of(course_of(missile.flight.position - flight.position) + away),
                    3500.0,
                )
            }
            // Two fighters that circle each other never get a shot, so now and then one flies away and
            // returns.
            (None, _) if idle_seconds % 40.0 > 20.0 && flight.position.length() < AREA => {
                (flight.ahead(5.0), 4000.0)
            }
            (None, Some(enemy))
                if side == Side::Red && flight.range_to(&enemy.flight) < FIRING_RANGE.start =>
            {
                (flight.position + (flight.position - enemy.flight.position), 4500.0)
            }
            (None, Some(enemy)) if flight.position.length() < AREA => {
                (enemy.flight.ahead(2.0), (enemy.flight.altitude + 500.0).min(6500.0))
            }
            _ => (Vec2::ZERO, 6000.0),
        };
        flight.steer(goal, altitude, FIGHTER, STEP);
        flight.speed += (FIGHTER_SPEED - 120.0 * flight.pitch - flight.speed) * 0.3 * STEP;

        if threat.is_some() && self.steps.is_multiple_of(5) {
            let role = Role::Falling { sink: 25.0, gone_at: self.now() + 4.0 };
            self.add(*flight, role, &side.object("Misc+Decoy+Flare", "Flare", &[]))?;
        }
        if let (Role::Fighter { loaded_at, .. }, Some(enemy)) = (&mut entity.role, enemy)
            && self.now() >= *loaded_at
            && FIRING_RANGE.contains(&flight.range_to(&enemy.flight))
            && flight.off_nose(enemy.flight.position).abs() < 0.5
        {
            *loaded_at = self.now() + self.random.random_range(14.0..30.0);
            let role =
                Role::Missile { shooter: id, target: enemy.id, spent_at: self.now() + MISSILE_SECONDS };
            let properties = side.object("Weapon+Missile", side.missile(), &[("Parent", &format!("{id:x}"))]);
            self.add(Flight { bank: 0.0, ..*flight }, role, &properties)?;
        }
        Ok(())
    }

    fn detonate(&mut self, shooter: u64, target: Entity) -> WriteResult {
        let Role::Fighter { side, slot, .. } = target.role else { return Ok(()) };
        let is_kill = self.random.random_bool(KILL_CHANCE);
        let outcome = if is_kill { "Kill" } else { "Miss" };
        let fields = format!("SourceId:{shooter:x}|AmmoType:FOX2|TargetId:{:x}|Outcome:{outcome}", target.id);
        self.writer.event("Timeout", &[], &fields)?;
        if !is_kill {
            return Ok(());
        }
        self.writer.event("Destroyed", &[target.id], "")?;
        self.remove(target.id)?;
        self.replacements.push((self.now() + REPLACED_AFTER_SECONDS, side, slot));
        let role = Role::Falling { sink: 8.0, gone_at: self.now() + 15.0 };
        let properties = side.object("Ground+Light+Human+Air+Parachutist", "Parachute", &[]);
        self.add(Flight { bank: 0.0, pitch: 0.0, ..target.flight }, role, &properties).map(drop)
    }

    fn find(&self, id: u64) -> Option<Entity> {
        self.entities.iter().find(|entity| entity.id == id).copied()
    }

    fn add_fighter(&mut self, side: Side, slot: u8, distance: f64) -> Result<u64, WriteError> {
        let (flight, properties) = side.fighter(slot, distance);
        let loaded_at = self.now() + self.random.random_range(2.0..14.0);
        self.add(flight, Role::Fighter { side, slot, loaded_at }, &properties)
    }

    fn add(&mut self, flight: Flight, role: Role, properties: &Properties) -> Result<u64, WriteError> {
        self.next_id += 1;
        let id = self.next_id;
        self.entities.push(Entity { id, flight, role });
        self.writer.place(id, &flight.transform())?;
        properties.iter().try_for_each(|(key, value)| self.writer.set(id, key, value))?;
        Ok(id)
    }

    fn remove(&mut self, id: u64) -> WriteResult {
        self.entities.retain(|entity| entity.id != id);
        self.writer.remove(id)
    }
}

#[cfg(test)]
mod tests {
    use sync_core::acmi::Recording;

    use super::*;

    #[test]
    fn a_quarter_of_an_hour_reads_back_cleanly_stays_in_its_area_and_never_goes_quiet() {
        let (mut battle, mut text) = (Battle::new(1).unwrap(), String::new());
        for _ in 0..900 * STEPS_PER_SECOND {
            text += &battle.step().unwrap();
            assert!(battle.entities.len() < 80);
            assert!(battle.entities.iter().all(|entity| entity.flight.position.length() < 20_000.0));
        }
        let recording = Recording::from_text(text.as_bytes()).unwrap();
        assert_eq!(recording.warnings, []);
        let events = recording.timeline.events(..).unwrap();
        let kills = Vec::from_iter(events.iter().filter(|event| event.kind == "Destroyed"));
        assert!(kills.len() > 10, "{}", kills.len());
        assert!(kills.array_windows().all(|[a, b]| b.at - a.at < 180_000.0));
    }
}
