//! Works out who shot whom, from the units and the weapons in flight.

use super::log::Log;
use super::shot::{Delivery, MAX_NAME_CHARS, one_line};
use super::space::{Grid, Motion};
use super::{Evidence, LogEntry, Outcome, Participant, Shot};
use crate::DataTime;
use crate::acmi::geometry::Vector;
use crate::acmi::{Color, Event, Kind, Map};
use crate::time::Millis;

/// A weapon's first position can be a second after its launch.
const LAUNCH_METRES: f64 = 1000.0;
/// The missiles that kill in a DCS recording end 8 to 45 m from their targets.
const HIT_METRES: f64 = 50.0;
/// Simulators for training count a missile as lethal from as far as this.
const LETHAL_METRES: f64 = 300.0;
const SHELL_HIT_METRES: f64 = 20.0;
/// A missile that misses was meant for the enemy that it passed closest, if that was within this.
const PASS_METRES: f64 = 1500.0;
/// Rounds that follow each other within this are one burst.
const BURST_GAP_MS: Millis = 1000.0;
/// A unit that disappears within this of a weapon ending beside it was killed by that weapon.
const KILL_WINDOW_MS: Millis = 10_000.0;
/// A unit that is hit may fall for this long before the recording says that it is destroyed.
const FALL_MS: Millis = 60_000.0;
/// A `Timeout` event is matched against this many of the newest shots.
const MAX_MATCHED_SHOTS: u64 = 256;
/// The format gives `Kill` only as an example, so an `Outcome` is told by how it begins.
const OUTCOMES: [(&str, Outcome); 6] = [
    ("kill", Outcome::Kill),
    ("destroy", Outcome::Kill),
    ("hit", Outcome::Hit),
    ("damage", Outcome::Hit),
    ("miss", Outcome::Miss),
    ("defeat", Outcome::Miss),
];

/// Something that can be shot at.
#[derive(Debug)]
pub(super) struct Target {
    pub who: Participant,
    pub kind: Kind,
    pub motion: Option<Motion>,
    struck: Option<Strike>,
    /// When the log last told how it ended, so that its removal needs no line and is no second kill.
    end_told: Option<DataTime>,
}

/// A weapon that ended beside a target.
#[derive(Clone, Copy, Debug)]
struct Strike {
    shot: u64,
    at: DataTime,
    distance: f64,
    outcome: Outcome,
}

#[derive(Debug)]
struct Weapon {
    shot: u64,
    kind: Kind,
    color: Option<Color>,
    motion: Motion,
    /// The enemy that it has passed closest so far, and the distance.
    passed: Option<(Participant, f64)>,
}

/// What a weapon's own properties say at its launch.
pub(super) struct Launch {
    pub weapon: Participant,
    pub kind: Kind,
    pub position: Vector,
    pub parent: Option<Participant>,
    pub locked_target: Option<Participant>,
}

/// How a unit's end is known.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum End {
    Disappeared,
    /// A `Destroyed` event, or a `Health` of 0.
    Destroyed,
}

#[derive(Debug, Default)]
pub(super) struct Fight {
    pub targets: Map<u64, Target>,
    target_grid: Grid,
    weapons: Map<u64, Weapon>,
    missile_grid: Grid,
    /// The latest burst of each shooter and gun, and the time of its last round.
    bursts: Map<(Option<u64>, String), (u64, DataTime)>,
    /// Earlier shots belong to earlier episodes.
    first_shot: u64,
}

fn is_same_side(a: Option<Color>, b: Option<Color>) -> bool {
    a.is_some() && a == b
}

fn nearest<T>(candidates: impl Iterator<Item = (T, f64)>, within: f64) -> Option<(T, f64)> {
    candidates.filter(|(_, distance)| *distance <= within).min_by(|a, b| a.1.total_cmp(&b.1))
}

impl Target {
    pub fn new(who: Participant, kind: Kind) -> Self {
        Self { who, kind, motion: None, struck: None, end_told: None }
    }

    pub fn is_end_told(&self, now: DataTime) -> bool {
        self.end_told.is_some_and(|at| now - at <= FALL_MS)
    }
}

impl Fight {
    /// Ends an episode. Nobody knows what its last weapons would have done.
    pub fn restart(&mut self, now: DataTime, log: &mut Log) {
        for weapon in self.weapons.values() {
            if let Some(shot) = log.shot_mut(weapon.shot).filter(|shot| shot.outcome == Outcome::InFlight) {
                (shot.outcome, shot.ended) = (Outcome::Unknown, Some(now));
            }
        }
        *self = Self { first_shot: log.shot_count(), ..Self::default() };
    }

    pub fn is_flying(&self, life: u64) -> bool {
        self.weapons.contains_key(&life)
    }

    pub fn place(&mut self, life: u64, at: DataTime, position: Vector) {
        if let Some(target) = self.targets.get_mut(&life) {
            let motion = Some(Motion::after(target.motion, at, position));
            self.target_grid.relocate(life, std::mem::replace(&mut target.motion, motion), motion);
        } else if let Some(weapon) = self.weapons.get_mut(&life) {
            let before = weapon.motion;
            weapon.motion = Motion::after(Some(before), at, position);
            if weapon.kind != Kind::Shell {
                self.missile_grid.relocate(life, Some(before), Some(weapon.motion));
            }
        }
    }

    pub fn remove_target(&mut self, life: u64) -> Option<Target> {
        self.targets.remove(&life).inspect(|target| self.target_grid.relocate(life, target.motion, None))
    }

    fn targets_near(&self, position: Vector) -> impl Iterator<Item = (&Target, &Motion)> {
        let targets = self.target_grid.near(position).filter_map(|life| self.targets.get(&life));
        targets.filter_map(|target| Some((target, target.motion.as_ref()?)))
    }

    pub fn launch(&mut self, life: u64, launch: Launch, now: DataTime, log: &mut Log) {
        let Launch { weapon, kind, position, parent, locked_target } = launch;
        let shooter_evidence = if parent.is_some() { Evidence::Recorded } else { Evidence::Inferred };
        let shooter = parent.or_else(|| {
            let could_fire = |target: &Target| {
                target.kind.is_unit() && weapon.color.zip(target.who.color).is_none_or(|(a, b)| a == b)
            };
            let units = self.targets_near(position).filter(|(target, _)| could_fire(target));
            let distances = units.map(|(unit, motion)| (unit, (motion.position_at(now) - position).length()));
            nearest(distances, LAUNCH_METRES).map(|(unit, _)| unit.who.clone())
        });
        let color = shooter.as_ref().and_then(|shooter| shooter.color).or(weapon.color);
        let shot = Shot {
            fired: Some(now),
            shooter,
            shooter_evidence,
            weapon_life: Some(life),
            target: locked_target,
            ..Shot::new(weapon.name)
        };
        let motion = Motion::after(None, now, position);
        let shot = if kind == Kind::Shell {
            self.add_round(shot, now, log)
        } else {
            self.missile_grid.relocate(life, None, Some(motion));
            announce(shot, now, log)
        };
        self.weapons.insert(life, Weapon { shot, kind, color, motion, passed: None });
    }

    fn add_round(&mut self, round: Shot, now: DataTime, log: &mut Log) -> u64 {
        let gun = (round.shooter.as_ref().and_then(|shooter| shooter.life), round.weapon.clone());
        if let Some((number, last)) =
            self.bursts.get_mut(&gun).filter(|(_, last)| now - *last <= BURST_GAP_MS)
            && let Some(Shot { delivery: Delivery::Burst { flying }, rounds, .. }) = log.shot_mut(*number)
        {
            (*flying, *rounds, *last) = (*flying + 1, *rounds + 1, now);
            return *number;
        }
        if self.bursts.len() == self.bursts.capacity() {
            self.bursts.retain(|_, (_, last)| now - *last <= BURST_GAP_MS);
            self.bursts.reserve(self.bursts.len());
        }
        let number = announce(Shot { delivery: Delivery::Burst { flying: 1 }, ..round }, now, log);
        self.bursts.insert(gun, (number, now));
        number
    }

    /// Some recorders write a weapon's `Parent` a frame after its first position.
    pub fn set_parent(&self, life: u64, parent: Participant, log: &mut Log) {
        if let Some(shot) = self.weapons.get(&life).and_then(|weapon| log.shot_mut(weapon.shot)) {
            (shot.shooter, shot.shooter_evidence) = (Some(parent), Evidence::Recorded);
        }
    }

    /// The target that a weapon came closest to in its last step, other than its shooter.
    fn closest_target(
        &self,
        weapon: &Weapon,
        now: DataTime,
        within: f64,
        log: &Log,
    ) -> Option<(&Target, f64)> {
        let shooter = log.shot(weapon.shot)?.shooter.as_ref().and_then(|shooter| shooter.life);
        let others =
            self.targets_near(weapon.motion.position_at(now)).filter(|(it, _)| it.who.life != shooter);
        let distances = others.map(|(target, motion)| (target, weapon.motion.closest_approach(motion, now)));
        // A weapon passes its shooter's wingmen on the way, so a friend counts only if it is hit.
        let counts = |(target, distance): &(&Target, f64)| {
            !is_same_side(weapon.color, target.who.color) || *distance <= HIT_METRES
        };
        nearest(distances.filter(counts), within)
    }

    /// Notes whom a missile has just passed. Call it when everything in the frame has moved.
    pub fn fly(&mut self, life: u64, now: DataTime, log: &Log) {
        let Some(weapon) = self.weapons.get(&life).filter(|weapon| weapon.kind == Kind::Missile) else {
            return;
        };
        let within = weapon.passed.as_ref().map_or(PASS_METRES, |(_, distance)| *distance);
        let closest = self.closest_target(weapon, now, within, log);
        let enemy = closest.filter(|(target, _)| !is_same_side(weapon.color, target.who.color));
        if let Some(passed) = enemy.map(|(target, distance)| (target.who.clone(), distance)) {
            self.weapons.entry(life).and_modify(|weapon| weapon.passed = Some(passed));
        }
    }

    pub fn end_weapon(&mut self, life: u64, now: DataTime, log: &mut Log) {
        let Some(weapon) = self.weapons.remove(&life) else { return };
        self.missile_grid.relocate(life, Some(weapon.motion), None);
        let is_shell = weapon.kind == Kind::Shell;
        let reached =
            self.closest_target(&weapon, now, if is_shell { SHELL_HIT_METRES } else { LETHAL_METRES }, log);
        let reached = reached.map(|(target, distance)| (target.who.clone(), distance));
        let Some(shot) = log.shot_mut(weapon.shot) else { return };
        let is_last = match &mut shot.delivery {
            Delivery::Single => true,
            Delivery::Burst { flying } => {
                *flying -= 1;
                *flying == 0
            }
        };
        let is_decided = shot.outcome_evidence == Evidence::Recorded || shot.outcome == Outcome::Kill;
        let is_hit = reached.as_ref().is_some_and(|(_, distance)| *distance <= HIT_METRES);
        let outcome = if is_hit { Outcome::Hit } else { Outcome::Miss };
        if let Some((who, distance)) = reached.as_ref().filter(|_| !is_decided)
            && let Some(target) = who.life.and_then(|life| self.targets.get_mut(&life))
            && (is_hit
                || target
                    .struck
                    .is_none_or(|old| old.outcome == Outcome::Miss || now - old.at > KILL_WINDOW_MS))
        {
            target.struck = Some(Strike { shot: weapon.shot, at: now, distance: *distance, outcome });
        }
        if is_decided || shot.outcome == Outcome::Hit || !(is_hit || is_last) {
            return;
        }
        (shot.outcome, shot.ended) = (outcome, Some(now));
        let is_aimed_at =
            |(who, _): &(Participant, f64)| shot.target.as_ref().is_none_or(|it| it.life == who.life);
        let closest = if is_hit { reached } else { weapon.passed.or(reached).filter(is_aimed_at) };
        if let Some((who, distance)) = closest {
            (shot.target, shot.miss_distance) = (Some(who), Some(distance));
        }
        // Most bursts miss, and their launch is in the log already.
        if is_hit || !is_shell {
            log.conclude(weapon.shot, now);
        }
    }

    /// Credits a unit's end to the weapon that ended beside it, or that is beside it now.
    pub fn credit_kill(&mut self, life: u64, end: End, now: DataTime, log: &mut Log) {
        let Some(target) = self.targets.get(&life).filter(|target| !target.is_end_told(now)) else { return };
        let is_recent = |strike: &Strike| {
            let has_fallen = end == End::Destroyed && strike.outcome == Outcome::Hit;
            now - strike.at <= if has_fallen { FALL_MS } else { KILL_WINDOW_MS }
        };
        let is_open = |&(number, _): &(u64, f64)| {
            log.shot(number).is_some_and(|shot| {
                let is_own = shot.shooter.as_ref().is_some_and(|shooter| shooter.life == Some(life));
                !is_own && shot.outcome_evidence == Evidence::Inferred && shot.outcome != Outcome::Kill
            })
        };
        let ended = target.struck.filter(is_recent).map(|strike| (strike.shot, strike.distance));
        let flying = target.motion.iter().flat_map(|motion| {
            let weapons = self.missile_grid.near(motion.position).filter_map(|life| self.weapons.get(&life));
            let hostile = weapons.filter(|weapon| !is_same_side(weapon.color, target.who.color));
            hostile.map(|weapon| (weapon.shot, weapon.motion.closest_approach(motion, now)))
        });
        let cause = ended.filter(is_open).or_else(|| nearest(flying.filter(is_open), LETHAL_METRES));
        let Some((number, distance)) = cause else { return };
        if let Some(shot) = log.shot_mut(number) {
            (shot.outcome, shot.target) = (Outcome::Kill, Some(target.who.clone()));
            (shot.miss_distance, shot.ended) = (Some(distance), shot.ended.or(Some(now)));
        }
        log.conclude(number, now);
        self.tell_end(Some(life), now);
    }

    pub fn tell_end(&mut self, life: Option<u64>, now: DataTime) {
        life.and_then(|life| self.targets.get_mut(&life)).into_iter().for_each(|it| it.end_told = Some(now));
    }

    /// Applies a `Timeout` event to the shot that it is about, or to a new one. Returns its line for the log.
    pub fn time_out(
        &mut self,
        event: &Event,
        shooter: Option<Participant>,
        target: Option<Participant>,
        log: &mut Log,
    ) -> Option<LogEntry> {
        if shooter.is_none() && target.is_none() {
            return None;
        }
        let ammunition = event.field("AmmoType").unwrap_or_default();
        let number = self.matching_shot(&shooter, &target, ammunition, event.at, log).unwrap_or_else(|| {
            let rounds = event.field("AmmoCount").and_then(|count| count.parse().ok()).unwrap_or(1);
            let (ended, weapon) = (Some(event.at), one_line(ammunition, MAX_NAME_CHARS));
            log.add_shot(Shot { ended, rounds, outcome: Outcome::Unknown, ..Shot::new(weapon) })
        });
        let outcome = event.field("Outcome").map(str::to_ascii_lowercase).and_then(|word| {
            OUTCOMES.iter().find(|(start, _)| word.starts_with(start)).map(|&(_, outcome)| outcome)
        });
        log.retract(number);
        let shot = log.shot_mut(number)?;
        if shooter.is_some() {
            (shot.shooter, shot.shooter_evidence) = (shooter, Evidence::Recorded);
        }
        if let Some(target) = target {
            shot.miss_distance = shot.miss_distance.filter(|_| is_same(&shot.target, &target));
            shot.target = Some(target);
        }
        if outcome.is_some() || shot.fired.is_none() {
            (shot.outcome, shot.outcome_evidence) = (outcome.unwrap_or(Outcome::Unknown), Evidence::Recorded);
            shot.ended = shot.ended.or(Some(event.at));
        }
        if shot.outcome == Outcome::Kill {
            self.tell_end(shot.target.as_ref().and_then(|target| target.life), event.at);
        }
        Some(LogEntry::of_outcome(event.at, shot))
    }

    /// Prefers a shot with the same target, then one that has just ended, and then the oldest in flight.
    fn matching_shot(
        &self,
        shooter: &Option<Participant>,
        target: &Option<Participant>,
        ammunition: &str,
        now: DataTime,
        log: &Log,
    ) -> Option<u64> {
        let is_gun = ["gun", "cannon"].iter().any(|word| ammunition.to_ascii_lowercase().contains(word));
        let numbers =
            log.shot_count().saturating_sub(MAX_MATCHED_SHOTS).max(self.first_shot)..log.shot_count();
        let ranked = numbers.filter_map(|number| {
            let shot = log.shot(number).filter(|shot| shot.outcome_evidence == Evidence::Inferred)?;
            let has_shooter = shooter.as_ref().is_some_and(|shooter| is_same(&shot.shooter, shooter));
            let has_target = target.as_ref().is_some_and(|target| is_same(&shot.target, target));
            let is_match = (has_shooter || has_target && (shooter.is_none() || shot.shooter.is_none()))
                && is_gun == (shot.delivery != Delivery::Single)
                && shot.ended.is_none_or(|ended| now - ended <= KILL_WINDOW_MS);
            is_match.then_some((!has_target, shot.ended.is_none(), number))
        });
        ranked.min().map(|(.., number)| number)
    }
}

fn is_same(known: &Option<Participant>, other: &Participant) -> bool {
    known.as_ref().is_some_and(|known| (known.id, known.life) == (other.id, other.life))
}

fn announce(shot: Shot, now: DataTime, log: &mut Log) -> u64 {
    log.add(LogEntry::of_launch(now, &shot));
    log.add_shot(shot)
}
