//! `--record`: passes the relay's events to a recorder for each room.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::Context;
use sync_core::DataTime;
use sync_recordings::{GameRecorder, OutputFile};
use sync_relay::{HubEvent, Relay};

const WRITE_INTERVAL_MS: f64 = 250.0;
const MAX_NAME_CHARS: usize = 48;

pub(super) struct Recordings {
    folder: PathBuf,
    rooms: HashMap<String, Room>,
    written_at: DataTime,
    dropped_events: u64,
}

struct Room {
    entities: usize,
    /// `None` once it has failed. The game goes on without it.
    recording: Option<RoomRecorder>,
}

struct RoomRecorder {
    recorder: GameRecorder,
    file: OutputFile,
}

impl Recordings {
    pub fn in_folder(folder: &Path) -> anyhow::Result<Self> {
        // This reports a folder that cannot be written at the start, before anybody has played.
        std::fs::create_dir_all(folder)
            .and_then(|()| tempfile::tempfile_in(folder))
            .with_context(|| format!("cannot record to {}", folder.display()))?;
        Ok(Self {
            folder: folder.into(),
            rooms: HashMap::new(),
            written_at: DataTime::default(),
            dropped_events: 0,
        })
    }

    pub fn record(&mut self, event: HubEvent) {
        match event {
            HubEvent::Joined { room, t, .. } | HubEvent::Spawned { room, t, .. } => {
                let begin = |name: &String| Room {
                    entities: 0,
                    recording: logged(name, RoomRecorder::begin(&self.folder, name, t)),
                };
                self.rooms.entry(room).or_insert_with_key(begin).entities += 1;
            }
            HubEvent::Moved { id, room, movement, t, .. } => {
                self.with_recorder(&room, |recorder| recorder.movement(&id, &movement.with_t(t), t));
            }
            HubEvent::Message { id, room, data, t, .. } => {
                let text = String::from_utf8(data)
                    .unwrap_or_else(|binary| binary.as_bytes().escape_ascii().to_string());
                self.with_recorder(&room, |recorder| recorder.message(&id, &text, t));
            }
            HubEvent::Left { id, room: name, t, .. } | HubEvent::Removed { id, room: name, t, .. } => {
                self.with_recorder(&name, |recorder| recorder.leave(&id, t));
                let Some(room) = self.rooms.get_mut(&name) else { return };
                room.entities -= 1;
                if room.entities == 0 {
                    self.rooms.remove_entry(&name).into_iter().for_each(finish);
                }
            }
            _ => {}
        }
    }

    /// Call it often. It writes a few times a second.
    pub fn write(&mut self, relay: &Relay) {
        let now = DataTime::from_millis(relay.now().as_millis());
        if now - self.written_at < WRITE_INTERVAL_MS {
            return;
        }
        self.written_at = now;
        for (name, room) in &mut self.rooms {
            room.recording.take_if(|recording| {
                logged(name, recording.file.append(&recording.recorder.take(now))).is_none()
            });
        }
        let dropped = relay.stats().dropped_events;
        if std::mem::replace(&mut self.dropped_events, dropped) < dropped {
            tracing::warn!(dropped, "the recordings have gaps: the disk does not keep up");
        }
    }

    pub fn finish(self) {
        self.rooms.into_iter().for_each(finish);
    }

    fn with_recorder(&mut self, room: &str, act: impl FnOnce(&mut GameRecorder)) {
        if let Some(Room { recording: Some(recording), .. }) = self.rooms.get_mut(room) {
            act(&mut recording.recorder);
        }
    }
}

impl RoomRecorder {
    fn begin(folder: &Path, room: &str, t: DataTime) -> io::Result<Self> {
        // Clients name their rooms, so a name must not be able to be a path.
        let plain = |character: char| if character.is_alphanumeric() { character } else { '_' };
        let name: String = room.chars().take(MAX_NAME_CHARS).map(plain).collect();
        let now = SystemTime::now();
        let stem =
            format!("{}-{name}", humantime::format_rfc3339_seconds(now).to_string().replace([':', '-'], ""));
        let mut path = folder.join(format!("{stem}.txt.acmi"));
        let mut nth = 1;
        let file = loop {
            match OutputFile::create(&path) {
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => nth += 1,
                outcome => break outcome?,
            }
            path = folder.join(format!("{stem}-{nth}.txt.acmi"));
        };
        tracing::info!(room, file = ?path, "recording");
        let mut recording = Self { recorder: GameRecorder::new(room, now, t), file };
        recording.file.append(&recording.recorder.take(t)).map(|()| recording)
    }
}

fn finish((name, room): (String, Room)) {
    if let Some(mut recording) = room.recording {
        logged(&name, recording.file.append(&recording.recorder.finish()));
    }
}

fn logged<T>(room: &str, outcome: io::Result<T>) -> Option<T> {
    outcome.inspect_err(|error| tracing::error!(room, %error, "the room is not being recorded")).ok()
}
