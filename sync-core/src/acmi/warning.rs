//! Faults that cost part of a recording, and not all of it.

use super::{Error, WriteError};
use crate::DataTime;

/// A fault that was worked around. Its `Display` is a sentence for a person.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Warning {
    /// One bad line.
    #[error("line {line} is skipped: {fault}")]
    #[non_exhaustive]
    Skipped {
        /// Counted from 1.
        line: u64,
        /// What is wrong with it.
        fault: LineFault,
    },
    /// The sum of the bad lines of one kind, of which only the first few were named.
    #[error("{count} lines in all are skipped, up to line {last}: {fault}")]
    #[non_exhaustive]
    SkippedMany {
        /// With those that were named.
        count: u64,
        /// The last of them.
        last: u64,
        /// What is wrong with them.
        fault: LineFault,
    },
    /// The text breaks off.
    #[error("the recording is cut off at line {line}; all that comes before it was read")]
    #[non_exhaustive]
    Cut {
        /// The first line that is not whole.
        line: u64,
    },
    /// The archive around the text is damaged, or holds more than one recording.
    #[error("{0}")]
    Archive(String),
    /// Some text is in a Windows code page, which had to be guessed.
    #[error("line {line} is not UTF-8, and is read as {encoding}")]
    #[non_exhaustive]
    CodePage {
        /// The first such line.
        line: u64,
        /// The guess.
        encoding: &'static str,
    },
    /// A new run began, and is laid after the old one with fresh objects.
    #[error("the clock restarts: the new run is laid after the old, from {} s", at.as_secs())]
    #[non_exhaustive]
    Restarted {
        /// Where the new run begins.
        at: DataTime,
    },
    /// The sum of the restarts, of which only the first few were named.
    #[error("the clock restarts {count} times in all")]
    #[non_exhaustive]
    RestartedMany {
        /// With those that were named.
        count: u64,
    },
    /// A live source sent frames out of order. History cannot change, so they count as the newest.
    #[error("frames come out of order at {} s, and count from when they come", at.as_secs())]
    #[non_exhaustive]
    LateFrames {
        /// The newest time when the first of them came.
        at: DataTime,
    },
    /// The store is full or cannot be read.
    #[error("part of the history is lost: {0}")]
    HistoryLost(String),
    /// The rest of a live stream is ignored, until the source reconnects.
    #[error("the stream cannot be read: {0}")]
    Unreadable(Error),
    /// Lines of a live stream are ignored while it is past a limit.
    #[error("some lines are ignored: {0}")]
    Refused(Error),
    /// A line of a live stream could not be passed on.
    #[error("a line is left out: {0}")]
    Unwritten(WriteError),
}

/// What is wrong with a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
#[non_exhaustive]
pub enum LineFault {
    /// After `#`.
    #[error("its time is not a number of seconds")]
    Time,
    /// Before the first comma.
    #[error("its id is not hexadecimal, or has over 16 digits")]
    Id,
    /// As when numbers have decimal commas.
    #[error("its T= does not have 3, 5, 6 or 9 fields")]
    FieldCount,
    /// As with `NaN`, or an escaped decimal comma.
    #[error("its T= has a field that is not a finite number with a decimal point")]
    Number,
    /// `0,T=` or `-0`.
    #[error("id 0 is the global object, which cannot be placed or removed")]
    Global,
    /// `ReferenceLongitude` or `ReferenceLatitude`.
    #[error("its reference point is not a finite number with a decimal point")]
    Reference,
}

/// How many warnings of one kind are given one by one.
pub(super) const NAMED: u64 = 5;
