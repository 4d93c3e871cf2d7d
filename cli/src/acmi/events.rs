//! `motionsync acmi events`.

use std::io::{self, BufWriter, Write};
use std::ops::ControlFlow;

use anyhow::Context;
use serde::Serialize;
use sync_core::acmi::{Change, Debrief, LogEntry, Playback, Speed, Timeline};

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
    Spawn { id: String, life: u64, name: &'a str },
    Remove { id: String, life: u64, name: &'a str },
    Event { event: &'a str, ids: Vec<String>, names: Vec<Option<&'a str>>, text: &'a str, summary: &'a str },
}

/// Returns each object's name in its first frame, by life. At a high speed it may be gone before it is shown.
fn first_names(timeline: &Timeline) -> anyhow::Result<Vec<Option<Box<str>>>> {
    let mut names = vec![None; usize::try_from(timeline.object_count())?];
    timeline.for_each_update(.., |_, object| {
        names[object.life as usize].get_or_insert_with(|| object.name().into());
        ControlFlow::Continue(())
    })?;
    Ok(names)
}

pub(super) fn run(args: &Args) -> anyhow::Result<()> {
    let (timeline, mut out) = (args.file.open()?, BufWriter::new(io::stdout().lock()));
    let names = first_names(&timeline)?;
    let debrief = if timeline.event_count() > 0 { Debrief::of(&timeline)? } else { Debrief::new() };
    let mut told = debrief.log().iter().filter(|entry| entry.event.is_some());
    let mut playback = Playback::new(timeline);
    let (end, hex) = (playback.timeline().end(), |id: &u64| format!("{id:x}"));
    virtual_time::play_until(&mut playback, end, args.speed, |frame| {
        for change in frame.changes() {
            let (at, kind) = match change {
                Change::Spawned { at, id, life, .. } => {
                    let name = names[*life as usize].as_deref().unwrap_or_default();
                    (at, Kind::Spawn { id: hex(id), life: *life, name })
                }
                Change::Removed { at, object, .. } => {
                    (at, Kind::Remove { id: hex(&object.id), life: object.life, name: object.name() })
                }
                Change::Event(event) => {
                    let ids = event.objects.iter().map(hex).collect();
                    let LogEntry { participants, text: summary, .. } =
                        told.next().context("an event is not in the log")?;
                    let names = participants.iter().map(|who| who.life.map(|_| who.name.as_str())).collect();
                    (&event.at, Kind::Event { event: &event.kind, ids, names, text: &event.text, summary })
                }
                _ => continue,
            };
            text::write_json(&mut out, &Line { at: at.as_secs(), kind })?;
        }
        Ok(())
    })?;
    Ok(out.flush()?)
}
