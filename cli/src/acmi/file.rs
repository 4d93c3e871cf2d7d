//! Opens the recording that a command is given, with a progress bar on a terminal.

use std::path::PathBuf;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use anyhow::Context;
use indicatif::{ProgressBar, ProgressStyle};
use sync_core::acmi::{Encoding, Options, Timeline};
use sync_recordings::{Opener, Progress};

use crate::text;

/// A file that opens faster than this shows no progress bar.
const REDRAW_INTERVAL: Duration = Duration::from_millis(200);

#[derive(clap::Args)]
pub(super) struct FileArgs {
    /// The recording: text, zip or 7z
    pub file: PathBuf,
    #[command(flatten)]
    pub read: ReadArgs,
    /// The longest text [default: 64 GiB]
    #[arg(long, value_name = "BYTES", help_heading = "Limits")]
    max_unpacked_bytes: Option<u64>,
    /// How many times the size of its archive a text may be [default: 1000]
    #[arg(long, value_name = "N", help_heading = "Limits")]
    max_expansion: Option<u64>,
}

#[derive(clap::Args)]
pub(super) struct ReadArgs {
    /// The encoding of text that has no byte order mark, such as windows-1251 or gbk
    #[arg(long, value_name = "NAME", default_value_t)]
    encoding: Encoding,
    /// The longest line [default: 1 MiB]
    #[arg(long, value_name = "BYTES", help_heading = "Limits")]
    max_line_bytes: Option<usize>,
    /// The most objects alive at once [default: 1000000]
    #[arg(long, value_name = "N", help_heading = "Limits")]
    max_objects: Option<usize>,
}

impl ReadArgs {
    pub fn options(&self) -> Options {
        let options = Options::default().encoding(self.encoding);
        let options = self.max_line_bytes.into_iter().fold(options, Options::max_line_bytes);
        self.max_objects.into_iter().fold(options, Options::max_objects)
    }
}

impl FileArgs {
    pub fn open(&self) -> anyhow::Result<Timeline> {
        let progress = &Progress::new();
        let opener = Opener::new().options(self.read.options()).progress(progress);
        let opener = self.max_unpacked_bytes.into_iter().fold(opener, Opener::max_unpacked_bytes);
        let opener = self.max_expansion.into_iter().fold(opener, Opener::max_expansion);
        let style = ProgressStyle::with_template("{wide_bar} {bytes}/{total_bytes}, {eta} left")?;
        let recording = std::thread::scope(|scope| {
            let (_done_on_drop, done) = mpsc::channel::<()>();
            scope.spawn(move || {
                let bar = ProgressBar::no_length().with_style(style);
                while done.recv_timeout(REDRAW_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                    bar.set_length(progress.bytes_total().unwrap_or(progress.bytes_read()));
                    bar.set_position(progress.bytes_read());
                }
                bar.finish_and_clear();
            });
            opener.open(&self.file)
        });
        let recording = recording.with_context(|| format!("cannot open {}", self.file.display()))?;
        recording.warnings.iter().for_each(|warning| text::warn(format_args!("warning: {warning}")));
        Ok(recording.timeline)
    }
}
