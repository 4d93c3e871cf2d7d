//! Messages of every kind, from the usual to the absurd.

use proptest::array::uniform;
use proptest::collection::vec;
use proptest::option;
use proptest::prelude::*;
use serde_json::json;
use sync_core::*;

pub fn coordinate() -> impl Strategy<Value = f64> {
    prop_oneof![6 => -300.0..300.0, 3 => (-3..3).prop_map(|cell| f64::from(cell) * 20.0), 1 => -1e9..1e9]
}

pub fn pose() -> impl Strategy<Value = Pose> {
    let channels = option::weighted(0.2, (-10.0..10.0, vec(coordinate(), 0..=8), any::<i64>()));
    (coordinate(), coordinate(), channels).prop_map(|(x, y, channels)| match channels {
        Some((angle, values, state)) => {
            Pose::new(x, y).with_angle(angle).with_state(state).with_values(&values).unwrap()
        }
        None => Pose::new(x, y),
    })
}

pub fn span() -> impl Strategy<Value = f64> {
    prop_oneof![4 => Just(0.0), 8 => Just(50.0), 8 => 0.0..400.0, 1 => 0.0..60_000.0, 1 => 0.0..1e-9, 1 => Just(1e-300), 1 => -50.0..0.0]
}

type Forecast = ([f64; 2], [f64; 5], Vec<(f64, f64)>);

/// A movement but for its `seq` and `t`, which depend on those before it.
#[derive(Clone, Debug)]
pub struct Shape {
    legs: Vec<(f64, Pose)>,
    duration: f64,
    version: Version,
    planned: Option<bool>,
    pub teleports: u32,
    /// The numbers of a forecast, and the legs of a history.
    forecast: Option<Forecast>,
}

impl Shape {
    pub fn movement(&self, seq: u32, t: Option<f64>) -> Movement {
        if self.version == Version::V1 {
            return Movement::v1(self.legs.iter().map(|leg| leg.1));
        }
        let points = self.legs.iter().scan(0.0, |offset, &(span, pose)| {
            *offset += span;
            Some(Point::new(*offset, pose))
        });
        let movement = Movement::v2(seq, self.duration, points).with_teleports(self.teleports);
        let movement = self.planned.into_iter().fold(movement, Movement::with_planned);
        let movement = t.map(DataTime::from_millis).into_iter().fold(movement, Movement::with_t);
        let Some(([duration, delay], [vx, vy, ax, ay, turn], legs)) = &self.forecast else { return movement };
        let mut history = Vec::from_iter(legs.iter().scan(0.0, |offset, &(span, x)| {
            *offset -= span;
            Some(json!({"x": x, "y": 0, "offsetMs": *offset}))
        }));
        history.reverse();
        let mut with_forecast = json!(movement);
        with_forecast["moveInfo"]["history"] = history.into();
        with_forecast["moveInfo"]["forecast"] = json!({"durationMs": duration, "delayMs": delay, "vx": vx, "vy": vy, "ax": ax, "ay": ay, "angleRate": turn});
        serde_json::from_value(with_forecast).unwrap_or(movement)
    }
}

pub fn shape() -> impl Strategy<Value = Shape> {
    let version = prop_oneof![3 => Just(Version::V2), 1 => Just(Version::V1)];
    let teleports = prop_oneof![15 => Just(0), 1 => any::<u32>()];
    let forecast = option::weighted(
        0.3,
        (uniform(0.0..3000.0), uniform(coordinate()), vec((span(), coordinate()), 0..3)),
    );
    (vec((span(), pose()), 0..5), span(), version, any::<Option<bool>>(), teleports, forecast).prop_map(
        |(legs, duration, version, planned, teleports, forecast)| Shape {
            legs,
            duration: duration.abs(),
            version,
            planned,
            teleports,
            forecast,
        },
    )
}

pub fn movement() -> impl Strategy<Value = Movement> {
    (shape(), any::<u32>(), option::of(-2e12..2e12)).prop_map(|(shape, seq, t)| shape.movement(seq, t))
}
