//! `Emitter`, for `../src/emitter.ts`.

use sync_core::{Emitter, EmitterConfig, LocalTime, Pacing, Point, Version};
use wasm_bindgen::prelude::*;

use crate::error::MotionSyncError;
use crate::pose::{read_pose, take};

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

    pub fn record(&mut self, mut pose: &[f64], now: f64) -> Result<(), MotionSyncError> {
        Ok(self.emitter.record(read_pose(&mut pose)?, LocalTime::from_millis(now))?)
    }

    pub fn teleport(&mut self, mut pose: &[f64], now: f64) -> Result<(), MotionSyncError> {
        Ok(self.emitter.teleport(read_pose(&mut pose)?, LocalTime::from_millis(now))?)
    }

    pub fn plan(&mut self, mut points: &[f64], now: f64) -> Result<(), MotionSyncError> {
        let mut path = Vec::new();
        while !points.is_empty() {
            let [offset] = take(&mut points)?;
            path.push(Point::new(offset, read_pose(&mut points)?));
        }
        Ok(self.emitter.plan(path, LocalTime::from_millis(now))?)
    }

    /// Gives the first of what `poll` then goes on to give.
    pub fn flush(&mut self, now: f64) -> Option<Vec<u8>> {
        self.emitter.flush(LocalTime::from_millis(now)).next().map(|movement| movement.to_msgpack())
    }

    /// The next movement that is due, as MessagePack.
    pub fn poll(&mut self, now: f64) -> Option<Vec<u8>> {
        self.emitter.poll(LocalTime::from_millis(now)).next().map(|movement| movement.to_msgpack())
    }
}
