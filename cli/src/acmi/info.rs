//! `motionsync acmi info`.

use std::collections::BTreeMap;
use std::io::{self, Write};

use serde_json::json;

use super::file::FileArgs;
use crate::text;

const MAX_SHOWN_CHARS: usize = 100;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    file: FileArgs,
    /// Print one line of JSON
    #[arg(long)]
    json: bool,
}

pub(super) fn run(args: &Args) -> anyhow::Result<()> {
    let (timeline, mut out) = (args.file.open()?, io::stdout().lock());
    let (start, end) = (timeline.start().as_secs(), timeline.end().as_secs());
    let (frames, objects, events) = (timeline.frame_count(), timeline.object_count(), timeline.event_count());
    let episodes = timeline.episodes().len() as u64;
    if args.json {
        let props: BTreeMap<_, _> = timeline.properties().iter().collect();
        let line = json!({
            "start": start, "end": end, "objects": objects, "events": events, "frames": frames,
            "episodes": episodes, "props": props,
        });
        return Ok(text::write_json(&mut out, &line)?);
    }
    let whole = (end - start).round() as u64;
    let length = format!("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
    writeln!(out, "{:<19} {length}, from {start} s to {end} s", "Length")?;
    for (label, count) in
        [("Frames", frames), ("Objects", objects), ("Events", events), ("Episodes", episodes)]
    {
        writeln!(out, "{label:<19} {count}")?;
    }
    for (key, value) in timeline.properties().iter().filter(|(_, value)| !value.is_empty()) {
        let value = value.split_whitespace().collect::<Vec<_>>().join(" ");
        let mut shown: String = value.chars().take(MAX_SHOWN_CHARS).collect();
        shown.extend((shown.len() < value.len()).then_some('…'));
        writeln!(out, "{:<19} {}", text::printable(key), text::printable(shown))?;
    }
    Ok(())
}
