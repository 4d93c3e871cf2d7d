//! `motionsync acmi events`.

use std::io::{self, BufWriter, Write};

use serde::Serialize;
use sync_core::acmi::{Change, Playback, Speed};

use super::file::FileArgs;
use super::virtual_time;
use crate::text;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    file: FileArgs,
    /// Play at this speed in virtual time, from 0.125 to 64. Every speed gives the same lines
    #[arg(long, value_name = "N", default_value = "64")]
    speed: Speed,
}

#[derive(Serialize)]
struct Line<'a> {
    at: f64,
    #[serde(flatten)]
    kind: Kind<'a>,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum Kind<'a> {
    Spawn { id: String, life: u64 },
    Remove { id: String, life: u64 },
    Event { event: &'a str, ids: Vec<String>, text: &'a str },
}

pub(super) fn run(args: &Args) -> anyhow::Result<()> {
    let (mut playback, mut out) = (Playback::new(args.file.open()?), BufWriter::new(io::stdout().lock()));
    let (end, hex) = (playback.timeline().end(), |id: &u64| format!("{id:x}"));
    virtual_time::play_until(&mut playback, end, args.speed, |frame| {
        for change in frame.changes() {
            let (at, kind) = match change {
                Change::Spawned { at, id, life, .. } => (at, Kind::Spawn { id: hex(id), life: *life }),
                Change::Removed { at, object, .. } => {
                    (at, Kind::Remove { id: hex(&object.id), life: object.life })
                }
                Change::Event(event) => {
                    let ids = event.objects.iter().map(hex).collect();
                    (&event.at, Kind::Event { event: &event.kind, ids, text: &event.text })
                }
                _ => continue,
            };
            text::write_json(&mut out, &Line { at: at.as_secs(), kind })?;
        }
        Ok(())
    })?;
    Ok(out.flush()?)
}
