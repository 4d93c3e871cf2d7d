//! A simulated keyboard player who never stops.

use std::f64::consts::FRAC_PI_4;
use std::ops::Range;

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;
use sync_core::{Emitter, LocalTime, MessageError, Movement, Vec2};
use sync_lab::Walker;

const KEY_HELD_MS: Range<f64> = 300.0..1800.0;

/// Runs eight ways in a square, and bounces off its walls.
pub(super) struct Runner {
    side: f64,
    position: Vec2,
    velocity: Vec2,
    stepped_at: Option<LocalTime>,
    turns_at: LocalTime,
    random: Pcg64Mcg,
    emitter: Emitter,
}

impl Runner {
    pub fn new(side: f64, seed: u64) -> Self {
        let mut random = Pcg64Mcg::seed_from_u64(seed);
        let position = Vec2::new(random.random_range(0.0..side), random.random_range(0.0..side));
        let (turns_at, emitter) = Default::default();
        Self { side, position, velocity: Vec2::ZERO, stepped_at: None, turns_at, random, emitter }
    }

    /// Runs on to `now`, and gives what is to be sent.
    pub fn step(&mut self, now: LocalTime) -> Result<impl Iterator<Item = Movement> + '_, MessageError> {
        let seconds = self.stepped_at.replace(now).map_or(0.0, |last| (now - last) / 1000.0);
        let Self { position, velocity, side, .. } = self;
        for (at, speed) in [(&mut position.x, &mut velocity.x), (&mut position.y, &mut velocity.y)] {
            if !(0.0..=*side).contains(&(*at + *speed * seconds)) {
                *speed = -*speed;
            }
            *at = (*at + *speed * seconds).clamp(0.0, *side);
        }
        if now >= self.turns_at {
            let (sin, cos) = (FRAC_PI_4 * f64::from(self.random.random_range(0..8))).sin_cos();
            self.velocity = Vec2::new(cos, sin) * Walker::SPEED;
            self.turns_at = now + self.random.random_range(KEY_HELD_MS);
        }
        self.emitter.record(self.position, now)?;
        Ok(self.emitter.poll(now))
    }
}
