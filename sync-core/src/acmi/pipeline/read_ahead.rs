//! Reads ahead of the playhead to the end of its page, to find each object's next anchor.

use std::collections::VecDeque;

use super::table::{Extrapolator, ObjectTable};
use crate::DataTime;
use crate::acmi::bytes::Reader;
use crate::acmi::scene::{Effect, Scene};
use crate::acmi::timeline::Pages;
use crate::acmi::{Error, Event, Record};

/// A slice of work ends at the first frame after this many records.
const SLICE_RECORDS: usize = 512;
/// A slice ends in the middle of a frame after this many records.
const MAX_SLICE_RECORDS: usize = 32 * SLICE_RECORDS;

/// Anything that a record can say, except a position.
#[derive(Debug)]
pub(super) enum Update {
    Frame(DataTime),
    Spawn { id: u64, life: u64 },
    Set { life: u64, key: Box<str>, value: Box<str> },
    Remove { life: u64 },
    Event(Box<Event>),
}

#[derive(Debug, Default)]
pub(super) struct ReadAhead {
    scene: Scene,
    page: u64,
    /// How many bytes of the page's records have been read.
    offset: usize,
    /// The pages before this one have been read, and none of their frames continues past them.
    first_unread_page: u64,
    pub updates: VecDeque<Update>,
}

impl ReadAhead {
    pub fn at_page(page: u64, scene: Scene) -> Self {
        Self { scene, page, offset: 0, first_unread_page: page, updates: VecDeque::new() }
    }

    pub fn page(&self) -> u64 {
        self.page
    }

    /// The time of the records that it would read next, or an earlier one.
    pub fn now(&self) -> DataTime {
        self.scene.now
    }

    fn has_read_all(&self, pages: &Pages) -> bool {
        self.page == pages.last() && self.offset == pages.open.records().0.len()
    }

    /// Any time before this can be shown.
    pub fn horizon(&self, pages: &Pages) -> DataTime {
        match pages.summary(self.first_unread_page) {
            _ if self.has_read_all(pages) => DataTime::LATEST,
            Some(unread) => unread.start,
            None => DataTime::EARLIEST,
        }
    }

    /// The page whose table of next anchors has the anchors that were not read yet.
    pub fn last_read_page(&self, pages: &Pages) -> Option<u64> {
        self.first_unread_page.checked_sub(1).filter(|_| !self.has_read_all(pages))
    }

    pub fn read_slice<O: Extrapolator>(
        &mut self,
        pages: &Pages,
        table: &mut ObjectTable<O>,
    ) -> Result<(), Error> {
        let mut count = 0;
        loop {
            let page = pages.get(self.page)?;
            let all = page.records().0;
            let mut reader = Reader(&all[self.offset..]);
            while let Some(record) = reader.next() {
                if count >= if let Record::Frame(_) = record { SLICE_RECORDS } else { MAX_SLICE_RECORDS } {
                    return Ok(());
                }
                self.take(&record, table);
                (self.offset, count) = (all.len() - reader.0.len(), count + 1);
            }
            self.offset = all.len();
            let Some(next) = pages.summary(self.page + 1) else { return Ok(()) };
            (self.page, self.offset) = (self.page + 1, 0);
            if next.start > self.scene.now {
                self.first_unread_page = self.page;
                return Ok(());
            }
        }
    }

    #[inline]
    fn take<O: Extrapolator>(&mut self, record: &Record<'_>, table: &mut ObjectTable<O>) {
        let updates = &mut self.updates;
        match *record {
            Record::Frame(at) => updates.push_back(Update::Frame(at)),
            Record::Event(value) => {
                updates.push_back(Update::Event(Box::new(Event::parse(self.scene.now, value))));
            }
            _ => {}
        }
        self.scene.apply(record, |effect| match effect {
            Effect::Moved(entry, _) => table.add_anchor(entry.object.life, entry.anchor),
            Effect::Spawned(entry) if !table.takes(entry.object.life) => {}
            Effect::Spawned(entry) => {
                table.add_track(entry.object.life);
                updates.push_back(Update::Spawn { id: entry.object.id, life: entry.object.life });
            }
            Effect::Set(entry, key, value) => {
                updates.push_back(Update::Set {
                    life: entry.object.life,
                    key: key.into(),
                    value: value.into(),
                });
            }
            Effect::Removed(entry) => updates.push_back(Update::Remove { life: entry.object.life }),
        });
    }
}
