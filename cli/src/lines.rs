//! Reads the JSON Lines that `trace` and `emit` take. A bad line is reported and skipped.

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::path::Path;

use anyhow::{Context, anyhow, bail, ensure};
use serde::Deserialize;
use serde_json::Value;

use crate::text;

/// Sixteen times the default limit on a message. A longer line is skipped without being stored.
const MAX_LINE_BYTES: usize = 1 << 20;

pub(crate) struct Lines {
    reader: BufReader<Box<dyn Read>>,
    pub name: String,
}

impl Lines {
    /// With no path, or with `-`, it reads standard input.
    pub fn open(path: Option<&Path>) -> anyhow::Result<Self> {
        let (source, name): (Box<dyn Read>, _) = match path.filter(|path| path.as_os_str() != "-") {
            Some(path) => {
                let name = path.display().to_string();
                (Box::new(File::open(path).with_context(|| format!("cannot open {name}"))?), name)
            }
            None => (Box::new(io::stdin()), "standard input".to_owned()),
        };
        Ok(Self { reader: BufReader::new(Box::new(text::decoded(source))), name })
    }

    /// Calls `handle` with each line that is not blank, and prints what it writes.
    pub fn for_each(
        &mut self,
        mut handle: impl FnMut(&[u8], &mut Vec<u8>) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        let (mut out, mut line, mut output) = (BufWriter::new(io::stdout().lock()), Vec::new(), Vec::new());
        for number in 1_u64.. {
            let result = match self.read(&mut line).with_context(|| format!("cannot read {}", self.name))? {
                0 => break,
                length if length > MAX_LINE_BYTES => {
                    Err(anyhow!("the line is longer than the limit of {MAX_LINE_BYTES} bytes"))
                }
                _ if line.trim_ascii().is_empty() => Ok(()),
                _ => handle(line.trim_ascii(), &mut output),
            };
            if let Err(error) = result {
                text::warn(format_args!("line {number}: {error}"));
            }
            out.write_all(&output)?;
            output.clear();
            // A program that writes a line and waits for the answer must get it.
            if self.reader.buffer().is_empty() {
                out.flush()?;
            }
        }
        Ok(out.flush()?)
    }

    /// Returns 0 at the end, and more than the limit for a line that is too long.
    fn read(&mut self, line: &mut Vec<u8>) -> io::Result<usize> {
        line.clear();
        let length = self.reader.by_ref().take(MAX_LINE_BYTES as u64 + 1).read_until(b'\n', line)?;
        if line.ends_with(b"\n") {
            return Ok(length.min(MAX_LINE_BYTES));
        } else if length > MAX_LINE_BYTES {
            self.reader.skip_until(b'\n')?;
        }
        Ok(length)
    }
}

pub(crate) fn parse<'a, T: Deserialize<'a>>(line: &'a [u8]) -> anyhow::Result<T> {
    ensure!(line.starts_with(b"{"), "it is not a JSON object, and the input is one object a line");
    // serde_json counts lines from the start of this one, which would mislead.
    serde_json::from_slice(line).map_err(|error| {
        let hint =
            if line.contains(&b'\r') { " (lines must end in LF or CRLF, not in CR alone)" } else { "" };
        anyhow!("{}{hint}", error.to_string().replace(" line 1 ", " "))
    })
}

/// A player's id. As in a message, an integer stands for its decimal text.
#[derive(Deserialize)]
#[serde(try_from = "Value")]
pub(crate) struct Id(pub String);

impl TryFrom<Value> for Id {
    type Error = anyhow::Error;

    fn try_from(value: Value) -> anyhow::Result<Self> {
        match value {
            Value::String(text) => Ok(Self(text)),
            Value::Number(number) if !number.is_f64() => Ok(Self(number.to_string())),
            _ => bail!("an id must be a string or an integer"),
        }
    }
}
