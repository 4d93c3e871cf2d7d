//! Opening a file or a live source, off the window's thread.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};
use std::thread::{self, JoinHandle};

use anyhow::{Context, anyhow};
use sync_core::acmi::Playback;
use sync_recordings::{Opener, Progress};

use super::player::Player;
use super::{Replay, log};
use crate::engagement::Engagement;
use crate::ui::text;

pub enum Source {
    Generated,
    File(PathBuf),
    Url { url: String, password: String },
}

impl Source {
    pub fn named(name: &OsStr, password: &str) -> Self {
        match name.to_str().filter(|name| is_url(name)) {
            Some(url) => Self::Url { url: url.to_owned(), password: password.to_owned() },
            None => Self::File(name.into()),
        }
    }

    fn name(&self) -> String {
        let name = match self {
            Self::Generated => "A generated exercise, live over QUIC".into(),
            Self::File(path) => path.file_name().unwrap_or(path.as_os_str()).to_string_lossy(),
            Self::Url { url, .. } => url.split(['#', '?']).next().unwrap_or_default().into(),
        };
        text::one_line(&name, 200)
    }
}

pub fn is_url(name: &str) -> bool {
    name.split_once("://").is_some_and(|(scheme, _)| scheme.chars().all(|sign| sign.is_ascii_alphabetic()))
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
            let (url, password, host) = match source {
                Source::File(path) => {
                    return read(name, &path, &shared, &wanted)
                        .with_context(|| format!("cannot open {}", path.display()));
                }
                Source::Url { url, password } => (url, password, None),
                Source::Generated => {
                    let host = Engagement::start()?;
                    (host.url.clone(), String::new(), Some(host))
                }
            };
            let source = sync_recordings::Source::builder(url).password(password).connect()?;
            Ok(Replay::new(name, Player::following(source, host), Vec::new(), Vec::new()))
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

fn read(name: String, path: &Path, progress: &Progress, wanted: &Weak<()>) -> anyhow::Result<Replay> {
    let recording = Opener::new().progress(progress).open(path)?;
    let log = log::of_file(&recording.timeline, || wanted.strong_count() == 0)?;
    let mut warnings = Vec::from_iter(recording.warnings.iter().map(ToString::to_string));
    if recording.timeline.frame_count() <= 1 {
        warnings.push("no time passes in this recording, so only its last state can be shown".into());
    }
    Ok(Replay::new(name, Player::File(Playback::new(recording.timeline).into()), log, warnings))
}
