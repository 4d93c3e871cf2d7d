//! Many players' movements in one frame, which is readable whatever was lost before it.

use super::WireError;
use super::bytes::{Fields, Put};
use super::frame::{BATCH, Frame};
use super::movement::Packed;
use super::transport::{Channel, Transmit};
use crate::protocol::{Limits, Movement};

/// A QUIC datagram holds 1,162 bytes before the path is probed, and a longer one is lost.
const MOST_DATAGRAM_BYTES: usize = 1100;
/// A batch on the stream is ended once it has this much, far below the limit on a frame.
const MOST_STREAM_BYTES: usize = 16 * 1024;
/// The frame's kind, number and base time, and an entry's length, slot and time, all at their longest.
const MOST_HEADER_BYTES: usize = 2 + 10 + 3 + 10 + 10;

/// A room has at most this many entities, and every index that a relay gives is below it.
pub const MOST_SLOTS: u32 = 65_536;

/// An entity's small number in a room.
///
/// An index is used again, with the next generation. Without that, a datagram that trails a leave
/// would move whoever joined next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Slot {
    pub index: u32,
    pub generation: u32,
}

impl Slot {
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

/// A batch as it was received.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Batch<'a> {
    /// It counts a connection's datagrams, so that their loss can be told. On the stream it is 0.
    pub number: u8,
    /// The base time, and then the entries.
    pub body: &'a [u8],
}

impl<'a> Batch<'a> {
    /// It ends after the first error.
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

#[derive(Debug, Default)]
struct OpenBatch {
    base: i64,
    /// Without the frame's kind and number. Empty until the first entry.
    body: Vec<u8>,
}

/// Sorts one receiver's movements into as few datagrams and stream frames as hold them.
#[derive(Debug, Default)]
pub struct BatchWriter {
    has_datagrams: bool,
    datagrams_sent: u8,
    datagram: OpenBatch,
    reliable: OpenBatch,
    entry_head: Vec<u8>,
    done: Vec<Transmit>,
}

impl BatchWriter {
    pub fn new(has_datagrams: bool) -> Self {
        Self { has_datagrams, ..Self::default() }
    }

    pub fn push(&mut self, slot: Slot, packed: &Packed) {
        let size = packed.body.len() + MOST_HEADER_BYTES;
        let fits_datagram =
            self.has_datagrams && packed.channel == Channel::Datagram && size <= MOST_DATAGRAM_BYTES;
        if fits_datagram && self.datagram.body.len() + size > MOST_DATAGRAM_BYTES {
            self.end_datagram();
        } else if !fits_datagram && self.reliable.body.len() + size > MOST_STREAM_BYTES {
            self.end_reliable();
        }
        let batch = if fits_datagram { &mut self.datagram } else { &mut self.reliable };
        if batch.body.is_empty() {
            batch.base = packed.t.unwrap_or_default();
            batch.body.put_int(batch.base);
        }
        self.entry_head.clear();
        slot.write(&mut self.entry_head);
        self.entry_head.put_int(packed.t.map_or(0, |t| t.wrapping_sub(batch.base)));
        batch.body.put_uint((self.entry_head.len() + packed.body.len()) as u64);
        batch.body.extend_from_slice(&self.entry_head);
        batch.body.extend_from_slice(&packed.body);
    }

    /// Puts a frame on the stream, after the reliable movements so far and before any to come.
    pub fn push_frame(&mut self, frame: Frame) {
        self.push_encoded(&frame.to_stream());
    }

    /// The same for a frame that is encoded once, for many receivers.
    pub fn push_encoded(&mut self, frame: &[u8]) {
        self.end_reliable();
        self.append(frame);
    }

    /// All that was pushed since the last call.
    pub fn flush(&mut self) -> impl Iterator<Item = Transmit> + '_ {
        self.end_reliable();
        self.end_datagram();
        self.done.drain(..)
    }

    fn end_datagram(&mut self) {
        if !self.datagram.body.is_empty() {
            self.done
                .push(Transmit::Datagram([&[BATCH, self.datagrams_sent], &self.datagram.body[..]].concat()));
            self.datagrams_sent = self.datagrams_sent.wrapping_add(1);
            self.datagram.body.clear();
        }
    }

    fn end_reliable(&mut self) {
        // Its buffer is not kept: one crowded moment would cost a connection its size for good.
        let body = std::mem::take(&mut self.reliable.body);
        if !body.is_empty() {
            self.append(&Frame::Batch(Batch { number: 0, body: &body }).to_stream());
        }
    }

    fn append(&mut self, frame: &[u8]) {
        match self.done.last_mut() {
            Some(Transmit::Stream(bytes)) if bytes.len() < MOST_STREAM_BYTES => bytes.extend(frame),
            _ => self.done.push(Transmit::Stream(frame.to_vec())),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{DataTime, Point};

    const STEP: f64 = 1.0 / 64.0;

    fn run(seq: u32, points: usize) -> Movement {
        let points = (0..points).map(|i| Point::new(i as f64 * 100.0, (900.0 + i as f64 * 20.0, 700.0)));
        Movement::v2(seq, 0.0, points)
            .with_t(DataTime::from_millis(3_600_000.0 + f64::from(seq)))
            .with_planned(false)
    }

    #[test]
    fn a_crowd_is_split_into_datagrams_that_each_read_alone() {
        let mut writer = BatchWriter::new(true);
        for index in 0..200 {
            writer.push(Slot { index, generation: 0 }, &Packed::new(&run(index, 2), STEP));
        }
        let (mut read, mut bytes) = (0, 0);
        for transmit in writer.flush() {
            let Transmit::Datagram(datagram) = transmit else { panic!("{transmit:?}") };
            let Ok(Frame::Batch(batch)) = Frame::decode(&datagram) else { panic!("not a batch") };
            assert!(datagram.len() <= MOST_DATAGRAM_BYTES);
            bytes += datagram.len();
            for entry in batch.entries().map(Result::unwrap) {
                assert_eq!(
                    (entry.slot.index, entry.unpack(STEP, &Limits::default())),
                    (read, Ok(run(read, 2)))
                );
                read += 1;
            }
        }
        assert_eq!(read, 200);
        assert!(bytes / 200 <= 24, "{bytes} bytes");
    }

    #[test]
    fn what_must_not_be_lost_or_does_not_fit_goes_on_the_stream() {
        let cases = [
            (true, run(1, 2).with_planned(true)),
            (true, Movement::v1([(1, 2)])),
            (true, run(1, 500)),
            (false, run(1, 2)),
        ];
        for (has_datagrams, movement) in cases {
            let mut writer = BatchWriter::new(has_datagrams);
            writer.push(Slot::default(), &Packed::new(&movement, STEP));
            assert!(matches!(Vec::from_iter(writer.flush())[..], [Transmit::Stream(_)]));
        }
    }
}
