//! Problems that lose part of a recording, but do not stop it from being read.

use super::{Error, WriteError};
use crate::DataTime;

/// A problem that was worked around. Its `Display` is a sentence for the user.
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
    /// The total of the bad lines of one kind, of which only the first few were reported.
    #[error("{count} lines in all are skipped, up to line {last}: {fault}")]
    #[non_exhaustive]
    SkippedMany {
        /// This includes those that were reported one by one.
        count: u64,
        /// The last of them.
        last: u64,
        /// What is wrong with them.
        fault: LineFault,
    },
    /// The text is truncated.
    #[error("the recording is cut off at line {line}; all that comes before it was read")]
    #[non_exhaustive]
    Cut {
        /// The first incomplete line.
        line: u64,
    },
    /// The archive around the text is damaged, or holds more than one recording.
    #[error("{0}")]
    Archive(String),
    /// Some bytes are not valid in the [`encoding`](super::Options::encoding), and were read as U+FFFD.
    #[error(
        "line {line} is not valid {encoding}, so some characters are wrong; \
         set the `encoding` option to the recording's encoding, such as windows-1252"
    )]
    #[non_exhaustive]
    CodePage {
        /// The first such line.
        line: u64,
        /// The encoding that the text was read in.
        encoding: &'static str,
    },
    /// A new episode began. It is placed after the old one, with new objects.
    #[error("the clock restarts, so a new episode begins at {} s", at.as_secs())]
    #[non_exhaustive]
    Restarted {
        /// Where the new episode begins.
        at: DataTime,
    },
    /// The total of the restarts, of which only the first few were reported.
    #[error("the clock restarts {count} times in all")]
    #[non_exhaustive]
    RestartedMany {
        /// This includes those that were reported one by one.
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
    /// Lines of a live stream are ignored while it exceeds a limit.
    #[error("some lines are ignored: {0}")]
    Refused(Error),
    /// A line of a live stream could not be passed on.
    #[error("a line is left out: {0}")]
    Unwritten(WriteError),
    /// A part of one line is left out, and the rest of the line is read.
    #[error("line {line} is read only in part: {fault}")]
    #[non_exhaustive]
    Partial {
        /// Counted from 1.
        line: u64,
        /// What is wrong with it.
        fault: LineFault,
    },
    /// The total of such lines of one kind, of which only the first few were reported.
    #[error("{count} lines in all are read only in part, up to line {last}: {fault}")]
    #[non_exhaustive]
    PartialMany {
        /// This includes those that were reported one by one.
        count: u64,
        /// The last of them.
        last: u64,
        /// What is wrong with them.
        fault: LineFault,
    },
}

/// What is wrong with a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
#[non_exhaustive]
pub enum LineFault {
    /// The time after `#` is invalid.
    #[error("its time is not a number of seconds")]
    Time,
    /// The id before the first comma is invalid.
    #[error("its id is not hexadecimal, or has over 16 digits")]
    Id,
    /// `T=` has the wrong number of fields, as happens with decimal commas.
    #[error("its T= does not have 3, 5, 6 or 9 fields")]
    FieldCount,
    /// A field of `T=` is invalid, such as `NaN` or a number with an escaped decimal comma.
    #[error("its T= has a field that is not a finite number with a decimal point")]
    Number,
    /// The line is `0,T=` or `-0`.
    #[error("id 0 is the global object, which cannot be placed or removed")]
    Global,
    /// `ReferenceLongitude` or `ReferenceLatitude` is invalid.
    #[error("its reference point is not a finite number with a decimal point")]
    Reference,
    /// An angle, `u` or `v` is NaN or infinite. It counts as an empty field.
    #[error("its T= has an angle, u or v that is not a finite number")]
    Angle,
    /// A part has no `=`, as happens when a comma in a value is not escaped.
    #[error("it is cut at a comma that no `Key=` follows; write a comma in a text as `\\,`")]
    Comma,
}

impl LineFault {
    /// Whether the rest of the line is still read.
    pub(super) fn is_partial(self) -> bool {
        matches!(self, Self::Angle | Self::Comma)
    }
}

/// This many warnings of one kind are reported one by one. The rest are only counted.
pub(super) const MAX_REPORTED: u64 = 5;
