//! Text as people save it, and as a terminal may safely show it.

use std::fmt::Display;
use std::io::{self, Read, Write};

use encoding_rs_io::DecodeReaderBytesBuilder;

/// Gives UTF-8 without a byte order mark, from UTF-8 or from the UTF-16 that PowerShell writes.
pub(crate) fn decoded(bytes: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes)
}

/// Writes one line to standard error. It may quote input, so control characters are escaped.
pub(crate) fn warn(line: impl Display) {
    let mut safe = String::new();
    for character in line.to_string().chars() {
        if character.is_control() { safe.extend(character.escape_default()) } else { safe.push(character) }
    }
    // With standard error closed there is nobody left to tell.
    _ = writeln!(io::stderr(), "{safe}");
}
