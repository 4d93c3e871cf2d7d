//! What a relay that validates moves needs of a forecast and a history, which a game's code cannot see.

use crate::protocol::{Movement, Point};
use crate::time::Millis;

/// Watchers extrapolate from a forecast's end, so even an instant one is judged for this long.
const MIN_JUDGED_MS: Millis = 100.0;
/// An accelerating forecast is judged as this many straight segments.
const CURVE_SEGMENTS: u8 = 8;

/// A movement's forecast, as the movement that would follow it.
pub fn forecast_path(movement: &Movement) -> Option<Movement> {
    let (forecast, last) = (movement.forecast.as_ref()?, movement.points.last()?);
    let duration = forecast.duration.max(MIN_JUDGED_MS);
    let segments = if forecast.acceleration.length() > 0.0 { CURVE_SEGMENTS } else { 1 };
    let offsets = (0..=segments).map(|index| duration * f64::from(index) / f64::from(segments));
    let points = offsets.map(|offset| Point::new(offset, forecast.pose_after(&last.pose, offset)));
    let path = Movement::v2(movement.seq?, duration, points).with_teleports(movement.teleports);
    Some(Movement { t: movement.t.map(|t| t + last.offset), ..path.with_planned(false) })
}

pub fn remove_forecast(movement: &mut Movement) {
    movement.forecast = None;
}

pub fn remove_history(movement: &mut Movement) {
    movement.history.clear();
}
