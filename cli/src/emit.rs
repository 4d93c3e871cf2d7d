//! `motionsync emit`: poses in, the messages of a trace out, all in virtual time.

use std::collections::HashMap;
use std::path::PathBuf;

use anyhow::ensure;
use serde::{Deserialize, Serialize};
use sync_core::{Emitter, EmitterConfig, EmitterConfigBuilder, LocalTime, Message, Pacing, Pose};

use crate::lines::{self, Id, Lines};
use crate::text;

/// A receiver with the default limits takes no more than these. They also bound the memory.
const MAX_PLAYERS: usize = 65_536;
const MAX_ID_BYTES: usize = 128;
const MAX_SAFE_INTEGER: f64 = 9_007_199_254_740_991.0;

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
#[command(
    after_help = "Each line is {\"at\": MS, \"id\": ID, \"pose\": {\"x\": X, \"y\": Y}}, and may have \
    \"teleport\": true. A pose may have \"angle\", \"values\" and \"state\". \
    A bad line is reported on standard error and skipped."
)]
pub(crate) struct Args {
    /// The poses [default: standard input]
    file: Option<PathBuf>,
    /// Messages a second while a player moves, from 1 to 240 [default: 10]
    #[arg(long, value_name = "HZ", value_parser = checked(EmitterConfigBuilder::send_hz))]
    send_hz: Option<f64>,
    /// Whether to send as soon as a forecast fails, or at a steady rate
    #[arg(long, ignore_case = true, default_value = "forecast")]
    pacing: PacingName,
    /// How far the path that is sent may be from the poses [default: 0.25]
    #[arg(long, value_name = "PX", value_parser = checked(EmitterConfigBuilder::tolerance))]
    tolerance: Option<f64>,
    /// The same for the angle [default: 0.02]
    #[arg(long, value_name = "RADIANS", value_parser = checked(EmitterConfigBuilder::angle_tolerance))]
    angle_tolerance: Option<f64>,
    /// The same for each of the values [default: 0.01]
    #[arg(long, value_name = "AMOUNT", value_parser = checked(EmitterConfigBuilder::value_tolerance))]
    value_tolerance: Option<f64>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub(crate) enum PacingName {
    Forecast,
    Steady,
}

impl From<PacingName> for Pacing {
    fn from(name: PacingName) -> Self {
        match name {
            PacingName::Forecast => Self::Forecast,
            PacingName::Steady => Self::Steady,
        }
    }
}

/// Parses a number, and checks it against the range of its setting.
fn checked(
    set: fn(EmitterConfigBuilder, f64) -> EmitterConfigBuilder,
) -> impl Fn(&str) -> anyhow::Result<f64> + Clone {
    move |text| {
        let number = text.parse()?;
        set(EmitterConfig::builder(), number).build()?;
        Ok(number)
    }
}

impl Args {
    fn config(&self) -> anyhow::Result<EmitterConfig> {
        let mut builder = EmitterConfig::builder();
        builder = self.send_hz.into_iter().fold(builder, EmitterConfigBuilder::send_hz);
        builder = self.tolerance.into_iter().fold(builder, EmitterConfigBuilder::tolerance);
        builder = self.angle_tolerance.into_iter().fold(builder, EmitterConfigBuilder::angle_tolerance);
        builder = self.value_tolerance.into_iter().fold(builder, EmitterConfigBuilder::value_tolerance);
        Ok(builder.pacing(self.pacing.into()).build()?)
    }
}

#[derive(Deserialize)]
struct InputLine {
    at: f64,
    id: Id,
    pose: PoseFields,
    teleport: Option<bool>,
}

#[derive(Deserialize)]
#[serde(expecting = "a pose with `x` and `y`")]
struct PoseFields {
    x: f64,
    y: f64,
    angle: Option<f64>,
    values: Option<Vec<f64>>,
    state: Option<f64>,
}

impl PoseFields {
    fn to_pose(&self) -> anyhow::Result<Pose> {
        let pose = self.angle.into_iter().fold(Pose::new(self.x, self.y), Pose::with_angle);
        // Many programs write every number with a decimal point.
        let is_integer = |state: f64| state.fract() == 0.0 && state.abs() <= MAX_SAFE_INTEGER;
        ensure!(self.state.is_none_or(is_integer), "`state` must be an integer of at most 53 bits");
        let pose = self.state.into_iter().fold(pose, |pose, state| pose.with_state(state as i64));
        Ok(pose.with_values(self.values.as_deref().unwrap_or_default())?)
    }
}

#[derive(Serialize)]
struct OutputLine {
    at: f64,
    message: Message,
}

pub(crate) fn run(args: &Args) -> anyhow::Result<()> {
    let (config, mut emitters) = (args.config()?, HashMap::new());
    let mut lines = Lines::open(args.file.as_deref())?;
    lines.for_each(|line, out| {
        let InputLine { at, id: Id(id), pose, teleport } = lines::parse(line)?;
        let (pose, now) = (pose.to_pose()?, LocalTime::from_millis(at));
        ensure!(id.len() <= MAX_ID_BYTES, "`id` is longer than the limit of {MAX_ID_BYTES} bytes");
        let has_space = emitters.len() < MAX_PLAYERS || emitters.contains_key(&id);
        ensure!(has_space, "there are already {MAX_PLAYERS} players, which is the limit");
        let emitter = emitters.entry(id.clone()).or_insert_with(|| Emitter::new(config.clone()));
        if teleport == Some(true) { emitter.teleport(pose, now) } else { emitter.record(pose, now) }?;
        for movement in emitter.poll(now) {
            text::write_json(out, &OutputLine { at, message: Message::new(&id, movement) })?;
        }
        Ok(())
    })?;
    if emitters.is_empty() {
        text::warn(format_args!("warning: {} has no pose line, so nothing was sent", lines.name));
    }
    Ok(())
}
