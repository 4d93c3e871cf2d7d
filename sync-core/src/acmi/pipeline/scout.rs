//! Reading ahead of the playhead to the end of its page, which finds each object's next anchor.

use std::collections::VecDeque;

use super::cast::{Cast, Outlook};
use crate::DataTime;
use crate::acmi::bytes::Reader;
use crate::acmi::scene::{Effect, Scene};
use crate::acmi::timeline::Pages;
use crate::acmi::{Error, Event, Record};

/// A slice of work ends at the first frame after this many records,
const SLICE: usize = 512;
/// or in the middle of a frame after this many.
const LONGEST_SLICE: usize = 32 * SLICE;

/// All that a record can say but a position.
#[derive(Debug)]
pub(super) enum Happening {
    Frame(DataTime),
    Spawn { id: u64, life: u64 },
    Set { life: u64, key: Box<str>, value: Box<str> },
    Remove { life: u64 },
    Event(Box<Event>),
}

#[derive(Debug, Default)]
pub(super) struct Scout {
    scene: Scene,
    page: u64,
    /// How many bytes of the page's records have been read.
    offset: usize,
    /// The pages before this one have been read, and no frame of theirs goes on beyond them.
    frontier: u64,
    pub happenings: VecDeque<Happening>,
}

impl Scout {
    pub fn entering(page: u64, scene: Scene) -> Self {
        Self { scene, page, offset: 0, frontier: page, happenings: VecDeque::new() }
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
        match pages.summary(self.frontier) {
            _ if self.has_read_all(pages) => DataTime::LATEST,
            Some(unread) => unread.start,
            None => DataTime::EARLIEST,
        }
    }

    /// The page whose exits are the anchors that it has not reached.
    pub fn exit_page(&self, pages: &Pages) -> Option<u64> {
        self.frontier.checked_sub(1).filter(|_| !self.has_read_all(pages))
    }

    pub fn read_slice<O: Outlook>(&mut self, pages: &Pages, cast: &mut Cast<O>) -> Result<(), Error> {
        let mut count = 0;
        loop {
            let page = pages.get(self.page)?;
            let all = page.records().0;
            let mut reader = Reader(&all[self.offset..]);
            while let Some(record) = reader.next() {
                if count >= if let Record::Frame(_) = record { SLICE } else { LONGEST_SLICE } {
                    return Ok(());
                }
                self.take(&record, cast);
                (self.offset, count) = (all.len() - reader.0.len(), count + 1);
            }
            self.offset = all.len();
            let Some(next) = pages.summary(self.page + 1) else { return Ok(()) };
            (self.page, self.offset) = (self.page + 1, 0);
            if next.start > self.scene.now {
                self.frontier = self.page;
                return Ok(());
            }
        }
    }

    #[inline]
    fn take<O: Outlook>(&mut self, record: &Record<'_>, cast: &mut Cast<O>) {
        let happenings = &mut self.happenings;
        match *record {
            Record::Frame(at) => happenings.push_back(Happening::Frame(at)),
            Record::Event(value) => {
                happenings.push_back(Happening::Event(Box::new(Event::parse(self.scene.now, value))));
            }
            _ => {}
        }
        self.scene.apply(record, |effect| match effect {
            Effect::Moved(body, _) => cast.add_anchor(body.object.life, body.anchor),
            Effect::Spawned(body) => {
                cast.expect(body.object.life);
                happenings.push_back(Happening::Spawn { id: body.object.id, life: body.object.life });
            }
            Effect::Set(body, key, value) => {
                happenings.push_back(Happening::Set {
                    life: body.object.life,
                    key: key.into(),
                    value: value.into(),
                });
            }
            Effect::Removed(body) => happenings.push_back(Happening::Remove { life: body.object.life }),
        });
    }
}
