//! Encodes a movement compactly: positions are quantized, and each point is a delta from the one before.

use std::ops::RangeInclusive;

use super::WireError;
use super::bytes::{Fields, Put, millis, ticks};
use super::forecast::{self, to_steps};
use super::transport::Channel;
use crate::protocol::{Channels, Limits, MessageError, Movement, Point, Pose, Timing};
use crate::time::{DataTime, Millis};

/// This holds however far a game raises its own limit. More points might not fit a frame, and an oversized
/// frame would disconnect every watcher.
const MAX_POINTS: usize = 1600;

const V2: u64 = 1;
const HAS_T: u64 = 1 << 1;
const STREAMED: u64 = 1 << 2;
const PLANNED: u64 = 1 << 3;
const HAS_TELEPORTS: u64 = 1 << 4;
const HAS_CHANNELS: u64 = 1 << 5;
const HAS_OFFSETS: u64 = 1 << 6;
const HAS_DURATION: u64 = 1 << 7;
/// The three bits below this one are the forecast's.
const HAS_HISTORY: u64 = 1 << 11;

const HAS_ANGLE: u8 = 1 << 4;
const HAS_STATE: u8 = 1 << 5;
const VALUE_COUNT: u8 = 0x0f;

/// A movement that is encoded once, for any number of batches.
#[derive(Clone, Debug)]
pub struct Packed {
    pub(super) t: Option<i64>,
    pub(super) body: Vec<u8>,
    pub(super) channel: Channel,
    /// How many of the last bytes of the body are the history.
    pub(super) history_bytes: usize,
}

impl Packed {
    /// With a finer step, a coordinate of 10⁹ would no longer be a whole number of steps in an `f64`.
    pub const STEP_RANGE: RangeInclusive<f64> = 1e-6..=1024.0;

    /// Whether a movement is within `limits`, and within what the wire can carry.
    pub fn check(movement: &Movement, limits: &Limits) -> Result<(), MessageError> {
        let (got, limit) =
            (movement.points.len() + movement.history.len(), MAX_POINTS.min(limits.max_points));
        if got > limit { Err(MessageError::TooManyPoints { got, limit }) } else { movement.check(limits) }
    }

    pub fn new(movement: &Movement, step: f64) -> Self {
        let Movement { seq, t, duration, planned, teleports, timing, ref points, ref history, ref forecast } =
            *movement;
        let has_offsets = timing == Timing::Given;
        let flags = [
            (V2, seq.is_some()),
            (HAS_T, t.is_some()),
            (STREAMED, planned == Some(false)),
            (PLANNED, planned == Some(true)),
            (HAS_TELEPORTS, teleports > 0),
            (HAS_CHANNELS, points.iter().any(|point| !point.pose.channels.is_empty())),
            (HAS_OFFSETS, has_offsets),
            (HAS_HISTORY, !history.is_empty()),
            (
                HAS_DURATION,
                seq.is_some() && !(has_offsets && points.last().is_some_and(|last| last.offset == duration)),
            ),
        ];
        let flags: u64 = flags.into_iter().filter_map(|(flag, is_set)| is_set.then_some(flag)).sum();
        let flags = flags | forecast.as_deref().map_or(0, forecast::flags);
        // Rounding instants, and not offsets, lets one path end exactly where the next begins.
        let start = t.map_or(0.0, |t| t.as_millis().rem_euclid(1.0));
        let offset_ticks = |offset: Millis| ticks(start + offset) - ticks(start);

        let mut body = Vec::with_capacity(20 + 6 * (points.len() + history.len()));
        body.put_uint(flags);
        for (flag, value) in [
            (V2, seq.unwrap_or(0).into()),
            (HAS_TELEPORTS, teleports.into()),
            (HAS_DURATION, offset_ticks(duration) as u64),
        ] {
            if flags & flag != 0 {
                body.put_uint(value);
            }
        }
        body.put_uint(points.len() as u64);
        let (mut at, mut position) = (0, [0_i64; 2]);
        for (index, Point { offset, pose }) in points.iter().enumerate() {
            let next = to_steps(pose.position, step);
            if has_offsets {
                // If rounding made a move instant, the receiver would ignore every offset of the path.
                let elapsed = (offset_ticks(*offset) - at).max(i64::from(index > 0 && next != position));
                body.put_uint(elapsed as u64);
                at += elapsed;
            }
            body.put_int(next[0].wrapping_sub(position[0]));
            body.put_int(next[1].wrapping_sub(position[1]));
            position = next;
            if flags & HAS_CHANNELS != 0 {
                write_channels(&mut body, &pose.channels);
            }
        }
        if let Some(forecast) = forecast {
            forecast::write(&mut body, forecast, step);
        }
        let history_start = body.len();
        forecast::write_history(&mut body, history, first_position(points, step), step, offset_ticks);
        let (channel, history_bytes) = (Channel::for_movement(movement), body.len() - history_start);
        Self { t: t.map(|t| ticks(t.as_millis())), body, channel, history_bytes }
    }

    pub(super) fn without_history(&self) -> Self {
        let mut fields = Fields(&self.body[..self.body.len() - self.history_bytes]);
        let mut body = Vec::with_capacity(fields.0.len());
        body.put_uint(fields.uint().unwrap_or_default() & !HAS_HISTORY);
        body.extend_from_slice(fields.0);
        Self { body, history_bytes: 0, ..*self }
    }

    /// Makes it go on the stream.
    pub fn reliably(self) -> Self {
        Self { channel: Channel::Reliable, ..self }
    }

    /// Unknown flags, and bytes after the last known field, are skipped.
    pub(super) fn unpack(body: &[u8], t: i64, step: f64, limits: &Limits) -> Result<Movement, WireError> {
        let mut fields = Fields(body);
        let flags = fields.uint()?;
        let has = |flag: u64| flags & flag != 0;
        let seq = has(V2).then(|| fields.u32("seq")).transpose()?;
        let teleports = if has(HAS_TELEPORTS) { fields.u32("teleport count")? } else { 0 };
        let duration = if has(HAS_DURATION) { millis(fields.uint()? as f64) } else { 0.0 };
        let count = fields.u32("point count")? as usize;
        limits.check_points(count)?;

        let mut points = Vec::with_capacity(count.min(fields.0.len()));
        let (mut offset, mut position) = (0.0, [0_i64; 2]);
        for _ in 0..count {
            offset += if has(HAS_OFFSETS) { millis(fields.uint()? as f64) } else { f64::NAN };
            position = [position[0].wrapping_add(fields.int()?), position[1].wrapping_add(fields.int()?)];
            let channels = if has(HAS_CHANNELS) { read_channels(&mut fields)? } else { Channels::NONE };
            points.push(Point::new(
                offset,
                Pose { position: position.map(|steps| steps as f64 * step).into(), channels },
            ));
        }
        let mut movement = Movement::normalize(seq, duration, points).with_teleports(teleports);
        movement.t = has(HAS_T).then(|| DataTime::from_millis(millis(t as f64)));
        if has(STREAMED | PLANNED) {
            movement = movement.with_planned(has(PLANNED));
        }
        if has(V2) {
            movement.forecast = forecast::read(&mut fields, flags, step)?;
        }
        if has(V2) && has(HAS_HISTORY) {
            let first = first_position(&movement.points, step);
            movement.history = forecast::read_history(&mut fields, first, step, limits)?;
        }
        movement.check(limits)?;
        Ok(movement)
    }
}

fn first_position(points: &[Point], step: f64) -> [i64; 2] {
    points.first().map_or([0; 2], |first| to_steps(first.pose.position, step))
}

fn write_channels(body: &mut Vec<u8>, channels: &Channels) {
    let flag = |flag: u8, is_set: bool| if is_set { flag } else { 0 };
    let values = channels.values();
    body.push(
        values.len() as u8
            | flag(HAS_ANGLE, channels.angle.is_some())
            | flag(HAS_STATE, channels.state.is_some()),
    );
    for &number in channels.angle.iter().chain(values) {
        body.extend((number as f32).to_le_bytes());
    }
    if let Some(state) = channels.state {
        body.put_int(state);
    }
}

fn read_channels(fields: &mut Fields) -> Result<Channels, WireError> {
    let [mask] = fields.array()?;
    let mut number = || fields.array().map(|bytes| f64::from(f32::from_le_bytes(bytes)));
    let mut channels = Channels::NONE;
    channels.angle = (mask & HAS_ANGLE != 0).then(&mut number).transpose()?;
    let mut values = [0.0; VALUE_COUNT as usize];
    let values = &mut values[..usize::from(mask & VALUE_COUNT)];
    for value in &mut *values {
        *value = number()?;
    }
    channels.set_values(values)?;
    channels.state = (mask & HAS_STATE != 0).then(|| fields.int()).transpose()?;
    Ok(channels)
}
