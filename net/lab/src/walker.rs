//! A player's body in the lab's arena, and the emitter that reports it.

use sync_core::{Emitter, EmitterConfig, LocalTime, MessageError, Movement, Point, Pose, Vec2};

#[derive(Clone, Copy, Debug)]
enum Control {
    /// At this velocity, in px/s.
    Steered(Vec2),
    Planned {
        to: Vec2,
    },
}

/// Someone who is steered by keys or sent by clicks: a bot, or the demo's own player.
#[derive(Clone, Debug)]
pub struct Walker {
    position: Vec2,
    velocity: Vec2,
    aim: Option<f64>,
    control: Control,
    stepped_at: Option<LocalTime>,
    emitter: Emitter,
}

impl Walker {
    /// The top speed in px/s, which is the SDK's default one.
    pub const SPEED: f64 = 200.0;
    /// The far corner of the arena. The near one is the origin.
    pub const ARENA: Vec2 = Vec2::new(900.0, 620.0);

    /// Someone standing at the place in the arena that is nearest to `position`.
    pub fn new(position: Vec2, config: EmitterConfig) -> Self {
        let (position, emitter) = (clamp_to_arena(position), Emitter::new(config));
        Self {
            position,
            velocity: Vec2::ZERO,
            aim: None,
            control: Control::Steered(Vec2::ZERO),
            stepped_at: None,
            emitter,
        }
    }

    /// Where they truly are.
    pub fn position(&self) -> Vec2 {
        self.position
    }

    /// Where they truly are, with their aim if they have one.
    pub fn pose(&self) -> Pose {
        self.pose_at(self.position)
    }

    fn pose_at(&self, position: Vec2) -> Pose {
        self.aim.into_iter().fold(position.into(), Pose::with_angle)
    }

    /// Changes how they are sent, from the next message on.
    pub fn set_config(&mut self, config: EmitterConfig) {
        self.emitter.set_config(config);
    }

    /// Turns their aim, which travels as the pose's angle. On a planned path they aim where they go,
    /// so that the plan holds.
    pub fn aim(&mut self, radians: f64) {
        if self.destination().is_none() {
            self.aim = Some(radians);
        }
    }

    /// How they moved in the last step, in px/s.
    pub fn velocity(&self) -> Vec2 {
        self.velocity
    }

    /// Where their planned path ends.
    pub fn destination(&self) -> Option<Vec2> {
        if let Control::Planned { to } = self.control { Some(to) } else { None }
    }

    /// Pushes the stick: a length of 1 or more is top speed. Any push cancels a planned path.
    pub fn steer(&mut self, stick: Vec2) {
        if stick != Vec2::ZERO || self.destination().is_none() {
            self.control = Control::Steered(stick * (Self::SPEED / stick.length().max(1.0)));
        }
    }

    /// Sends them straight to `to` from the time of the last step, and tells the others ahead.
    pub fn order(&mut self, to: Vec2) -> Result<(), MessageError> {
        let (to, Some(now)) = (clamp_to_arena(to), self.stepped_at) else { return Ok(()) };
        let duration = self.position.distance(to) / Self::SPEED * 1000.0;
        let way = to - self.position;
        self.aim = self.aim.map(|_| way.y.atan2(way.x));
        self.emitter.plan([Point::new(0.0, self.pose()), Point::new(duration, self.pose_at(to))], now)?;
        self.control = Control::Planned { to };
        Ok(())
    }

    /// Puts them at `to`, at the time of the last step.
    pub fn teleport(&mut self, to: Vec2) -> Result<(), MessageError> {
        let to = clamp_to_arena(to);
        if let Some(now) = self.stepped_at {
            self.emitter.teleport(self.pose_at(to), now)?;
        }
        (self.position, self.control) = (to, Control::Steered(Vec2::ZERO));
        Ok(())
    }

    /// Moves them on to `now`, and gives what is to be sent.
    pub fn step(&mut self, now: LocalTime) -> Result<impl Iterator<Item = Movement> + '_, MessageError> {
        let seconds = self.stepped_at.replace(now).map_or(0.0, |last| (now - last).max(0.0) / 1000.0);
        let before = self.position;
        self.position = match self.control {
            Control::Steered(velocity) => clamp_to_arena(before + velocity * seconds),
            Control::Planned { to } if before.distance(to) <= Self::SPEED * seconds => {
                self.control = Control::Steered(Vec2::ZERO);
                to
            }
            Control::Planned { to } => before + (to - before) * (Self::SPEED * seconds / before.distance(to)),
        };
        if seconds > 0.0 {
            self.velocity = (self.position - before) / seconds;
        }
        self.emitter.record(self.pose(), now)?;
        Ok(self.emitter.poll(now))
    }
}

fn clamp_to_arena(point: Vec2) -> Vec2 {
    Vec2::new(point.x.clamp(0.0, Walker::ARENA.x), point.y.clamp(0.0, Walker::ARENA.y))
}
