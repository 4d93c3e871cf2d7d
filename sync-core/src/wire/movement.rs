//! Encodes a movement compactly: positions are quantized, and each point is a delta from the one before.

use std::ops::RangeInclusive;

use super::WireError;
use super::bytes::{Fields, Put, millis, ticks};
use super::forecast::{self, HISTORY_FLAGS, segment_velocity, to_steps};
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
            (
                HAS_DURATION,
                seq.is_some() && !(has_offsets && points.last().is_some_and(|last| last.offset == duration)),
            ),
        ];
        let mut flags: u64 = flags.into_iter().filter_map(|(flag, is_set)| is_set.then_some(flag)).sum();
        // Rounding instants, and not offsets, lets one path end exactly where the next begins.
        let start = t.map_or(0.0, |t| t.as_millis().rem_euclid(1.0));
        let offset_ticks = |offset: Millis| ticks(start + offset) - ticks(start);

        let mut body = Vec::with_capacity(20 + 6 * (points.len() + history.len()));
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
        let (mut at, mut position, mut velocity) = (0, [0_i64; 2], [0; 2]);
        for (index, Point { offset, pose }) in points.iter().enumerate() {
            let next = to_steps(pose.position, step);
            let delta = [0, 1].map(|axis| next[axis].wrapping_sub(position[axis]));
            if has_offsets {
                // If rounding made a move instant, the receiver would ignore every offset of the path.
                let elapsed = (offset_ticks(*offset) - at).max(i64::from(index > 0 && next != position));
                body.put_uint(elapsed as u64);
                at += elapsed;
                velocity = segment_velocity(delta, if index > 0 { elapsed } else { 0 });
            }
            delta.into_iter().for_each(|steps| body.put_int(steps));
            position = next;
            if flags & HAS_CHANNELS != 0 {
                write_channels(&mut body, &pose.channels);
            }
        }
        if let Some(forecast) = forecast {
            flags |= forecast::write(&mut body, forecast, velocity, step);
        }
        let history_start = body.len();
        flags |= forecast::write_history(&mut body, movement, step, offset_ticks);
        let (channel, history_bytes) = (Channel::for_movement(movement), body.len() - history_start);
        Self { t: t.map(|t| ticks(t.as_millis())), body: with_flags(flags, &body), channel, history_bytes }
    }

    pub(super) fn without_history(&self) -> Self {
        let mut fields = Fields(&self.body[..self.body.len() - self.history_bytes]);
        let flags = fields.uint().unwrap_or_default() & !HISTORY_FLAGS;
        Self { body: with_flags(flags, fields.0), history_bytes: 0, ..*self }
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
        let (mut offset, mut position, mut velocity) = (0.0, [0_i64; 2], [0; 2]);
        for index in 0..count {
            let elapsed = has(HAS_OFFSETS).then(|| fields.uint()).transpose()?;
            offset += elapsed.map_or(f64::NAN, |ticks| millis(ticks as f64));
            let delta = [fields.int()?, fields.int()?];
            position = [0, 1].map(|axis| position[axis].wrapping_add(delta[axis]));
            velocity = segment_velocity(delta, elapsed.filter(|_| index > 0).unwrap_or(0).cast_signed());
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
            movement.forecast = forecast::read(&mut fields, flags, velocity, step)?;
            movement.history = forecast::read_history(&mut fields, flags, &movement, step, limits)?;
        }
        movement.check(limits)?;
        Ok(movement)
    }
}

fn with_flags(flags: u64, fields: &[u8]) -> Vec<u8> {
    let mut body = Vec::with_capacity(2 + fields.len());
    body.put_uint(flags);
    body.extend_from_slice(fields);
    body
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
