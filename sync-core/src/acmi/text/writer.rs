//! Writes ACMI 2.2.

use std::fmt::Write;

use super::FILE_TYPE;
use super::escape::escape;
use super::line::{MAX_SECONDS, episode_start, number};
use crate::DataTime;
use crate::acmi::raw_transform::{Reference, field_indices, is_usable};
use crate::acmi::record::EPISODE_KEY;
use crate::acmi::{Event, Options, Record, Transform};

/// Why something cannot be written. The text is as it was before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum WriteError {
    /// A time, a field or a reference point is out of range.
    #[error("a number is not finite, or is too large")]
    Number,
    /// Id 0 was placed or removed.
    #[error("id 0 is the global object, which cannot be placed or removed")]
    Global,
    /// The key would read back as something else.
    #[error("a key must not be empty, hold `=`, or be `T` or the global `Event`")]
    Key,
    /// The kind of an event would read back as something else.
    #[error("the kind of an event must be letters and digits")]
    Kind,
    /// A reader with the default limits would refuse the line.
    #[error("the line would be longer than the limit of 1 MiB")]
    TooLong,
}

/// Writes ACMI 2.2 that reads back the same, whatever its names and texts hold.
///
/// ```
/// use sync_core::DataTime;
/// use sync_core::acmi::{Transform, Writer};
///
/// let mut writer = Writer::new();
/// writer.set(0, "ReferenceTime", "2026-01-01T12:00:00Z")?;
/// writer.frame(DataTime::from_secs(0.5))?;
/// writer.place(0xa1, &Transform::new(41.6, 41.5, 2000.0))?;
/// writer.set(0xa1, "Pilot", "Red 1,Color=Blue")?;
/// assert!(writer.take().ends_with("#0.5\na1,T=41.6|41.5|2000,Pilot=Red 1\\,Color=Blue\n"));
/// # Ok::<(), sync_core::acmi::WriteError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Writer {
    text: String,
    /// The id and the start of the last line, if more properties can be appended to it.
    open_line: Option<(u64, usize)>,
}

impl Default for Writer {
    fn default() -> Self {
        Self::new()
    }
}

impl Writer {
    /// Begins a text with its two header lines.
    pub fn new() -> Self {
        Self { text: format!("FileType={FILE_TYPE}\nFileVersion=2.2\n"), open_line: None }
    }

    /// Returns the complete lines that were written since the last call.
    pub fn take(&mut self) -> String {
        self.open_line = None;
        std::mem::take(&mut self.text)
    }

    /// Begins a frame: what follows happens at `at`.
    pub fn frame(&mut self, at: DataTime) -> Result<(), WriteError> {
        (at.as_secs().abs() <= MAX_SECONDS).then_some(()).ok_or(WriteError::Number)?;
        self.line(format_args!("#{}", at.as_secs()));
        Ok(())
    }

    /// Places an object. Readers add the reference point, if one was set.
    pub fn place(&mut self, id: u64, transform: &Transform) -> Result<(), WriteError> {
        self.fields(id, transform.fields())
    }

    /// Sets a property of an object, or with id 0 a global one.
    pub fn set(&mut self, id: u64, key: &str, value: &str) -> Result<(), WriteError> {
        if matches!((id, key), (_, "" | "T") | (0, "Event")) || key.contains('=') {
            return Err(WriteError::Key);
        }
        let is_bad_start = key == EPISODE_KEY && episode_start(value).is_none();
        if id == 0 && (is_bad_start || Reference::is_set_by(key) && number(value).is_none()) {
            return Err(WriteError::Number);
        }
        self.property(id, key, value)
    }

    /// Removes an object.
    pub fn remove(&mut self, id: u64) -> Result<(), WriteError> {
        self.line(format_args!("-{:x}", object(id)?));
        Ok(())
    }

    /// Adds an event of a `kind` such as `Message`, `Bookmark` or `Destroyed`, about these ids.
    pub fn event(&mut self, kind: &str, objects: &[u64], text: &str) -> Result<(), WriteError> {
        if kind.is_empty() || !kind.chars().all(char::is_alphanumeric) {
            return Err(WriteError::Kind);
        }
        self.property(0, "Event", &Event::format(kind, objects, text))
    }

    /// Writes what a parser read. A header and a restart write nothing.
    pub fn record(&mut self, record: &Record<'_>) -> Result<(), WriteError> {
        match *record {
            Record::Header | Record::Restart => Ok(()),
            Record::Frame(at) => self.frame(at),
            Record::Move(id, fields) => self.fields(id, fields.to_array()),
            Record::Set(id, key, value) => self.set(id, key, value),
            Record::Remove(id) => self.remove(id),
            Record::Event(value) => self.property(0, "Event", value),
            Record::Mention(id) => {
                self.line(format_args!("{:x},", object(id)?));
                Ok(())
            }
        }
    }

    pub(in crate::acmi) fn fields(&mut self, id: u64, fields: [Option<f64>; 9]) -> Result<(), WriteError> {
        if !fields.into_iter().flatten().all(is_usable) {
            return Err(WriteError::Number);
        }
        let given = fields.iter().flatten().count();
        let holds_all = |form: &&[usize]| form.iter().filter_map(|&index| fields[index]).count() == given;
        let form = (3..=9).filter_map(field_indices).find(holds_all).unwrap_or_default();
        let start = self.text.len();
        _ = write!(self.text, "{:x},T=", object(id)?);
        for &index in form {
            if let Some(number) = fields[index] {
                _ = write!(self.text, "{number}");
            }
            self.text.push('|');
        }
        self.text.pop();
        self.text.push('\n');
        self.open_line = Some((id, start));
        Ok(())
    }

    fn property(&mut self, id: u64, key: &str, value: &str) -> Result<(), WriteError> {
        let mut part = String::from(",");
        escape(key, &mut part);
        part.push('=');
        escape(value, &mut part);
        let space_left = Options::default().max_line_bytes.checked_sub(part.len());
        match (self.open_line, space_left) {
            (Some((open_line, start)), Some(space_left))
                if open_line == id && self.text.len() - start <= space_left =>
            {
                self.text.pop();
                _ = writeln!(self.text, "{part}");
            }
            (_, Some(space_left)) if format!("{id:x}").len() <= space_left => {
                let start = self.text.len();
                self.line(format_args!("{id:x}{part}"));
                // Some readers take only one global property a line.
                self.open_line = (id != 0).then_some((id, start));
            }
            _ => return Err(WriteError::TooLong),
        }
        Ok(())
    }

    fn line(&mut self, line: std::fmt::Arguments<'_>) {
        _ = writeln!(self.text, "{line}");
        self.open_line = None;
    }
}

fn object(id: u64) -> Result<u64, WriteError> {
    if id == 0 { Err(WriteError::Global) } else { Ok(id) }
}
