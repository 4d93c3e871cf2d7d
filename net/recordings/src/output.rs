//! Writes a recording so that it stays readable whenever the writer is stopped.

use std::fs::{File, OpenOptions};
use std::io::{self, Seek, Write};
use std::path::Path;

/// A recording being written. Nothing is buffered, and a failed write leaves only whole lines.
#[derive(Debug)]
pub struct OutputFile {
    file: File,
    length: u64,
}

impl OutputFile {
    /// Fails with [`AlreadyExists`](io::ErrorKind::AlreadyExists) rather than touch a file that is there.
    pub fn create(path: impl AsRef<Path>) -> io::Result<Self> {
        File::create_new(path).map(Self::new)
    }

    /// Replaces an existing file, but not before the first `append`.
    pub fn replace(path: impl AsRef<Path>) -> io::Result<Self> {
        OpenOptions::new().write(true).create(true).truncate(false).open(path).map(Self::new)
    }

    fn new(file: File) -> Self {
        Self { file, length: 0 }
    }

    /// Adds whole lines.
    pub fn append(&mut self, lines: &str) -> io::Result<()> {
        if lines.is_empty() {
            return Ok(());
        }
        if self.length == 0 && self.file.metadata()?.is_file() {
            self.file.set_len(0)?;
        }
        if let Err(error) = self.file.write_all(lines.as_bytes()) {
            // Report the write error, even if the cleanup fails too.
            _ = self.drop_partial_line(lines);
            return Err(error);
        }
        self.length += lines.len() as u64;
        Ok(())
    }

    /// Waits until everything is on disk. This only matters for a power cut: a killed process loses
    /// nothing.
    pub fn sync(&self) -> io::Result<()> {
        // A pipe cannot be synced.
        self.file.sync_data().or_else(|error| match error.kind() {
            io::ErrorKind::InvalidInput | io::ErrorKind::Unsupported => Ok(()),
            _ => Err(error),
        })
    }

    /// How many bytes it holds.
    pub fn bytes_written(&self) -> u64 {
        self.length
    }

    fn drop_partial_line(&mut self, lines: &str) -> io::Result<()> {
        let written = self.file.stream_position()?.saturating_sub(self.length) as usize;
        let written = &lines.as_bytes()[..written.min(lines.len())];
        let whole =
            written.windows(2).rposition(|pair| pair[0] != b'\\' && pair[1] == b'\n').map_or(0, |at| at + 2);
        self.length += whole as u64;
        self.file.set_len(self.length)?;
        self.file.seek(io::SeekFrom::Start(self.length)).map(|_| ())
    }
}
