//! Parsed lines, in a packed form that pages store unchanged.

use super::Warning;
use super::bytes::{Reader, write_text};
use crate::DataTime;

/// One statement of a line. A line with a `T=` and two properties gives three records.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Record<'a> {
    /// A `FileType` line: the text begins, or another was joined to it.
    Header,
    /// What follows happens at this time.
    Frame(DataTime),
    /// A `T=` of the object with this id.
    Move(u64, Fields<'a>),
    /// A key and its value, for the object with this id. Id 0 is the global object.
    Set(u64, &'a str, &'a str),
    /// A line that has an object's id and no properties.
    Mention(u64),
    /// The object with this id is removed.
    Remove(u64),
    /// The value of an `Event=`.
    Event(&'a str),
    /// Every object ends, and a new [`Episode`](super::Episode) begins. The global property
    /// `MotionSyncEpisodeStart` follows it.
    Restart,
}

/// A global property that begins an episode. Its value is the time that the source gave to the episode's
/// first frame. It lets a text keep its episodes although its frame times only increase, as other readers
/// need.
pub(super) const EPISODE_KEY: &str = "MotionSyncEpisodeStart";

/// The fields of a `T=` that are not empty.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fields<'a> {
    mask: u16,
    values: &'a [[u8; 8]],
}

impl<'a> Fields<'a> {
    /// Longitude, latitude, altitude, roll, pitch, yaw, u, v and heading, as the line has them.
    pub fn to_array(self) -> [Option<f64>; 9] {
        let mut fields = [None; 9];
        self.given().for_each(|(index, value)| fields[index] = Some(value));
        fields
    }

    /// Adds `by` to the longitude and the latitude. The result is stored in `buffer`.
    pub(super) fn shifted(self, by: [f64; 2], buffer: &mut [[u8; 8]; 9]) -> Fields<'_> {
        for ((index, value), slot) in self.given().zip(buffer.iter_mut()) {
            *slot = (value + by.get(index).unwrap_or(&0.0)).to_le_bytes();
        }
        Fields { mask: self.mask, values: &buffer[..self.values.len()] }
    }

    pub(super) fn mask(self) -> u16 {
        self.mask
    }

    #[inline]
    pub(super) fn given(self) -> impl Iterator<Item = (usize, f64)> {
        let mut mask = self.mask;
        self.values.iter().map(move |value| {
            let index = mask.trailing_zeros() as usize;
            mask &= mask - 1;
            (index, f64::from_le_bytes(*value))
        })
    }

    #[inline]
    pub(super) fn read(reader: &mut Reader<'a>) -> Option<Self> {
        let mask = u16::from_le_bytes(reader.array()?) & 0x1ff;
        Some(Self { mask, values: reader.take(8 * mask.count_ones() as usize)?.as_chunks().0 })
    }

    /// `values` has one number for each bit of `mask`.
    #[inline]
    pub(super) fn new(mask: u16, values: &'a [[u8; 8]]) -> Self {
        Self { mask, values }
    }
}

const HEADER: u8 = 0;
const FRAME: u8 = 1;
const MOVE: u8 = 2;
const SET: u8 = 3;
const MENTION: u8 = 4;
const REMOVE: u8 = 5;
const EVENT: u8 = 6;
const RESTART: u8 = 7;

impl<'a> Record<'a> {
    #[inline(always)]
    pub(super) fn write(&self, bytes: &mut Vec<u8>) {
        let mut tagged = |tag: u8, number: u64| {
            let mut head = [tag; 9];
            head[1..].copy_from_slice(&number.to_le_bytes());
            bytes.extend_from_slice(&head);
        };
        match *self {
            Self::Header => bytes.push(HEADER),
            Self::Restart => bytes.push(RESTART),
            Self::Frame(at) => tagged(FRAME, at.as_millis().to_bits()),
            Self::Mention(id) => tagged(MENTION, id),
            Self::Remove(id) => tagged(REMOVE, id),
            Self::Move(id, fields) => {
                tagged(MOVE, id);
                bytes.extend_from_slice(&fields.mask.to_le_bytes());
                bytes.extend_from_slice(fields.values.as_flattened());
            }
            Self::Set(id, key, value) => {
                tagged(SET, id);
                write_text(bytes, key);
                write_text(bytes, value);
            }
            Self::Event(text) => {
                bytes.push(EVENT);
                write_text(bytes, text);
            }
        }
    }

    /// Returns the id of the object that this record creates, if that object does not exist yet.
    pub(super) fn subject(&self) -> Option<u64> {
        match *self {
            Self::Move(id, _) | Self::Set(id, ..) | Self::Mention(id) if id != 0 => Some(id),
            _ => None,
        }
    }
}

impl<'a> Iterator for Reader<'a> {
    type Item = Record<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<Record<'a>> {
        Some(match self.array()? {
            [MOVE] => Record::Move(self.u64()?, Fields::read(self)?),
            [FRAME] => Record::Frame(DataTime::from_millis(self.f64()?)),
            [SET] => Record::Set(self.u64()?, self.text()?, self.text()?),
            [MENTION] => Record::Mention(self.u64()?),
            [REMOVE] => Record::Remove(self.u64()?),
            [EVENT] => Record::Event(self.text()?),
            [HEADER] => Record::Header,
            [RESTART] => Record::Restart,
            _ => return None,
        })
    }
}

/// What a [`Parser`](super::Parser) has read. It can be handed to another thread, cleared and reused.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Records {
    pub(super) bytes: Vec<u8>,
    pub(super) warnings: Vec<Warning>,
}

impl Records {
    /// Iterates in the order of the text.
    pub fn iter(&self) -> impl Iterator<Item = Record<'_>> {
        Reader(&self.bytes)
    }

    /// The warnings about lines that were skipped or damaged.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// Empties it, and keeps its memory.
    pub fn clear(&mut self) {
        self.bytes.clear();
        self.warnings.clear();
    }
}
