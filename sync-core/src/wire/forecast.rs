//! Encodes a movement's forecast and history. They follow its points, where an older peer skips them.

use super::WireError;
use super::bytes::{Fields, Put, millis};
use crate::anchor::Vec2;
use crate::protocol::{Channels, Forecast, Limits, Point};
use crate::time::Millis;

const HAS_FORECAST: u64 = 1 << 8;
const HAS_ACCELERATION: u64 = 1 << 9;
const HAS_CHANNEL_RATES: u64 = 1 << 10;

/// In steps a second, and steps a second squared. After 300 ms, the two rounding errors add up to under a step.
const VELOCITY_UNIT: f64 = 4.0;
const ACCELERATION_UNIT: f64 = 16.0;

/// The entry's flags for this forecast.
pub(super) fn flags(forecast: &Forecast) -> u64 {
    let acceleration = if forecast.acceleration == Vec2::ZERO { 0 } else { HAS_ACCELERATION };
    HAS_FORECAST | acceleration | if forecast.changes_channels() { HAS_CHANNEL_RATES } else { 0 }
}

pub(super) fn write(body: &mut Vec<u8>, forecast: &Forecast, step: f64) {
    let flags = flags(forecast);
    body.put_uint(forecast.duration.round() as u64);
    body.put_uint(forecast.delay.round() as u64);
    write_vector(body, forecast.velocity, VELOCITY_UNIT * step);
    if flags & HAS_ACCELERATION != 0 {
        write_vector(body, forecast.acceleration, ACCELERATION_UNIT * step);
    }
    if flags & HAS_CHANNEL_RATES != 0 {
        let (angle_rate, value_rates) = forecast.channel_rates;
        let count = value_rates.iter().rposition(|&rate| rate != 0.0).map_or(0, |last| last + 1);
        body.push(count as u8);
        for &rate in [angle_rate].iter().chain(&value_rates[..count]) {
            body.extend((rate as f32).to_le_bytes());
        }
    }
}

pub(super) fn read(fields: &mut Fields, flags: u64, step: f64) -> Result<Option<Box<Forecast>>, WireError> {
    if flags & HAS_FORECAST == 0 {
        return Ok(None);
    }
    let mut forecast = Box::new(Forecast {
        duration: fields.uint()? as f64,
        delay: fields.uint()? as f64,
        velocity: read_vector(fields, VELOCITY_UNIT * step)?,
        ..Forecast::default()
    });
    if flags & HAS_ACCELERATION != 0 {
        forecast.acceleration = read_vector(fields, ACCELERATION_UNIT * step)?;
    }
    if flags & HAS_CHANNEL_RATES != 0 {
        let [count] = fields.array()?.map(usize::from);
        Channels::check_value_count(count)?;
        let (angle_rate, value_rates) = &mut forecast.channel_rates;
        for rate in [angle_rate].into_iter().chain(&mut value_rates[..count]) {
            *rate = f32::from_le_bytes(fields.array()?).into();
        }
    }
    Ok(Some(forecast))
}

fn write_vector(body: &mut Vec<u8>, vector: Vec2, unit: f64) {
    to_steps(vector, unit).into_iter().for_each(|units| body.put_int(units));
}

fn read_vector(fields: &mut Fields, unit: f64) -> Result<Vec2, WireError> {
    Ok(Vec2::new(fields.int()? as f64 * unit, fields.int()? as f64 * unit))
}

pub(super) fn to_steps(vector: Vec2, step: f64) -> [i64; 2] {
    [vector.x, vector.y].map(|coordinate| (coordinate / step).round() as i64)
}

/// Writes the points newest first, each as a delta from the one after it. `position` is the movement's first.
pub(super) fn write_history(
    body: &mut Vec<u8>,
    history: &[Point],
    mut position: [i64; 2],
    step: f64,
    offset_ticks: impl Fn(Millis) -> i64,
) {
    let mut at = 0;
    for (index, point) in history.iter().enumerate().rev() {
        // Rounding must not give two points the same time.
        let span = (at - offset_ticks(point.offset)).max(1);
        let earlier = to_steps(point.pose.position, step);
        // The lowest bit says that another point follows, which saves the byte of a count.
        body.put_uint((span as u64) << 1 | u64::from(index > 0));
        body.put_int(earlier[0].wrapping_sub(position[0]));
        body.put_int(earlier[1].wrapping_sub(position[1]));
        (at, position) = (at.saturating_sub(span), earlier);
    }
}

pub(super) fn read_history(
    fields: &mut Fields,
    mut position: [i64; 2],
    step: f64,
    limits: &Limits,
) -> Result<Vec<Point>, WireError> {
    let (mut history, mut offset) = (Vec::new(), 0.0);
    loop {
        let head = fields.uint()?;
        offset -= millis((head >> 1) as f64);
        position = [position[0].wrapping_add(fields.int()?), position[1].wrapping_add(fields.int()?)];
        history.push(Point::new(offset, position.map(|steps| steps as f64 * step)));
        limits.check_points(history.len())?;
        if head & 1 == 0 {
            history.reverse();
            return Ok(history);
        }
    }
}
