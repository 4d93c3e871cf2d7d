//! `motionsync acmi episodes`.

use std::io::{self, BufWriter, Write};

use serde_json::json;
use sync_core::DataTime;

use super::file::FileArgs;
use crate::text;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    file: FileArgs,
    /// Print JSON Lines
    #[arg(long)]
    json: bool,
}

pub(super) fn run(args: &Args) -> anyhow::Result<()> {
    let (timeline, mut out) = (args.file.open()?, BufWriter::new(io::stdout().lock()));
    if !args.json {
        writeln!(out, "{:>7} {:>12} {:>12} {:>10} {:>8}", "Episode", "Start", "End", "Length", "Objects")?;
    }
    for episode in timeline.episodes() {
        let [start, end, source_start] =
            [episode.start, episode.end, episode.source_start].map(DataTime::as_secs);
        let (number, objects) = (episode.number, episode.lives.end - episode.lives.start);
        if args.json {
            let line = json!({
                "episode": number, "start": start, "end": end, "source_start": source_start, "objects": objects,
            });
            text::write_json(&mut out, &line)?;
        } else {
            writeln!(out, "{number:>7} {start:>12.2} {end:>12.2} {:>10.2} {objects:>8}", end - start)?;
        }
    }
    Ok(out.flush()?)
}
