//! Parses one line into records.

use fast_float2::parse_partial;

use super::escape::{is_blank, parts, unescape};
use crate::DataTime;
use crate::acmi::raw_transform::{Reference, field_indices, is_usable};
use crate::acmi::record::EPISODE_KEY;
use crate::acmi::{Fields, LineFault, Record};

/// This is about 31,000 years. Beyond it an `f64` no longer resolves a millisecond well.
pub(super) const MAX_SECONDS: f64 = 1e12;

/// The fast path for the lines that make up nearly all of a recording: frames, a `T=` with no other
/// property, and empty lines. Returns the length of the line with its end, or `None` for any other line.
#[inline]
pub(super) fn read_fast(text: &[u8], out: &mut Vec<u8>, last_frame: &mut DataTime) -> Option<usize> {
    let after_line_end = |rest: &[u8]| match rest {
        [b'\n', rest @ ..] | [b'\r', b'\n', rest @ ..] => Some(text.len() - rest.len()),
        _ => None,
    };
    if let [b'\n', ..] = text {
        return Some(1);
    }
    if let [b'#', time @ ..] = text {
        let (seconds, used) = parse_partial(time).ok()?;
        let length = after_line_end(&time[used..])?;
        *last_frame = frame_time(seconds)?;
        Record::Frame(*last_frame).write(out);
        return Some(length);
    }
    let (id, digits) = leading_id(text).filter(|&(id, _)| id != 0)?;
    let mut rest = text[digits..].strip_prefix(b",T=")?;
    let mut transform = TransformFields::default();
    loop {
        if !matches!(rest.first()?, b'|' | b'\n' | b'\r') {
            let (number, used) = parse_partial(rest).ok()?;
            transform.push(number).ok()?;
            rest = &rest[used..];
        }
        transform.fields += 1;
        match rest {
            [b'|', after @ ..] => rest = after,
            _ => break,
        }
    }
    let length = after_line_end(rest)?;
    transform.write(id, out).ok()?;
    Some(length)
}

/// The fault of a part that was left out of a line, if there is one.
type Partial = Option<LineFault>;

/// Reads any line except a header. After an error, `out` may hold some of the line's records.
pub(super) fn read(line: &str, out: &mut Vec<u8>, last_frame: &mut DataTime) -> Result<Partial, LineFault> {
    if let Some(time) = line.strip_prefix('#') {
        let time = time.trim_end_matches(|last| last == ',' || is_blank(last));
        *last_frame = number(time).and_then(frame_time).ok_or(LineFault::Time)?;
        Record::Frame(*last_frame).write(out);
        return Ok(None);
    }
    let mut parts = parts(line).peekable();
    let head = parts.next().unwrap_or_default();
    if let Some(id) = head.strip_prefix('-') {
        return match parse_id(id).ok_or(LineFault::Id)? {
            0 => Err(LineFault::Global),
            id => {
                Record::Remove(id).write(out);
                Ok(None)
            }
        };
    }
    let (id, before) = (parse_id(head).ok_or(LineFault::Id)?, out.len());
    let mut partial = None;
    while let Some(part) = parts.next() {
        let Some((key, value)) = part.split_once('=') else {
            partial = partial.or((!part.chars().all(is_blank)).then_some(LineFault::Comma));
            continue;
        };
        // As in `Briefing=Fly north, then set QNH=1013`.
        if key.starts_with(' ') && key.trim().contains(' ') {
            partial = partial.or(Some(LineFault::Comma));
        }
        match (id, &*unescape(key)) {
            (_, "") => {}
            (0, "T") => return Err(LineFault::Global),
            (_, "T") => partial = partial.or(read_transform(id, value, out)?),
            (0, "Event") => {
                // An event ends in free text, in which many writers do not escape commas.
                let mut text = value.to_owned();
                while let Some(more) = parts.next_if(|part| !is_property(part)) {
                    text.extend([",", more]);
                }
                Record::Event(&unescape(without_trailing_commas(&text))).write(out);
            }
            (0, EPISODE_KEY) => {
                let start = episode_start(value).ok_or(LineFault::Time)?;
                Record::Restart.write(out);
                Record::Set(0, EPISODE_KEY, &start.as_secs().to_string()).write(out);
            }
            (0, key) if Reference::is_set_by(key) && number(value).is_none() => {
                return Err(LineFault::Reference);
            }
            (_, key) => Record::Set(id, key, &unescape(value)).write(out),
        }
    }
    if out.len() == before && id != 0 {
        Record::Mention(id).write(out);
    }
    Ok(partial)
}

/// Whether a part begins with a key such as `Title=`, and not with more of a sentence.
fn is_property(part: &str) -> bool {
    part.split_once('=').is_some_and(|(key, _)| {
        let is_capitalized = key.starts_with(|first: char| first.is_ascii_uppercase());
        (is_capitalized && !key.trim().contains(' ')) || key.trim() == "Event"
    })
}

fn without_trailing_commas(mut text: &str) -> &str {
    while let Some(rest) =
        text.trim_end_matches(is_blank).strip_suffix(',').filter(|rest| !rest.ends_with('\\'))
    {
        text = rest;
    }
    text
}

pub(in crate::acmi) fn parse_id(text: &str) -> Option<u64> {
    let text = text.trim_matches(is_blank);
    leading_id(text.as_bytes()).filter(|&(_, digits)| digits == text.len()).map(|(id, _)| id)
}

#[inline]
fn leading_id(text: &[u8]) -> Option<(u64, usize)> {
    let (mut id, mut digits) = (0_u64, 0);
    while let Some(digit) = text.get(digits).and_then(|&byte| char::from(byte).to_digit(16)) {
        id = id.checked_mul(16)? | u64::from(digit);
        digits += 1;
    }
    (digits > 0).then_some((id, digits))
}

pub(super) fn number(text: &str) -> Option<f64> {
    fast_float2::parse(text.trim_matches(is_blank)).ok().filter(|&number| is_usable(number))
}

/// Reads the value of [`EPISODE_KEY`].
pub(in crate::acmi) fn episode_start(value: &str) -> Option<DataTime> {
    number(value).and_then(frame_time)
}

fn frame_time(seconds: f64) -> Option<DataTime> {
    (seconds.abs() <= MAX_SECONDS).then(|| DataTime::from_secs(seconds))
}

/// Whether a field is NaN or an infinity, as any C library or language prints them.
fn is_not_finite(field: &str) -> bool {
    let field = field.trim_matches(is_blank).trim_start_matches(['+', '-']).to_ascii_lowercase();
    ["nan", "inf", "1.#", "∞"].iter().any(|start| field.starts_with(start))
        || field.parse().is_ok_and(|number| !is_usable(number))
}

fn read_transform(id: u64, value: &str, out: &mut Vec<u8>) -> Result<Partial, LineFault> {
    let (mut transform, mut partial) = (TransformFields::default(), None);
    for field in value.split('|') {
        match number(field) {
            Some(number) => transform.push(number)?,
            None if field.chars().all(is_blank) => {}
            None if transform.fields >= 3 && is_not_finite(field) => partial = Some(LineFault::Angle),
            None => return Err(LineFault::Number),
        }
        transform.fields += 1;
    }
    transform.write(id, out).map(|()| partial)
}

/// The fields of a `T=` so far. What each field means depends on how many there are in the end.
#[derive(Default)]
struct TransformFields {
    values: [[u8; 8]; 9],
    given: usize,
    mask: u16,
    fields: usize,
}

impl TransformFields {
    #[inline(always)]
    fn push(&mut self, number: f64) -> Result<(), LineFault> {
        if self.fields >= self.values.len() {
            return Err(LineFault::FieldCount);
        }
        self.values[self.given] = number.to_le_bytes();
        self.given += 1;
        self.mask |= 1 << self.fields;
        if is_usable(number) { Ok(()) } else { Err(LineFault::Number) }
    }

    #[inline(always)]
    fn write(&self, id: u64, out: &mut Vec<u8>) -> Result<(), LineFault> {
        let field_indices = field_indices(self.fields).ok_or(LineFault::FieldCount)?;
        // Every form has the first three fields, and then consecutive others.
        let mask = self.mask & 0b111 | (self.mask >> 3) << field_indices.get(3).unwrap_or(&3);
        Record::Move(id, Fields::new(mask, &self.values[..self.given])).write(out);
        Ok(())
    }
}
