//! Printing a frame as one line of JSON.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::Value;
use sync_core::{Change, Facing, Frame, MotionState, Sample, SnapReason};

use crate::text;

#[derive(Serialize)]
struct Line<'a> {
    at: f64,
    players: Vec<Row<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    changes: Vec<ChangeRow<'a>>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum ChangeRow<'a> {
    Joined { id: &'a str },
    Left { id: &'a str },
    Cue { id: &'a str, data: &'a Value },
}

#[derive(Serialize)]
struct Row<'a> {
    id: &'a str,
    x: f64,
    y: f64,
    vx: f64,
    vy: f64,
    moving: bool,
    snapped: bool,
    facing: Facing,
    motion_state: MotionState,
    #[serde(skip_serializing_if = "Option::is_none")]
    snap_reason: Option<SnapReason>,
    #[serde(skip_serializing_if = "Option::is_none")]
    angle: Option<f64>,
    #[serde(skip_serializing_if = "<[f64]>::is_empty")]
    values: &'a [f64],
    #[serde(skip_serializing_if = "Option::is_none")]
    state: Option<i64>,
}

impl<'a> From<Sample<'a>> for Row<'a> {
    fn from(sample: Sample<'a>) -> Self {
        Self {
            id: sample.id,
            x: sample.position.x,
            y: sample.position.y,
            vx: sample.velocity.x,
            vy: sample.velocity.y,
            moving: sample.moving,
            snapped: sample.snapped.is_some(),
            facing: sample.facing,
            motion_state: sample.motion_state,
            snap_reason: sample.snapped,
            angle: sample.angle,
            values: sample.values,
            state: sample.state,
        }
    }
}

pub(super) fn write_frame(out: &mut impl Write, at: f64, frame: &Frame<Value>) -> io::Result<()> {
    let changes = frame.changes().filter_map(|change| match change {
        Change::Joined { id } => Some(ChangeRow::Joined { id }),
        Change::Left { id } => Some(ChangeRow::Left { id }),
        Change::Cue { id, cue } => Some(ChangeRow::Cue { id, data: cue }),
        _ => None,
    });
    let players = frame.samples().map(Row::from).collect();
    text::write_json(out, &Line { at, players, changes: changes.collect() })
}
