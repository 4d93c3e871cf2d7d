//! Opens a file or a live source on a background thread.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};
use std::thread::{self, JoinHandle};

use anyhow::{Context, anyhow};
use sync_core::acmi::{Debrief, Encoding, Live, Options, Playback};
use sync_recordings::{DiskStore, Opener, Progress};

use super::Replay;
use super::connection::Connection;
use crate::engagement::Engagement;
use crate::ui::text;

/// A live source keeps this much history on disk, and then drops the oldest.
const MAX_HISTORY_BYTES: u64 = 2 << 30;

pub enum Source {
    Generated,
    File { path: PathBuf, encoding: Encoding },
    Url { url: String, password: String, encoding: Encoding },
}

impl Source {
    pub fn named(name: &OsStr, password: &str, encoding: Encoding) -> Self {
        match name.to_str().filter(|name| is_url(name)) {
            Some(url) => Self::Url { url: url.to_owned(), password: password.to_owned(), encoding },
            None => Self::File { path: name.into(), encoding },
        }
    }

    fn name(&self) -> String {
        let name = match self {
            Self::Generated => "A generated exercise, live over QUIC".into(),
            Self::File { path, .. } => path.file_name().unwrap_or(path.as_os_str()).to_string_lossy(),
            Self::Url { url, .. } => url.split(['#', '?']).next().unwrap_or_default().into(),
        };
        text::one_line(&name, 200)
    }
}

pub fn is_url(name: &str) -> bool {
    name.split_once("://")
        .is_some_and(|(scheme, _)| scheme.chars().all(|character| character.is_ascii_alphabetic()))
}

/// Dropping it cancels the work.
pub struct Opening {
    name: String,
    progress: Progress,
    thread: Option<JoinHandle<anyhow::Result<Replay>>>,
    _is_wanted: Arc<()>,
}

impl Opening {
    pub fn start(source: Source) -> anyhow::Result<Self> {
        let (name, progress, is_wanted) = (source.name(), Progress::new(), Arc::new(()));
        let (shared, wanted) = (progress.clone(), Arc::downgrade(&is_wanted));
        let thread = thread::Builder::new().name("opening".into()).spawn(move || {
            let name = source.name();
            let (url, password, encoding, host) = match source {
                Source::File { path, encoding } => {
                    let opener = Opener::new().options(Options::default().encoding(encoding));
                    return read(name, &path, &opener.progress(&shared), &wanted)
                        .with_context(|| format!("cannot open {}", path.display()));
                }
                Source::Url { url, password, encoding } => (url, password, encoding, None),
                Source::Generated => {
                    let host = Engagement::start()?;
                    (host.url.clone(), String::new(), Encoding::default(), Some(host))
                }
            };
            let source = sync_recordings::Source::builder(url).password(password).connect()?;
            let store = DiskStore::new().max_bytes(MAX_HISTORY_BYTES);
            let live = Live::with_store(&Options::default().encoding(encoding), store);
            let connection = Some(Connection::new(source, host));
            Ok(Replay { connection, ..Replay::new(name, live.into(), Debrief::new(), Vec::new()) })
        })?;
        Ok(Self { name, progress, thread: Some(thread), _is_wanted: is_wanted })
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// From 0 to 1.
    pub fn progress(&self) -> f32 {
        self.progress.share() as f32
    }

    pub fn poll(&mut self) -> Option<anyhow::Result<Replay>> {
        let thread = self.thread.take_if(|thread| thread.is_finished())?;
        Some(thread.join().unwrap_or_else(|_| Err(anyhow!("opening {} failed", self.name))))
    }
}

impl Drop for Opening {
    fn drop(&mut self) {
        self.progress.cancel();
    }
}

fn read(name: String, path: &Path, opener: &Opener, wanted: &Weak<()>) -> anyhow::Result<Replay> {
    let recording = opener.open(path)?;
    let mut debrief = Debrief::new();
    debrief.update(&recording.timeline, || wanted.strong_count() > 0)?;
    let mut warnings = Vec::from_iter(recording.warnings.iter().map(ToString::to_string));
    if recording.timeline.frame_count() <= 1 {
        warnings.push("no time passes in this recording, so only its last state can be shown".into());
    }
    Ok(Replay::new(name, Playback::new(recording.timeline).into(), debrief, warnings))
}
