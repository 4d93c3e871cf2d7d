//! Making a timeline of a whole file, in whatever order its frames come.

mod runs;
mod sort;

pub(super) use runs::{Clock, SLACK};
use runs::{Runs, Verdict};
use sort::LateFrames;

use super::bytes::Reader;
use super::timeline::{Overflow, Shelf};
use super::{Error, Options, PageStore, Parser, Record, Records, Timeline, Warning};
use crate::DataTime;

/// Lines that wait for a time are given the newest so far once there are this many bytes of them.
pub(super) const MOST_HELD: usize = 64 << 20;

/// A file that has been read.
#[derive(Debug)]
#[non_exhaustive]
pub struct Recording {
    /// What it holds. Give it to a [`Playback`](super::Playback).
    pub timeline: Timeline,
    /// What was wrong with it.
    pub warnings: Vec<Warning>,
}

impl Recording {
    /// Reads a whole text into memory, with the default options.
    pub fn from_text(text: &[u8]) -> Result<Self, Error> {
        let (options, mut records) = (Options::default(), Records::default());
        let (mut parser, mut loader) = (Parser::new(&options), Loader::new(&options));
        parser.feed(text, &mut records)?;
        parser.finish(&mut records)?;
        loader.push(&records)?;
        loader.finish()
    }
}

/// Builds a [`Recording`] from what a [`Parser`] reads. The two can work on different threads.
///
/// It sorts frames that are out of order, and lays runs whose clock restarts end to end.
#[derive(Debug)]
pub struct Loader {
    timeline: Timeline,
    shelf: Shelf,
    runs: Runs,
    late: LateFrames,
    frame: Destination,
    /// Lines whose frame has not come yet, or is still in doubt.
    held: Vec<u8>,
    warnings: Vec<Warning>,
}

/// Where the lines of the current frame go.
#[derive(Clone, Copy, Debug)]
enum Destination {
    /// They come before a text's first frame, and belong to that.
    Undated,
    /// The frame, at this time in the text, begins a new run if it places an object again.
    InDoubt(DataTime),
    InOrder,
    Late,
}

impl Loader {
    /// Keeps the whole recording in memory.
    pub fn new(options: &Options) -> Self {
        Self::on(options, Shelf::in_memory())
    }

    /// Keeps what is past [`Options::memory_bytes`] in `store`.
    pub fn with_store(options: &Options, store: impl PageStore + 'static) -> Self {
        Self::on(options, Shelf::new(store))
    }

    fn on(options: &Options, shelf: Shelf) -> Self {
        Self {
            timeline: Timeline::new(options, Overflow::Store(shelf.clone())),
            late: LateFrames::new(shelf.clone(), options.memory_bytes / 4),
            shelf,
            runs: Runs::default(),
            frame: Destination::Undated,
            held: Vec::new(),
            warnings: Vec::new(),
        }
    }

    /// Takes the next records of the file.
    pub fn push(&mut self, records: &Records) -> Result<(), Error> {
        self.warnings.extend_from_slice(&records.warnings);
        Reader(&records.bytes).try_for_each(|record| self.take(&record))
    }

    /// Ends the file.
    pub fn finish(mut self) -> Result<Recording, Error> {
        self.settle()?;
        self.warnings.extend(self.runs.summary());
        let mut timeline = self.timeline;
        if !self.late.is_empty() {
            let mut sorted = Timeline::new(&timeline.options, Overflow::Store(self.shelf));
            self.late.merge(timeline.pages.into_records(), |record| sorted.append(record))?;
            timeline = sorted;
        }
        Ok(Recording { timeline, warnings: self.warnings })
    }

    #[inline(always)]
    fn take(&mut self, record: &Record<'_>) -> Result<(), Error> {
        match (*record, self.frame) {
            (Record::Frame(time), frame) => {
                if let Destination::InDoubt(_) = frame {
                    self.settle()?;
                }
                match self.runs.judge(time, self.timeline.newest()) {
                    Verdict::At(at) => return self.begin(at),
                    Verdict::MayRestart => self.frame = Destination::InDoubt(time),
                }
            }
            (Record::Header, Destination::Undated) => {}
            (Record::Header, _) => {
                self.settle()?;
                self.frame = Destination::Undated;
            }
            (_, Destination::InOrder | Destination::Late) => return self.send(record),
            (_, frame) => {
                record.write(&mut self.held);
                if let (Record::Move(id, _), Destination::InDoubt(time)) = (*record, frame)
                    && self.runs.was_placed_after(id, time)
                {
                    return self.restart(time);
                } else if self.held.len() > MOST_HELD {
                    return self.settle();
                }
            }
        }
        Ok(())
    }

    /// Stops waiting for what would decide where the held lines go.
    fn settle(&mut self) -> Result<(), Error> {
        match self.frame {
            Destination::Undated => self.begin(self.timeline.end()),
            Destination::InDoubt(time) => self.begin(self.runs.place(time)),
            Destination::InOrder | Destination::Late => Ok(()),
        }
    }

    fn restart(&mut self, time: DataTime) -> Result<(), Error> {
        let at = self.timeline.end();
        self.warnings.extend(self.runs.restart(time, at));
        self.timeline.append(&Record::Restart)?;
        self.begin(at)
    }

    fn begin(&mut self, at: DataTime) -> Result<(), Error> {
        let is_late = self.timeline.newest().is_some_and(|newest| at < newest);
        self.frame = if is_late { Destination::Late } else { Destination::InOrder };
        self.runs.enter(at);
        self.send(&Record::Frame(at))?;
        Reader(&std::mem::take(&mut self.held)).try_for_each(|record| self.send(&record))
    }

    #[inline(always)]
    fn send(&mut self, record: &Record<'_>) -> Result<(), Error> {
        if let Record::Move(id, _) = *record {
            self.runs.note_placed(id);
        }
        match self.frame {
            Destination::Late => self.late.push(record),
            _ => self.timeline.append(record),
        }
    }
}
