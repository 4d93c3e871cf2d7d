//! `motionsync acmi sample`.

use std::collections::BTreeMap;
use std::io::{self, BufWriter, Write};

use serde::Serialize;
use sync_core::DataTime;
use sync_core::acmi::{Object, Playback, Speed, Transform};

use super::file::FileArgs;
use super::values::{self, Units};
use super::virtual_time;
use crate::text;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    file: FileArgs,
    /// A time in seconds, as the frame lines give them. Repeat it for more
    #[arg(long, value_name = "S", required = true, allow_negative_numbers = true, value_parser = values::time)]
    at: Vec<DataTime>,
    /// Get there by playing at this speed, from 0.125 to 64, and not by seeking
    #[arg(long, value_name = "N")]
    speed: Option<Speed>,
    /// The units of the altitude
    #[arg(long, value_enum, default_value_t)]
    units: Units,
}

#[derive(Serialize)]
struct Line<'a> {
    at: f64,
    objects: Vec<Row<'a>>,
}

#[derive(Serialize)]
struct Row<'a> {
    id: String,
    life: u64,
    lon: f64,
    lat: f64,
    alt: f64,
    roll: Option<f64>,
    pitch: Option<f64>,
    yaw: Option<f64>,
    u: Option<f64>,
    v: Option<f64>,
    heading: Option<f64>,
    previous_anchor: Option<f64>,
    next_anchor: Option<f64>,
    props: BTreeMap<&'a str, &'a str>,
}

impl<'a> Row<'a> {
    fn of(object: &'a Object, units: Units) -> Option<Self> {
        let Transform { lon, lat, alt, roll, pitch, yaw, u, v, heading, .. } = object.transform?;
        let [previous_anchor, next_anchor] =
            [object.previous_anchor, object.next_anchor].map(|at| at.map(DataTime::as_secs));
        let (id, life, props) = (format!("{:x}", object.id), object.life, object.properties.iter().collect());
        Some(Self {
            id,
            life,
            lon,
            lat,
            alt: units.get().altitude(alt),
            roll,
            pitch,
            yaw,
            u,
            v,
            heading,
            previous_anchor,
            next_anchor,
            props,
        })
    }
}

pub(super) fn run(args: &Args) -> anyhow::Result<()> {
    let (mut playback, mut out) = (Playback::new(args.file.open()?), BufWriter::new(io::stdout().lock()));
    let start = playback.timeline().start();
    for &at in &args.at {
        values::warn_if_outside(at, playback.timeline());
        if args.speed.is_none() || at < playback.frame().at() {
            virtual_time::fail_on_warning(playback.seek(if args.speed.is_none() { at } else { start }))?;
        }
        if let Some(speed) = args.speed {
            virtual_time::play_until(&mut playback, at, speed, |_| Ok(()))?;
        }
        let frame = playback.frame();
        let objects = frame.objects().iter().filter_map(|object| Row::of(object, args.units)).collect();
        text::write_json(&mut out, &Line { at: frame.at().as_secs(), objects })?;
    }
    Ok(out.flush()?)
}
