//! Encodes a message as JSON, MessagePack or any other serde format.

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use super::{Forecast, Message, Movement, Point, Timing};

/// A number that is written in the shortest form that reads back as the same number.
struct Number(f64);

impl Serialize for Number {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            // JavaScript decoders refuse a 64-bit integer or make a BigInt of it.
            whole if f64::from(whole as i32) == whole => serializer.serialize_i32(whole as i32),
            // As text, an `f32` is printed with too few digits to read back as this `f64`.
            short if !serializer.is_human_readable() && f64::from(short as f32) == short => {
                serializer.serialize_f32(short as f32)
            }
            other => serializer.serialize_f64(other),
        }
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct EncodedMessage<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    momo_id: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    game: Option<&'a str>,
    move_list: Vec<EncodedPoint>,
    #[serde(skip_serializing_if = "Option::is_none")]
    move_info: Option<EncodedInfo>,
    #[serde(skip_serializing_if = "Option::is_none")]
    t: Option<Number>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct EncodedPoint {
    x: Number,
    y: Number,
    #[serde(skip_serializing_if = "Option::is_none")]
    offset_ms: Option<Number>,
    #[serde(skip_serializing_if = "Option::is_none")]
    angle: Option<Number>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    values: Vec<Number>,
    #[serde(skip_serializing_if = "Option::is_none")]
    state: Option<i64>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct EncodedInfo {
    version: u8,
    seq: u32,
    duration_ms: Number,
    #[serde(skip_serializing_if = "Option::is_none")]
    planned: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    teleports: Option<u32>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    history: Vec<EncodedPoint>,
    #[serde(skip_serializing_if = "Option::is_none")]
    forecast: Option<EncodedForecast>,
}

/// A number that is 0 is left out.
struct EncodedForecast(Forecast);

impl Serialize for EncodedForecast {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Forecast { duration, delay, velocity, acceleration, channel_rates: (angle_rate, value_rates) } =
            self.0;
        let keys = ["durationMs", "delayMs", "vx", "vy", "ax", "ay", "angleRate"];
        let numbers = [duration, delay, velocity.x, velocity.y, acceleration.x, acceleration.y, angle_rate];
        let mut entries = keys.into_iter().zip(numbers).filter(|&(_, number)| number != 0.0);
        let last_rate = value_rates.iter().rposition(|&rate| rate != 0.0);
        let mut map =
            serializer.serialize_map(Some(entries.clone().count() + usize::from(last_rate.is_some())))?;
        entries.try_for_each(|(key, number)| map.serialize_entry(key, &Number(number)))?;
        if let Some(last) = last_rate {
            map.serialize_entry("valueRates", &value_rates.map(Number)[..=last])?;
        }
        map.end()
    }
}

impl<'a> From<&'a Movement> for EncodedMessage<'a> {
    fn from(movement: &Movement) -> Self {
        let encode = |point: &Point, timing: Timing| EncodedPoint {
            x: Number(point.pose.position.x),
            y: Number(point.pose.position.y),
            // Offsets that we computed are left out, or a receiver would take them for the sender's.
            offset_ms: (timing == Timing::Given).then_some(Number(point.offset)),
            angle: point.pose.angle().map(Number),
            values: point.pose.values().iter().copied().map(Number).collect(),
            state: point.pose.state(),
        };
        let move_list = movement.points.iter().map(|point| encode(point, movement.timing));
        let move_info = movement.seq.map(|seq| EncodedInfo {
            version: 2,
            seq,
            duration_ms: Number(movement.duration),
            planned: movement.planned,
            teleports: Some(movement.teleports).filter(|&count| count > 0),
            history: movement.history.iter().map(|point| encode(point, Timing::Given)).collect(),
            forecast: movement.forecast.as_deref().copied().map(EncodedForecast),
        });
        let t = movement.t.map(|t| Number(t.as_millis()));
        Self { momo_id: None, game: None, move_list: move_list.collect(), move_info, t }
    }
}

impl<'a> From<&'a Message> for EncodedMessage<'a> {
    fn from(message: &'a Message) -> Self {
        Self { momo_id: Some(message.id()), game: message.game(), ..message.movement().into() }
    }
}

macro_rules! encodable {
    ($name:ident) => {
        impl $name {
            /// Encodes as JSON.
            #[cfg(feature = "json")]
            pub fn to_json(&self) -> String {
                serde_json::to_string(self).expect("strings and numbers always encode")
            }

            /// Encodes as a MessagePack map.
            pub fn to_msgpack(&self) -> Vec<u8> {
                rmp_serde::to_vec_named(self).expect("strings and numbers always encode")
            }
        }

        /// The format must write the names of fields: with rmp-serde, use `to_vec_named`.
        impl Serialize for $name {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                EncodedMessage::from(self).serialize(serializer)
            }
        }
    };
}

encodable!(Message);
encodable!(Movement);
