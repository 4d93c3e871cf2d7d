//! A player that this process controls, so that its true position is known: the user or a bot.

use std::f64::consts::{PI, TAU};
use std::rc::Rc;

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;
use sync_core::{DataTime, EmitterConfig, LocalTime, MessageError, Pose, Vec2, Version};
use sync_lab::{Bot, BotStyle, Walker};
use sync_net::{Client, Event, GameMessage};
use sync_relay::Relay;

use super::Input;
use super::avatar::Avatar;
use super::comparison::Comparison;
use super::server_moved::ServerMoved;
use super::shot::{Shot, bearing, unit};

/// In radians a second.
const BOT_TURN_RATE: f64 = 5.0;
const RELOAD_MS: f64 = 180.0;
/// Further than the SDK's default snap distance, and within sight of the old place.
const TELEPORT_PX: f64 = 260.0;

enum Controller {
    User(Box<Walker>),
    ServerMoved(Box<ServerMoved>),
    Bot(Box<Bot>, BotStyle),
}

pub struct Actor {
    /// The player at its true position. While the server moves the user, it is the predicted one.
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
    /// The server beside `relay` moves them, if there is one.
    pub fn user(client: Client, pose: Pose, relay: Option<Rc<Relay>>) -> Self {
        let controller = match relay {
            Some(relay) => Controller::ServerMoved(ServerMoved::new(relay, pose).into()),
            None => {
                let mut walker = Walker::new(pose.position(), EmitterConfig::default());
                walker.aim(pose.angle().unwrap_or_default());
                Controller::User(walker.into())
            }
        };
        Self::new(controller, client, 0)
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

    pub fn server_moved(&self) -> Option<&ServerMoved> {
        if let Controller::ServerMoved(user) = &self.controller { Some(user) } else { None }
    }

    pub fn pose(&self) -> Pose {
        match &self.controller {
            Controller::User(walker) => walker.pose(),
            Controller::ServerMoved(user) => user.predicted,
            Controller::Bot(bot, _) => bot.walker().pose(),
        }
    }

    pub fn position(&self) -> Vec2 {
        self.pose().position()
    }

    /// Where the user has clicked, until they are there.
    pub fn destination(&self) -> Option<Vec2> {
        match &self.controller {
            Controller::User(walker) => walker.destination(),
            Controller::ServerMoved(user) => user.destination(),
            Controller::Bot(..) => None,
        }
    }

    pub fn set_config(&mut self, config: EmitterConfig) {
        match &mut self.controller {
            Controller::User(walker) => walker.set_config(config),
            Controller::ServerMoved(user) => user.set_config(config),
            Controller::Bot(bot, _) => bot.walker_mut().set_config(config),
        }
    }

    pub fn teleport(&mut self, to: Vec2) -> Result<(), MessageError> {
        match &mut self.controller {
            Controller::User(walker) => walker.teleport(to)?,
            Controller::ServerMoved(user) => user.teleport(to),
            Controller::Bot(bot, _) => bot.walker_mut().teleport(to)?,
        }
        Ok(())
    }

    pub fn somewhere_else(&mut self) -> Vec2 {
        self.position() + self.inward() * TELEPORT_PX
    }

    /// Only a player whom the server moves can be knocked back.
    pub fn knock_back(&mut self) {
        let direction = self.inward();
        if let Controller::ServerMoved(user) = &mut self.controller {
            user.knock_back(direction);
        }
    }

    /// Picks a direction toward the centre, so that no wall is in the way.
    fn inward(&mut self) -> Vec2 {
        unit(bearing(Walker::ARENA / 2.0 - self.position()) + self.random.random_range(-0.6..0.6))
    }

    pub fn steer(&mut self, input: &Input) -> Result<(), MessageError> {
        input.teleport_to.map_or(Ok(()), |to| self.teleport(to))?;
        let direction = input.aim_at.map_or(input.stick, |target| target - self.position());
        let aim = (direction != Vec2::ZERO).then(|| bearing(direction));
        match &mut self.controller {
            Controller::User(walker) => {
                walker.steer(input.stick);
                aim.inspect(|&aim| walker.aim(aim));
                input.walk_to.map_or(Ok(()), |to| walker.order(to))?;
            }
            Controller::ServerMoved(user) => user.steer(input.stick, aim, input.walk_to),
            Controller::Bot(..) => {}
        }
        Ok(())
    }

    /// Turns a bot toward one of the other players. Returns whether it is on target.
    pub fn take_aim(&mut self, positions: &[Vec2], seconds: f64) -> bool {
        let Controller::Bot(bot, _) = &mut self.controller else { return false };
        let here = bot.position();
        let targets = Vec::from_iter(positions.iter().filter(|&&position| position != here));
        let Some(&&target) = targets.get(self.target % targets.len().max(1)) else { return false };
        let aim = bot.walker().pose().angle().unwrap_or_default();
        let error = (bearing(target - here) - aim + PI).rem_euclid(TAU) - PI;
        let max_turn = BOT_TURN_RATE * seconds;
        bot.walker_mut().aim((aim + error.clamp(-max_turn, max_turn) + PI).rem_euclid(TAU) - PI);
        error.abs() < 0.2
    }

    /// Gives the connection's events, after the predictor has taken the server's states from them.
    pub fn poll(&mut self, now: LocalTime) -> anyhow::Result<Vec<Event>> {
        let events = Vec::from_iter(self.client.poll(now));
        for event in &events {
            if let (Event::State { data, .. }, Controller::ServerMoved(user)) = (event, &mut self.controller)
            {
                user.receive(data)?;
            }
        }
        Ok(events)
    }

    /// Advances to `now`, and sends what is due.
    pub fn step(&mut self, now: LocalTime, wants_to_fire: bool) -> anyhow::Result<()> {
        let mut send = |movement| {
            // What is sent before there is a connection would count as lost.
            if self.client.id().is_some() {
                self.comparison.packets.sent(&movement, now);
            }
            self.client.send(&movement)
        };
        match &mut self.controller {
            Controller::User(walker) => walker.step(now)?.try_for_each(&mut send)?,
            Controller::ServerMoved(user) => {
                user.step(&mut self.client, &mut self.comparison.packets, now)?
            }
            Controller::Bot(bot, _) => bot.step(now)?.try_for_each(&mut send)?,
        }
        let pose = self.pose();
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
