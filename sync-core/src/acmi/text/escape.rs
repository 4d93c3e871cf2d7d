//! Escapes and unescapes keys and values.

use std::borrow::Cow;

/// U+2060, which has no width. It marks the edge of a text whose own spaces must not be trimmed.
pub(in crate::acmi) const GUARD: char = '\u{2060}';

/// NUL counts as blank, because a crash can leave a file padded with it.
pub(super) fn is_blank(character: char) -> bool {
    character.is_ascii_whitespace() || character == '\0'
}

pub(super) fn escape(text: &str, out: &mut String) {
    let needs_guard = |edge: char| is_blank(edge) || edge == GUARD;
    if text.starts_with(needs_guard) {
        out.push(GUARD);
    }
    for character in text.chars() {
        if matches!(character, ',' | '\n' | '\r') {
            out.push('\\');
        }
        out.push(character);
    }
    if text.ends_with(needs_guard) {
        out.push(GUARD);
    } else if text.ends_with('\\') {
        // The format cannot escape a backslash, so this one would escape the separator after it.
        out.push(' ');
    }
}

/// Line breaks were already unescaped when the lines were split.
pub(super) fn unescape(text: &str) -> Cow<'_, str> {
    let text = text.trim_matches(is_blank);
    let text = text.strip_prefix(GUARD).unwrap_or(text);
    let text = text.strip_suffix(GUARD).unwrap_or(text);
    if text.contains('\\') { text.replace("\\,", ",").replace("\\\r", "\r").into() } else { text.into() }
}

/// Splits at the commas that are not escaped.
pub(super) fn parts(line: &str) -> impl Iterator<Item = &str> {
    let mut start = 0;
    let commas = memchr::memchr_iter(b',', line.as_bytes()).filter(|&at| !line[..at].ends_with('\\'));
    commas.chain([line.len()]).map(move |end| &line[std::mem::replace(&mut start, end + 1)..end])
}
