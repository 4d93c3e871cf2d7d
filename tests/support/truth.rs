//! How a player truly moves.

use std::f64::consts::FRAC_PI_4;

use rand::Rng;
use rand_pcg::Pcg64Mcg;
use sync_core::Vec2;

#[derive(Clone, Copy, Debug)]
pub enum Motion {
    /// Eight-way runs with dead stops.
    Keys,
    /// Heading and speed change smoothly.
    Stick,
    /// Runs along the ground at y = 0, and jumps that land on it.
    Platformer,
}

/// A polyline in time, in milliseconds.
pub struct Truth {
    knots: Vec<(f64, Vec2)>,
    /// In units a second.
    pub top_speed: f64,
}

impl Truth {
    pub fn new(motion: Motion, top_speed: f64, length: f64, random: &mut Pcg64Mcg) -> Self {
        let mut truth = Self { knots: vec![(0.0, Vec2::ZERO)], top_speed };
        let (mut heading, mut turn, mut throttle) = (0.0, 0.0, 1.0);
        while truth.end().0 < length {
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
                    truth.knots.last_mut().unwrap().1.y = 0.0;
                }
            }
        }
        truth
    }

    fn end(&self) -> (f64, Vec2) {
        self.knots[self.knots.len() - 1]
    }

    fn go(&mut self, stick: Vec2, millis: f64) {
        let (time, place) = self.end();
        self.knots.push((time + millis, place + stick * (self.top_speed * millis / 1000.0)));
    }

    pub fn at(&self, time: f64) -> Vec2 {
        let next = self.knots.partition_point(|knot| knot.0 <= time).clamp(1, self.knots.len() - 1);
        let ((start, from), (end, to)) = (self.knots[next - 1], self.knots[next]);
        from + (to - from) * ((time - start) / (end - start)).clamp(0.0, 1.0)
    }
}

fn unit(heading: f64) -> Vec2 {
    Vec2::new(heading.cos(), heading.sin())
}
