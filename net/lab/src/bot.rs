//! Simulated players.

use std::f64::consts::{PI, TAU};

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;
use sync_core::{EmitterConfig, LocalTime, MessageError, Movement, Vec2, Version};

use crate::Walker;

/// Bots choose their places this far from the walls.
const MARGIN: f64 = 50.0;
/// The sharpest turn of a steering bot, in radians a second.
const TURN_RATE: f64 = 2.5;

/// How a bot plays.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum BotStyle {
    /// Eight-way runs with dead stops.
    Keyboard,
    /// Curves, at a speed that varies.
    Steering,
    /// Click-to-move paths, which are sent ahead. One in three is interrupted by the next.
    Clicking,
    /// Like `Keyboard`, on an old client that speaks V1.
    V1,
}

impl BotStyle {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Keyboard => "keys",
            Self::Steering => "stick",
            Self::Clicking => "clicks",
            Self::V1 => "v1",
        }
    }
}

/// A [`Walker`] that steers itself, in virtual time. The same seed and steps give the same play.
#[derive(Clone, Debug)]
pub struct Bot {
    style: BotStyle,
    walker: Walker,
    random: Pcg64Mcg,
    decides_at: Option<LocalTime>,
    stepped_at: Option<LocalTime>,
    /// A steering bot's destination and throttle.
    goal: (Vec2, f64),
    heading: f64,
    throttle: f64,
}

impl Bot {
    /// A bot at some place in the arena.
    pub fn new(style: BotStyle, seed: u64) -> Self {
        let mut random = Pcg64Mcg::seed_from_u64(seed);
        let version = if style == BotStyle::V1 { Version::V1 } else { Version::V2 };
        let config = EmitterConfig::builder().version(version).build().unwrap_or_default();
        let (start, heading) = (random_position(&mut random), random.random_range(0.0..TAU));
        let walker = Walker::new(start, config);
        Self {
            style,
            walker,
            random,
            decides_at: None,
            stepped_at: None,
            goal: (start, 0.0),
            heading,
            throttle: 0.0,
        }
    }

    /// Where it truly is.
    pub fn position(&self) -> Vec2 {
        self.walker.position()
    }

    /// Its body.
    pub fn walker(&self) -> &Walker {
        &self.walker
    }

    /// Its body, to aim it, teleport it or change how it sends.
    pub fn walker_mut(&mut self) -> &mut Walker {
        &mut self.walker
    }

    /// Plays on to `now`, and gives what is to be sent.
    pub fn step(&mut self, now: LocalTime) -> Result<impl Iterator<Item = Movement> + '_, MessageError> {
        if let Some(last) = self.stepped_at.replace(now) {
            if self.decides_at.is_none_or(|at| now >= at) {
                self.decides_at = Some(now + self.decide()?);
            }
            if self.style == BotStyle::Steering {
                self.steer((now - last) / 1000.0);
            }
        }
        self.walker.step(now)
    }

    /// Returns the milliseconds until the next decision.
    fn decide(&mut self) -> Result<f64, MessageError> {
        let (here, place) = (self.position(), random_position(&mut self.random));
        let travel = here.distance(place) / Walker::SPEED * 1000.0;
        Ok(match self.style {
            BotStyle::Keyboard | BotStyle::V1 if self.random.random_bool(0.2) => {
                self.walker.steer(Vec2::ZERO);
                self.random.random_range(500.0..2000.0)
            }
            BotStyle::Keyboard | BotStyle::V1 => {
                self.walker.steer(unit((bearing(place - here) / (PI / 4.0)).round() * PI / 4.0));
                self.random.random_range(300.0..1800.0_f64).min(travel.max(300.0))
            }
            BotStyle::Steering => {
                self.goal = (place, self.random.random_range(0.5..1.0));
                self.random.random_range(800.0..2500.0)
            }
            BotStyle::Clicking => {
                self.walker.order(place)?;
                let pause = self.random.random_range(200.0..1500.0);
                if self.random.random_bool(1.0 / 3.0) { 250.0 + travel / 2.0 } else { travel + pause }
            }
        })
    }

    fn steer(&mut self, seconds: f64) {
        let (place, throttle) = self.goal;
        let off_course = (bearing(place - self.position()) - self.heading + PI).rem_euclid(TAU) - PI;
        self.heading += (3.0 * off_course).clamp(-TURN_RATE, TURN_RATE) * seconds;
        self.throttle += (throttle - self.throttle) * (3.0 * seconds).min(1.0);
        self.walker.steer(unit(self.heading) * self.throttle);
    }
}

fn random_position(random: &mut Pcg64Mcg) -> Vec2 {
    [Walker::ARENA.x, Walker::ARENA.y].map(|side| random.random_range(MARGIN..side - MARGIN)).into()
}

fn bearing(toward: Vec2) -> f64 {
    toward.y.atan2(toward.x)
}

fn unit(bearing: f64) -> Vec2 {
    Vec2::new(bearing.cos(), bearing.sin())
}
