//! Encodes a movement's forecast and history. They follow its points, where an older peer skips them.

use super::WireError;
use super::bytes::{Fields, Put, millis};
use crate::anchor::Vec2;
use crate::protocol::{Channels, Forecast, Limits, Movement, Point};
use crate::time::Millis;

const HAS_FORECAST: u64 = 1 << 8;
const HAS_ACCELERATION: u64 = 1 << 9;
const HAS_CHANNEL_RATES: u64 = 1 << 10;
const HAS_HISTORY: u64 = 1 << 11;
/// The history's newest point lies on the line of the forecast's velocity, so its position is left out.
const ON_LINE: u64 = 1 << 12;
/// The duration, the delay and the change from the last segment's velocity each take one byte.
const SHORT_FORECAST: u64 = 1 << 13;
pub(super) const HISTORY_FLAGS: u64 = HAS_HISTORY | ON_LINE;

/// In steps a second, and steps a second squared. After 300 ms, the two rounding errors add up to under a step.
const VELOCITY_UNIT: f64 = 4.0;
const ACCELERATION_UNIT: f64 = 16.0;
/// One unit of velocity moves one step in this many ticks.
const TICKS_PER_STEP: i64 = 4000;
/// Two rounded positions and a rounded velocity put a straight run this many steps off its line.
const LINE_TOLERANCE: u64 = 2;

/// The velocity of a segment, in the wire's units. Integers make it the same on every machine.
pub(super) fn segment_velocity(steps: [i64; 2], ticks: i64) -> [i64; 2] {
    steps.map(|steps| steps.wrapping_mul(TICKS_PER_STEP).checked_div(ticks).unwrap_or(0))
}

/// Where a player with the forecast's velocity was `ticks` before they were at `position`.
fn on_line(position: [i64; 2], ticks: i64, forecast: Option<&Forecast>, step: f64) -> [i64; 2] {
    let velocity = forecast.map_or([0; 2], |forecast| to_steps(forecast.velocity, VELOCITY_UNIT * step));
    [0, 1].map(|axis| position[axis].wrapping_sub(velocity[axis].wrapping_mul(ticks) / TICKS_PER_STEP))
}

/// Returns the entry's flags for what it wrote.
pub(super) fn write(body: &mut Vec<u8>, forecast: &Forecast, last_velocity: [i64; 2], step: f64) -> u64 {
    let mut flags = HAS_FORECAST;
    let times = [forecast.duration, forecast.delay].map(|millis| millis.round() as u64);
    let velocity = to_steps(forecast.velocity, VELOCITY_UNIT * step);
    let change = [0, 1].map(|axis| i8::try_from(velocity[axis].wrapping_sub(last_velocity[axis])));
    if let ([Ok(duration), Ok(delay)], [Ok(x), Ok(y)]) = (times.map(u8::try_from), change) {
        flags |= SHORT_FORECAST;
        body.extend([duration, delay, x.cast_unsigned(), y.cast_unsigned()]);
    } else {
        times.into_iter().for_each(|millis| body.put_uint(millis));
        velocity.into_iter().for_each(|units| body.put_int(units));
    }
    if forecast.acceleration != Vec2::ZERO {
        flags |= HAS_ACCELERATION;
        to_steps(forecast.acceleration, ACCELERATION_UNIT * step)
            .into_iter()
            .for_each(|units| body.put_int(units));
    }
    if forecast.changes_channels() {
        flags |= HAS_CHANNEL_RATES;
        let (angle_rate, value_rates) = forecast.channel_rates;
        let count = value_rates.iter().rposition(|&rate| rate != 0.0).map_or(0, |last| last + 1);
        body.push(count as u8);
        for &rate in [angle_rate].iter().chain(&value_rates[..count]) {
            body.extend((rate as f32).to_le_bytes());
        }
    }
    flags
}

pub(super) fn read(
    fields: &mut Fields,
    flags: u64,
    last_velocity: [i64; 2],
    step: f64,
) -> Result<Option<Box<Forecast>>, WireError> {
    if flags & HAS_FORECAST == 0 {
        return Ok(None);
    }
    let (times, velocity) = if flags & SHORT_FORECAST != 0 {
        let (times, change) = (fields.array()?.map(u64::from), fields.array::<2>()?);
        (times, [0, 1].map(|axis| last_velocity[axis].wrapping_add(change[axis].cast_signed().into())))
    } else {
        ([fields.uint()?, fields.uint()?], [fields.int()?, fields.int()?])
    };
    let [duration, delay] = times.map(|millis| millis as f64);
    let velocity = from_steps(velocity, VELOCITY_UNIT * step);
    let mut forecast = Box::new(Forecast { duration, delay, velocity, ..Forecast::default() });
    if flags & HAS_ACCELERATION != 0 {
        forecast.acceleration = from_steps([fields.int()?, fields.int()?], ACCELERATION_UNIT * step);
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

fn from_steps(steps: [i64; 2], step: f64) -> Vec2 {
    steps.map(|steps| steps as f64 * step).into()
}

pub(super) fn to_steps(vector: Vec2, step: f64) -> [i64; 2] {
    [vector.x, vector.y].map(|coordinate| (coordinate / step).round() as i64)
}

fn first_position(movement: &Movement, step: f64) -> [i64; 2] {
    movement.points.first().map_or([0; 2], |first| to_steps(first.pose.position, step))
}

/// Writes the points newest first, each as a delta from the one after it. Returns the entry's flags for them.
pub(super) fn write_history(
    body: &mut Vec<u8>,
    movement: &Movement,
    step: f64,
    offset_ticks: impl Fn(Millis) -> i64,
) -> u64 {
    let (mut flags, mut at, mut position) = (0, 0, first_position(movement, step));
    for (index, point) in movement.history.iter().enumerate().rev() {
        // Rounding must not give two points the same time.
        let span = (at - offset_ticks(point.offset)).max(1);
        // The lowest bit says that another point follows, which saves the byte of a count.
        body.put_uint((span as u64) << 1 | u64::from(index > 0));
        let earlier = to_steps(point.pose.position, step);
        let guess = on_line(position, span, movement.forecast.as_deref(), step);
        if at == 0 && (0..2).all(|axis| guess[axis].abs_diff(earlier[axis]) <= LINE_TOLERANCE) {
            (flags, position) = (ON_LINE, guess);
        } else {
            (0..2).for_each(|axis| body.put_int(earlier[axis].wrapping_sub(position[axis])));
            position = earlier;
        }
        (flags, at) = (flags | HAS_HISTORY, at.saturating_sub(span));
    }
    flags
}

/// `movement` has its points and its forecast.
pub(super) fn read_history(
    fields: &mut Fields,
    flags: u64,
    movement: &Movement,
    step: f64,
    limits: &Limits,
) -> Result<Vec<Point>, WireError> {
    let (mut history, mut offset, mut position) = (Vec::new(), 0.0, first_position(movement, step));
    let mut has_more = flags & HAS_HISTORY != 0;
    while has_more {
        let head = fields.uint()?;
        let span = (head >> 1).cast_signed();
        position = if history.is_empty() && flags & ON_LINE != 0 {
            on_line(position, span, movement.forecast.as_deref(), step)
        } else {
            [position[0].wrapping_add(fields.int()?), position[1].wrapping_add(fields.int()?)]
        };
        (offset, has_more) = (offset - millis(span as f64), head & 1 != 0);
        history.push(Point::new(offset, from_steps(position, step)));
        limits.check_points(history.len())?;
    }
    history.reverse();
    Ok(history)
}
