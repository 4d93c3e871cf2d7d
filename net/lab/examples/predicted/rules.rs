//! How a player moves. The client and the server run this same code.

use serde::{Deserialize, Serialize};
use sync_core::prediction::{Step, Tick};
use sync_core::{Pose, Vec2};

/// In px/s.
const RUN_SPEED: f64 = 200.0;
/// How fast a knock-back wears off, in px/s².
const FRICTION: f64 = 1200.0;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Body {
    pub x: f64,
    pub y: f64,
    /// What is left of a knock-back along x, in px/s.
    pub push: f64,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Stick {
    pub x: f64,
    pub y: f64,
}

pub struct Rules;

impl Step for Rules {
    type State = Body;
    type Input = Stick;

    fn step(&mut self, body: &mut Body, stick: &Stick, tick: &mut Tick) {
        // A cheater can send any finite number.
        let stick = Vec2::new(stick.x.clamp(-1.0, 1.0), stick.y.clamp(-1.0, 1.0));
        let (velocity, dt) = (stick * (RUN_SPEED / stick.length().max(1.0)), tick.dt_secs());
        body.x += (velocity.x + body.push) * dt;
        body.y += velocity.y * dt;
        body.push -= body.push.clamp(-FRICTION * dt, FRICTION * dt);
    }

    fn pose(body: &Body) -> Pose {
        Pose::new(body.x, body.y)
    }
}
