//! `motionsync trace`: messages and frames in, drawn players out, all in virtual time.

mod input;
mod output;
mod settings;

use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Write};
use std::path::PathBuf;

use anyhow::Context;
use input::{Entry, Lines};
use sync_core::{LocalTime, RemotePlayers};

use crate::text;

#[derive(clap::Args)]
#[command(after_help = "Each line is {\"at\": MS, \"message\": {...}} or {\"at\": MS, \"frame\": true}. \
    A bad line is reported on standard error and skipped.")]
pub(crate) struct Args {
    /// The trace [default: standard input]
    file: Option<PathBuf>,
    #[command(flatten)]
    settings: settings::Args,
}

pub(crate) fn run(args: &Args) -> anyhow::Result<()> {
    let config = args.settings.config()?;
    let (source, name): (Box<dyn Read>, _) = match args.file.as_ref().filter(|path| path.as_os_str() != "-") {
        Some(path) => {
            let name = path.display().to_string();
            (Box::new(File::open(path).with_context(|| format!("cannot open {name}"))?), name)
        }
        None => (Box::new(io::stdin()), "standard input".to_owned()),
    };
    let mut lines = Lines::new(BufReader::new(text::decoded(source)), config.limits().clone());
    let mut players = RemotePlayers::new(config);
    let (mut out, mut frames) = (BufWriter::new(io::stdout().lock()), 0_u64);

    while let Some((number, entry)) = lines.next().with_context(|| format!("cannot read {name}"))? {
        let fault = match entry {
            Ok(Entry::Message { at, message }) => {
                players.ingest(&message, LocalTime::from_millis(at)).err().map(Into::into)
            }
            Ok(Entry::Frame { at }) => {
                frames += 1;
                output::write_frame(&mut out, at, &players.advance(LocalTime::from_millis(at)))?;
                None
            }
            Ok(Entry::Blank) => None,
            Err(fault) => Some(fault),
        };
        if let Some(fault) = fault {
            text::warn(format_args!("line {number}: {fault}"));
        }
        // A program that writes a line and waits for the answer must get it.
        if lines.would_wait() {
            out.flush()?;
        }
    }
    if frames == 0 {
        text::warn(format_args!("warning: {name} has no frame line, so nothing was drawn"));
    }
    Ok(out.flush()?)
}
