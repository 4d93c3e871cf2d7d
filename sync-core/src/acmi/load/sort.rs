//! Sorting frames into place in bounded memory: batches of late ones, then one merge.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::DataTime;
use crate::acmi::bytes::Reader;
use crate::acmi::timeline::Shelf;
use crate::acmi::{Error, Record};

/// The merge holds this much of each batch at a time.
const PIECE_BYTES: usize = 32 << 10;

/// The frames that came after a later one.
#[derive(Debug)]
pub(super) struct LateFrames {
    shelf: Shelf,
    batch_bytes: usize,
    bytes: Vec<u8>,
    /// The time of each frame in `bytes`, and where it starts.
    frames: Vec<(DataTime, usize)>,
    /// For each sorted batch, the keys of its pieces.
    batches: Vec<Vec<u64>>,
}

impl LateFrames {
    pub fn new(shelf: Shelf, batch_bytes: usize) -> Self {
        Self { shelf, batch_bytes, bytes: Vec::new(), frames: Vec::new(), batches: Vec::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.frames.is_empty()
    }

    pub fn push(&mut self, record: &Record<'_>) -> Result<(), Error> {
        let current = self.frames.last().map(|&(at, _)| at);
        if self.bytes.len() > self.batch_bytes {
            self.store_batch()?;
            current.into_iter().for_each(|at| self.write(&Record::Frame(at)));
        }
        self.write(record);
        Ok(())
    }

    fn write(&mut self, record: &Record<'_>) {
        if let Record::Frame(at) = *record {
            self.frames.push((at, self.bytes.len()));
        }
        record.write(&mut self.bytes);
    }

    fn store_batch(&mut self) -> Result<(), Error> {
        self.frames.sort_by_key(|&(at, _)| rank(at));
        let (mut keys, mut piece) = (Vec::new(), Vec::new());
        for (_, start) in self.frames.drain(..) {
            let records = Reader(&self.bytes[start..]).enumerate();
            for (_, record) in
                records.take_while(|(index, record)| *index == 0 || !matches!(record, Record::Frame(_)))
            {
                if piece.len() >= PIECE_BYTES {
                    keys.push(self.shelf.put(&piece).map_err(Error::storage)?);
                    piece.clear();
                }
                record.write(&mut piece);
            }
        }
        keys.push(self.shelf.put(&piece).map_err(Error::storage)?);
        self.batches.push(keys);
        self.bytes.clear();
        Ok(())
    }

    /// Gives these frames and the others in order of time. Of two at one time, the first in the file
    /// comes first.
    pub fn merge(
        mut self,
        in_order: impl Iterator<Item = Result<Vec<u8>, Error>> + 'static,
        mut give: impl FnMut(&Record<'_>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        self.store_batch()?;
        let mut strands = vec![Strand::new(in_order)];
        for keys in self.batches {
            let shelf = self.shelf.clone();
            let take = move |key| shelf.get(key).inspect(|_| shelf.discard(key)).map_err(Error::storage);
            strands.push(Strand::new(keys.into_iter().map(take)));
        }
        let mut due = BinaryHeap::new();
        for (index, strand) in strands.iter_mut().enumerate() {
            due.extend(strand.run_to_frame(&mut give)?.map(|at| Reverse((rank(at), index))));
        }
        while let Some(Reverse((_, index))) = due.pop() {
            give(&Record::Frame(strands[index].frame))?;
            due.extend(strands[index].run_to_frame(&mut give)?.map(|at| Reverse((rank(at), index))));
        }
        Ok(())
    }
}

/// An integer in the order of the times, with both zeros alike.
fn rank(at: DataTime) -> i64 {
    let magnitude = at.as_millis().abs().to_bits() as i64;
    if at.as_millis() < 0.0 { -magnitude } else { magnitude }
}

/// Records in order of time, in pieces.
struct Strand {
    pieces: Box<dyn Iterator<Item = Result<Vec<u8>, Error>>>,
    piece: Vec<u8>,
    used: usize,
    frame: DataTime,
}

impl Strand {
    fn new(pieces: impl Iterator<Item = Result<Vec<u8>, Error>> + 'static) -> Self {
        Self { pieces: Box::new(pieces), piece: Vec::new(), used: 0, frame: DataTime::default() }
    }

    /// Gives the records up to the next frame, and returns the time of that.
    fn run_to_frame(
        &mut self,
        give: &mut impl FnMut(&Record<'_>) -> Result<(), Error>,
    ) -> Result<Option<DataTime>, Error> {
        loop {
            let mut reader = Reader(&self.piece[self.used..]);
            while let Some(record) = reader.next() {
                if let Record::Frame(at) = record {
                    (self.used, self.frame) = (self.piece.len() - reader.0.len(), at);
                    return Ok(Some(at));
                }
                give(&record)?;
            }
            let Some(piece) = self.pieces.next() else { return Ok(None) };
            (self.piece, self.used) = (piece?, 0);
        }
    }
}
