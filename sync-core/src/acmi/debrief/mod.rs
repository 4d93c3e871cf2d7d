//! Who shot whom, and a log of everything else that happened.
//!
//! It reads the timeline's pages with a cursor of its own, so opening and playing pay nothing for it.

mod fight;
mod log;
mod reader;
mod shot;
mod space;

pub use log::{LogEntry, LogKind};
use reader::FrameReader;
pub use shot::{Evidence, Outcome, Participant, Shot};

use super::bytes::Reader;
use super::{Error, Timeline};

/// `update` asks whether it may go on after this many records, which take about 0.2 ms.
const RECORDS_PER_STEP: usize = 2048;

/// The shots and the log of one [`Timeline`], from a file or a live source.
///
/// ```
/// use sync_core::acmi::{Debrief, Recording};
///
/// let text = "FileType=text/acmi/tacview\n#0\n1,T=5|40|900,Pilot=Alpha\n2,T=5.1|40|900,Pilot=Bravo\n\
///     #9\n0,Event=Timeout|SourceId:1|AmmoType:AIM-120|TargetId:2|Outcome:Kill\n";
/// let debrief = Debrief::of(&Recording::from_text(text.as_bytes())?.timeline)?;
/// assert_eq!(debrief.shots()[0].summary(), "Alpha kills Bravo (AIM-120)");
/// # Ok::<(), sync_core::acmi::Error>(())
/// ```
#[derive(Debug)]
pub struct Debrief {
    reader: FrameReader,
    cursor: Cursor,
    max_entries: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Cursor {
    /// The records before this page were not read, so its keyframe is needed.
    Keyframe { page: u64 },
    /// This many bytes of the page's records have been read.
    Records { page: u64, offset: usize },
}

impl Default for Debrief {
    fn default() -> Self {
        Self::new()
    }
}

impl Debrief {
    /// It is empty until `update` is called.
    pub fn new() -> Self {
        Self { reader: FrameReader::default(), cursor: Cursor::Keyframe { page: 0 }, max_entries: 100_000 }
    }

    /// Reads a whole file, and keeps every shot and every line.
    pub fn of(timeline: &Timeline) -> Result<Self, Error> {
        let mut debrief = Self::new().max_entries(usize::MAX);
        debrief.update(timeline, || true).map(|_| debrief)
    }

    /// Keeps only this many of the newest shots, and as many lines. Default: 100,000.
    pub fn max_entries(self, max_entries: usize) -> Self {
        Self { max_entries, ..self }
    }

    /// Reads what is new in the timeline for as long as `has_time` says so, and returns whether it has read
    /// all. Always give it the same timeline. For a live source, call it once a frame.
    ///
    /// A page that cannot be read is an error once, and the next call goes on after it.
    pub fn update(&mut self, timeline: &Timeline, mut has_time: impl FnMut() -> bool) -> Result<bool, Error> {
        let before = self.cursor;
        let mut outcome = Ok(false);
        while outcome == Ok(false) {
            outcome = self.step(timeline);
            if self.log().len().max(self.shots().len()) / 2 > self.max_entries {
                self.reader.log.trim(timeline.start(), self.max_entries);
            }
            if !has_time() {
                break;
            }
        }
        // The newest frame of a live source counts as complete once a call finds nothing more.
        if outcome == Ok(true) && (timeline.pages.is_of_a_file() || self.cursor == before) {
            self.reader.end_frame(timeline);
        }
        self.reader.log.trim(timeline.start(), self.max_entries);
        outcome
    }

    fn step(&mut self, timeline: &Timeline) -> Result<bool, Error> {
        let pages = &timeline.pages;
        let (number, offset) = match self.cursor {
            Cursor::Records { page, offset } if page >= pages.first() => (page, Some(offset)),
            Cursor::Records { page, .. } | Cursor::Keyframe { page } => (page.max(pages.first()), None),
        };
        let page = pages.get(number).inspect_err(|_| self.cursor = Cursor::Keyframe { page: number + 1 })?;
        if offset.is_none() {
            self.reader.enter(page.scene());
        }
        let all = page.records().0;
        let mut records = Reader(&all[offset.unwrap_or(0)..]);
        Iterator::take(&mut records, RECORDS_PER_STEP).for_each(|record| self.reader.take(&record, timeline));
        let is_read = records.0.is_empty();
        let is_last = number == pages.last();
        self.cursor = match is_read && !is_last {
            true => Cursor::Records { page: number + 1, offset: 0 },
            false => Cursor::Records { page: number, offset: all.len() - records.0.len() },
        };
        Ok(is_read && is_last)
    }

    /// The shots in the order of their launches. One that is known only from its event counts from then.
    pub fn shots(&self) -> &[Shot] {
        &self.reader.log.shots
    }

    /// The events, the shots, the units that come and go, and the episodes, in order of time. A line with an
    /// inferred outcome is replaced when more is known.
    pub fn log(&self) -> &[LogEntry] {
        &self.reader.log.entries
    }

    /// A counter that rises whenever the shots or the log change.
    pub fn revision(&self) -> u64 {
        self.reader.log.revision
    }
}
