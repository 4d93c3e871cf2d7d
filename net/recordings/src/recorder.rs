//! Saves a live source to a file.

use std::io;
use std::time::{Duration, Instant};

use sync_core::acmi::internal::Transcript;
use sync_core::acmi::{self, Options, Warning};

use crate::source::Arrival;
use crate::{OutputFile, Source, SourceEvent};

/// After this much silence, the current frame counts as complete.
const FRAME_TIMEOUT: Duration = Duration::from_secs(1);
/// This limits how much a power cut can lose.
const SYNC_EVERY: Duration = Duration::from_secs(1);

/// Why a recording stopped. The file keeps what was written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RecordError {
    /// Writing failed, for example because the disk is full.
    #[error("the file cannot be written: {0}")]
    Write(io::Error),
    /// The source does not send ACMI 2.x, or exceeds a limit.
    #[error("the stream cannot be read: {0}")]
    Unreadable(acmi::Error),
}

/// Saves a [`Source`] as one clean text, across reconnects and new missions.
#[derive(Debug)]
pub struct Recorder {
    source: Source,
    file: OutputFile,
    transcript: Transcript,
    header: String,
    last_arrival: Instant,
    synced: Instant,
}

impl Recorder {
    /// Nothing is written until the first frame has come.
    pub fn new(source: Source, file: OutputFile, options: &Options) -> Self {
        let transcript = Transcript::new(options);
        let (header, now) = (transcript.snapshot(), Instant::now());
        Self { source, file, transcript, header, last_arrival: now, synced: now }
    }

    /// Writes what comes, as it comes, until `timeout` has passed or the source has an event.
    pub fn run_for(&mut self, timeout: Duration) -> Result<Option<SourceEvent>, RecordError> {
        let began = Instant::now();
        while let Some(left) = timeout.checked_sub(began.elapsed()) {
            let mut outcome = Ok(());
            match self.source.wait(left.min(FRAME_TIMEOUT)) {
                Some(Arrival::Bytes(bytes, at, _room)) => {
                    self.last_arrival = at;
                    outcome = self.transcript.feed(&bytes);
                }
                Some(Arrival::Event(event)) => {
                    if event == SourceEvent::Connected {
                        self.transcript.reconnected();
                    }
                    return Ok(Some(event));
                }
                None if self.last_arrival.elapsed() >= FRAME_TIMEOUT => self.transcript.settle(),
                None => {}
            }
            self.write().map_err(RecordError::Write)?;
            outcome.map_err(RecordError::Unreadable)?;
        }
        Ok(None)
    }

    /// What was wrong with the stream since the last call.
    pub fn take_warnings(&mut self) -> Vec<Warning> {
        self.transcript.take_warnings()
    }

    /// How many bytes the file holds.
    pub fn bytes_written(&self) -> u64 {
        self.file.bytes_written()
    }

    fn write(&mut self) -> io::Result<()> {
        let lines = self.transcript.take();
        if !lines.is_empty() {
            self.file.append(&(std::mem::take(&mut self.header) + &lines))?;
        }
        if self.synced.elapsed() >= SYNC_EVERY {
            self.file.sync()?;
            self.synced = Instant::now();
        }
        Ok(())
    }
}
