//! What each key of a message may hold.

use serde::de::{MapAccess, SeqAccess};

use super::loose::{Context, Plain, Reader, Scalar};
use super::{Channels, Limits, Message, MessageError, Movement, Point, Pose};
use crate::time::DataTime;

/// Every key that means something, at any level.
#[derive(Clone, Copy)]
enum Key {
    X,
    Y,
    OffsetMs,
    Angle,
    Values,
    State,
    MomoId,
    Game,
    MoveList,
    MoveInfo,
    T,
    Version,
    Seq,
    DurationMs,
    Planned,
    Teleports,
    Unknown,
}

struct KeyReader;

impl Reader for KeyReader {
    type Output = Key;

    #[inline(always)]
    fn scalar(self, key: Scalar) -> Result<Key, MessageError> {
        let Scalar::Text(key) = key else { return Ok(Key::Unknown) };
        Ok(match key {
            b"x" => Key::X,
            b"y" => Key::Y,
            b"offsetMs" => Key::OffsetMs,
            b"angle" => Key::Angle,
            b"values" => Key::Values,
            b"state" => Key::State,
            b"momoId" => Key::MomoId,
            b"game" => Key::Game,
            b"moveList" => Key::MoveList,
            b"moveInfo" => Key::MoveInfo,
            b"t" => Key::T,
            b"version" => Key::Version,
            b"seq" => Key::Seq,
            b"durationMs" => Key::DurationMs,
            b"planned" => Key::Planned,
            b"teleports" => Key::Teleports,
            _ => Key::Unknown,
        })
    }
}

#[inline(always)]
fn next_key<'de, A: MapAccess<'de>>(context: Context, map: &mut A) -> Result<Option<Key>, A::Error> {
    map.next_key_seed(context.read(KeyReader))
}

fn next_value<'de, A: MapAccess<'de>>(context: Context, map: &mut A) -> Result<Scalar<'static>, A::Error> {
    map.next_value_seed(context.read(Plain))
}

fn wrong_type<T>(field: &'static str, expected: &'static str) -> Result<T, MessageError> {
    Err(MessageError::WrongType { field, expected })
}

fn required<T>(field: &'static str, value: Option<T>) -> Result<T, MessageError> {
    value.ok_or(MessageError::MissingField { field })
}

/// Null is the same as absent, and what `convert` refuses is an error.
fn optional<T>(
    value: Scalar,
    (field, expected): (&'static str, &'static str),
    convert: fn(Scalar) -> Option<T>,
) -> Result<Option<T>, MessageError> {
    match (value, convert(value)) {
        (Scalar::Null, _) => Ok(None),
        (_, None) => wrong_type(field, expected),
        (_, converted) => Ok(converted),
    }
}

/// For a value for which the protocol has a fallback: anything but a number is absent.
fn lenient(value: Scalar) -> Option<f64> {
    value.number().filter(|number| !number.is_nan())
}

#[inline(always)]
fn number(value: Scalar, field: &'static str) -> Result<f64, MessageError> {
    value.number().map_or_else(|| wrong_type(field, "a number"), Ok)
}

fn whole(value: Scalar) -> Option<i128> {
    value.integer().filter(|_| value.number().is_some_and(|number| number.fract() == 0.0))
}

/// Reads the field of this name.
struct NameReader(&'static str);

impl Reader for NameReader {
    type Output = Option<String>;

    #[inline(never)]
    fn scalar(self, value: Scalar) -> Result<Self::Output, MessageError> {
        optional(value, (self.0, "a string or an integer"), |value| match value {
            Scalar::Text(text) => str::from_utf8(text).ok().map(str::to_owned),
            _ => whole(value).map(|integer| integer.to_string()),
        })
    }
}

/// A message in either direction.
pub(super) struct Envelope {
    id: Option<String>,
    game: Option<String>,
    movement: Movement,
}

impl Envelope {
    pub fn into_movement(self, limits: &Limits) -> Result<Movement, MessageError> {
        self.movement.check(limits).map(|()| self.movement)
    }

    pub fn into_message(self, limits: &Limits) -> Result<Message, MessageError> {
        let message = Message::new(required("momoId", self.id)?, self.movement);
        let message = self.game.into_iter().fold(message, Message::with_game);
        message.check(limits).map(|()| message)
    }
}

pub(super) struct EnvelopeReader;

impl Reader for EnvelopeReader {
    type Output = Envelope;

    fn scalar(self, _: Scalar) -> Result<Envelope, MessageError> {
        wrong_type("message", "a map with `moveList`")
    }

    fn map<'de, A: MapAccess<'de>>(self, context: Context, mut map: A) -> Result<Envelope, A::Error> {
        let (mut id, mut game, mut points, mut info, mut t) = (None, None, None, None, None);
        while let Some(key) = next_key(context, &mut map)? {
            match key {
                Key::MomoId => id = map.next_value_seed(context.read(NameReader("momoId")))?,
                Key::Game => game = map.next_value_seed(context.read(NameReader("game")))?,
                Key::MoveList => points = Some(map.next_value_seed(context.read(MoveListReader))?),
                Key::MoveInfo => info = map.next_value_seed(context.read(MoveInfoReader))?,
                Key::T => t = lenient(next_value(context, &mut map)?),
                _ => _ = next_value(context, &mut map)?,
            }
        }
        let points = context.lift(required("moveList", points))?;
        let mut movement = match info {
            Some(MoveInfo { seq, duration, planned, teleports }) => {
                Movement { planned, teleports, ..Movement::normalize(Some(seq), duration, points) }
            }
            None => Movement::normalize(None, 0.0, points),
        };
        movement.t = t.map(DataTime::from_millis);
        Ok(Envelope { id, game, movement })
    }
}

struct MoveInfo {
    seq: u32,
    duration: f64,
    planned: Option<bool>,
    teleports: u32,
}

/// Gives `None` for anything that does not make the message V2.
struct MoveInfoReader;

impl Reader for MoveInfoReader {
    type Output = Option<MoveInfo>;

    fn scalar(self, _: Scalar) -> Result<Self::Output, MessageError> {
        Ok(None)
    }

    fn map<'de, A: MapAccess<'de>>(self, context: Context, mut map: A) -> Result<Self::Output, A::Error> {
        let flag = |value: Scalar| if let Scalar::Bool(flag) = value { Some(flag) } else { None };
        let (mut version, mut seq, mut duration, mut planned, mut teleports) = (None, None, None, None, None);
        while let Some(key) = next_key(context, &mut map)? {
            let value = next_value(context, &mut map)?;
            match key {
                Key::Version => version = lenient(value),
                Key::Seq => seq = value.integer(),
                Key::DurationMs => duration = lenient(value),
                Key::Planned => {
                    planned = context.lift(optional(value, ("planned", "true or false"), flag))?
                }
                Key::Teleports => {
                    teleports = context.lift(optional(value, ("teleports", "an integer"), whole))?
                }
                _ => {}
            }
        }
        // Both counters are taken modulo 2³², which is what the casts do.
        Ok(seq.zip(duration).filter(|_| version == Some(2.0)).map(|(seq, duration)| MoveInfo {
            seq: seq as u32,
            duration,
            planned,
            teleports: teleports.unwrap_or_default() as u32,
        }))
    }
}

struct MoveListReader;

impl Reader for MoveListReader {
    type Output = Vec<Point>;

    fn scalar(self, _: Scalar) -> Result<Vec<Point>, MessageError> {
        wrong_type("moveList", "a list of points")
    }

    fn list<'de, A: SeqAccess<'de>>(self, context: Context, mut list: A) -> Result<Vec<Point>, A::Error> {
        let limit = context.limits.max_points;
        // The length that the input claims is not believed beyond what is usual.
        let mut points = Vec::with_capacity(list.size_hint().unwrap_or_default().min(16));
        let mut count = 0;
        while list.next_element_seed(context.read(PointReader(&mut points)))?.is_some() {
            count += 1;
            points.truncate(limit);
        }
        context.lift(context.limits.check_points(count).map(|()| points))
    }
}

/// Fills the point in where it is to lie: it is large, and WebAssembly copies slowly.
struct PointReader<'a>(&'a mut Vec<Point>);

impl Reader for PointReader<'_> {
    type Output = ();

    fn scalar(self, _: Scalar) -> Result<(), MessageError> {
        wrong_type("moveList", "a list of points, each a map with `x` and `y`")
    }

    fn map<'de, A: MapAccess<'de>>(self, context: Context, mut map: A) -> Result<(), A::Error> {
        let state = |value: Scalar| whole(value)?.try_into().ok();
        let Point { offset, pose: Pose { position, channels } } =
            self.0.push_mut(Point::new(f64::NAN, Pose::default()));
        let (mut x, mut y) = (None, None);
        while let Some(key) = next_key(context, &mut map)? {
            if let Key::Values = key {
                map.next_value_seed(context.read(ValuesReader(channels)))?;
                continue;
            }
            let value = next_value(context, &mut map)?;
            match key {
                Key::X => x = Some(context.lift(number(value, "x"))?),
                Key::Y => y = Some(context.lift(number(value, "y"))?),
                Key::OffsetMs => *offset = value.number().unwrap_or(f64::NAN),
                Key::Angle => {
                    channels.angle =
                        context.lift(optional(value, ("angle", "a number"), |angle| angle.number()))?
                }
                Key::State => {
                    channels.state = context.lift(optional(value, ("state", "an integer"), state))?
                }
                _ => {}
            }
        }
        *position = (context.lift(required("x", x))?, context.lift(required("y", y))?).into();
        Ok(())
    }
}

struct ValuesReader<'a>(&'a mut Channels);

impl Reader for ValuesReader<'_> {
    type Output = ();

    fn scalar(self, value: Scalar) -> Result<(), MessageError> {
        if matches!(value, Scalar::Null) { Ok(()) } else { wrong_type("values", "a list of numbers") }
    }

    fn list<'de, A: SeqAccess<'de>>(self, context: Context, mut list: A) -> Result<(), A::Error> {
        let (mut values, mut count) = ([0.0; Channels::MOST_VALUES], 0);
        while let Some(value) = list.next_element_seed(context.read(Plain))? {
            let value = context.lift(number(value, "values"))?;
            if let Some(slot) = values.get_mut(count) {
                *slot = value;
            }
            count += 1;
        }
        context.lift(Channels::check_value_count(count).and_then(|()| self.0.set_values(&values[..count])))
    }
}
