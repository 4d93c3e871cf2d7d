//! What one line of a trace says.

use anyhow::bail;
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;
use sync_core::{Limits, Message};

use crate::lines::{self, Id};

pub(super) enum Entry {
    Message(Message),
    Frame,
    Join(Id),
    Leave(Id),
    Cue(Cue),
}

#[derive(Deserialize)]
#[serde(expecting = "a cue with `id` and `data`")]
pub(super) struct Cue {
    pub id: Id,
    #[serde(default)]
    pub data: Value,
    pub t: Option<f64>,
}

#[derive(Deserialize)]
struct Line<'a> {
    at: f64,
    #[serde(borrow)]
    message: Option<&'a RawValue>,
    frame: Option<bool>,
    join: Option<Id>,
    leave: Option<Id>,
    cue: Option<Cue>,
}

/// Returns the line's time, and what happens then.
pub(super) fn parse(line: &[u8], limits: &Limits) -> anyhow::Result<(f64, Entry)> {
    let Line { at, message, frame, join, leave, cue } = lines::parse(line)?;
    let entry = match (message, frame.unwrap_or(false), join, leave, cue) {
        (Some(json), false, None, None, None) => {
            Entry::Message(Message::from_json_within(json.get(), limits)?)
        }
        (None, true, None, None, None) => Entry::Frame,
        (None, false, Some(id), None, None) => Entry::Join(id),
        (None, false, None, Some(id), None) => Entry::Leave(id),
        (None, false, None, None, Some(cue)) => Entry::Cue(cue),
        _ => bail!("it must have exactly one of `message`, `\"frame\": true`, `join`, `leave` and `cue`"),
    };
    Ok((at, entry))
}
