//! Packs one receiver's movements and frames into datagrams and stream writes.

use super::batch::{Batch, Slot};
use super::bytes::Put;
use super::frame::Frame;
use super::movement::Packed;
use super::transport::{Channel, MAX_DATAGRAM_BYTES, Transmit};

/// A batch on the stream ends at about this size, which is far below the limit on a frame.
const MAX_STREAM_BATCH_BYTES: usize = 16 * 1024;
/// The frame's kind, number and base time, and an entry's length, slot and time, all at their longest.
const MAX_HEADER_BYTES: usize = 2 + 10 + 3 + 10 + 10;

#[derive(Debug, Default)]
struct OpenBatch {
    base: i64,
    /// It lacks the frame's kind and number, and is empty until the first entry.
    body: Vec<u8>,
}

#[derive(Debug, Default)]
pub struct BatchWriter {
    /// It is 0 for a transport that has no datagrams.
    max_datagram_bytes: usize,
    datagrams_sent: u8,
    datagram: OpenBatch,
    reliable: OpenBatch,
    entry_head: Vec<u8>,
    done: Vec<Transmit>,
    done_stream_bytes: usize,
    done_datagram_bytes: usize,
}

impl BatchWriter {
    pub fn new(has_datagrams: bool) -> Self {
        Self { max_datagram_bytes: if has_datagrams { MAX_DATAGRAM_BYTES } else { 0 }, ..Self::default() }
    }

    /// Lowers the size of a datagram. A movement that no longer fits one goes on the stream.
    pub fn limit_datagram_size(&mut self, bytes: usize) {
        self.max_datagram_bytes = self.max_datagram_bytes.min(bytes);
    }

    /// Whether there is nothing to flush.
    pub fn is_empty(&self) -> bool {
        self.datagram.body.is_empty() && self.reliable.body.is_empty() && self.done.is_empty()
    }

    /// How many bytes are waiting for the next flush, on both channels.
    pub fn len(&self) -> usize {
        self.stream_len() + self.done_datagram_bytes + self.datagram.body.len()
    }

    /// The part of those that is for the stream.
    pub fn stream_len(&self) -> usize {
        self.done_stream_bytes + self.reliable.body.len()
    }

    /// A frame that may be lost goes in a datagram of its own, or on the stream if it fits none.
    pub fn unreliable(&self, frame: Frame) -> Transmit {
        let datagram = Some(frame.encode()).filter(|bytes| bytes.len() <= self.max_datagram_bytes);
        datagram.map_or_else(|| Transmit::Stream(frame.to_stream()), Transmit::Datagram)
    }

    /// Whether this movement would go in a datagram, if need be without its history.
    pub fn fits_datagram(&self, packed: &Packed) -> bool {
        let size = packed.body.len() - packed.history_bytes + MAX_HEADER_BYTES;
        packed.channel == Channel::Datagram && size <= self.max_datagram_bytes
    }

    pub fn push(&mut self, slot: Slot, packed: &Packed) {
        let (size, fits_datagram) = (packed.body.len() + MAX_HEADER_BYTES, self.fits_datagram(packed));
        if fits_datagram && size > self.max_datagram_bytes {
            return self.push(slot, &packed.without_history());
        }
        if fits_datagram && self.datagram.body.len() + size > self.max_datagram_bytes {
            self.end_datagram();
        } else if !fits_datagram && self.reliable.body.len() + size > MAX_STREAM_BATCH_BYTES {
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

    /// Like `push_frame`, for a frame that is encoded once for many receivers.
    pub fn push_encoded(&mut self, frame: &[u8]) {
        self.end_reliable();
        self.append(frame);
    }

    /// Takes everything that was pushed since the last call.
    pub fn flush(&mut self) -> impl Iterator<Item = Transmit> + '_ {
        self.end_reliable();
        self.end_datagram();
        (self.done_stream_bytes, self.done_datagram_bytes) = (0, 0);
        self.done.drain(..)
    }

    fn end_datagram(&mut self) {
        if !self.datagram.body.is_empty() {
            let batch = Batch { number: self.datagrams_sent, body: &self.datagram.body };
            self.done.push(Transmit::Datagram(Frame::Batch(batch).encode()));
            self.datagrams_sent = self.datagrams_sent.wrapping_add(1);
            self.done_datagram_bytes += self.datagram.body.len();
            self.datagram.body.clear();
        }
    }

    fn end_reliable(&mut self) {
        // The buffer is not kept, or one large batch would hold its memory until the connection ends.
        let body = std::mem::take(&mut self.reliable.body);
        if !body.is_empty() {
            self.append(&Frame::Batch(Batch { number: 0, body: &body }).to_stream());
        }
    }

    fn append(&mut self, frame: &[u8]) {
        self.done_stream_bytes += frame.len();
        match self.done.last_mut() {
            Some(Transmit::Stream(bytes)) if bytes.len() < MAX_STREAM_BATCH_BYTES => bytes.extend(frame),
            _ => self.done.push(Transmit::Stream(frame.to_vec())),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{DataTime, Limits, Movement, Point};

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
            assert!(datagram.len() <= MAX_DATAGRAM_BYTES);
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
