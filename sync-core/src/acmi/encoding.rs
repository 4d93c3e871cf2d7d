//! The character encoding of a recording.

use std::fmt;
use std::str::FromStr;

/// The character encoding of text that has no byte order mark. The default is UTF-8.
///
/// Parse one from any name that web browsers know, such as `windows-1251`, `gbk` or `utf-16le`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Encoding(pub(super) &'static encoding_rs::Encoding);

/// The text is not the name of an [`Encoding`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("an encoding is a name such as utf-8, windows-1252, windows-1251, gbk, shift_jis or utf-16le")]
#[non_exhaustive]
pub struct EncodingError;

impl Default for Encoding {
    fn default() -> Self {
        Self(encoding_rs::UTF_8)
    }
}

impl FromStr for Encoding {
    type Err = EncodingError;

    fn from_str(name: &str) -> Result<Self, EncodingError> {
        encoding_rs::Encoding::for_label_no_replacement(name.as_bytes()).map(Self).ok_or(EncodingError)
    }
}

impl fmt::Display for Encoding {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.0.name())
    }
}
