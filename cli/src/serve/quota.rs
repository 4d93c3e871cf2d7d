//! Limits how much of the disk the recordings in one folder take.

use std::fs::{self, DirEntry};
use std::io;
use std::path::{Path, PathBuf};

use sync_core::DataTime;

/// A file counts as at least one disk block, so that the quota also limits the number of files.
const MIN_FILE_BYTES: u64 = 4096;
/// A full folder is measured again this often, in case files were moved away.
const MEASURE_INTERVAL_MS: f64 = 5000.0;

pub(super) struct Quota {
    folder: PathBuf,
    limit: u64,
    used: u64,
    measured_at: DataTime,
}

impl Quota {
    /// The recordings that are already in the folder count too.
    pub fn new(folder: &Path, limit: u64) -> io::Result<Self> {
        Ok(Self { folder: folder.into(), limit, used: measure(folder)?, measured_at: DataTime::default() })
    }

    /// Counts `bytes` more in a file that has `length`, or fails if there is no room for them.
    pub fn reserve(&mut self, length: u64, bytes: usize, now: DataTime) -> io::Result<()> {
        let growth = cost(length + bytes as u64) - cost(length);
        if self.used + growth > self.limit && now - self.measured_at >= MEASURE_INTERVAL_MS {
            self.measured_at = now;
            self.used = measure(&self.folder)?;
        }
        if growth > 0 && self.used + growth > self.limit {
            let text = format!("the folder has reached `record_quota_bytes`, which is {}", self.limit);
            return Err(io::Error::new(io::ErrorKind::QuotaExceeded, text));
        }
        self.used += growth;
        Ok(())
    }
}

fn cost(length: u64) -> u64 {
    if length == 0 { 0 } else { length.max(MIN_FILE_BYTES) }
}

fn measure(folder: &Path) -> io::Result<u64> {
    let is_recording = |entry: &DirEntry| entry.path().extension().is_some_and(|it| it == "acmi");
    let recordings = fs::read_dir(folder)?.flatten().filter(is_recording);
    Ok(recordings.filter_map(|entry| entry.metadata().ok()).map(|file| cost(file.len())).sum())
}
