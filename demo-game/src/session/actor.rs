//! A player whose true place this process knows: the user's own, or a bot.

use std::f64::consts::{PI, TAU};

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;
use sync_core::{DataTime, EmitterConfig, LocalTime, MessageError, Vec2, Version};
use sync_lab::{Bot, BotStyle, Walker};
use sync_net::{Client, GameMessage};

use super::comparison::Comparison;
use super::picture::Picture;
use super::shot::{Shot, bearing};

/// In radians a second.
const BOT_TURN_RATE: f64 = 5.0;
const RELOAD_MS: f64 = 180.0;
/// Further than the SDK's default snap distance, and within sight of the old place.
const TELEPORT_PX: f64 = 260.0;

enum Mind {
    User(Box<Walker>),
    Bot(Box<Bot>, BotStyle),
}

pub struct Actor {
    /// As they truly are.
    pub truth: Picture,
    /// As they are seen across the link.
    pub comparison: Comparison,
    pub client: Client,
    mind: Mind,
    random: Pcg64Mcg,
    loaded_at: LocalTime,
    /// Which of the others a bot aims at.
    foe: usize,
}

impl Actor {
    pub fn user(client: Client) -> Self {
        let mut walker = Walker::new(Walker::ARENA / 2.0, EmitterConfig::default());
        walker.aim(0.0);
        Self::new(Mind::User(walker.into()), client, 0)
    }

    pub fn bot(style: BotStyle, seed: u64, client: Client) -> Self {
        Self::new(Mind::Bot(Bot::new(style, seed).into(), style), client, seed)
    }

    fn new(mind: Mind, client: Client, seed: u64) -> Self {
        let mut random = Pcg64Mcg::seed_from_u64(!seed);
        let loaded_at = LocalTime::from_millis(random.random_range(0.0..1500.0));
        let (truth, comparison) = Default::default();
        Self { truth, comparison, client, mind, random, loaded_at, foe: seed as usize }
    }

    /// `None` for the user.
    pub fn style(&self) -> Option<BotStyle> {
        if let Mind::Bot(_, style) = self.mind { Some(style) } else { None }
    }

    /// The old client stays on V1 whatever the others speak.
    pub fn version(&self, chosen: Version) -> Version {
        if self.style() == Some(BotStyle::V1) { Version::V1 } else { chosen }
    }

    pub fn walker(&self) -> &Walker {
        match &self.mind {
            Mind::User(walker) => walker,
            Mind::Bot(bot, _) => bot.walker(),
        }
    }

    pub fn walker_mut(&mut self) -> &mut Walker {
        match &mut self.mind {
            Mind::User(walker) => walker,
            Mind::Bot(bot, _) => bot.walker_mut(),
        }
    }

    pub fn teleport(&mut self, to: Vec2, now: LocalTime) -> Result<(), MessageError> {
        self.comparison.excuse_teleport(now);
        self.walker_mut().teleport(to)
    }

    /// A place some way off, toward the middle so that no wall cuts the way short.
    pub fn somewhere_else(&mut self) -> Vec2 {
        let here = self.walker().position();
        let way = bearing(Walker::ARENA / 2.0 - here) + self.random.random_range(-0.6..0.6);
        here + super::shot::unit(way) * TELEPORT_PX
    }

    /// A bot turns toward one of `places`, and says whether it has them in its sights.
    pub fn take_aim(&mut self, places: &[Vec2], seconds: f64) -> bool {
        let here = self.walker().position();
        let foes = Vec::from_iter(places.iter().filter(|&&place| place != here));
        let Some(&&foe) = foes.get(self.foe % foes.len().max(1)) else { return false };
        let aim = self.walker().pose().angle().unwrap_or_default();
        let off = (bearing(foe - here) - aim + PI).rem_euclid(TAU) - PI;
        let most = BOT_TURN_RATE * seconds;
        self.walker_mut().aim((aim + off.clamp(-most, most) + PI).rem_euclid(TAU) - PI);
        off.abs() < 0.2
    }

    /// Moves on to `now` and tells the room.
    pub fn step(&mut self, now: LocalTime, wants_to_fire: bool) -> Result<(), MessageError> {
        let mut send = |movement| self.client.send(&movement);
        match &mut self.mind {
            Mind::User(walker) => walker.step(now)?.try_for_each(&mut send)?,
            Mind::Bot(bot, _) => bot.step(now)?.try_for_each(&mut send)?,
        }
        let pose = self.walker().pose();
        self.truth.show_pose(&pose, now);
        if !wants_to_fire || now < self.loaded_at {
            return Ok(());
        }
        self.loaded_at = now + RELOAD_MS;
        if self.style().is_some() {
            self.loaded_at = self.loaded_at + self.random.random_range(300.0..1600.0);
            self.foe += usize::from(self.random.random_bool(0.3));
        }
        let shot = Shot::fired_by(&pose);
        self.truth.shots.push(now, shot);
        // The emitter stamps movements with the same clock. A shot that the relay will not take is lost.
        _ = self
            .client
            .send_message(&GameMessage::new(shot.encode()).with_t(DataTime::from_millis(now.as_millis())));
        Ok(())
    }
}
