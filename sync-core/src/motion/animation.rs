//! Which way a sprite faces, and whether its legs move.

use std::f64::consts::FRAC_1_SQRT_2 as DIAGONAL;

use crate::anchor::Vec2;
use crate::config::{Facings, Settings};
use crate::time::Millis;

// The dead zones are in milliseconds of travel at the configured speed: 0.3 px and 2 px by default.
/// Less motion than this does not move the legs (`stands_still_through_physics_noise`).
const MOVING_DEAD_ZONE_MS: Millis = 1.5;
/// Less motion than this does not turn the sprite (`holds_its_facing_on_a_diagonal_in_whole_pixels`).
const TURNING_DEAD_ZONE_MS: Millis = 10.0;
/// A player who takes longer than this to cross a dead zone is standing. However slow a player is,
/// their sprite turns within it.
const MAX_STRIDE_MS: Millis = 100.0;

/// The way a player faces, with y pointing down.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names say it all")]
pub enum Facing {
    Right,
    Left,
    Down,
    Up,
    DownRight,
    DownLeft,
    UpRight,
    UpLeft,
}

impl Facing {
    /// The unit vector that points this way.
    #[inline]
    pub fn direction(self) -> Vec2 {
        match self {
            Self::Right => Vec2::new(1.0, 0.0),
            Self::Left => Vec2::new(-1.0, 0.0),
            Self::Down => Vec2::new(0.0, 1.0),
            Self::Up => Vec2::new(0.0, -1.0),
            Self::DownRight => Vec2::new(DIAGONAL, DIAGONAL),
            Self::DownLeft => Vec2::new(-DIAGONAL, DIAGONAL),
            Self::UpRight => Vec2::new(DIAGONAL, -DIAGONAL),
            Self::UpLeft => Vec2::new(-DIAGONAL, -DIAGONAL),
        }
    }

    fn allowed(facings: Facings) -> &'static [Self] {
        use Facing::*;
        match facings {
            Facings::Two => &[Right, Left],
            Facings::Four => &[Right, Left, Down, Up],
            Facings::Eight => &[Right, Left, Down, Up, DownRight, DownLeft, UpRight, UpLeft],
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Animation {
    pub facing: Facing,
    pub blend_weight: f64,
    pub moving: bool,
    stood_for: Millis,
    /// The motion since the player last left the dead zone, and how long ago that was.
    stride: Vec2,
    stride_age: Millis,
    /// The motion since the present facing last fitted best.
    pending_turn: Vec2,
}

impl Animation {
    pub fn new(settings: &Settings) -> Self {
        Self {
            facing: if settings.facings == Facings::Two { Facing::Right } else { Facing::Down },
            blend_weight: 0.0,
            moving: false,
            stood_for: f64::INFINITY,
            stride: Vec2::ZERO,
            stride_age: f64::INFINITY,
            pending_turn: Vec2::ZERO,
        }
    }

    /// Makes the facing one that the new settings allow.
    pub fn reconfigure(&mut self, settings: &Settings) {
        if !Facing::allowed(settings.facings).contains(&self.facing) {
            self.facing = best_fit(self.facing.direction(), settings);
        }
    }

    /// `step` is how far the legs moved in this frame, and `heading` is the part of it that may turn
    /// the sprite.
    #[inline]
    pub fn update(
        &mut self,
        step: Vec2,
        heading: Vec2,
        elapsed: Millis,
        top_speed: f64,
        settings: &Settings,
    ) {
        let dead_zone = MOVING_DEAD_ZONE_MS * settings.speed();
        (self.stride, self.stride_age) = (self.stride + step, self.stride_age + elapsed);
        if self.stride.dot(self.stride) > dead_zone * dead_zone {
            (self.stride, self.stride_age) = (Vec2::ZERO, 0.0);
        }
        let is_stepping = step != Vec2::ZERO && self.stride_age < MAX_STRIDE_MS;
        if is_stepping && (self.pending_turn != Vec2::ZERO || !self.is_in_sector(heading, settings)) {
            self.turn(heading, top_speed, settings);
        }
        self.stood_for = if is_stepping { 0.0 } else { self.stood_for + elapsed };
        self.moving = is_stepping || self.stood_for < settings.stop_animation_grace_ms;
        let goal = f64::from(u8::from(self.moving));
        if self.blend_weight != goal {
            let change = elapsed / (settings.animation_mix_duration * 1000.0).max(f64::MIN_POSITIVE);
            self.blend_weight = goal.clamp(self.blend_weight - change, self.blend_weight + change);
        }
    }

    /// Tells the usual case without a square root: the heading is in the facing's own sector.
    #[inline]
    fn is_in_sector(&self, heading: Vec2, settings: &Settings) -> bool {
        let squared_cosine_of_edge = match settings.facings {
            _ if settings.direction_bias != [0.0; 2] => return false,
            Facings::Two => 0.0,
            Facings::Four => 0.5,
            Facings::Eight => (1.0 + DIAGONAL) / 2.0,
        };
        let along = heading.dot(self.facing.direction());
        along * along.abs() >= squared_cosine_of_edge * heading.dot(heading)
    }

    /// Turns once another facing leads by more than the dead zone. The error of rounded positions
    /// does not add up over frames, but a real turn does.
    fn turn(&mut self, heading: Vec2, top_speed: f64, settings: &Settings) {
        let motion = std::mem::take(&mut self.pending_turn) + heading;
        let best = best_fit(motion, settings);
        let lead = fit(best, motion, settings)
            - fit(self.facing, motion, settings)
            - settings.turn_switch_threshold * motion.length();
        if lead > (TURNING_DEAD_ZONE_MS * settings.speed()).min(MAX_STRIDE_MS * top_speed) {
            self.facing = best;
        } else if lead > 0.0 {
            self.pending_turn = motion;
        }
    }
}

/// How far `motion` goes in the direction of `facing`, with the bias.
fn fit(facing: Facing, motion: Vec2, settings: &Settings) -> f64 {
    let way = facing.direction();
    motion.dot(way)
        + motion.length() * Vec2::from(settings.direction_bias).dot(Vec2::new(way.x.abs(), way.y.abs()))
}

fn best_fit(motion: Vec2, settings: &Settings) -> Facing {
    let by_fit = |a: &Facing, b: &Facing| fit(*a, motion, settings).total_cmp(&fit(*b, motion, settings));
    // Reversed, so that the first among equals wins and a diagonal faces sideways.
    Facing::allowed(settings.facings).iter().copied().rev().max_by(by_fit).unwrap_or(Facing::Right)
}
