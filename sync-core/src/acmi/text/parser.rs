//! Decodes a stream that arrives in chunks of any size, and splits it into lines.

use std::collections::BTreeMap;
use std::fmt;

use encoding_rs::{Decoder, DecoderResult};

use super::escape::is_blank;
use super::{FILE_TYPE, line};
use crate::DataTime;
use crate::acmi::warning::MAX_REPORTED;
use crate::acmi::{Error, LineFault, Options, Record, Records, Warning};

/// A longer first line cannot be an ACMI header, however it is padded.
const MAX_HEADER_BYTES: usize = 4096;
/// Text is decoded this much at a time, so that it is still in the CPU cache when it is parsed.
const DECODE_BUFFER_BYTES: usize = 32 << 10;

/// Reads ACMI 2.x text, in chunks of any size, into [`Records`].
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
    decoder: Decoder,
    decoded: String,
    /// The first line that held bytes which are not valid in the encoding.
    first_invalid_line: Option<u64>,
    line_ends: LineEnds,
    max_line_bytes: usize,
    /// The start of a line whose end has not arrived yet, or that is continued with a backslash.
    partial_line: String,
    /// The number of NULs after `partial_line`. A crash can leave megabytes, so they are only counted.
    padding: usize,
    /// The number of the line that is being read.
    line: u64,
    /// How many more lines it has been continued on.
    continued: u64,
    last_frame: DataTime,
    /// For each fault, how many lines had it, and the last of them.
    skipped: BTreeMap<LineFault, (u64, u64)>,
}

enum Stage {
    Header,
    Body,
    Failed(Error),
}

/// The first line decides this. In a text that uses LF, a CR can be part of a value.
#[derive(Clone, Copy, PartialEq)]
enum LineEnds {
    Unknown,
    LfOrCrLf,
    Cr,
}

impl Parser {
    /// Creates a parser for one text.
    pub fn new(options: &Options) -> Self {
        Self {
            stage: Stage::Header,
            decoder: options.encoding.0.new_decoder(),
            decoded: String::with_capacity(DECODE_BUFFER_BYTES),
            first_invalid_line: None,
            line_ends: LineEnds::Unknown,
            max_line_bytes: options.max_line_bytes,
            partial_line: String::new(),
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
        self.decode(bytes, records).inspect_err(|error| self.stage = Stage::Failed(error.clone()))
    }

    /// Ends the text. A last line with no line end is read, unless it looks truncated.
    pub fn finish(mut self, records: &mut Records) -> Result<(), Error> {
        let mut last = std::mem::take(&mut self.partial_line);
        last.reserve(self.decoder.max_utf8_buffer_length(0).unwrap_or_default());
        let (.., ends_in_a_character) = self.decoder.decode_to_string(&[], &mut last, true);
        // In a text that is read in the wrong encoding, any accent can look like half a character.
        let is_truncated = self.padding > 0 || (ends_in_a_character && self.first_invalid_line.is_none());
        if matches!(self.stage, Stage::Header) {
            self.read_line(&last, records)?;
        } else if is_truncated || !self.read_last_line(&last, records)? {
            records.warnings.push(Warning::Cut { line: self.line });
        }
        self.close(records)
    }

    /// Ends a text that is known to be truncated, and drops its incomplete last line.
    pub fn finish_cut(self, records: &mut Records) -> Result<(), Error> {
        records.warnings.push(Warning::Cut { line: self.line });
        self.close(records)
    }

    fn close(self, records: &mut Records) -> Result<(), Error> {
        for (&fault, &(count, last)) in self.skipped.iter().filter(|(_, (count, _))| *count > MAX_REPORTED) {
            records.warnings.push(match fault.is_partial() {
                true => Warning::PartialMany { count, last, fault },
                false => Warning::SkippedMany { count, last, fault },
            });
        }
        match self.stage {
            Stage::Header => Err(Error::Empty),
            Stage::Body => Ok(()),
            Stage::Failed(error) => Err(error),
        }
    }

    fn decode(&mut self, mut bytes: &[u8], records: &mut Records) -> Result<(), Error> {
        let mut text = std::mem::take(&mut self.decoded);
        loop {
            text.clear();
            let (result, read) = self.decoder.decode_to_string_without_replacement(bytes, &mut text, false);
            bytes = &bytes[read..];
            self.split_lines(&text, records)?;
            match result {
                DecoderResult::InputEmpty => break,
                DecoderResult::OutputFull => {}
                DecoderResult::Malformed(..) => {
                    self.split_lines("\u{fffd}", records)?;
                    if self.first_invalid_line.is_none() {
                        let line = *self.first_invalid_line.insert(self.line + self.continued);
                        let encoding = self.decoder.encoding().name();
                        records.warnings.push(Warning::CodePage { line, encoding });
                    }
                }
            }
        }
        self.decoded = text;
        Ok(())
    }

    fn split_lines(&mut self, mut text: &str, records: &mut Records) -> Result<(), Error> {
        while self.line_ends == LineEnds::Unknown
            && let Some(next) = text.chars().next()
        {
            if next == '\n' {
                self.line_ends = LineEnds::LfOrCrLf;
            } else if self.partial_line.ends_with('\r') && !is_blank(next) {
                self.line_ends = LineEnds::Cr;
                let first_line = std::mem::take(&mut self.partial_line);
                self.split_lines(&first_line, records)?;
            } else {
                self.append(text.split_at(next.len_utf8()).0)?;
                text = &text[next.len_utf8()..];
            }
        }
        match self.line_ends {
            LineEnds::Cr => self.split_at_lf(&text.replace('\r', "\n"), records),
            _ => self.split_at_lf(text, records),
        }
    }

    fn split_at_lf(&mut self, mut text: &str, records: &mut Records) -> Result<(), Error> {
        while !text.is_empty() {
            if self.partial_line.is_empty() && self.padding == 0 && matches!(self.stage, Stage::Body) {
                let (mut rest, limit) = (text.as_bytes(), self.max_line_bytes.saturating_add(1));
                while let Some(length) =
                    line::read_fast(&rest[..rest.len().min(limit)], &mut records.bytes, &mut self.last_frame)
                {
                    rest = &rest[length..];
                    self.line += 1;
                }
                text = &text[text.len() - rest.len()..];
            }
            let Some(end) = memchr::memchr(b'\n', text.as_bytes()) else { return self.append(text) };
            self.append(&text[..end])?;
            text = &text[end + 1..];
            self.end_line(records)?;
        }
        Ok(())
    }

    fn append(&mut self, text: &str) -> Result<(), Error> {
        let unpadded = text.trim_end_matches('\0');
        if !unpadded.is_empty() {
            let length = self.partial_line.len().saturating_add(self.padding).saturating_add(unpadded.len());
            self.check_length(length)?;
            self.partial_line.extend(std::iter::repeat_n('\0', std::mem::take(&mut self.padding)));
            self.partial_line.push_str(unpadded);
        }
        self.padding = self.padding.saturating_add(text.len() - unpadded.len());
        Ok(())
    }

    fn check_length(&self, length: usize) -> Result<(), Error> {
        match self.stage {
            Stage::Header if length > MAX_HEADER_BYTES => Err(Error::NotAcmi),
            Stage::Body if length > self.max_line_bytes => {
                Err(Error::LineTooLong { line: self.line, limit: self.max_line_bytes })
            }
            _ => Ok(()),
        }
    }

    fn end_line(&mut self, records: &mut Records) -> Result<(), Error> {
        let mut line = std::mem::take(&mut self.partial_line);
        let before_backslash = line.strip_suffix('\r').unwrap_or(&line).strip_suffix('\\');
        if let (Some(start), 0) = (before_backslash, std::mem::take(&mut self.padding)) {
            line.truncate(start.len());
            line.push('\n');
            self.continued += 1;
        } else {
            self.read_line(&line, records)?;
            self.line += 1 + std::mem::take(&mut self.continued);
            line.clear();
        }
        self.partial_line = line;
        Ok(())
    }

    fn read_line(&mut self, text: &str, records: &mut Records) -> Result<(), Error> {
        let (text, before) = (trim(text), records.bytes.len());
        if self.read_non_data_line(text, records)? {
            return Ok(());
        }
        match line::read(text, &mut records.bytes, &mut self.last_frame) {
            Ok(partial) => partial.into_iter().for_each(|fault| self.report(fault, records)),
            Err(fault) => {
                records.bytes.truncate(before);
                self.report(fault, records);
            }
        }
        Ok(())
    }

    fn report(&mut self, fault: LineFault, records: &mut Records) {
        let (line, (count, last)) = (self.line, self.skipped.entry(fault).or_default());
        (*count, *last) = (*count + 1, line);
        if *count <= MAX_REPORTED {
            records.warnings.push(match fault.is_partial() {
                true => Warning::Partial { line, fault },
                false => Warning::Skipped { line, fault },
            });
        }
    }

    /// Reads a last line that has no line end. Returns whether it looks complete.
    fn read_last_line(&mut self, text: &str, records: &mut Records) -> Result<bool, Error> {
        let (text, before, mut frame) = (trim(text), records.bytes.len(), self.last_frame);
        if self.read_non_data_line(text, records)? {
            return Ok(true);
        }
        let outcome = line::read(text, &mut records.bytes, &mut frame);
        let is_complete = line::parse_id(text).is_none() && outcome.is_ok() && frame >= self.last_frame;
        match outcome {
            Ok(partial) if is_complete => partial.into_iter().for_each(|fault| self.report(fault, records)),
            _ => records.bytes.truncate(before),
        }
        Ok(is_complete)
    }

    /// Returns whether the line is empty, a comment, or one of the two header lines.
    fn read_non_data_line(&mut self, text: &str, records: &mut Records) -> Result<bool, Error> {
        if text.is_empty() || text.starts_with("//") {
            return Ok(true);
        }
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
}

/// Concatenated files have a byte order mark in the middle, and old DOS files end in Ctrl-Z.
fn trim(line: &str) -> &str {
    line.trim_start_matches(|first| is_blank(first) || matches!(first, '\u{feff}' | '\u{1a}'))
        .trim_end_matches(is_blank)
}

impl fmt::Debug for Parser {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Parser").field("line", &self.line).finish_non_exhaustive()
    }
}
