//! Errors as JavaScript sees them: a code, and the text that names the cause.

use std::fmt::Display;

use sync_core::{ConfigError, IngestError, MessageError};
use wasm_bindgen::prelude::*;

#[wasm_bindgen(raw_module = "../error.js")]
extern "C" {
    pub type MotionSyncError;

    #[wasm_bindgen(constructor)]
    fn new(code: &str, message: &str) -> MotionSyncError;
    #[wasm_bindgen(method, setter)]
    fn set_index(this: &MotionSyncError, index: usize);
}

// Numbers in errors are printed the way JavaScript prints them: `2500000000`, and not `2.5e9`.
#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_name = String)]
    fn text(number: f64) -> String;
}

impl MotionSyncError {
    #[inline(never)]
    fn out_of_range(code: &str, name: &str, numbers: [f64; 3]) -> Self {
        let [got, min, max] = numbers.map(text);
        Self::of(code, &format_args!("`{name}` is {got}, but must be from {min} to {max}"))
    }

    #[inline(never)]
    pub fn of(code: &str, cause: &dyn Display) -> Self {
        Self::new(code, &cause.to_string())
    }
}

impl From<MessageError> for MotionSyncError {
    fn from(error: MessageError) -> Self {
        let code = match error {
            MessageError::Syntax { .. } => "SYNTAX",
            MessageError::MissingField { .. } => "MISSING_FIELD",
            MessageError::WrongType { .. } => "WRONG_TYPE",
            MessageError::OutOfRange { field, got, limit } => {
                return Self::out_of_range("OUT_OF_RANGE", field, [got, -limit, limit]);
            }
            MessageError::TooManyBytes { .. } => "TOO_MANY_BYTES",
            MessageError::TooManyPoints { .. } => "TOO_MANY_POINTS",
            MessageError::TooManyValues { .. } => "TOO_MANY_VALUES",
            MessageError::BadDuration { got_ms, limit_ms } => {
                return Self::out_of_range("BAD_DURATION", "durationMs", [got_ms, 0.0, limit_ms]);
            }
            MessageError::TooDeep { .. } => "TOO_DEEP",
            MessageError::IdTooLong { .. } => "ID_TOO_LONG",
            _ => "BAD_ARGUMENT",
        };
        Self::of(code, &error)
    }
}

impl From<IngestError> for MotionSyncError {
    fn from(error: IngestError) -> Self {
        let code = match error {
            IngestError::Message(error) => return error.into(),
            IngestError::BadEntity { index, cause, .. } => {
                let error = Self::from(cause);
                error.set_index(index);
                return error;
            }
            IngestError::BadTime { got_ms } => {
                return Self::out_of_range("BAD_TIME", "time", [got_ms, -1e15, 1e15]);
            }
            IngestError::TooManyPlayers { .. } => "TOO_MANY_PLAYERS",
            IngestError::TooManyAnchors { .. } => "TOO_MANY_ANCHORS",
            IngestError::TooManyCues { .. } => "TOO_MANY_CUES",
            _ => "BAD_ARGUMENT",
        };
        Self::of(code, &error)
    }
}

impl From<ConfigError> for MotionSyncError {
    fn from(error: ConfigError) -> Self {
        match error {
            ConfigError::OutOfRange { setting, got, min, max } => {
                Self::out_of_range("BAD_CONFIG", setting, [got, min, max])
            }
            _ => Self::of("BAD_CONFIG", &error),
        }
    }
}
