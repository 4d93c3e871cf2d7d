//! What each key of a message may hold.

use serde::de::{MapAccess, SeqAccess};

use super::loose::{Context, Reader, Scalar, Skip};
use super::{Channels, Limits, Message, MessageError, Movement, Point, Pose};
use crate::time::DataTime;

/// Every key that means something, at any level.
const KEYS: [&str; 16] = [
    "x",
    "y",
    "offsetMs",
    "angle",
    "values",
    "state",
    "momoId",
    "game",
    "moveList",
    "moveInfo",
    "t",
    "version",
    "seq",
    "durationMs",
    "planned",
    "teleports",
];

fn next_key<'de, A: MapAccess<'de>>(context: Context, map: &mut A) -> Result<Option<&'static str>, A::Error> {
    map.next_key_seed(context.scalar(|key| match key {
        Scalar::Text(key) => Ok(KEYS.into_iter().find(|known| *known == key).unwrap_or_default()),
        _ => Ok(""),
    }))
}

fn wrong_type<T>(field: &'static str, expected: &'static str) -> Result<T, MessageError> {
    Err(MessageError::WrongType { field, expected })
}

fn required<T>(field: &'static str, value: Option<T>) -> Result<T, MessageError> {
    value.ok_or(MessageError::MissingField { field })
}

/// Reads the value of `field`. Null is the same as absent, and what `convert` refuses is an error.
fn optional<'de, A: MapAccess<'de>, T>(
    context: Context,
    map: &mut A,
    (field, expected): (&'static str, &'static str),
    convert: fn(Scalar) -> Option<T>,
) -> Result<Option<T>, A::Error> {
    map.next_value_seed(context.scalar(|value| match (value, convert(value)) {
        (Scalar::Null, _) => Ok(None),
        (_, None) => wrong_type(field, expected),
        (_, converted) => Ok(converted),
    }))
}

/// Reads a value for which the protocol has a fallback: anything but a number is absent.
fn lenient<'de, A: MapAccess<'de>>(context: Context, map: &mut A) -> Result<Option<f64>, A::Error> {
    map.next_value_seed(context.scalar(|value| Ok(value.number().filter(|number| !number.is_nan()))))
}

fn number(field: &'static str) -> impl FnOnce(Scalar) -> Result<f64, MessageError> {
    move |value| value.number().map_or_else(|| wrong_type(field, "a number"), Ok)
}

fn whole(value: Scalar) -> Option<i128> {
    value.integer().filter(|_| value.number().is_some_and(|number| number.fract() == 0.0))
}

fn name(value: Scalar) -> Option<String> {
    match value {
        Scalar::Text(text) => Some(text.to_owned()),
        _ => whole(value).map(|integer| integer.to_string()),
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
                "momoId" => id = optional(context, &mut map, (key, "a string or an integer"), name)?,
                "game" => game = optional(context, &mut map, (key, "a string or an integer"), name)?,
                "moveList" => points = Some(map.next_value_seed(context.read(MoveListReader))?),
                "moveInfo" => info = map.next_value_seed(context.read(MoveInfoReader))?,
                "t" => t = lenient(context, &mut map)?,
                _ => map.next_value_seed(context.read(Skip))?,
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
            match key {
                "version" => version = lenient(context, &mut map)?,
                "seq" => seq = map.next_value_seed(context.scalar(|value| Ok(value.integer())))?,
                "durationMs" => duration = lenient(context, &mut map)?,
                "planned" => planned = optional(context, &mut map, (key, "true or false"), flag)?,
                "teleports" => teleports = optional(context, &mut map, (key, "an integer"), whole)?,
                _ => map.next_value_seed(context.read(Skip))?,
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
        while let Some(point) = list.next_element_seed(context.read(PointReader))? {
            count += 1;
            if count <= limit {
                points.push(point);
            }
        }
        context.lift(context.limits.check_points(count).map(|()| points))
    }
}

struct PointReader;

impl Reader for PointReader {
    type Output = Point;

    fn scalar(self, _: Scalar) -> Result<Point, MessageError> {
        wrong_type("moveList", "a list of points, each a map with `x` and `y`")
    }

    fn map<'de, A: MapAccess<'de>>(self, context: Context, mut map: A) -> Result<Point, A::Error> {
        let state = |value: Scalar| whole(value)?.try_into().ok();
        let (mut x, mut y, mut offset, mut channels) = (None, None, None, Channels::NONE);
        while let Some(key) = next_key(context, &mut map)? {
            match key {
                "x" => x = Some(map.next_value_seed(context.scalar(number(key)))?),
                "y" => y = Some(map.next_value_seed(context.scalar(number(key)))?),
                "offsetMs" => offset = lenient(context, &mut map)?,
                "angle" => {
                    channels.angle = optional(context, &mut map, (key, "a number"), |angle| angle.number())?
                }
                "values" => map.next_value_seed(context.read(ValuesReader(&mut channels)))?,
                "state" => channels.state = optional(context, &mut map, (key, "an integer"), state)?,
                _ => map.next_value_seed(context.read(Skip))?,
            }
        }
        let position = (context.lift(required("x", x))?, context.lift(required("y", y))?).into();
        Ok(Point::new(offset.unwrap_or(f64::NAN), Pose { position, channels }))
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
        while let Some(value) = list.next_element_seed(context.scalar(number("values")))? {
            if let Some(slot) = values.get_mut(count) {
                *slot = value;
            }
            count += 1;
        }
        context.lift(Channels::check_value_count(count).and_then(|()| self.0.set_values(&values[..count])))
    }
}
