//! One line into records.

use super::decimal::leading_number;
use super::escape::{is_blank, parts, unescape};
use crate::DataTime;
use crate::acmi::cells::{Reference, is_usable, places};
use crate::acmi::{Fields, LineFault, Record};

/// About 31,000 years. Beyond it an `f64` no longer resolves a millisecond well.
pub(super) const MOST_SECONDS: f64 = 1e12;

/// Reads the two kinds of line that make up nearly all of a recording, a frame and a bare `T=`,
/// and empty ones, straight from the stream. Returns the length of the line with its end, if it is one of those.
#[inline]
pub(super) fn read_plain(text: &[u8], out: &mut Vec<u8>, last_frame: &mut DataTime) -> Option<usize> {
    let after_line_end = |rest: &[u8]| match rest {
        [b'\n', rest @ ..] | [b'\r', b'\n', rest @ ..] => Some(text.len() - rest.len()),
        _ => None,
    };
    if let [b'\n', ..] = text {
        return Some(1);
    }
    if let [b'#', time @ ..] = text {
        let (seconds, used) = leading_number(time)?;
        let length = after_line_end(&time[used..])?;
        *last_frame = frame_time(seconds)?;
        Record::Frame(*last_frame).write(out);
        return Some(length);
    }
    let (id, digits) = leading_id(text).filter(|&(id, _)| id != 0)?;
    let mut rest = text[digits..].strip_prefix(b",T=")?;
    let mut cells = Gathered::default();
    loop {
        if !matches!(rest.first()?, b'|' | b'\n' | b'\r') {
            let (number, used) = leading_number(rest)?;
            cells.give(number).ok()?;
            rest = &rest[used..];
        }
        cells.fields += 1;
        match rest {
            [b'|', after @ ..] => rest = after,
            _ => break,
        }
    }
    let length = after_line_end(rest)?;
    cells.write(id, out).ok()?;
    Some(length)
}

/// Reads any line but a header. A bad one may leave some of its records behind.
pub(super) fn read(line: &str, out: &mut Vec<u8>, last_frame: &mut DataTime) -> Result<(), LineFault> {
    if let Some(time) = line.strip_prefix('#') {
        let time = time.trim_end_matches(|last| last == ',' || is_blank(last));
        *last_frame = number(time).and_then(frame_time).ok_or(LineFault::Time)?;
        Record::Frame(*last_frame).write(out);
        return Ok(());
    }
    let mut parts = parts(line);
    let head = parts.next().unwrap_or_default();
    if let Some(id) = head.strip_prefix('-') {
        return match parse_id(id).ok_or(LineFault::Id)? {
            0 => Err(LineFault::Global),
            id => {
                Record::Remove(id).write(out);
                Ok(())
            }
        };
    }
    let (id, before) = (parse_id(head).ok_or(LineFault::Id)?, out.len());
    for (key, value) in parts.filter_map(|part| part.split_once('=')) {
        match (id, &*unescape(key)) {
            (_, "") => {}
            (0, "T") => return Err(LineFault::Global),
            (_, "T") => read_transform(id, value, out)?,
            (0, "Event") => Record::Event(&unescape(value)).write(out),
            (0, key) if Reference::is_set_by(key) && number(value).is_none() => {
                return Err(LineFault::Reference);
            }
            (_, key) => Record::Set(id, key, &unescape(value)).write(out),
        }
    }
    if out.len() == before && id != 0 {
        Record::Mention(id).write(out);
    }
    Ok(())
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

fn frame_time(seconds: f64) -> Option<DataTime> {
    (seconds.abs() <= MOST_SECONDS).then(|| DataTime::from_secs(seconds))
}

fn read_transform(id: u64, value: &str, out: &mut Vec<u8>) -> Result<(), LineFault> {
    let mut cells = Gathered::default();
    for field in value.split('|') {
        if !field.trim_matches(is_blank).is_empty() {
            cells.give(number(field).ok_or(LineFault::Number)?)?;
        }
        cells.fields += 1;
    }
    cells.write(id, out)
}

/// The fields of a `T=` so far. Only their count, at the end, tells what each of them means.
#[derive(Default)]
struct Gathered {
    values: [[u8; 8]; 9],
    given: usize,
    mask: u16,
    fields: usize,
}

impl Gathered {
    #[inline(always)]
    fn give(&mut self, number: f64) -> Result<(), LineFault> {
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
        let places = places(self.fields).ok_or(LineFault::FieldCount)?;
        // Every form is the first three fields, then a run of others.
        let mask = self.mask & 0b111 | (self.mask >> 3) << places.get(3).unwrap_or(&3);
        Record::Move(id, Fields::new(mask, &self.values[..self.given])).write(out);
        Ok(())
    }
}
