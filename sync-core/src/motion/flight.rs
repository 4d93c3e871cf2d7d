//! Where a projectile is, from its launch to its end.

use std::sync::Arc;

use crate::anchor::{Blend, Vec2};
use crate::config::Settings;
use crate::time::{DataTime, LocalTime, Millis};

/// A projectile that starts beside its true path, at a drawn muzzle, is on that path after this long.
const MUZZLE_BLEND_MS: Millis = 500.0;
/// A hit is looked for on this many straight pieces of the path.
const PIECES: u32 = 128;

#[derive(Clone, Debug)]
pub(super) enum Phase {
    /// It starts when its shooter's playhead, which is on this timeline, reaches `at`.
    Waiting {
        shooter: Arc<str>,
        timeline: usize,
        at: DataTime,
    },
    /// It has no shooter to wait for.
    Ready,
    Flying {
        since: LocalTime,
    },
}

/// Times count from the launch, and rates are per millisecond.
#[derive(Clone, Debug)]
pub(super) struct Flight {
    pub phase: Phase,
    /// When the news of the launch arrived.
    pub heard_at: LocalTime,
    /// The moment that was drawn last.
    pub age: Millis,
    pub end: Millis,
    origin: Vec2,
    velocity: Vec2,
    acceleration: Vec2,
    /// How far it is drawn from its true path, at two moments between which that is blended.
    offsets: [(Millis, Vec2); 2],
}

impl Flight {
    pub fn new(origin: Vec2, velocity: Vec2, acceleration: Vec2, end: Millis, heard_at: LocalTime) -> Self {
        let offsets = [(0.0, Vec2::ZERO), (end.min(MUZZLE_BLEND_MS), Vec2::ZERO)];
        Self { phase: Phase::Ready, heard_at, age: 0.0, end, origin, velocity, acceleration, offsets }
    }

    pub fn start(&mut self, since: LocalTime, muzzle_offset: Vec2) {
        (self.phase, self.offsets[0].1) = (Phase::Flying { since }, muzzle_offset);
    }

    pub fn position(&self) -> Vec2 {
        self.on_path(self.age) + self.offset()
    }

    pub fn velocity(&self) -> Vec2 {
        self.velocity + self.acceleration * self.age
    }

    fn on_path(&self, age: Millis) -> Vec2 {
        self.origin + (self.velocity + self.acceleration * (age / 2.0)) * age
    }

    fn offset(&self) -> Vec2 {
        let [(since, from), (until, to)] = self.offsets;
        if self.age >= until { to } else { from.blend(&to, (self.age - since) / (until - since)) }
    }

    /// Ends it where it was when the server said so, in news that arrived at `now`.
    pub fn end_at(&mut self, now: LocalTime) {
        self.end = self.end.min(now - self.heard_at).max(self.age);
    }

    /// Ends it exactly at `target`. If it has been drawn past that, its last frame is back there.
    pub fn hit(&mut self, target: Vec2, now: LocalTime, settings: &Settings) {
        let piece = self.end / f64::from(PIECES);
        let (mut least_cost, mut best) = (f64::INFINITY, (0.0, Vec2::ZERO));
        for start in (0..PIECES).map(|index| f64::from(index) * piece) {
            let (from, to) = (self.on_path(start), self.on_path(start + piece));
            let target = settings.unfold(target, from);
            let age = start + piece * target.share_along(from, to);
            let miss = target - self.on_path(age);
            // Something that is thrown straight up passes each place twice, and the time tells which.
            let cost = miss.length() + 0.05 * self.velocity.length() * (age - (now - self.heard_at)).abs();
            if cost < least_cost {
                (least_cost, best) = (cost, (age, miss));
            }
        }
        (self.end, self.offsets) = (best.0, [(self.age, self.offset()), best]);
    }
}
