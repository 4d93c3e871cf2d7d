//! A frame's samples as one array of numbers. `../src/player.ts` reads it, and must agree.

use sync_core::{DataTime, Facing, MotionState, Sample, Samples, SnapReason};

const ROW: usize = 9;
const MAX_VALUES: usize = 8;

/// A row for each player, and after them the extra channels of those who have any.
#[derive(Default)]
pub struct Table {
    numbers: Vec<f64>,
    channels: Vec<f64>,
    length: usize,
}

impl Table {
    pub fn fill<C, D>(&mut self, samples: Samples<C, D>) {
        self.channels.clear();
        let mut end = 0;
        for sample in samples {
            let has_channels = sample.angle.is_some() || sample.state.is_some() || !sample.values.is_empty();
            let channels =
                if has_channels { self.add_channels(sample.angle, sample.state, sample.values) } else { 0 };
            if self.numbers.len() < end + ROW {
                self.grow(end + ROW);
            }
            self.numbers[end..end + ROW].copy_from_slice(&[
                sample.position.x,
                sample.position.y,
                sample.velocity.x,
                sample.velocity.y,
                f64::from(flags(&sample) | channels << 9),
                sample.blend_weight,
                sample.last_known_position.x,
                sample.last_known_position.y,
                sample.data_time.map_or(f64::NAN, DataTime::as_millis),
            ]);
            end += ROW;
        }
        self.length = end + self.channels.len();
        self.grow(self.length);
        self.numbers[end..self.length].copy_from_slice(&self.channels);
    }

    #[cold]
    fn grow(&mut self, length: usize) {
        self.numbers.resize(length.max(self.numbers.len()), 0.0);
    }

    /// Gives their place among the channels, counted from 1.
    #[inline(never)]
    fn add_channels(&mut self, angle: Option<f64>, state: Option<i64>, values: &[f64]) -> u32 {
        let mut row = [0.0; 3 + MAX_VALUES];
        row[..3].copy_from_slice(&[
            angle.unwrap_or(f64::NAN),
            state.map_or(f64::NAN, |state| state as f64),
            values.len() as f64,
        ]);
        row[3..].iter_mut().zip(values).for_each(|(cell, value)| *cell = *value);
        self.channels.extend_from_slice(&row);
        (self.channels.len() / row.len()) as u32
    }

    pub fn numbers(&self) -> &[f64] {
        &self.numbers[..self.length]
    }
}

#[inline]
fn flags<D>(sample: &Sample<D>) -> u32 {
    let facing = match sample.facing {
        Facing::Left => 1,
        Facing::Down => 2,
        Facing::Up => 3,
        Facing::DownRight => 4,
        Facing::DownLeft => 5,
        Facing::UpRight => 6,
        Facing::UpLeft => 7,
        _ => 0,
    };
    let motion_state = match sample.motion_state {
        MotionState::OnPath => 1,
        MotionState::Interpolating => 2,
        MotionState::Extrapolating => 3,
        MotionState::Flying => 4,
        _ => 0,
    };
    let snapped = match sample.snapped {
        None => 0,
        Some(SnapReason::Teleport) => 1,
        Some(_) => 2,
    };
    facing | motion_state << 3 | snapped << 6 | u32::from(sample.moving) << 8
}
