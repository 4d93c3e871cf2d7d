//! Reads a batch: many entities' movements in one frame, which does not depend on any earlier frame.

use super::WireError;
use super::bytes::{Fields, Put};
use super::movement::Packed;
use crate::protocol::{Limits, Movement};

/// The small number that stands for an entity's id on the wire.
///
/// An index is reused with the next generation. Without generations, a datagram that arrives after a
/// leave would move the next entity to join.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Slot {
    pub index: u32,
    pub generation: u32,
}

impl Slot {
    /// A room has at most this many entities, and every index that a relay gives is below it.
    pub const COUNT: u32 = 65_536;

    pub(super) fn read(fields: &mut Fields) -> Result<Self, WireError> {
        Ok(Self { index: fields.u32("index")?, generation: fields.u32("generation")? })
    }

    pub(super) fn write(self, bytes: &mut Vec<u8>) {
        bytes.put_uint(self.index.into());
        bytes.put_uint(self.generation.into());
    }
}

/// One movement of a batch, not yet unpacked.
#[derive(Clone, Copy, Debug)]
pub struct Entry<'a> {
    pub slot: Slot,
    pub(super) t: i64,
    pub(super) body: &'a [u8],
}

impl Entry<'_> {
    pub fn unpack(&self, step: f64, limits: &Limits) -> Result<Movement, WireError> {
        Packed::unpack(self.body, self.t, step, limits)
    }
}

/// A batch whose entries are still encoded.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Batch<'a> {
    /// It counts a connection's datagrams, so that the receiver can measure loss. On the stream it is 0.
    pub number: u8,
    /// The base time, and then the entries.
    pub body: &'a [u8],
}

impl<'a> Batch<'a> {
    /// The iterator ends after the first error.
    pub fn entries(self) -> impl Iterator<Item = Result<Entry<'a>, WireError>> {
        let mut fields = Fields(self.body);
        let mut base = Some(fields.int());
        std::iter::from_fn(move || {
            let entry = match base.take()? {
                Ok(_) if fields.0.is_empty() => return None,
                Ok(time) => read_entry(&mut fields, time).inspect(|_| base = Some(Ok(time))),
                Err(error) => Err(error),
            };
            Some(entry)
        })
    }
}

fn read_entry<'a>(batch: &mut Fields<'a>, base: i64) -> Result<Entry<'a>, WireError> {
    let mut fields = Fields(batch.bytes()?);
    Ok(Entry { slot: Slot::read(&mut fields)?, t: base.wrapping_add(fields.int()?), body: fields.0 })
}
