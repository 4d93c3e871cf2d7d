//! `--record`: passes the relay's events to a recorder for each room.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{fs, io};

use anyhow::Context;
use sync_core::DataTime;
use sync_recordings::{GameRecorder, OutputFile};
use sync_relay::{HubEvent, Relay};

use super::quota::Quota;

const DEFAULT_QUOTA_BYTES: u64 = 10 << 30;
const WRITE_INTERVAL_MS: f64 = 250.0;
/// A room whose recording failed gets a new file after this long, if there is space for one.
const RETRY_INTERVAL_MS: f64 = 10_000.0;
const MAX_NAME_CHARS: usize = 48;

pub(super) struct Recordings {
    disk: Disk,
    rooms: HashMap<String, Room>,
    written_at: DataTime,
    dropped_events: u64,
}

struct Room {
    entities: usize,
    state: State,
}

enum State {
    Recording(Box<GameRecorder>, OutputFile),
    /// The game goes on without a recording.
    Failed {
        retry_at: DataTime,
    },
}

struct Disk {
    folder: PathBuf,
    quota: Quota,
    failures: u64,
}

impl Recordings {
    pub fn in_folder(folder: &Path, quota_bytes: Option<u64>) -> anyhow::Result<Self> {
        // This reports a folder that cannot be written at the start, before anybody has played.
        let quota = fs::create_dir_all(folder)
            .and_then(|()| tempfile::tempfile_in(folder))
            .and_then(|_| Quota::new(folder, quota_bytes.unwrap_or(DEFAULT_QUOTA_BYTES)))
            .with_context(|| format!("cannot record to {}", folder.display()))?;
        let disk = Disk { folder: folder.into(), quota, failures: 0 };
        Ok(Self { disk, rooms: HashMap::new(), written_at: DataTime::default(), dropped_events: 0 })
    }

    /// How many times a room's recording has stopped, or could not begin. Retries do not count.
    pub fn failures(&self) -> u64 {
        self.disk.failures
    }

    pub fn record(&mut self, event: HubEvent, relay: &Relay) {
        match event {
            HubEvent::Joined { room, t, .. } | HubEvent::Spawned { room, t, .. } => self.enter(room, t),
            HubEvent::Moved { id, room, movement, t, .. } => {
                // The time of a movement without a `t` was taken from its arrival.
                let received = if movement.t().is_some() { clock(relay) } else { t };
                self.with_recorder(&room, |recorder| recorder.movement(&id, &movement.with_t(t), received));
            }
            HubEvent::Message { id, room, data, t, .. } => {
                let text = String::from_utf8(data)
                    .unwrap_or_else(|binary| binary.as_bytes().escape_ascii().to_string());
                self.with_recorder(&room, |recorder| recorder.cue(&id, &text, t, clock(relay)));
            }
            HubEvent::Left { id, room, t, .. } | HubEvent::Removed { id, room, t, .. } => {
                self.leave(&room, &id, t);
            }
            _ => {}
        }
    }

    /// Call it often. It writes a few times a second.
    pub fn write(&mut self, relay: &Relay) {
        let now = clock(relay);
        if now - self.written_at < WRITE_INTERVAL_MS {
            return;
        }
        self.written_at = now;
        self.write_rooms(now);
        let dropped = relay.stats().dropped_events;
        if std::mem::replace(&mut self.dropped_events, dropped) < dropped {
            tracing::warn!(dropped, "the recordings have gaps: the disk does not keep up");
        }
    }

    pub fn finish(mut self, relay: &Relay) {
        self.rooms.drain().for_each(|(name, room)| self.disk.finish(&name, room, clock(relay)));
        if self.failures() > 0 {
            tracing::warn!(failures = self.failures(), "some recordings are missing or incomplete");
        }
    }

    fn write_rooms(&mut self, now: DataTime) {
        for (name, Room { state, .. }) in &mut self.rooms {
            match state {
                State::Recording(recorder, file) => {
                    if let Err(error) = self.disk.append(file, &recorder.take(now), now) {
                        *state = self.disk.fail(name, &error, now);
                    }
                }
                State::Failed { retry_at } if now >= *retry_at => {
                    *state = self.disk.begin(name, now).unwrap_or(State::failed(now));
                }
                State::Failed { .. } => {}
            }
        }
    }

    fn enter(&mut self, room: String, now: DataTime) {
        let begin = |name: &String| Room {
            entities: 0,
            state: self.disk.begin(name, now).unwrap_or_else(|error| self.disk.fail(name, &error, now)),
        };
        self.rooms.entry(room).or_insert_with_key(begin).entities += 1;
    }

    fn leave(&mut self, name: &str, id: &str, now: DataTime) {
        self.with_recorder(name, |recorder| recorder.leave(id, now));
        let Some(room) = self.rooms.get_mut(name) else { return };
        room.entities -= 1;
        if room.entities == 0 {
            self.rooms.remove(name).into_iter().for_each(|room| self.disk.finish(name, room, now));
        }
    }

    fn with_recorder(&mut self, room: &str, act: impl FnOnce(&mut GameRecorder)) {
        if let Some(Room { state: State::Recording(recorder, _), .. }) = self.rooms.get_mut(room) {
            act(recorder);
        }
    }
}

fn clock(relay: &Relay) -> DataTime {
    DataTime::from_millis(relay.now().as_millis())
}

impl State {
    fn failed(now: DataTime) -> Self {
        Self::Failed { retry_at: now + RETRY_INTERVAL_MS }
    }
}

impl Disk {
    fn begin(&mut self, room: &str, now: DataTime) -> io::Result<State> {
        let date = SystemTime::now();
        let mut recorder = GameRecorder::new(room, date, now);
        let header = recorder.take(now);
        self.quota.reserve(0, header.len(), now)?;
        let (path, mut file) = self.create(room, date)?;
        // A file without its header is no recording, and a full disk would collect one for each room.
        file.append(&header).inspect_err(|_| _ = fs::remove_file(&path))?;
        tracing::info!(room, file = ?path, "recording");
        Ok(State::Recording(recorder.into(), file))
    }

    fn create(&self, room: &str, date: SystemTime) -> io::Result<(PathBuf, OutputFile)> {
        // Clients name their rooms, so a name must not be able to be a path.
        let plain = |character: char| if character.is_alphanumeric() { character } else { '_' };
        let name: String = room.chars().take(MAX_NAME_CHARS).map(plain).collect();
        let date = humantime::format_rfc3339_seconds(date).to_string().replace([':', '-'], "");
        let mut path = self.folder.join(format!("{date}-{name}.txt.acmi"));
        let mut nth = 1;
        loop {
            match OutputFile::create(&path) {
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => nth += 1,
                outcome => return Ok((path, outcome?)),
            }
            path = self.folder.join(format!("{date}-{name}-{nth}.txt.acmi"));
        }
    }

    fn append(&mut self, file: &mut OutputFile, lines: &str, now: DataTime) -> io::Result<()> {
        self.quota.reserve(file.bytes_written(), lines.len(), now)?;
        file.append(lines)
    }

    fn finish(&mut self, name: &str, room: Room, now: DataTime) {
        if let State::Recording(recorder, mut file) = room.state
            && let Err(error) = self.append(&mut file, &recorder.finish(), now)
        {
            self.fail(name, &error, now);
        }
    }

    fn fail(&mut self, room: &str, error: &io::Error, now: DataTime) -> State {
        tracing::error!(room, %error, "the room is not being recorded");
        self.failures += 1;
        State::failed(now)
    }
}

#[cfg(test)]
mod tests {
    use sync_core::acmi::Recording;

    use super::*;

    const QUOTA: u64 = 50_000;

    /// Somebody in the arena says 1,000 bytes each second.
    fn talk(recordings: &mut Recordings, seconds: std::ops::Range<u32>) {
        for now in seconds.map(|second| DataTime::from_secs(second.into())) {
            recordings.with_recorder("arena", |recorder| recorder.message("ada", &"a".repeat(1000), now));
            recordings.write_rooms(now);
        }
    }

    fn files(folder: impl AsRef<Path>) -> Vec<PathBuf> {
        fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect()
    }

    #[test]
    fn recording_stops_at_the_quota_and_resumes_when_files_are_moved_away() {
        let folder = tempfile::tempdir().unwrap();
        let mut recordings = Recordings::in_folder(folder.path(), Some(QUOTA)).unwrap();
        recordings.enter("arena".into(), DataTime::default());
        talk(&mut recordings, 0..100);
        let [file] = &files(&folder)[..] else { panic!("{:?}", files(&folder)) };
        let text = fs::read(file).unwrap();
        assert!((QUOTA - 1100..=QUOTA).contains(&(text.len() as u64)) && recordings.failures() == 1);
        assert_eq!(Recording::from_text(&text[..]).unwrap().warnings, []);

        let mut restarted = Recordings::in_folder(folder.path(), Some(QUOTA)).unwrap();
        restarted.enter("arena".into(), DataTime::default());
        assert_eq!((files(&folder).len(), restarted.failures()), (1, 1));

        fs::remove_file(file).unwrap();
        talk(&mut recordings, 100..120);
        assert!(fs::metadata(&files(&folder)[0]).unwrap().len() > 5000 && recordings.failures() == 1);
    }

    #[test]
    fn the_quota_limits_the_number_of_small_files() {
        let (folder, now) = (tempfile::tempdir().unwrap(), DataTime::default());
        let mut recordings = Recordings::in_folder(folder.path(), Some(QUOTA)).unwrap();
        for _ in 0..100 {
            recordings.enter("arena".into(), now);
            recordings.leave("arena", "ada", now);
        }
        assert_eq!((files(&folder).len(), recordings.failures()), (12, 88));
    }
}
