//! Which way a sprite faces, and whether its legs move.

use std::f64::consts::FRAC_1_SQRT_2 as DIAGONAL;

use crate::anchor::Vec2;
use crate::config::{Facings, Settings};
use crate::time::Millis;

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
        const ALL: [Facing; 8] = [Right, Left, Down, Up, DownRight, DownLeft, UpRight, UpLeft];
        match facings {
            Facings::Two => &ALL[..2],
            Facings::Four => &ALL[..4],
            Facings::Eight => &ALL,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Animation {
    pub facing: Facing,
    pub blend_weight: f64,
    pub moving: bool,
    stood_for: Millis,
}

impl Animation {
    pub fn new(settings: &Settings) -> Self {
        let facing = if settings.facings == Facings::Two { Facing::Right } else { Facing::Down };
        Self { facing, blend_weight: 0.0, moving: false, stood_for: f64::INFINITY }
    }

    /// Makes the facing one that the new settings allow.
    pub fn reconfigure(&mut self, settings: &Settings) {
        let allowed = Facing::allowed(settings.facings);
        if !allowed.contains(&self.facing) {
            let heading = std::mem::replace(&mut self.facing, allowed[0]).direction();
            self.turn(heading, settings);
        }
    }

    #[inline]
    pub fn update(&mut self, heading: Vec2, is_stepping: bool, elapsed: Millis, settings: &Settings) {
        if !self.still_fits(heading, settings) {
            self.turn(heading, settings);
        }
        self.stood_for = if is_stepping { 0.0 } else { self.stood_for + elapsed };
        self.moving = is_stepping || self.stood_for < settings.stop_animation_grace_ms;
        let goal = f64::from(u8::from(self.moving));
        if self.blend_weight != goal {
            let most = elapsed / (settings.animation_mix_duration * 1000.0).max(f64::MIN_POSITIVE);
            self.blend_weight = goal.clamp(self.blend_weight - most, self.blend_weight + most);
        }
    }

    /// The usual case, told without a square root: the heading is in the facing's own sector.
    #[inline]
    fn still_fits(&self, heading: Vec2, settings: &Settings) -> bool {
        let squared_cosine_of_edge = match settings.facings {
            _ if settings.direction_bias != [0.0; 2] => return heading == Vec2::ZERO,
            Facings::Two => 0.0,
            Facings::Four => 0.5,
            Facings::Eight => (1.0 + DIAGONAL) / 2.0,
        };
        let along = heading.dot(self.facing.direction());
        along * along.abs() >= squared_cosine_of_edge * heading.dot(heading)
    }

    fn turn(&mut self, heading: Vec2, settings: &Settings) {
        let heading = heading / heading.length();
        let fit = |facing: Facing| {
            let way = facing.direction();
            heading.dot(way) + Vec2::from(settings.direction_bias).dot(Vec2::new(way.x.abs(), way.y.abs()))
        };
        let mut to_beat = fit(self.facing) + settings.turn_switch_threshold;
        for &facing in Facing::allowed(settings.facings) {
            if fit(facing) > to_beat {
                (self.facing, to_beat) = (facing, fit(facing));
            }
        }
    }
}
