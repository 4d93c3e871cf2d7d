//! Poses as `../src/pose.ts` writes them.

use sync_core::{MessageError, Pose};

const CUT_SHORT: MessageError = MessageError::MissingField { field: "values" };

/// Takes `N` numbers off the front.
pub fn take<const N: usize>(numbers: &mut &[f64]) -> Result<[f64; N], MessageError> {
    let (first, rest) = numbers.split_first_chunk().ok_or(CUT_SHORT)?;
    *numbers = rest;
    Ok(*first)
}

/// Takes x, y, the angle, the state, how many values follow, and those. NaN is absent.
pub fn read_pose(numbers: &mut &[f64]) -> Result<Pose, MessageError> {
    let [x, y, angle, state, count] = take(numbers)?;
    let mut pose = Pose::new(x, y);
    if count > 0.0 {
        pose = pose.with_values(numbers.split_off(..count as usize).ok_or(CUT_SHORT)?)?;
    }
    if !angle.is_nan() {
        pose = pose.with_angle(angle);
    }
    if !state.is_nan() {
        pose = pose.with_state(state as i64);
    }
    Ok(pose)
}

/// Gives x, y, the angle, the state and the values. NaN is absent.
pub fn write_pose(pose: Pose) -> Vec<f64> {
    let (position, state) = (pose.position(), pose.state().map_or(f64::NAN, |state| state as f64));
    [&[position.x, position.y, pose.angle().unwrap_or(f64::NAN), state], pose.values()].concat()
}
