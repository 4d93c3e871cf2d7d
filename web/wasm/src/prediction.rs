//! `Predictor` and `Authority`, for `../src/prediction/`. States and inputs stay JavaScript objects.

use sync_core::prediction::{Authority, Payload, PredictionConfig, PredictionError, Predictor, Step, Tick};
use sync_core::{EmitterConfig, LocalTime, Pose};
use wasm_bindgen::prelude::*;

use crate::error::MotionSyncError;
use crate::pose::{read_pose, write_pose};

// None of these throws, except with the text that `catch` turns into an error.
#[wasm_bindgen(raw_module = "../prediction/host.js")]
extern "C" {
    fn step(
        state: &JsValue,
        input: &JsValue,
        dt: f64,
        replay: bool,
        neutral: bool,
        time: Option<f64>,
    ) -> bool;
    fn pose(state: &JsValue) -> Vec<f64>;
    fn sample() -> JsValue;
    fn neutral() -> JsValue;
    #[wasm_bindgen(catch)]
    fn pack(value: &JsValue, is_input: bool) -> Result<Vec<u8>, JsValue>;
    #[wasm_bindgen(catch)]
    fn unpack(bytes: &[u8], is_input: bool) -> Result<JsValue, JsValue>;
}

#[derive(Clone)]
struct Object<const IS_INPUT: bool>(JsValue);

impl<const IS_INPUT: bool> Payload for Object<IS_INPUT> {
    fn pack(&self) -> Result<Vec<u8>, String> {
        pack(&self.0, IS_INPUT).map_err(|text| text.as_string().unwrap_or_default())
    }

    fn unpack(bytes: &[u8]) -> Result<Self, String> {
        unpack(bytes, IS_INPUT).map(Self).map_err(|text| text.as_string().unwrap_or_default())
    }
}

impl Default for Object<true> {
    fn default() -> Self {
        Self(neutral())
    }
}

struct Host;

impl Step for Host {
    type State = Object<false>;
    type Input = Object<true>;

    fn step(&mut self, state: &mut Self::State, input: &Self::Input, tick: &mut Tick) {
        let time = tick.server_time().map(LocalTime::as_millis);
        if step(&state.0, &input.0, tick.dt_secs(), tick.is_replay(), tick.is_neutral(), time) {
            tick.teleport();
        }
    }

    /// The core refuses the stand-in for a pose that cannot be read.
    fn pose(state: &Self::State) -> Pose {
        read_pose(&mut &pose(&state.0)[..]).unwrap_or(Pose::new(f64::NAN, f64::NAN))
    }
}

impl From<PredictionError> for MotionSyncError {
    fn from(error: PredictionError) -> Self {
        let code = match error {
            PredictionError::TooManyBytes { .. } => "TOO_MANY_BYTES",
            PredictionError::Flooding { .. } => "FLOODING",
            PredictionError::BadInput { .. } => "BAD_INPUT",
            PredictionError::BadState { .. } | PredictionError::BadPose(_) => "BAD_STATE",
            PredictionError::StepRate { .. } => "BAD_CONFIG",
            _ => "MALFORMED",
        };
        Self::of(code, &error)
    }
}

#[wasm_bindgen]
pub struct Timing(PredictionConfig);

#[wasm_bindgen]
impl Timing {
    #[wasm_bindgen(constructor)]
    pub fn new(
        step_hz: Option<u32>,
        state_hz: Option<f64>,
        max_credit_ms: Option<f64>,
        correction_ms: Option<f64>,
    ) -> Result<Self, MotionSyncError> {
        let mut config = PredictionConfig::builder();
        config = step_hz.into_iter().fold(config, |config, value| config.step_hz(value));
        config = state_hz.into_iter().fold(config, |config, value| config.state_hz(value));
        config = max_credit_ms.into_iter().fold(config, |config, value| config.max_credit_ms(value));
        config = correction_ms.into_iter().fold(config, |config, value| config.correction_ms(value));
        Ok(Self(config.build()?))
    }
}

#[wasm_bindgen]
pub struct ClientSide(Predictor<Host>);

#[wasm_bindgen]
impl ClientSide {
    #[wasm_bindgen(constructor)]
    pub fn new(state: JsValue, timing: Timing) -> Self {
        Self(Predictor::new(Object(state), timing.0))
    }

    pub fn receive(&mut self, packet: &[u8]) -> Result<(), MotionSyncError> {
        Ok(self.0.receive(packet)?)
    }

    pub fn advance(&mut self, now: f64) -> Result<Vec<f64>, MotionSyncError> {
        let pose = self.0.advance(&mut Host, LocalTime::from_millis(now), || Object(sample()))?;
        Ok(write_pose(pose))
    }

    pub fn poll(&mut self) -> Option<Vec<u8>> {
        self.0.poll()
    }

    pub fn state(&self) -> JsValue {
        self.0.state().0.clone()
    }

    pub fn server_state(&self) -> JsValue {
        self.0.server_state().map_or(JsValue::UNDEFINED, |state| state.0.clone())
    }

    pub fn take_warning(&mut self) -> Option<String> {
        self.0.take_warning().map(|warning| warning.to_string())
    }

    pub fn stats(&self) -> Vec<f64> {
        let stats = self.0.stats();
        let counts = [stats.corrections, stats.replayed_steps, stats.pending_inputs as u64];
        [&counts.map(|count| count as f64)[..], &[stats.error, stats.is_waiting.into()]].concat()
    }
}

#[wasm_bindgen]
pub struct ServerSide(Authority<Host>);

#[wasm_bindgen]
impl ServerSide {
    #[wasm_bindgen(constructor)]
    pub fn new(
        state: JsValue,
        timing: Timing,
        send_hz: Option<f64>,
        tolerance: Option<f64>,
    ) -> Result<Self, MotionSyncError> {
        let mut config = EmitterConfig::builder();
        config = send_hz.into_iter().fold(config, |config, value| config.send_hz(value));
        config = tolerance.into_iter().fold(config, |config, value| config.tolerance(value));
        let mut authority = Authority::new(Object(state), timing.0);
        authority.set_emitter_config(config.build()?);
        Ok(Self(authority))
    }

    pub fn receive(&mut self, packet: &[u8]) -> Result<(), MotionSyncError> {
        Ok(self.0.receive(packet)?)
    }

    pub fn advance(&mut self, now: f64) -> Result<(), MotionSyncError> {
        Ok(self.0.advance(&mut Host, LocalTime::from_millis(now))?)
    }

    pub fn poll(&mut self) -> Option<Vec<u8>> {
        self.0.poll()
    }

    /// The next movement that is due, as MessagePack.
    pub fn movement(&mut self) -> Option<Vec<u8>> {
        self.0.movements().next().map(|movement| movement.to_msgpack())
    }

    /// JavaScript has already changed the object.
    pub fn edit(&mut self) {
        self.0.edit(|_| ());
    }

    pub fn teleport(&mut self) {
        self.0.teleport(|_| ());
    }

    pub fn stop(&mut self) {
        self.0.stop();
    }

    pub fn resume(&mut self) {
        self.0.resume();
    }

    pub fn stats(&self) -> Vec<f64> {
        let stats = self.0.stats();
        [stats.inputs_run, stats.inputs_dropped, stats.neutral_steps, stats.backlog as u64]
            .map(|count| count as f64)
            .into()
    }
}
