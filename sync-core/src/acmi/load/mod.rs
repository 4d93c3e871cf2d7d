//! Builds a timeline from a whole file, whatever the order of its frames.

mod restarts;
mod sort;

use restarts::{FrameTime, RestartDetector};
pub(super) use restarts::{RESTART_TOLERANCE_MS, TimeMapping, is_same_time, shift};
use sort::LateFrames;

use super::bytes::Reader;
use super::inheritance::Inheritance;
use super::record::EPISODE_KEY;
use super::timeline::{Overflow, SharedPageStore};
use super::{Error, Options, PageStore, Parser, Record, Records, Timeline, Warning};
use crate::DataTime;

/// At most this many bytes of records wait for their frame's time. They then get the newest time so far.
pub(super) const MAX_HELD_BYTES: usize = 64 << 20;

/// A file that has been read.
#[derive(Debug)]
#[non_exhaustive]
pub struct Recording {
    /// Its contents. Give this to a [`Playback`](super::Playback).
    pub timeline: Timeline,
    /// The problems that were found in it.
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
/// It sorts frames that are out of order. When the clock restarts, it places the new episode after the old one.
#[derive(Debug)]
pub struct Loader {
    timeline: Timeline,
    store: SharedPageStore,
    restarts: RestartDetector,
    inheritance: Inheritance,
    late: LateFrames,
    frame: Destination,
    /// Records whose frame has not arrived yet, or may turn out to be a restart.
    held: Vec<u8>,
    warnings: Vec<Warning>,
}

/// Where the lines of the current frame go.
#[derive(Clone, Copy, Debug)]
enum Destination {
    /// They come before the first frame of a text, and belong to that frame.
    BeforeFirstFrame,
    /// A frame with this source time went back to the start. If it moves a known object, a new episode begins.
    PossibleRestart(DataTime),
    InOrder,
    Late,
}

impl Loader {
    /// Keeps the whole recording in memory.
    pub fn new(options: &Options) -> Self {
        Self::with_shared_store(options, SharedPageStore::in_memory())
    }

    /// Keeps what is past [`Options::memory_bytes`] in `store`.
    pub fn with_store(options: &Options, store: impl PageStore + 'static) -> Self {
        Self::with_shared_store(options, SharedPageStore::new(store))
    }

    fn with_shared_store(options: &Options, store: SharedPageStore) -> Self {
        Self {
            timeline: Timeline::new(options, Overflow::Store(store.clone())),
            late: LateFrames::new(store.clone(), options.memory_bytes / 4),
            store,
            restarts: RestartDetector::default(),
            inheritance: Inheritance::default(),
            frame: Destination::BeforeFirstFrame,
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
        self.end_frame()?;
        self.warnings.extend(self.restarts.summary());
        let mut timeline = self.timeline;
        if !self.late.is_empty() {
            let mut sorted = Timeline::new(&timeline.options, Overflow::Store(self.store));
            self.late.merge(timeline.pages.into_records(), |record| sorted.append(record))?;
            timeline = sorted;
        }
        Ok(Recording { timeline, warnings: self.warnings })
    }

    #[inline(always)]
    fn take(&mut self, record: &Record<'_>) -> Result<(), Error> {
        match (*record, self.frame) {
            (Record::Frame(time), frame) => {
                if let Destination::PossibleRestart(_) = frame {
                    self.settle()?;
                }
                match self.restarts.classify(time, self.timeline.newest()) {
                    FrameTime::At(at) => return self.begin_frame(at),
                    FrameTime::MayRestart => self.frame = Destination::PossibleRestart(time),
                }
            }
            (Record::Header, Destination::BeforeFirstFrame) => {}
            (Record::Header, _) => {
                self.settle()?;
                self.frame = Destination::BeforeFirstFrame;
                self.inheritance.begin_text();
            }
            (_, Destination::InOrder | Destination::Late) => return self.route(record),
            (_, frame) => {
                record.write(&mut self.held);
                if let (Record::Move(id, _), Destination::PossibleRestart(time)) = (*record, frame)
                    && self.restarts.is_restart(id, time, self.timeline.end())
                {
                    return self.restart(time);
                } else if self.held.len() > MAX_HELD_BYTES {
                    return self.settle();
                }
            }
        }
        Ok(())
    }

    /// Stops waiting, and adds the held records to the timeline.
    fn settle(&mut self) -> Result<(), Error> {
        match self.frame {
            Destination::BeforeFirstFrame => self.begin_frame(self.timeline.end()),
            Destination::PossibleRestart(time) => self.begin_frame(self.restarts.to_timeline(time)),
            Destination::InOrder | Destination::Late => Ok(()),
        }
    }

    fn restart(&mut self, time: DataTime) -> Result<(), Error> {
        let at = self.timeline.end();
        self.warnings.extend(self.restarts.restart(time, at));
        self.end_frame()?;
        self.inheritance.restart(self.timeline.living());
        self.timeline.append(&Record::Restart)?;
        self.timeline.append(&Record::Set(0, EPISODE_KEY, &time.as_secs().to_string()))?;
        self.begin_frame(at)
    }

    fn end_frame(&mut self) -> Result<(), Error> {
        let inherited = self.inheritance.end_frame(|id| self.timeline.scene.object(id));
        Reader(&inherited).try_for_each(|record| self.timeline.append(&record))
    }

    fn begin_frame(&mut self, at: DataTime) -> Result<(), Error> {
        self.end_frame()?;
        self.inheritance.begin_frame();
        let is_late = self.timeline.newest().is_some_and(|newest| at < newest);
        self.frame = if is_late { Destination::Late } else { Destination::InOrder };
        self.restarts.enter(at);
        self.route(&Record::Frame(at))?;
        Reader(&std::mem::take(&mut self.held)).try_for_each(|record| self.route(&record))
    }

    #[inline(always)]
    fn route(&mut self, record: &Record<'_>) -> Result<(), Error> {
        if let Record::Move(id, _) = *record {
            self.restarts.record_move(id);
        }
        match self.frame {
            Destination::Late => self.late.push(record),
            _ => {
                self.inheritance.observe(record, |id| self.timeline.scene.object(id));
                self.timeline.append(record)
            }
        }
    }
}
