//! Reading the lines of a trace.

use std::io::{self, BufRead, BufReader, Read};

use anyhow::{anyhow, bail, ensure};
use serde::Deserialize;
use serde_json::value::RawValue;
use sync_core::{Limits, Message};

/// Sixteen times the default limit on a message. A longer line is skipped without being stored.
const MOST_LINE_BYTES: usize = 1 << 20;

pub(super) enum Entry {
    Message { at: f64, message: Message },
    Frame { at: f64 },
    Blank,
}

#[derive(Deserialize)]
struct Line<'a> {
    at: f64,
    #[serde(borrow)]
    message: Option<&'a RawValue>,
    frame: Option<bool>,
}

pub(super) struct Lines<R> {
    reader: BufReader<R>,
    limits: Limits,
    line: Vec<u8>,
    number: usize,
}

impl<R: Read> Lines<R> {
    pub(super) fn new(reader: BufReader<R>, limits: Limits) -> Self {
        Self { reader, limits, line: Vec::new(), number: 0 }
    }

    pub(super) fn would_wait(&self) -> bool {
        self.reader.buffer().is_empty()
    }

    /// The next line's number, and what it holds or what is wrong with it.
    pub(super) fn next(&mut self) -> io::Result<Option<(usize, anyhow::Result<Entry>)>> {
        self.line.clear();
        self.number += 1;
        let entry =
            match self.reader.by_ref().take(MOST_LINE_BYTES as u64 + 1).read_until(b'\n', &mut self.line)? {
                0 => return Ok(None),
                length if length > MOST_LINE_BYTES && !self.line.ends_with(b"\n") => {
                    self.reader.skip_until(b'\n')?;
                    Err(anyhow!("the line is longer than the limit of {MOST_LINE_BYTES} bytes"))
                }
                _ => self.parse(),
            };
        Ok(Some((self.number, entry)))
    }

    fn parse(&self) -> anyhow::Result<Entry> {
        let text = self.line.trim_ascii();
        if text.is_empty() {
            return Ok(Entry::Blank);
        }
        ensure!(text.starts_with(b"{"), "it is not a JSON object, and a trace is one object a line");
        // serde_json counts lines from the start of this one, which would mislead.
        let Line { at, message, frame } = serde_json::from_slice(text).map_err(|error| {
            let hint =
                if text.contains(&b'\r') { " (lines must end in LF or CRLF, not in CR alone)" } else { "" };
            anyhow!("{}{hint}", error.to_string().replace(" line 1 ", " "))
        })?;
        match (message, frame) {
            (Some(_), Some(true)) => bail!("it has both `message` and `frame`"),
            (Some(json), _) => {
                Ok(Entry::Message { at, message: Message::from_json_within(json.get(), &self.limits)? })
            }
            (None, Some(true)) => Ok(Entry::Frame { at }),
            (None, _) => bail!("it has neither `message` nor `\"frame\": true`"),
        }
    }
}
