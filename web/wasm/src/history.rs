//! `PoseHistory`, for `../src/history.ts`.

use sync_core::{DataTime, LocalTime, Movement, PoseHistory};
use wasm_bindgen::prelude::*;

use crate::error::MotionSyncError;
use crate::pose::{read_pose, write_pose};

#[wasm_bindgen]
pub struct History(PoseHistory);

#[wasm_bindgen]
impl History {
    #[wasm_bindgen(constructor)]
    pub fn new(max_rewind_ms: Option<f64>) -> Result<Self, MotionSyncError> {
        Ok(Self(max_rewind_ms.map(PoseHistory::new).transpose()?.unwrap_or_default()))
    }

    pub fn record(&mut self, mut pose: &[f64], is_teleport: bool, now: f64) -> Result<(), MotionSyncError> {
        let (pose, now) = (read_pose(&mut pose)?, LocalTime::from_millis(now));
        Ok(if is_teleport { self.0.teleport(pose, now) } else { self.0.record(pose, now) }?)
    }

    pub fn record_movement(&mut self, msgpack: &[u8], now: f64) -> Result<(), MotionSyncError> {
        Ok(self.0.record_movement(&Movement::from_msgpack(msgpack)?, LocalTime::from_millis(now))?)
    }

    pub fn at(&self, t: f64, now: f64) -> Vec<f64> {
        self.0.at(DataTime::from_millis(t), LocalTime::from_millis(now)).map(write_pose).unwrap_or_default()
    }
}
