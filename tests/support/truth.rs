//! How a player truly moves.

use std::f64::consts::FRAC_PI_4;

use rand::Rng;
use rand_pcg::Pcg64Mcg;
use sync_core::{LocalTime, Vec2};
use sync_lab::{Score, Trajectory};

/// The delay is still adapting during this time, so it is not scored.
const WARM_UP_MS: f64 = 5000.0;

#[derive(Clone, Copy, Debug)]
pub enum Motion {
    /// Eight-way runs with dead stops.
    Keys,
    /// Heading and speed change smoothly.
    Stick,
    /// Runs along the ground at y = 0, and jumps that land on it.
    Platformer,
}

/// Times are in milliseconds.
pub struct Truth {
    path: Trajectory,
    end: (f64, Vec2),
    /// In units a second.
    pub top_speed: f64,
}

impl Truth {
    pub fn new(motion: Motion, top_speed: f64, length: f64, random: &mut Pcg64Mcg) -> Self {
        let mut truth = Self { path: Trajectory::default(), end: (0.0, Vec2::ZERO), top_speed };
        truth.go(Vec2::ZERO, 0.0);
        let (mut heading, mut turn, mut throttle) = (0.0, 0.0, 1.0);
        while truth.end.0 < length {
            match motion {
                Motion::Keys if random.random_bool(0.2) => {
                    truth.go(Vec2::ZERO, random.random_range(500.0..2500.0))
                }
                Motion::Keys => {
                    let heading = f64::from(random.random_range(0..8)) * FRAC_PI_4;
                    truth.go(unit(heading), random.random_range(300.0..1800.0));
                }
                Motion::Stick => {
                    let wanted = (random.random_range(-2.5..2.5), random.random_range(0.5..1.0));
                    for _ in 0..random.random_range(1..166) {
                        turn += (wanted.0 - turn) * 0.05;
                        throttle += (wanted.1 - throttle) * 0.03;
                        heading += turn * 0.01;
                        truth.go(unit(heading) * throttle, 10.0);
                    }
                }
                Motion::Platformer => {
                    let run = f64::from(random.random_range(-1..=1)) * 0.6;
                    truth.go(Vec2::new(run, 0.0), random.random_range(200.0..1200.0));
                    for step in 0..70 {
                        truth.go(Vec2::new(run, 0.8 * (f64::from(step) - 34.5) / 35.0), 10.0);
                    }
                    truth.end.1.y = 0.0;
                }
            }
        }
        truth
    }

    fn go(&mut self, stick: Vec2, millis: f64) {
        self.end = (self.end.0 + millis, self.end.1 + stick * (self.top_speed * millis / 1000.0));
        self.path.push(LocalTime::from_millis(self.end.0), self.end.1);
    }

    pub fn at(&self, time: f64) -> Vec2 {
        self.path.position_at(LocalTime::from_millis(time)).unwrap()
    }

    /// `drawn` has each frame's time and position.
    pub fn score(&self, drawn: &[(f64, Vec2)]) -> Score {
        let frames = drawn.iter().filter(|&&(time, _)| time >= WARM_UP_MS);
        let drawn = frames.map(|&(time, position)| (LocalTime::from_millis(time), position)).collect();
        Score::measure(&drawn, &self.path, self.top_speed).unwrap()
    }
}

fn unit(heading: f64) -> Vec2 {
    Vec2::new(heading.cos(), heading.sin())
}
