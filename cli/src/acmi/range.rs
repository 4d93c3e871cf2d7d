//! `motionsync acmi range`.

use std::io::{self, BufWriter, Write};

use anyhow::ensure;
use serde::Serialize;
use sync_core::DataTime;
use sync_core::acmi::{Frame, Object, Playback};

use super::file::FileArgs;
use super::resample::Resampler;
use super::values::{self, Units};
use super::virtual_time;
use crate::text;

#[derive(clap::Args)]
#[command(after_help = "A time at which either object has no position gives no line.")]
pub(crate) struct Args {
    #[command(flatten)]
    file: FileArgs,
    /// The object to measure from: its id, or its name as `acmi events` gives it
    from: String,
    /// The object to measure to
    to: String,
    /// A time in seconds. Repeat it for more
    #[arg(long, value_name = "S", allow_negative_numbers = true, value_parser = values::time)]
    at: Vec<DataTime>,
    /// Without --at, measure this often through the whole recording
    #[arg(long, value_name = "S", default_value = "1", conflicts_with = "at", value_parser = values::span)]
    every: f64,
    /// The units of range, altitude difference and closure
    #[arg(long, value_enum, default_value_t)]
    units: Units,
}

#[derive(Serialize)]
struct Line {
    at: f64,
    range: f64,
    bearing: f64,
    altitude_difference: f64,
    closure: f64,
}

/// An object as the user names it.
struct Wanted<'a> {
    id: Option<u64>,
    name: &'a str,
}

impl Wanted<'_> {
    fn has_name(&self, object: &Object) -> bool {
        object.name().eq_ignore_ascii_case(self.name.trim())
    }

    fn matches(&self, object: &Object) -> bool {
        self.id == Some(object.id) || self.has_name(object)
    }

    /// An id comes first, because a name such as `F16` is also hexadecimal.
    fn find<'a>(&self, frame: Frame<'a>) -> anyhow::Result<Option<&'a Object>> {
        if let Some(object) = frame.objects().iter().find(|object| self.id == Some(object.id)) {
            return Ok(Some(object));
        }
        let mut named = frame.objects().iter().filter(|object| self.has_name(object));
        let first = named.next();
        if let Some((first, second)) = first.zip(named.next()) {
            let (name, first, second) = (self.name, first.id, second.id);
            anyhow::bail!("several objects are named {name:?}: give an id, such as {first:x} or {second:x}");
        }
        Ok(first)
    }
}

pub(super) fn run(args: &Args) -> anyhow::Result<()> {
    let (timeline, mut out) = (args.file.open()?, BufWriter::new(io::stdout().lock()));
    let [from, to] = [&args.from, &args.to].map(|name| Wanted { id: values::id(name).ok(), name });
    let (units, mut lines) = (args.units.get(), 0_u64);
    let mut print = |playback: &Playback| {
        let frame = playback.frame();
        let Some((from, to)) = from.find(frame)?.zip(to.find(frame)?) else { return Ok(()) };
        let Some(found) = playback.timeline().separation(from, to, frame.at())? else { return Ok(()) };
        let round = |number: f64| (number * 1e4).round() / 1e4 + 0.0;
        let line = Line {
            at: frame.at().as_secs(),
            range: round(units.distance(found.range)),
            bearing: round(found.bearing) % 360.0,
            altitude_difference: round(units.altitude(found.altitude_difference)),
            closure: round(units.speed(found.closure)),
        };
        lines += 1;
        anyhow::Ok(text::write_json(&mut out, &line)?)
    };
    if args.at.is_empty() {
        let span = timeline.start()..=timeline.end();
        let resampler = Resampler::new(timeline, span, |object| from.matches(object) || to.matches(object))?;
        resampler.for_each(args.every, |_, playback| print(playback))?;
    } else {
        let mut playback = Playback::new(timeline);
        for &at in &args.at {
            values::warn_if_outside(at, playback.timeline());
            virtual_time::fail_on_warning(playback.seek(at))?;
            print(&playback)?;
        }
    }
    let when = if args.at.is_empty() { "the same time" } else { "that time" };
    ensure!(lines > 0, "no two objects {:?} and {:?} have a position at {when}", args.from, args.to);
    Ok(out.flush()?)
}
