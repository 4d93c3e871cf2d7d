//! An external merge sort for late frames, which keeps memory bounded.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::DataTime;
use crate::acmi::bytes::Reader;
use crate::acmi::timeline::SharedPageStore;
use crate::acmi::{Error, Record};

/// The merge holds this much of each batch at a time.
const CHUNK_BYTES: usize = 32 << 10;

/// The frames that came after a later one.
#[derive(Debug)]
pub(super) struct LateFrames {
    store: SharedPageStore,
    batch_bytes: usize,
    bytes: Vec<u8>,
    /// The time of each frame in `bytes`, and where it starts.
    frames: Vec<(DataTime, usize)>,
    /// For each sorted batch, the keys of its chunks in the store.
    batches: Vec<Vec<u64>>,
}

impl LateFrames {
    pub fn new(store: SharedPageStore, batch_bytes: usize) -> Self {
        Self { store, batch_bytes, bytes: Vec::new(), frames: Vec::new(), batches: Vec::new() }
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
        self.frames.sort_by_key(|&(at, _)| sort_key(at));
        let (mut keys, mut chunk) = (Vec::new(), Vec::new());
        for (_, start) in self.frames.drain(..) {
            let records = Reader(&self.bytes[start..]).enumerate();
            for (_, record) in
                records.take_while(|(index, record)| *index == 0 || !matches!(record, Record::Frame(_)))
            {
                if chunk.len() >= CHUNK_BYTES {
                    keys.push(self.store.put(&chunk).map_err(Error::storage)?);
                    chunk.clear();
                }
                record.write(&mut chunk);
            }
        }
        keys.push(self.store.put(&chunk).map_err(Error::storage)?);
        self.batches.push(keys);
        self.bytes.clear();
        Ok(())
    }

    /// Merges these frames with the others in order of time. Frames with equal times keep their order in
    /// the file.
    pub fn merge(
        mut self,
        in_order: impl Iterator<Item = Result<Vec<u8>, Error>> + 'static,
        mut emit: impl FnMut(&Record<'_>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        self.store_batch()?;
        let mut inputs = vec![MergeInput::new(in_order)];
        for keys in self.batches {
            let store = self.store.clone();
            let take = move |key| store.get(key).inspect(|_| store.discard(key)).map_err(Error::storage);
            inputs.push(MergeInput::new(keys.into_iter().map(take)));
        }
        let mut heap = BinaryHeap::new();
        for (index, input) in inputs.iter_mut().enumerate() {
            heap.extend(input.run_to_frame(&mut emit)?.map(|at| Reverse((sort_key(at), index))));
        }
        while let Some(Reverse((_, index))) = heap.pop() {
            emit(&Record::Frame(inputs[index].frame))?;
            heap.extend(inputs[index].run_to_frame(&mut emit)?.map(|at| Reverse((sort_key(at), index))));
        }
        Ok(())
    }
}

/// Returns an integer that sorts like the time, and is the same for 0 and -0.
fn sort_key(at: DataTime) -> i64 {
    let magnitude = at.as_millis().abs().to_bits() as i64;
    if at.as_millis() < 0.0 { -magnitude } else { magnitude }
}

/// One sorted input of the merge, which is read a chunk at a time.
struct MergeInput {
    chunks: Box<dyn Iterator<Item = Result<Vec<u8>, Error>>>,
    chunk: Vec<u8>,
    used: usize,
    frame: DataTime,
}

impl MergeInput {
    fn new(chunks: impl Iterator<Item = Result<Vec<u8>, Error>> + 'static) -> Self {
        Self { chunks: Box::new(chunks), chunk: Vec::new(), used: 0, frame: DataTime::default() }
    }

    /// Emits the records up to the next frame, and returns that frame's time.
    fn run_to_frame(
        &mut self,
        emit: &mut impl FnMut(&Record<'_>) -> Result<(), Error>,
    ) -> Result<Option<DataTime>, Error> {
        loop {
            let mut reader = Reader(&self.chunk[self.used..]);
            while let Some(record) = reader.next() {
                if let Record::Frame(at) = record {
                    (self.used, self.frame) = (self.chunk.len() - reader.0.len(), at);
                    return Ok(Some(at));
                }
                emit(&record)?;
            }
            let Some(chunk) = self.chunks.next() else { return Ok(None) };
            (self.chunk, self.used) = (chunk?, 0);
        }
    }
}
