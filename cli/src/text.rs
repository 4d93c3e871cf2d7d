//! Reads text files, and prints untrusted text safely.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use anyhow::{Context, anyhow, ensure};
use encoding_rs_io::DecodeReaderBytesBuilder;
use serde::Serialize;
use serde::de::DeserializeOwned;

/// A real configuration is under a kilobyte.
const MAX_SETTINGS_BYTES: u64 = 1 << 20;

/// Gives UTF-8 without a byte order mark, from UTF-8 or from the UTF-16 that PowerShell writes.
pub(crate) fn decoded(bytes: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes)
}

/// Reads a settings file.
pub(crate) fn read_settings(path: &Path) -> anyhow::Result<String> {
    let mut bytes = Vec::new();
    decoded(File::open(path)?).take(MAX_SETTINGS_BYTES + 1).read_to_end(&mut bytes)?;
    ensure!(
        bytes.len() as u64 <= MAX_SETTINGS_BYTES,
        "it is larger than the limit of {MAX_SETTINGS_BYTES} bytes"
    );
    String::from_utf8(bytes).context("it is neither UTF-8 nor UTF-16 with a byte order mark")
}

/// Parses TOML. An error fits on one line.
pub(crate) fn from_toml<T: DeserializeOwned>(text: &str) -> anyhow::Result<T> {
    toml::from_str(text).map_err(|error| {
        match error.span().filter(|span| !span.is_empty() || span.start > 0) {
            Some(span) => {
                anyhow!("line {}: {}", text[..span.start].matches('\n').count() + 1, error.message())
            }
            None => anyhow!("{}", error.message()),
        }
    })
}

/// Escapes control characters, so that the text cannot send commands to a terminal.
pub(crate) fn printable(text: impl Display) -> String {
    let mut safe = String::new();
    for character in text.to_string().chars() {
        if character.is_control() { safe.extend(character.escape_default()) } else { safe.push(character) }
    }
    safe
}

/// Writes one line to standard error. It may quote input.
pub(crate) fn warn(line: impl Display) {
    // If standard error is closed, there is nowhere to report that.
    _ = writeln!(io::stderr(), "{}", printable(line));
}

/// Writes one line of JSON. It also escapes the control characters that JSON allows.
pub(crate) fn write_json(out: &mut impl Write, value: &impl Serialize) -> io::Result<()> {
    let line = serde_json::to_string(value)?;
    let mut from = 0;
    for (at, control) in line.char_indices().filter(|(_, character)| character.is_control()) {
        write!(out, "{}\\u{:04x}", &line[from..at], u32::from(control))?;
        from = at + control.len_utf8();
    }
    writeln!(out, "{}", &line[from..])
}

pub(crate) fn cannot_create(path: &Path, error: &io::Error) -> anyhow::Error {
    match error.kind() {
        io::ErrorKind::AlreadyExists => anyhow!("{} already exists; --force replaces it", path.display()),
        _ => anyhow!("cannot create {}: {error}", path.display()),
    }
}
