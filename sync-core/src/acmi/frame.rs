//! The result of playing a recording up to one moment.

use super::{Event, Object, Warning};
use crate::DataTime;

/// The objects at the shown time, and what changed since the previous call.
#[derive(Clone, Copy, Debug)]
pub struct Frame<'a> {
    pub(super) at: DataTime,
    pub(super) index: u64,
    pub(super) revision: u64,
    pub(super) objects: &'a [Object],
    pub(super) changes: &'a [Change],
    pub(super) warnings: &'a [Warning],
}

impl<'a> Frame<'a> {
    /// The shown time.
    pub fn at(&self) -> DataTime {
        self.at
    }

    /// The number of the last recorded frame at or before the shown time. Frames count from 0, and their
    /// numbers never change.
    pub fn index(&self) -> u64 {
        self.index
    }

    /// A counter that rises whenever the objects are computed. While it stays the same, so do they.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// Every object that is alive, in the order of [`life`](Object::life).
    pub fn objects(&self) -> &'a [Object] {
        self.objects
    }

    /// Finds an object by its [`life`](Object::life).
    pub fn object(&self, life: u64) -> Option<&'a Object> {
        self.objects.binary_search_by_key(&life, |object| object.life).ok().map(|index| &self.objects[index])
    }

    /// The changes since the previous call, in order.
    pub fn changes(&self) -> &'a [Change] {
        self.changes
    }

    /// The warnings since the previous call.
    pub fn warnings(&self) -> &'a [Warning] {
        self.warnings
    }
}

/// Something that happened during playback, or a difference that a seek made.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Change {
    /// Playing reached an object's first line. At a high speed it may be gone again already.
    #[non_exhaustive]
    Spawned {
        /// The time at which it happened.
        at: DataTime,
        /// Its [`id`](Object::id).
        id: u64,
        /// Its [`life`](Object::life).
        life: u64,
    },
    /// Playing reached an object's removal.
    #[non_exhaustive]
    Removed {
        /// The time at which it happened.
        at: DataTime,
        /// The object in its last state.
        object: Box<Object>,
    },
    /// Playing reached an event.
    Event(Event),
    /// A seek brought in the object with this [`life`](Object::life).
    Added(u64),
    /// A seek moved it, or changed its properties.
    Updated(u64),
    /// A seek went to a time when it is not alive.
    Gone(u64),
}
