//! A part of the timeline that can be read without the earlier parts.

use crate::DataTime;
use crate::acmi::Map;
use crate::acmi::bytes::Reader;
use crate::acmi::raw_transform::{RawTransform, read_anchor, write_anchor};
use crate::acmi::scene::Scene;
use crate::anchor::Anchor;

#[derive(Clone, Debug, Default)]
pub(in crate::acmi) struct Page {
    /// A keyframe, which is the full scene at the start of the page, followed by records.
    pub bytes: Vec<u8>,
    pub keyframe_bytes: usize,
    /// For each object that had a position by the end of this page, its first anchor after the page, by
    /// life.
    pub next_anchors: Map<u64, Anchor<RawTransform>>,
}

/// The part of a page that always stays in memory.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::acmi) struct Summary {
    /// The time of its first records. If a frame was too large for one page, the previous page ends at this
    /// time too.
    pub start: DataTime,
    pub end: DataTime,
    /// How many frames, and how many objects, came before it.
    pub frames: u64,
    pub lives: u64,
    pub events: u64,
    /// Its key in the store.
    pub key: Option<u64>,
}

impl Page {
    pub fn with_keyframe<T: Default>(scene: &Scene<T>, mut bytes: Vec<u8>) -> Self {
        bytes.clear();
        scene.write(&mut bytes);
        Self { keyframe_bytes: bytes.len(), bytes, next_anchors: Map::default() }
    }

    pub fn scene<T: Default>(&self) -> Scene<T> {
        Scene::read(&mut Reader(&self.bytes)).unwrap_or_default()
    }

    pub fn records(&self) -> Reader<'_> {
        Reader(&self.bytes[self.keyframe_bytes..])
    }

    /// Estimates its memory, including the next anchors that are still to be added.
    pub fn memory_bytes(&self) -> usize {
        self.bytes.len() + 2 * self.keyframe_bytes
    }

    pub fn into_stored(self) -> Vec<u8> {
        let (length, mut bytes) = (self.bytes.len(), self.bytes);
        for (life, anchor) in &self.next_anchors {
            bytes.extend(life.to_le_bytes());
            write_anchor(&mut bytes, anchor);
        }
        bytes.extend([self.keyframe_bytes, length].iter().flat_map(|&at| (at as u64).to_le_bytes()));
        bytes
    }

    pub fn from_stored(mut bytes: Vec<u8>) -> Option<Self> {
        let (stored, trailer) = bytes.split_last_chunk::<16>()?;
        let mut trailer = Reader(trailer);
        let [keyframe_bytes, length] = [trailer.u64()?, trailer.u64()?].map(|at| at as usize);
        let (mut table, mut next_anchors) = (Reader(stored.get(length..)?), Map::default());
        while let Some(life) = table.u64() {
            next_anchors.insert(life, read_anchor(&mut table)?);
        }
        bytes.truncate(length);
        (keyframe_bytes <= length).then_some(Self { bytes, keyframe_bytes, next_anchors })
    }
}
