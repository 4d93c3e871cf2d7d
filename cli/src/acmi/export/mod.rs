//! `motionsync acmi export`.

mod filter;
mod table;

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::ops::{ControlFlow, RangeInclusive};
use std::path::PathBuf;

use anyhow::{Context, ensure};
use filter::Filter;
use sync_core::DataTime;
use sync_core::acmi::{Playback, Record, Speed, Timeline};
use table::{Destination, Table};

use super::file::FileArgs;
use super::{values, virtual_time};
use crate::text;

/// With more columns the table is unusable, and each row would cost as much as the whole file.
const MAX_COLUMNS: usize = 1000;

#[derive(clap::Args)]
#[command(after_help = "Each row is an object that has a position. Text that a spreadsheet would run as a \
    formula gets a ' in front.")]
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
    #[command(flatten)]
    filter: Filter,
    /// The properties to give a column [default: all that the recording has]
    #[arg(long, value_name = "KEY,...", value_delimiter = ',')]
    columns: Option<Vec<String>>,
    /// Write to a new file, with the byte order mark that Excel needs, and not to standard output
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Replace that file if it exists
    #[arg(long, requires = "out")]
    force: bool,
}

pub(super) fn run(args: &Args) -> anyhow::Result<()> {
    ensure!(args.from.zip(args.to).is_none_or(|(from, to)| from <= to), "--from is after --to");
    let timeline = args.file.open()?;
    let from = args.from.filter(|&from| from > timeline.start()).unwrap_or(timeline.start());
    let to = args.to.filter(|&to| to < timeline.end()).unwrap_or(timeline.end());
    let columns = columns(&timeline, args.columns.as_deref())?;
    let mut table = match &args.out {
        Some(path) => {
            let file = if args.force { File::create(path) } else { File::create_new(path) };
            let mut file = file.map_err(|error| text::cannot_create(path, &error))?;
            file.write_all("\u{feff}".as_bytes())?;
            Table::new(Box::new(file), columns, Destination::Program)?
        }
        None if io::stdout().is_terminal() => {
            Table::new(Box::new(io::stdout()), columns, Destination::Terminal)?
        }
        None => Table::new(Box::new(io::stdout()), columns, Destination::Program)?,
    };
    match args.every {
        Some(every) => resampled(Playback::new(timeline), from..=to, every, &args.filter, &mut table)?,
        None => {
            let mut outcome = Ok(());
            timeline.for_each_update(from..=to, |at, object| {
                if args.filter.matches(object) {
                    outcome = table.add(at, object);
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

fn resampled(
    mut playback: Playback,
    span: RangeInclusive<DataTime>,
    every: f64,
    filter: &Filter,
    table: &mut Table,
) -> anyhow::Result<()> {
    virtual_time::fail_on_warning(playback.seek(*span.start()))?;
    let start = span.start().as_secs();
    // Round to the microsecond, or the sum of two short decimals would print as a long one.
    let later =
        (1_u64..).map(|step| DataTime::from_secs(((start + step as f64 * every) * 1e6).round() / 1e6));
    for at in [*span.start()].into_iter().chain(later).take_while(|at| at <= span.end()) {
        virtual_time::play_until(&mut playback, at, Speed::FASTEST, |_| Ok(()))?;
        for object in playback.frame().objects().iter().filter(|object| filter.matches(object)) {
            table.add(at, object)?;
        }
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
