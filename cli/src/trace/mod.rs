//! `motionsync trace`: messages and frames in, drawn players out, all in virtual time.

mod input;
mod output;
mod settings;

use std::path::PathBuf;

use input::{Cue, Entry};
use sync_core::{DataTime, LocalTime, RemotePlayers};

use crate::lines::Lines;
use crate::text;

#[derive(clap::Args)]
#[command(after_help = "Each line is {\"at\": MS} with one more key: \"message\": {...}, \"frame\": true, \
    \"join\": ID, \"leave\": ID or \"cue\": {\"id\": ID, \"data\": ANY, \"t\": MS}. \
    A bad line is reported on standard error and skipped.")]
pub(crate) struct Args {
    /// The trace [default: standard input]
    file: Option<PathBuf>,
    #[command(flatten)]
    settings: settings::Args,
}

pub(crate) fn run(args: &Args) -> anyhow::Result<()> {
    let mut players = RemotePlayers::with_cues(args.settings.config()?);
    let (mut lines, mut frames) = (Lines::open(args.file.as_deref())?, 0_u64);
    lines.for_each(|line, out| {
        let (at, entry) = input::parse(line, players.config().limits())?;
        let now = LocalTime::from_millis(at);
        match entry {
            Entry::Message(message) => _ = players.ingest(&message, now)?,
            Entry::Join(id) => players.join(&id.0, now)?,
            Entry::Leave(id) => players.leave(&id.0, now),
            Entry::Cue(Cue { id, data, t }) => {
                _ = players.cue(&id.0, data, t.map(DataTime::from_millis), now)?
            }
            Entry::Frame => {
                frames += 1;
                output::write_frame(out, at, &players.advance(now))?;
            }
        }
        Ok(())
    })?;
    if frames == 0 {
        text::warn(format_args!("warning: {} has no frame line, so nothing was drawn", lines.name));
    }
    Ok(())
}
