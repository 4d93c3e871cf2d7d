//! Lets another thread watch and cancel the opening of a file.

use std::io::{self, Read, Seek, SeekFrom};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

/// How far an [`Opener`](super::Opener) has come. Clones share it.
#[derive(Clone, Debug, Default)]
pub struct Progress(Arc<Counts>);

#[derive(Debug, Default)]
struct Counts {
    read: AtomicU64,
    total: AtomicU64,
    cancelled: AtomicBool,
}

impl Progress {
    /// Starts at zero.
    pub fn new() -> Self {
        Self::default()
    }

    /// How many of the file's own bytes have been read.
    pub fn bytes_read(&self) -> u64 {
        self.0.read.load(Relaxed).min(self.bytes_total().unwrap_or(u64::MAX))
    }

    /// The file's size, once it is known. A pipe has none.
    pub fn bytes_total(&self) -> Option<u64> {
        Some(self.0.total.load(Relaxed)).filter(|&total| total > 0)
    }

    /// From 0 to 1.
    pub fn share(&self) -> f64 {
        self.bytes_total().map_or(0.0, |total| self.bytes_read() as f64 / total as f64)
    }

    /// Makes the opening end soon, with [`OpenError::Cancelled`](super::OpenError::Cancelled).
    pub fn cancel(&self) {
        self.0.cancelled.store(true, Relaxed);
    }

    pub(super) fn is_cancelled(&self) -> bool {
        self.0.cancelled.load(Relaxed)
    }

    pub(super) fn begin(&self, total: Option<u64>) {
        self.0.read.store(0, Relaxed);
        self.0.total.store(total.unwrap_or(0), Relaxed);
    }
}

pub(super) struct CountingReader<'a, R>(pub R, pub &'a Progress);

impl<R: Read> Read for CountingReader<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).inspect(|&count| _ = self.1.0.read.fetch_add(count as u64, Relaxed))
    }
}

impl<R: Seek> Seek for CountingReader<'_, R> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.0.seek(to)
    }
}
