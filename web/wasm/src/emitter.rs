//! `Emitter`, for `../src/emitter.ts`.

use sync_core::{Emitter, EmitterConfig, LocalTime, MessageError, Pacing, Point, Pose, Version};
use wasm_bindgen::prelude::*;

use crate::error::MotionSyncError;

#[wasm_bindgen]
#[derive(Default)]
pub struct Sender {
    emitter: Emitter,
}

#[wasm_bindgen]
impl Sender {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    #[expect(clippy::too_many_arguments, reason = "an object would need a reader in WebAssembly")]
    pub fn set_config(
        &mut self,
        send_hz: Option<f64>,
        pacing: Option<String>,
        tolerance: Option<f64>,
        angle_tolerance: Option<f64>,
        value_tolerance: Option<f64>,
        plan_tolerance: Option<f64>,
        is_v1: bool,
    ) -> Result<(), MotionSyncError> {
        let mut config = EmitterConfig::builder().version(if is_v1 { Version::V1 } else { Version::V2 });
        config = send_hz.into_iter().fold(config, |config, value| config.send_hz(value));
        let pacing = pacing.map(|name| if name == "steady" { Pacing::Steady } else { Pacing::Forecast });
        config = pacing.into_iter().fold(config, |config, value| config.pacing(value));
        config = tolerance.into_iter().fold(config, |config, value| config.tolerance(value));
        config = angle_tolerance.into_iter().fold(config, |config, value| config.angle_tolerance(value));
        config = value_tolerance.into_iter().fold(config, |config, value| config.value_tolerance(value));
        config = plan_tolerance.into_iter().fold(config, |config, value| config.plan_tolerance(value));
        self.emitter.set_config(config.build()?);
        Ok(())
    }

    pub fn record(&mut self, point: &[f64], now: f64) -> Result<(), MotionSyncError> {
        Ok(self.emitter.record(*read_point(&mut &*point)?.pose(), LocalTime::from_millis(now))?)
    }

    pub fn teleport(&mut self, point: &[f64], now: f64) -> Result<(), MotionSyncError> {
        Ok(self.emitter.teleport(*read_point(&mut &*point)?.pose(), LocalTime::from_millis(now))?)
    }

    pub fn plan(&mut self, mut points: &[f64], now: f64) -> Result<(), MotionSyncError> {
        let mut path = Vec::new();
        while !points.is_empty() {
            path.push(read_point(&mut points)?);
        }
        Ok(self.emitter.plan(path, LocalTime::from_millis(now))?)
    }

    /// The next movement that is due, as MessagePack.
    pub fn poll(&mut self, now: f64) -> Option<Vec<u8>> {
        self.emitter.poll(LocalTime::from_millis(now)).next().map(|movement| movement.to_msgpack())
    }
}

/// Takes the offset, x, y, the angle, the state, how many values follow, and those. NaN is absent.
fn read_point(numbers: &mut &[f64]) -> Result<Point, MessageError> {
    let missing = || MessageError::MissingField { field: "values" };
    let (&[offset, x, y, angle, state, count], rest) = numbers.split_first_chunk().ok_or_else(missing)?;
    let (values, rest) = rest.split_at_checked(count as usize).ok_or_else(missing)?;
    *numbers = rest;
    let mut pose = Pose::new(x, y).with_values(values)?;
    if !angle.is_nan() {
        pose = pose.with_angle(angle);
    }
    if !state.is_nan() {
        pose = pose.with_state(state as i64);
    }
    Ok(Point::new(offset, pose))
}
