//! Finding the lines in a stream that comes in any pieces.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;

use super::encoding::{CodePage, Transcoder};
use super::escape::is_blank;
use super::{FILE_TYPE, line};
use crate::DataTime;
use crate::acmi::warning::NAMED;
use crate::acmi::{Error, LineFault, Options, Record, Records, Warning};

/// A first line longer than this is not ACMI's, however it is padded.
const MOST_HEADER_BYTES: usize = 4096;

/// Reads ACMI 2.x text, in any pieces, into [`Records`].
///
/// ```
/// use sync_core::acmi::{Options, Parser, Record, Records};
///
/// let (mut parser, mut records) = (Parser::new(&Options::default()), Records::default());
/// parser.feed(b"FileType=text/acmi/tacview\nFileVersion=2.2\n#0\na,Na", &mut records)?;
/// parser.feed(b"me=F-16C\n", &mut records)?;
/// parser.finish(&mut records)?;
/// assert_eq!(records.iter().last(), Some(Record::Set(0xa, "Name", "F-16C")));
/// # Ok::<(), sync_core::acmi::Error>(())
/// ```
pub struct Parser {
    stage: Stage,
    transcoder: Transcoder,
    code_page: Option<Box<CodePage>>,
    max_line_bytes: usize,
    /// A line whose end has not come yet, or that is continued.
    carried: Vec<u8>,
    /// NULs after `carried`. They are only counted, as a crash can leave megabytes of them.
    padding: usize,
    /// The number of the line being read, and how many more it has been continued on.
    line: u64,
    continued: u64,
    last_frame: DataTime,
    /// The count and the last line of each fault.
    skipped: BTreeMap<LineFault, (u64, u64)>,
}

enum Stage {
    Header,
    Body,
    Failed(Error),
}

impl Parser {
    /// For one text.
    pub fn new(options: &Options) -> Self {
        Self {
            stage: Stage::Header,
            transcoder: Transcoder::Sniffing(Vec::new()),
            code_page: None,
            max_line_bytes: options.max_line_bytes,
            carried: Vec::new(),
            padding: 0,
            line: 1,
            continued: 0,
            last_frame: DataTime::EARLIEST,
            skipped: BTreeMap::new(),
        }
    }

    /// Adds the lines that `bytes` completes to `records`. After an error it only repeats that error.
    pub fn feed(&mut self, bytes: &[u8], records: &mut Records) -> Result<(), Error> {
        if let Stage::Failed(error) = &self.stage {
            return Err(error.clone());
        }
        let text = self.transcoder.convert(bytes);
        self.split(&text, records).inspect_err(|error| self.stage = Stage::Failed(error.clone()))
    }

    /// Ends the text. A last line with no line end is read, unless it looks cut.
    pub fn finish(mut self, records: &mut Records) -> Result<(), Error> {
        self.flush(records)?;
        let last = std::mem::take(&mut self.carried);
        if matches!(self.stage, Stage::Header) {
            self.read_line(&last, records)?;
        } else if self.padding > 0 || !self.read_last(&last, records) {
            records.warnings.push(Warning::Cut { line: self.line });
        }
        self.close(records)
    }

    /// Ends a text that is known to break off, and drops the line that it breaks off in.
    pub fn finish_cut(mut self, records: &mut Records) -> Result<(), Error> {
        self.flush(records)?;
        records.warnings.push(Warning::Cut { line: self.line });
        self.close(records)
    }

    fn flush(&mut self, records: &mut Records) -> Result<(), Error> {
        let held = self.transcoder.flush();
        self.split(&held, records)
    }

    fn close(self, records: &mut Records) -> Result<(), Error> {
        for (&fault, &(count, last)) in self.skipped.iter().filter(|(_, (count, _))| *count > NAMED) {
            records.warnings.push(Warning::SkippedMany { count, last, fault });
        }
        match self.stage {
            Stage::Header => Err(Error::Empty),
            Stage::Body => Ok(()),
            Stage::Failed(error) => Err(error),
        }
    }

    fn split(&mut self, mut text: &[u8], records: &mut Records) -> Result<(), Error> {
        while !text.is_empty() {
            let is_fresh = self.carried.is_empty() && self.padding == 0;
            if is_fresh && matches!(self.stage, Stage::Body) {
                let limit = self.max_line_bytes.saturating_add(1);
                while let Some(length) =
                    line::read_plain(&text[..text.len().min(limit)], &mut records.bytes, &mut self.last_frame)
                {
                    text = &text[length..];
                    self.line += 1;
                }
            }
            let Some(end) = memchr::memchr(b'\n', text) else { return self.carry(text) };
            self.carry(&text[..end])?;
            text = &text[end + 1..];
            self.end_line(records)?;
        }
        Ok(())
    }

    fn carry(&mut self, piece: &[u8]) -> Result<(), Error> {
        let solid = piece.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
        if solid > 0 {
            let length = self.carried.len().saturating_add(self.padding).saturating_add(solid);
            self.check_length(length)?;
            self.carried.resize(length - solid, 0);
            self.carried.extend_from_slice(&piece[..solid]);
            self.padding = 0;
        }
        self.padding = self.padding.saturating_add(piece.len() - solid);
        Ok(())
    }

    fn check_length(&self, length: usize) -> Result<(), Error> {
        match self.stage {
            Stage::Header if length > MOST_HEADER_BYTES => Err(Error::NotAcmi),
            Stage::Body if length > self.max_line_bytes => {
                Err(Error::LineTooLong { line: self.line, limit: self.max_line_bytes })
            }
            _ => Ok(()),
        }
    }

    fn end_line(&mut self, records: &mut Records) -> Result<(), Error> {
        let mut line = std::mem::take(&mut self.carried);
        let bare = line.strip_suffix(b"\r").unwrap_or(&line);
        if let ([start @ .., b'\\'], 0) = (bare, std::mem::take(&mut self.padding)) {
            line.truncate(start.len());
            line.push(b'\n');
            self.continued += 1;
        } else {
            self.read_line(&line, records)?;
            self.line += 1 + std::mem::take(&mut self.continued);
            line.clear();
        }
        self.carried = line;
        Ok(())
    }

    fn read_line(&mut self, bytes: &[u8], records: &mut Records) -> Result<(), Error> {
        let text = self.decode(bytes, records);
        let text = trim(&text);
        if text.is_empty() || text.starts_with("//") || self.read_header(text, records)? {
            return Ok(());
        }
        let before = records.bytes.len();
        if let Err(fault) = line::read(text, &mut records.bytes, &mut self.last_frame) {
            records.bytes.truncate(before);
            let (count, last) = self.skipped.entry(fault).or_default();
            (*count, *last) = (*count + 1, self.line);
            if *count <= NAMED {
                records.warnings.push(Warning::Skipped { line: self.line, fault });
            }
        }
        Ok(())
    }

    /// Returns whether the line is whole, as far as can be told.
    fn read_last(&mut self, bytes: &[u8], records: &mut Records) -> bool {
        let ends_in_a_character = str::from_utf8(bytes).is_err_and(|error| error.error_len().is_none());
        if ends_in_a_character && self.code_page.is_none() {
            return false;
        }
        let text = self.decode(bytes, records);
        let text = trim(&text);
        if text.is_empty() || text.starts_with("//") {
            return true;
        }
        match self.read_header(text, records) {
            Ok(false) => {}
            Ok(true) => return true,
            Err(error) => {
                self.stage = Stage::Failed(error);
                return true;
            }
        }
        let (before, mut frame) = (records.bytes.len(), self.last_frame);
        let is_bare_id = line::parse_id(text).is_some();
        let is_whole = line::read(text, &mut records.bytes, &mut frame).is_ok() && frame >= self.last_frame;
        if is_bare_id || !is_whole {
            records.bytes.truncate(before);
        }
        is_whole && !is_bare_id
    }

    /// Returns whether the line is one of the two that open a text.
    fn read_header(&mut self, text: &str, records: &mut Records) -> Result<bool, Error> {
        let value_of = |key: &str| {
            let rest = text.split_at_checked(key.len()).filter(|(own, _)| own.eq_ignore_ascii_case(key))?.1;
            Some(trim(rest.trim_start().strip_prefix('=')?).trim_end_matches(','))
        };
        if value_of("FileType").is_some_and(|kind| kind.eq_ignore_ascii_case(FILE_TYPE)) {
            self.stage = Stage::Body;
            Record::Header.write(&mut records.bytes);
            return Ok(true);
        }
        match (&self.stage, value_of("FileVersion")) {
            (Stage::Header, _) => Err(Error::NotAcmi),
            (_, Some(version)) if version.split('.').next() != Some("2") => {
                Err(Error::Version(version.chars().take(16).collect()))
            }
            (_, version) => Ok(version.is_some()),
        }
    }

    fn decode<'a>(&mut self, bytes: &'a [u8], records: &mut Records) -> Cow<'a, str> {
        if let Ok(text) = str::from_utf8(bytes) {
            return text.into();
        }
        let is_first = self.code_page.is_none();
        let (text, encoding) = self.code_page.get_or_insert_with(|| Box::new(CodePage::new())).decode(bytes);
        if is_first {
            records.warnings.push(Warning::CodePage { line: self.line, encoding });
        }
        text
    }
}

/// Files that were joined have a byte order mark in the middle, and old DOS ones end in Ctrl-Z.
fn trim(line: &str) -> &str {
    line.trim_start_matches(|first| is_blank(first) || matches!(first, '\u{feff}' | '\u{1a}'))
        .trim_end_matches(is_blank)
}

impl fmt::Debug for Parser {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Parser").field("line", &self.line).finish_non_exhaustive()
    }
}
