//! How the user moves while the server is in charge. The predictor and the authority both run it.

use serde::{Deserialize, Serialize};
use sync_core::prediction::{Step, Tick};
use sync_core::{Pose, Vec2};
use sync_lab::Walker;

/// How fast a knock-back wears off, in px/s².
const FRICTION: f64 = 1200.0;

/// A `Vec2` that can be sent.
pub type Pair = (f64, f64);

pub fn pair(vector: Vec2) -> Pair {
    (vector.x, vector.y)
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Body {
    pub position: Pair,
    pub aim: f64,
    pub destination: Option<Pair>,
    /// What is left of a knock-back, in px/s.
    pub push: Pair,
}

/// Field names would make each input twice as long, so it is a tuple: the stick, the aim, where the user has
/// clicked, and when the input was made, in milliseconds.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Command(pub (f32, f32), pub f32, pub Option<Pair>, pub u32);

#[derive(Default)]
pub struct Rules {
    /// When the last input that was run had been made. It is only for the lab's measurements.
    pub input_made_ms: u32,
}

impl Step for Rules {
    type State = Body;
    type Input = Command;

    fn step(&mut self, body: &mut Body, &Command(stick, aim, click, made_ms): &Command, tick: &mut Tick) {
        if !tick.is_neutral() {
            (body.aim, self.input_made_ms) = (aim.into(), made_ms);
        }
        let (here, stick, dt) = (Vec2::from(body.position), Vec2::from(stick), tick.dt_secs());
        let destination = click.or(body.destination).filter(|_| stick == Vec2::ZERO);
        let destination = destination.map(|to| in_arena(to.into()));
        let stride = Walker::SPEED * dt;
        let walked = here + at_most(destination.map_or(stick * stride, |to| to - here), stride);
        body.destination = destination.filter(|to| to.distance(here) > stride).map(pair);

        let push = Vec2::from(body.push);
        body.position = pair(in_arena(walked + push * dt));
        body.push = pair(push - at_most(push, FRICTION * dt));
    }

    fn pose(body: &Body) -> Pose {
        Pose::from(Vec2::from(body.position)).with_angle(body.aim)
    }
}

fn at_most(vector: Vec2, length: f64) -> Vec2 {
    if vector.length() > length { vector * (length / vector.length()) } else { vector }
}

pub fn in_arena(point: Vec2) -> Vec2 {
    Vec2::new(point.x.clamp(0.0, Walker::ARENA.x), point.y.clamp(0.0, Walker::ARENA.y))
}
