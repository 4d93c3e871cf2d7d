//! What is drawn of the local player: a point between the last two steps, plus a correction.

use super::step::Travel;
use crate::anchor::{Blend, Correction, Vec2};
use crate::protocol::{Channels, Pose};
use crate::time::Millis;

#[derive(Clone, Debug)]
pub(super) struct Smoother {
    previous: Pose,
    current: Pose,
    position: Correction<Vec2>,
    channels: Correction<Channels>,
}

impl Smoother {
    pub fn at(pose: Pose) -> Self {
        Self {
            previous: pose,
            current: pose,
            position: Correction::default(),
            channels: Correction::default(),
        }
    }

    pub fn push(&mut self, pose: Pose, travel: Travel) {
        self.previous = if travel == Travel::Teleport { pose } else { self.current };
        self.current = pose;
    }

    /// Takes the steps of `replayed`, and keeps what is drawn at `share` of the step as it was.
    pub fn correct(&mut self, replayed: &Self, share: f64, duration: Millis) {
        let (before, after) = (self.between(share), replayed.between(share));
        self.position.absorb(before.position, after.position, duration);
        self.channels.absorb(before.channels, after.channels, duration);
        (self.previous, self.current) = (replayed.previous, replayed.current);
    }

    pub fn decay(&mut self, elapsed: Millis) {
        self.position.decay(elapsed);
        self.channels.decay(elapsed);
    }

    pub fn pose(&self, share: f64) -> Pose {
        let Pose { position, channels } = self.between(share);
        Pose { position: self.position.apply(position), channels: self.channels.apply(channels) }
    }

    /// How far what is drawn is from what is predicted.
    pub fn error(&self) -> f64 {
        self.position.offset().length()
    }

    /// Blends back from the newer step, so that an animation starts with the step that changed it.
    fn between(&self, share: f64) -> Pose {
        self.current.blend(&self.previous, 1.0 - share)
    }
}
