//! Defines what each key of a message may hold.

use serde::de::{MapAccess, SeqAccess};

use super::reader::{Context, Ignore, Reader, Scalar, ScalarReader};
use super::{Channels, Forecast, Limits, Message, MessageError, Movement, Point, Pose};
use crate::time::DataTime;

/// Room is reserved for at most this many points, whatever length the input claims.
const MAX_RESERVED_POINTS: usize = 16;

/// The entries of a map. After each `key`, call exactly one method that reads the value.
struct Entries<'a, A> {
    context: Context<'a>,
    map: A,
}

impl<'de, A: MapAccess<'de>> Entries<'_, A> {
    fn key(&mut self) -> Result<Option<Scalar<'de>>, A::Error> {
        self.map.next_key_seed(self.context.seed(ScalarReader))
    }

    fn value<R: Reader<'de>>(&mut self, reader: R) -> Result<R::Output, A::Error> {
        self.map.next_value_seed(self.context.seed(reader))
    }

    /// Null counts as absent. Any other value that `convert` rejects is an error.
    fn optional<T>(
        &mut self,
        field: &'static str,
        expected: &'static str,
        convert: impl FnOnce(&Scalar<'de>) -> Option<T>,
    ) -> Result<Option<T>, A::Error> {
        match self.value(ScalarReader)? {
            Scalar::Null => Ok(None),
            value => self.context.check(convert(&value).map(Some).ok_or_else(|| wrong_type(field, expected))),
        }
    }

    /// Reads a number for which the protocol has a fallback. Any other value counts as absent.
    fn lenient_number(&mut self) -> Result<Option<f64>, A::Error> {
        Ok(self.value(ScalarReader)?.number().filter(|number| !number.is_nan()))
    }

    fn number(&mut self, field: &'static str) -> Result<f64, A::Error> {
        let value = self.value(ScalarReader)?;
        self.context.check(number(field, &value))
    }

    fn name(&mut self, field: &'static str) -> Result<Option<String>, A::Error> {
        self.optional(field, "a string or an integer", |value| match value {
            Scalar::Text(text) => str::from_utf8(text).ok().map(str::to_owned),
            _ => value.integer().map(|integer| integer.to_string()),
        })
    }
}

fn wrong_type(field: &'static str, expected: &'static str) -> MessageError {
    MessageError::WrongType { field, expected }
}

fn required<T>(field: &'static str, value: Option<T>) -> Result<T, MessageError> {
    value.ok_or(MessageError::MissingField { field })
}

fn number(field: &'static str, value: &Scalar) -> Result<f64, MessageError> {
    value.number().ok_or_else(|| wrong_type(field, "a number"))
}

/// A message from a client or from a server, before its limits are checked.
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

impl<'de> Reader<'de> for EnvelopeReader {
    type Output = Envelope;

    fn scalar(self, _: Scalar) -> Result<Envelope, MessageError> {
        Err(wrong_type("message", "a map with `moveList`"))
    }

    fn map<A: MapAccess<'de>>(self, context: Context, map: A) -> Result<Envelope, A::Error> {
        let mut entries = Entries { context, map };
        let (mut id, mut game, mut points, mut info, mut t) = (None, None, None, None, None);
        while let Some(key) = entries.key()? {
            match key.bytes() {
                b"momoId" => id = entries.name("momoId")?,
                b"game" => game = entries.name("game")?,
                b"moveList" => points = Some(entries.value(PointsReader("moveList"))?),
                b"moveInfo" => info = entries.value(MoveInfoReader)?,
                b"t" => t = entries.lenient_number()?,
                _ => entries.value(Ignore)?,
            }
        }
        let points = context.check(required("moveList", points))?;
        let mut movement = match info {
            Some(MoveInfo { seq, duration, planned, teleports, history, forecast }) => Movement {
                planned,
                teleports,
                history,
                forecast,
                ..Movement::normalize(Some(seq), duration, points)
            },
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
    history: Vec<Point>,
    forecast: Option<Box<Forecast>>,
}

/// Returns `None` unless the value makes the message V2.
struct MoveInfoReader;

impl<'de> Reader<'de> for MoveInfoReader {
    type Output = Option<MoveInfo>;

    fn scalar(self, _: Scalar) -> Result<Self::Output, MessageError> {
        Ok(None)
    }

    fn map<A: MapAccess<'de>>(self, context: Context, map: A) -> Result<Self::Output, A::Error> {
        let mut entries = Entries { context, map };
        let (mut version, mut seq, mut duration, mut planned, mut teleports) = (None, None, None, None, None);
        let (mut history, mut forecast) = (Vec::new(), None);
        while let Some(key) = entries.key()? {
            match key.bytes() {
                b"version" => version = entries.lenient_number()?,
                b"seq" => seq = entries.value(ScalarReader)?.truncated(),
                b"durationMs" => duration = entries.lenient_number()?,
                b"planned" => planned = entries.optional("planned", "true or false", Scalar::bool)?,
                b"teleports" => teleports = entries.optional("teleports", "an integer", Scalar::integer)?,
                b"history" => history = entries.value(PointsReader("history"))?,
                b"forecast" => forecast = entries.value(ForecastReader)?,
                _ => entries.value(Ignore)?,
            }
        }
        // The casts take both counters modulo 2³², as the protocol requires.
        Ok(seq.zip(duration).filter(|_| version == Some(2.0)).map(|(seq, duration)| MoveInfo {
            seq: seq as u32,
            duration,
            planned,
            teleports: teleports.unwrap_or_default() as u32,
            history,
            forecast,
        }))
    }
}

struct ForecastReader;

impl<'de> Reader<'de> for ForecastReader {
    type Output = Option<Box<Forecast>>;

    fn scalar(self, value: Scalar) -> Result<Self::Output, MessageError> {
        if matches!(value, Scalar::Null) { Ok(None) } else { Err(wrong_type("forecast", "a map")) }
    }

    fn map<A: MapAccess<'de>>(self, context: Context, map: A) -> Result<Self::Output, A::Error> {
        let (mut entries, mut forecast) = (Entries { context, map }, Box::<Forecast>::default());
        let mut rates = Channels::NONE;
        while let Some(key) = entries.key()? {
            let (field, number) = match key.bytes() {
                b"durationMs" => ("forecast.durationMs", &mut forecast.duration),
                b"delayMs" => ("forecast.delayMs", &mut forecast.delay),
                b"vx" => ("forecast.vx", &mut forecast.velocity.x),
                b"vy" => ("forecast.vy", &mut forecast.velocity.y),
                b"ax" => ("forecast.ax", &mut forecast.acceleration.x),
                b"ay" => ("forecast.ay", &mut forecast.acceleration.y),
                b"angleRate" => ("forecast.angleRate", &mut forecast.channel_rates.0),
                b"valueRates" => {
                    entries.value(ValuesReader(&mut rates))?;
                    continue;
                }
                _ => {
                    entries.value(Ignore)?;
                    continue;
                }
            };
            *number = entries.optional(field, "a number", Scalar::number)?.unwrap_or_default();
        }
        forecast.channel_rates.1[..rates.values().len()].copy_from_slice(rates.values());
        Ok(Some(forecast))
    }
}

/// Reads the list of points that has this key.
struct PointsReader(&'static str);

impl<'de> Reader<'de> for PointsReader {
    type Output = Vec<Point>;

    fn scalar(self, value: Scalar) -> Result<Vec<Point>, MessageError> {
        match (self.0, value) {
            ("history", Scalar::Null) => Ok(Vec::new()),
            (field, _) => Err(wrong_type(field, "a list of points")),
        }
    }

    fn list<A: SeqAccess<'de>>(self, context: Context, mut list: A) -> Result<Vec<Point>, A::Error> {
        let mut points = Vec::with_capacity(list.size_hint().unwrap_or_default().min(MAX_RESERVED_POINTS));
        let mut count = 0;
        // Points past the limit are only counted, so that the error can say how many there were.
        while list.next_element_seed(context.seed(PointReader(&mut points)))?.is_some() {
            count += 1;
            points.truncate(context.limits.max_points);
        }
        context.check(context.limits.check_points(count).map(|()| points))
    }
}

/// Builds the point in place at the end of the list, because WebAssembly copies large values slowly.
struct PointReader<'a>(&'a mut Vec<Point>);

impl<'de> Reader<'de> for PointReader<'_> {
    type Output = ();

    fn scalar(self, _: Scalar) -> Result<(), MessageError> {
        Err(wrong_type("moveList", "a list of points, each a map with `x` and `y`"))
    }

    fn map<A: MapAccess<'de>>(self, context: Context, map: A) -> Result<(), A::Error> {
        let mut entries = Entries { context, map };
        let state = |value: &Scalar| value.integer()?.try_into().ok();
        let Point { offset, pose: Pose { position, channels } } =
            self.0.push_mut(Point::new(f64::NAN, Pose::default()));
        let (mut x, mut y) = (None, None);
        while let Some(key) = entries.key()? {
            match key.bytes() {
                b"x" => x = Some(entries.number("x")?),
                b"y" => y = Some(entries.number("y")?),
                b"offsetMs" => *offset = entries.lenient_number()?.unwrap_or(f64::NAN),
                b"angle" => channels.angle = entries.optional("angle", "a number", Scalar::number)?,
                b"state" => channels.state = entries.optional("state", "an integer", state)?,
                b"values" => entries.value(ValuesReader(channels))?,
                _ => entries.value(Ignore)?,
            }
        }
        *position = (context.check(required("x", x))?, context.check(required("y", y))?).into();
        Ok(())
    }
}

struct ValuesReader<'a>(&'a mut Channels);

impl<'de> Reader<'de> for ValuesReader<'_> {
    type Output = ();

    fn scalar(self, value: Scalar) -> Result<(), MessageError> {
        if matches!(value, Scalar::Null) { Ok(()) } else { Err(wrong_type("values", "a list of numbers")) }
    }

    fn list<A: SeqAccess<'de>>(self, context: Context, mut list: A) -> Result<(), A::Error> {
        let (mut values, mut count) = ([0.0; Channels::MAX_VALUES], 0);
        while let Some(value) = list.next_element_seed(context.seed(ScalarReader))? {
            let value = context.check(number("values", &value))?;
            if let Some(slot) = values.get_mut(count) {
                *slot = value;
            }
            count += 1;
        }
        context.check(Channels::check_value_count(count).and_then(|()| self.0.set_values(&values[..count])))
    }
}
