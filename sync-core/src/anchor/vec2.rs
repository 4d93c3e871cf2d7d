//! A position or a velocity in the plane.

use std::ops::{Add, Div, Mul, Sub};

use super::{Blend, Difference};

/// A position or a velocity, in the game's own units, with y pointing down.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Vec2 {
    /// To the right.
    pub x: f64,
    /// Down.
    pub y: f64,
}

impl Vec2 {
    /// The origin, or standing still.
    pub const ZERO: Self = Self::new(0.0, 0.0);

    /// A vector from its parts.
    pub const fn new(x: f64, y: f64) -> Self {
        Self { x, y }
    }

    /// The length: for a velocity, the speed.
    pub fn length(self) -> f64 {
        self.dot(self).sqrt()
    }

    /// The straight distance to `other`.
    pub fn distance(self, other: Self) -> f64 {
        (self - other).length()
    }

    pub(crate) fn dot(self, other: Self) -> f64 {
        self.x * other.x + self.y * other.y
    }

    /// How far along the segment from `from` to `to` the point nearest to this one lies, 0 to 1.
    pub(crate) fn share_along(self, from: Self, to: Self) -> f64 {
        let along = to - from;
        let squared = along.dot(along);
        if squared > 0.0 { ((self - from).dot(along) / squared).clamp(0.0, 1.0) } else { 0.0 }
    }
}

impl Blend for Vec2 {
    fn blend(&self, to: &Self, share: f64) -> Self {
        *self + (*to - *self) * share
    }
}

impl Difference for Vec2 {
    type Offset = Self;

    fn minus(&self, other: &Self) -> Self {
        *self - *other
    }

    fn plus(&self, offset: &Self, share: f64) -> Self {
        *self + *offset * share
    }
}

impl Add for Vec2 {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y)
    }
}

impl Sub for Vec2 {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self::new(self.x - other.x, self.y - other.y)
    }
}

impl Mul<f64> for Vec2 {
    type Output = Self;

    fn mul(self, factor: f64) -> Self {
        Self::new(self.x * factor, self.y * factor)
    }
}

impl Div<f64> for Vec2 {
    type Output = Self;

    fn div(self, divisor: f64) -> Self {
        Self::new(self.x / divisor, self.y / divisor)
    }
}

impl<T: Into<f64>> From<(T, T)> for Vec2 {
    fn from((x, y): (T, T)) -> Self {
        Self::new(x.into(), y.into())
    }
}

impl<T: Into<f64>> From<[T; 2]> for Vec2 {
    fn from([x, y]: [T; 2]) -> Self {
        Self::new(x.into(), y.into())
    }
}

impl From<Vec2> for [f32; 2] {
    fn from(vector: Vec2) -> Self {
        [vector.x as f32, vector.y as f32]
    }
}
