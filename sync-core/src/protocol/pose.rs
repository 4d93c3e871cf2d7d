//! A position, and the extra channels that travel with it.

use std::f64::consts::TAU;

use super::{Limits, MessageError};
use crate::anchor::{Blend, Difference, Vec2, short_way};

/// Where a player is at one instant, with its optional aim, numbers and state.
///
/// A channel that a pose leaves out keeps the value that it last had.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Pose {
    pub(crate) position: Vec2,
    pub(crate) channels: Channels,
}

impl Pose {
    /// A pose with only a position.
    pub fn new(x: f64, y: f64) -> Self {
        Vec2::new(x, y).into()
    }

    /// Adds an aim in radians, which is interpolated along the shortest arc.
    pub fn with_angle(mut self, radians: f64) -> Self {
        self.channels.angle = Some(radians);
        self
    }

    /// Adds up to 8 numbers, such as a height or a scale, which are interpolated.
    pub fn with_values(mut self, values: &[f64]) -> Result<Self, MessageError> {
        self.channels.set_values(values)?;
        Ok(self)
    }

    /// Adds an integer, such as an animation, which is held until it changes.
    pub fn with_state(mut self, state: i64) -> Self {
        self.channels.state = Some(state);
        self
    }

    /// The position.
    pub fn position(&self) -> Vec2 {
        self.position
    }

    /// The aim in radians.
    pub fn angle(&self) -> Option<f64> {
        self.channels.angle
    }

    /// The interpolated numbers.
    pub fn values(&self) -> &[f64] {
        self.channels.values()
    }

    /// The integer that is held until it changes.
    pub fn state(&self) -> Option<i64> {
        self.channels.state
    }

    #[inline]
    pub(crate) fn check(&self, limits: &Limits) -> Result<(), MessageError> {
        limits.check_coordinate("x", self.position.x)?;
        limits.check_coordinate("y", self.position.y)?;
        limits.check_coordinate("angle", self.channels.angle.unwrap_or_default())?;
        self.values().iter().try_for_each(|&value| limits.check_coordinate("values", value))
    }
}

impl<T: Into<Vec2>> From<T> for Pose {
    fn from(position: T) -> Self {
        Self { position: position.into(), channels: Channels::NONE }
    }
}

impl Blend for Pose {
    fn blend(&self, to: &Self, share: f64) -> Self {
        Self {
            position: self.position.blend(&to.position, share),
            channels: self.channels.blend(&to.channels, share),
        }
    }
}

/// Everything in a pose except its position.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Channels {
    pub angle: Option<f64>,
    pub state: Option<i64>,
    values: [f64; Self::MAX_VALUES],
    value_count: usize,
}

impl Channels {
    pub const MAX_VALUES: usize = 8;
    pub const NONE: Self = Self { angle: None, state: None, values: [0.0; Self::MAX_VALUES], value_count: 0 };

    pub fn is_empty(&self) -> bool {
        self.angle.is_none() && self.state.is_none() && self.value_count == 0
    }

    #[inline]
    pub fn values(&self) -> &[f64] {
        &self.values[..self.value_count]
    }

    pub fn check_value_count(got: usize) -> Result<(), MessageError> {
        let limit = Self::MAX_VALUES;
        if got > limit { Err(MessageError::TooManyValues { got, limit }) } else { Ok(()) }
    }

    #[inline]
    pub fn blend_towards(&mut self, to: &Self, share: f64) {
        if let (Some(from), Some(to)) = (&mut self.angle, to.angle) {
            *from += short_way(to - *from, TAU) * share;
        }
        for (value, to) in self.values[..self.value_count].iter_mut().zip(to.values()) {
            *value = value.blend(to, share);
        }
    }

    pub fn set_values(&mut self, values: &[f64]) -> Result<(), MessageError> {
        Self::check_value_count(values.len())?;
        self.values = Self::NONE.values;
        self.values[..values.len()].copy_from_slice(values);
        self.value_count = values.len();
        Ok(())
    }

    /// Returns these channels, and fills in the absent ones from `earlier`.
    pub fn or(&self, earlier: &Self) -> Self {
        let values = if self.value_count > 0 { self } else { earlier };
        Self { angle: self.angle.or(earlier.angle), state: self.state.or(earlier.state), ..*values }
    }
}

impl Blend for Channels {
    fn blend(&self, to: &Self, share: f64) -> Self {
        let mut blended = *self;
        blended.blend_towards(to, share);
        blended
    }
}

/// The offset holds the angle and the values. The state is never corrected.
impl Difference for Channels {
    type Offset = (f64, [f64; 8]);

    fn minus(&self, other: &Self) -> Self::Offset {
        let turn = self.angle.zip(other.angle).map_or(0.0, |(ours, theirs)| short_way(ours - theirs, TAU));
        let shared = self.value_count.min(other.value_count);
        (
            turn,
            std::array::from_fn(
                |index| if index < shared { self.values[index] - other.values[index] } else { 0.0 },
            ),
        )
    }

    fn plus(&self, (turn, values): &Self::Offset, share: f64) -> Self {
        let mut sum = Self { angle: self.angle.map(|angle| angle + turn * share), ..*self };
        sum.values[..self.value_count].iter_mut().zip(values).for_each(|(value, by)| *value += by * share);
        sum
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_angle_goes_the_short_way_values_blend_and_the_state_holds() {
        let pose =
            |angle, value, state| Pose::default().with_angle(angle).with_state(state).with_values(&[value]);
        let between = pose(3.0, 10.0, 1).unwrap().blend(&pose(-3.0, 20.0, 2).unwrap(), 0.5);
        assert!((between.angle().unwrap() - TAU / 2.0).abs() < 1e-12);
        assert_eq!((between.values(), between.state()), (&[15.0][..], Some(1)));
    }

    #[test]
    fn a_ninth_value_is_refused() {
        assert!(Pose::default().with_values(&[0.0; 8]).is_ok());
        assert_eq!(
            Pose::default().with_values(&[0.0; 9]),
            Err(MessageError::TooManyValues { got: 9, limit: 8 })
        );
    }
}
