//! A stretch of the timeline that can be read without the ones before it.

use crate::DataTime;
use crate::acmi::Map;
use crate::acmi::bytes::Reader;
use crate::acmi::cells::{Cells, read_anchor, write_anchor};
use crate::acmi::scene::Scene;
use crate::anchor::Anchor;

#[derive(Clone, Debug, Default)]
pub(in crate::acmi) struct Page {
    /// The whole scene as the page opens, and from `opening` on, records.
    pub bytes: Vec<u8>,
    pub opening: usize,
    /// By life, the first anchor after this page of each object that was placed by its end.
    pub exits: Map<u64, Anchor<Cells>>,
}

/// What stays in memory of every page.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::acmi) struct Summary {
    /// The time of its first records. If a frame was too large for one page, the page before ends there.
    pub start: DataTime,
    pub end: DataTime,
    /// How many frames, and how many objects, came before it.
    pub frames: u64,
    pub lives: u64,
    pub events: u64,
    /// Where the store has it.
    pub key: Option<u64>,
}

impl Page {
    pub fn opening_with<T: Default>(scene: &Scene<T>, mut bytes: Vec<u8>) -> Self {
        bytes.clear();
        scene.write(&mut bytes);
        Self { opening: bytes.len(), bytes, exits: Map::default() }
    }

    pub fn scene<T: Default>(&self) -> Scene<T> {
        Scene::read(&mut Reader(&self.bytes)).unwrap_or_default()
    }

    pub fn records(&self) -> Reader<'_> {
        Reader(&self.bytes[self.opening..])
    }

    /// With an allowance for the exits that are still to come, of which there is at most one an object.
    pub fn weight(&self) -> usize {
        self.bytes.len() + 2 * self.opening
    }

    pub fn into_stored(self) -> Vec<u8> {
        let (length, mut bytes) = (self.bytes.len(), self.bytes);
        for (life, anchor) in &self.exits {
            bytes.extend(life.to_le_bytes());
            write_anchor(&mut bytes, anchor);
        }
        bytes.extend([self.opening, length].iter().flat_map(|&at| (at as u64).to_le_bytes()));
        bytes
    }

    pub fn from_stored(mut bytes: Vec<u8>) -> Option<Self> {
        let (stored, trailer) = bytes.split_last_chunk::<16>()?;
        let mut trailer = Reader(trailer);
        let [opening, length] = [trailer.u64()?, trailer.u64()?].map(|at| at as usize);
        let (mut table, mut exits) = (Reader(stored.get(length..)?), Map::default());
        while let Some(life) = table.u64() {
            exits.insert(life, read_anchor(&mut table)?);
        }
        bytes.truncate(length);
        (opening <= length).then_some(Self { bytes, opening, exits })
    }
}
