//! A player that this process controls, so that its true position is known: the user or a bot.

use std::f64::consts::{PI, TAU};

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;
use sync_core::{DataTime, EmitterConfig, LocalTime, MessageError, Vec2, Version};
use sync_lab::{Bot, BotStyle, Walker};
use sync_net::{Client, GameMessage};

use super::avatar::Avatar;
use super::comparison::Comparison;
use super::shot::{Shot, bearing};

/// In radians a second.
const BOT_TURN_RATE: f64 = 5.0;
const RELOAD_MS: f64 = 180.0;
/// Further than the SDK's default snap distance, and within sight of the old place.
const TELEPORT_PX: f64 = 260.0;

enum Controller {
    User(Box<Walker>),
    Bot(Box<Bot>, BotStyle),
}

pub struct Actor {
    /// The player at its true position.
    pub truth: Avatar,
    /// The player as it is seen across the link.
    pub comparison: Comparison,
    pub client: Client,
    controller: Controller,
    random: Pcg64Mcg,
    loaded_at: LocalTime,
    /// Which of the others a bot aims at.
    target: usize,
}

impl Actor {
    pub fn user(client: Client) -> Self {
        let mut walker = Walker::new(Walker::ARENA / 2.0, EmitterConfig::default());
        walker.aim(0.0);
        Self::new(Controller::User(walker.into()), client, 0)
    }

    pub fn bot(style: BotStyle, seed: u64, client: Client) -> Self {
        Self::new(Controller::Bot(Bot::new(style, seed).into(), style), client, seed)
    }

    fn new(controller: Controller, client: Client, seed: u64) -> Self {
        let mut random = Pcg64Mcg::seed_from_u64(!seed);
        let loaded_at = LocalTime::from_millis(random.random_range(0.0..1500.0));
        let (truth, comparison) = Default::default();
        Self { truth, comparison, client, controller, random, loaded_at, target: seed as usize }
    }

    /// `None` for the user.
    pub fn style(&self) -> Option<BotStyle> {
        if let Controller::Bot(_, style) = self.controller { Some(style) } else { None }
    }

    /// The old client stays on V1, whatever version the others use.
    pub fn version(&self, chosen: Version) -> Version {
        if self.style() == Some(BotStyle::V1) { Version::V1 } else { chosen }
    }

    pub fn walker(&self) -> &Walker {
        match &self.controller {
            Controller::User(walker) => walker,
            Controller::Bot(bot, _) => bot.walker(),
        }
    }

    pub fn walker_mut(&mut self) -> &mut Walker {
        match &mut self.controller {
            Controller::User(walker) => walker,
            Controller::Bot(bot, _) => bot.walker_mut(),
        }
    }

    /// Picks a teleport target toward the centre, so that no wall shortens the distance.
    pub fn somewhere_else(&mut self) -> Vec2 {
        let here = self.walker().position();
        let direction = bearing(Walker::ARENA / 2.0 - here) + self.random.random_range(-0.6..0.6);
        here + super::shot::unit(direction) * TELEPORT_PX
    }

    /// Turns a bot toward one of the other players. Returns whether it is on target.
    pub fn take_aim(&mut self, positions: &[Vec2], seconds: f64) -> bool {
        let here = self.walker().position();
        let targets = Vec::from_iter(positions.iter().filter(|&&position| position != here));
        let Some(&&target) = targets.get(self.target % targets.len().max(1)) else { return false };
        let aim = self.walker().pose().angle().unwrap_or_default();
        let error = (bearing(target - here) - aim + PI).rem_euclid(TAU) - PI;
        let max_turn = BOT_TURN_RATE * seconds;
        self.walker_mut().aim((aim + error.clamp(-max_turn, max_turn) + PI).rem_euclid(TAU) - PI);
        error.abs() < 0.2
    }

    /// Advances to `now`, and sends what is due.
    pub fn step(&mut self, now: LocalTime, wants_to_fire: bool) -> Result<(), MessageError> {
        let mut send = |movement| {
            // What is sent before there is a connection would count as lost.
            if self.client.id().is_some() {
                self.comparison.packets.sent(&movement, now);
            }
            self.client.send(&movement)
        };
        match &mut self.controller {
            Controller::User(walker) => walker.step(now)?.try_for_each(&mut send)?,
            Controller::Bot(bot, _) => bot.step(now)?.try_for_each(&mut send)?,
        }
        let pose = self.walker().pose();
        self.truth.show_pose(&pose, now);
        if !wants_to_fire || now < self.loaded_at {
            return Ok(());
        }
        self.loaded_at = now + RELOAD_MS;
        if self.style().is_some() {
            self.loaded_at = self.loaded_at + self.random.random_range(300.0..1600.0);
            self.target += usize::from(self.random.random_bool(0.3));
        }
        let shot = Shot::fired_by(&pose);
        self.truth.shots.push(now, shot);
        // The emitter uses the same clock for its timestamps. A shot that cannot be sent is dropped.
        _ = self
            .client
            .send_message(&GameMessage::new(shot.encode()).with_t(DataTime::from_millis(now.as_millis())));
        Ok(())
    }
}
