//! `motionsync acmi export`.

mod clip;
mod filter;
mod table;

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::ops::{ControlFlow, Range, RangeInclusive};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use filter::Filter;
use sync_core::DataTime;
use sync_core::acmi::{Object, Record, Timeline};
use table::{Destination, Layout, Table};

use super::file::FileArgs;
use super::resample::Resampler;
use super::values::{self, Units};
use crate::text;

/// With more columns the table is unusable, and each row would cost as much as the whole file.
const MAX_COLUMNS: usize = 1000;

#[derive(clap::Args)]
#[command(
    after_help = "In CSV, each row is an object that has a position. Text that a spreadsheet would run as a \
    formula gets a ' in front."
)]
pub(crate) struct Args {
    #[command(flatten)]
    file: FileArgs,
    /// Interpolate a row for each object this often, in place of one for each recorded update
    #[arg(long, value_name = "S", value_parser = values::span)]
    every: Option<f64>,
    /// Begin at this time, in seconds
    #[arg(long, value_name = "S", allow_negative_numbers = true, value_parser = values::time)]
    from: Option<DataTime>,
    /// End at this time, in seconds
    #[arg(long, value_name = "S", allow_negative_numbers = true, value_parser = values::time)]
    to: Option<DataTime>,
    /// Only this episode, counted from 1
    #[arg(long, value_name = "N")]
    episode: Option<u64>,
    #[command(flatten)]
    filter: Filter,
    /// The properties to give a column [default: all that the recording has]
    #[arg(long, value_name = "KEY,...", value_delimiter = ',')]
    columns: Option<Vec<String>>,
    /// The units of the altitude
    #[arg(long, value_enum, default_value_t)]
    units: Units,
    /// What to write [default: acmi if --out ends in .acmi, and else csv]
    #[arg(long, value_enum)]
    format: Option<Format>,
    /// Write to a new file, and not to standard output. A name that ends in .zip.acmi gives a zip
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Replace that file if it exists
    #[arg(long, requires = "out")]
    force: bool,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Csv,
    Acmi,
}

/// What to export.
struct Selection<'a> {
    span: RangeInclusive<DataTime>,
    /// The lives of the chosen episode. Its last moment is also the first of the next one.
    lives: Range<u64>,
    filter: &'a Filter,
}

impl<'a> Selection<'a> {
    fn new(args: &'a Args, timeline: &Timeline) -> anyhow::Result<Self> {
        let (start, end, lives) = match args.episode {
            None => (timeline.start(), timeline.end(), 0..u64::MAX),
            Some(number) => {
                let episode =
                    timeline.episodes().find(|episode| episode.number == number).with_context(|| {
                        format!(
                            "there is no episode {number}: they count from 1 to {}",
                            timeline.episodes().len()
                        )
                    })?;
                (episode.start, episode.end, episode.lives)
            }
        };
        let from = args.from.filter(|&from| from > start).unwrap_or(start);
        let to = args.to.filter(|&to| to < end).unwrap_or(end);
        Ok(Self { span: from..=to, lives, filter: &args.filter })
    }

    fn matches(&self, object: &Object) -> bool {
        self.lives.contains(&object.life) && self.filter.matches(object)
    }
}

pub(super) fn run(args: &Args) -> anyhow::Result<()> {
    ensure!(args.from.zip(args.to).is_none_or(|(from, to)| from <= to), "--from is after --to");
    let by_name = if args.out.as_deref().is_some_and(clip::is_acmi) { Format::Acmi } else { Format::Csv };
    match args.format.unwrap_or(by_name) {
        Format::Csv => write_table(args),
        Format::Acmi => write_clip(args),
    }
}

fn create(args: &Args) -> anyhow::Result<Option<(&Path, File)>> {
    let Some(path) = args.out.as_deref() else { return Ok(None) };
    let file = if args.force { File::create(path) } else { File::create_new(path) };
    Ok(Some((path, file.map_err(|error| text::cannot_create(path, &error))?)))
}

fn write_clip(args: &Args) -> anyhow::Result<()> {
    let is_plain = args.every.is_none() && args.columns.is_none() && args.units == Units::Metric;
    ensure!(is_plain, "--every, --columns and --units are for CSV: an ACMI clip keeps the data as recorded");
    clip::check_destination(args.out.as_deref())?;
    let timeline = args.file.open()?;
    let selection = Selection::new(args, &timeline)?;
    let [start, end] = [timeline.start(), timeline.end()].map(DataTime::as_secs);
    ensure!(
        !selection.span.is_empty(),
        "nothing is in that span: the recording runs from {start} to {end} s"
    );
    let write =
        |out: &mut dyn Write| timeline.write_clip(selection.span.clone(), |it| selection.matches(it), out);
    if clip::save(create(args)?, write).context("cannot write the clip")? == 0 {
        text::warn("warning: no object matches, so the clip has none");
    }
    Ok(())
}

fn write_table(args: &Args) -> anyhow::Result<()> {
    let timeline = args.file.open()?;
    let selection = Selection::new(args, &timeline)?;
    let properties = columns(&timeline, args.columns.as_deref())?;
    let layout = Layout { properties, episodes: timeline.episodes().len(), units: args.units.get() };
    let mut table = match create(args)? {
        Some((_, mut file)) => {
            file.write_all("\u{feff}".as_bytes())?;
            Table::new(Box::new(file), layout, Destination::Program)?
        }
        None if io::stdout().is_terminal() => {
            Table::new(Box::new(io::stdout()), layout, Destination::Terminal)?
        }
        None => Table::new(Box::new(io::stdout()), layout, Destination::Program)?,
    };
    match args.every {
        Some(every) => {
            let resampler = Resampler::new(timeline, selection.span.clone(), |it| selection.matches(it))?;
            resampler.for_each(every, |at, playback| {
                let mut objects = playback.frame().objects().iter().filter(|it| selection.matches(it));
                Ok(objects.try_for_each(|object| table.add(at, object, playback.timeline()))?)
            })?;
        }
        None => {
            let mut outcome = Ok(());
            timeline.for_each_update(selection.span.clone(), |at, object| {
                if selection.matches(object) {
                    outcome = table.add(at, object, &timeline);
                }
                if outcome.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
            })?;
            outcome?;
        }
    }
    if table.finish().context("cannot write the table")? == 0 {
        text::warn("warning: no object matches, so the table has no rows");
    }
    Ok(())
}

/// Returns the wanted property names, spelled as in the recording.
fn columns(timeline: &Timeline, wanted: Option<&[String]>) -> anyhow::Result<Vec<String>> {
    let mut keys = BTreeSet::<String>::new();
    timeline.for_each_record(|record| {
        if let Record::Set(1.., key, _) = record
            && !keys.contains(key)
            && wanted.is_none_or(|wanted| wanted.iter().any(|name| name.trim().eq_ignore_ascii_case(key)))
        {
            keys.insert(key.to_owned());
        }
        if keys.len() > MAX_COLUMNS { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    })?;
    ensure!(keys.len() <= MAX_COLUMNS, "it has over {MAX_COLUMNS} properties: choose some with --columns");
    let Some(wanted) = wanted else { return Ok(keys.into_iter().collect()) };
    let spelled = |name: &str| {
        let key = keys.get(name).or_else(|| keys.iter().find(|key| key.eq_ignore_ascii_case(name)));
        key.cloned().unwrap_or_else(|| {
            text::warn(format_args!("warning: no object has {name:?}, so its column is empty"));
            name.to_owned()
        })
    };
    Ok(wanted.iter().map(|name| name.trim()).filter(|name| !name.is_empty()).map(spelled).collect())
}
