//! The pages in order: the newest in a ring in memory, older ones on the shelf, the oldest gone.

use std::collections::VecDeque;
use std::ops::{Deref, Range};
use std::sync::{Arc, Mutex, PoisonError};

use super::page::{Page, Summary};
use super::shelf::Shelf;
use crate::DataTime;
use crate::acmi::cells::Cells;
use crate::acmi::{Error, Map, Warning};
use crate::anchor::Anchor;

/// Enough that a query for a trail does not push out the page being played.
const CACHED: usize = 4;

/// What becomes of a page that leaves the ring.
#[derive(Clone, Debug)]
pub(in crate::acmi) enum Overflow {
    /// A file loses nothing, so a full store is an error.
    Store(Shelf),
    /// A live source cannot wait, so a full store gives up its oldest pages.
    StoreNewest(Shelf),
    Drop,
}

pub(in crate::acmi) enum PageRef<'a> {
    Ring(&'a Page),
    Loaded(Arc<Page>),
}

impl Deref for PageRef<'_> {
    type Target = Page;

    fn deref(&self) -> &Page {
        match self {
            Self::Ring(page) => page,
            Self::Loaded(page) => page,
        }
    }
}

#[derive(Debug)]
pub(in crate::acmi) struct Pages {
    /// The number of the first page that has not been dropped. Numbers never change.
    first: u64,
    sealed: VecDeque<Summary>,
    ring: VecDeque<Page>,
    ring_weight: usize,
    pub open: Page,
    pub open_summary: Summary,
    /// Exits that came after their page had left the ring, by life and the time of the anchor before.
    far_exits: Map<(u64, u64), Anchor<Cells>>,
    /// How many exits have been found, so that "none" need not be asked again until it changes.
    exits_found: u64,
    overflow: Overflow,
    memory_bytes: usize,
    cache: Mutex<VecDeque<(u64, Arc<Page>)>>,
    /// The buffer of the last page to leave the ring. Fresh memory costs more than filling it does.
    spare: Vec<u8>,
    loss: Loss,
}

#[derive(Debug)]
enum Loss {
    None,
    Untold(String),
    Told,
}

impl Pages {
    pub fn new(open: Page, overflow: Overflow, memory_bytes: usize) -> Self {
        Self {
            first: 0,
            sealed: VecDeque::new(),
            ring: VecDeque::new(),
            ring_weight: 0,
            open,
            open_summary: Summary::default(),
            far_exits: Map::default(),
            exits_found: 0,
            overflow,
            memory_bytes,
            cache: Mutex::default(),
            spare: Vec::new(),
            loss: Loss::None,
        }
    }

    pub fn first(&self) -> u64 {
        self.first
    }

    /// The number of the open page.
    #[inline]
    pub fn last(&self) -> u64 {
        self.first + self.sealed.len() as u64
    }

    fn first_in_ring(&self) -> u64 {
        self.last() - self.ring.len() as u64
    }

    pub fn summary(&self, number: u64) -> Option<&Summary> {
        let index = usize::try_from(number.checked_sub(self.first)?).ok()?;
        self.sealed.get(index).or((number == self.last()).then_some(&self.open_summary))
    }

    /// The last page that starts by `at`, or else the first.
    pub fn holding(&self, at: DataTime) -> u64 {
        if self.open_summary.start <= at {
            return self.last();
        }
        self.first + self.sealed.partition_point(|page| page.start <= at).saturating_sub(1) as u64
    }

    /// The pages with records from `from` to `to`, or with the scene at `from`.
    pub fn spanning(&self, from: DataTime, to: DataTime) -> Range<u64> {
        let first = self.first + self.sealed.partition_point(|page| page.end < from) as u64;
        first.min(self.holding(from))..self.holding(to) + 1
    }

    pub fn get(&self, number: u64) -> Result<PageRef<'_>, Error> {
        if let Some(index) = number.checked_sub(self.first_in_ring()) {
            return Ok(PageRef::Ring(self.ring.get(index as usize).unwrap_or(&self.open)));
        }
        let mut cache = self.cache.lock().unwrap_or_else(PoisonError::into_inner);
        let cached = cache.iter().position(|(cached, _)| *cached == number).and_then(|at| cache.remove(at));
        let page = match cached {
            Some((_, page)) => page,
            None => Arc::new(self.load(number)?),
        };
        cache.truncate(CACHED - 1);
        cache.push_front((number, Arc::clone(&page)));
        Ok(PageRef::Loaded(page))
    }

    fn load(&self, number: u64) -> Result<Page, Error> {
        let key = self.summary(number).and_then(|summary| summary.key);
        let (Some(shelf), Some(key)) = (self.shelf(), key) else {
            return Err(Error::Storage("a page was dropped".to_owned()));
        };
        Page::from_stored(shelf.get(key).map_err(Error::storage)?)
            .ok_or_else(|| Error::Storage("a page came back damaged".to_owned()))
    }

    fn shelf(&self) -> Option<&Shelf> {
        match &self.overflow {
            Overflow::Store(shelf) | Overflow::StoreNewest(shelf) => Some(shelf),
            Overflow::Drop => None,
        }
    }

    /// Notes that an object goes from its anchor at `after` to `anchor`, across the ends of these pages.
    pub fn bridge(&mut self, pages: Range<u64>, life: u64, after: DataTime, anchor: Anchor<Cells>) {
        let in_ring = self.first_in_ring();
        if pages.start.max(self.first) < in_ring.min(pages.end) {
            self.far_exits.insert((life, after.as_millis().to_bits()), anchor);
        }
        for number in pages.start.max(in_ring)..pages.end {
            self.ring[(number - in_ring) as usize].exits.insert(life, anchor);
        }
        self.exits_found += 1;
    }

    pub fn exits_found(&self) -> u64 {
        self.exits_found
    }

    /// The anchor that follows an object's last in or before this page, which is at `after`.
    pub fn exit(&self, number: u64, life: u64, after: DataTime) -> Option<Anchor<Cells>> {
        let far = self.far_exits.get(&(life, after.as_millis().to_bits())).copied();
        far.or_else(|| self.get(number).ok()?.exits.get(&life).copied())
    }

    /// Seals the open page. `next` makes the new one, in the buffer that it is given.
    pub fn turn(&mut self, summary: Summary, next: impl FnOnce(Vec<u8>) -> Page) -> Result<(), Error> {
        let page = std::mem::replace(&mut self.open, next(std::mem::take(&mut self.spare)));
        self.sealed.push_back(std::mem::replace(&mut self.open_summary, summary));
        self.ring_weight += page.weight();
        self.ring.push_back(page);
        // The page just sealed stays: nearly all of its exits are about to come.
        while self.ring_weight > self.memory_bytes
            && self.ring.len() > 1
            && let Some(oldest) = self.ring.pop_front()
        {
            self.ring_weight -= oldest.weight();
            self.spare = oldest.into_stored();
            self.store_spare()?;
        }
        Ok(())
    }

    fn store_spare(&mut self) -> Result<(), Error> {
        while let Some(index) = (self.sealed.len() - self.ring.len()).checked_sub(1) {
            match (self.shelf().map(|shelf| shelf.put(&self.spare)), &self.overflow) {
                (Some(Ok(key)), _) => {
                    self.sealed[index].key = Some(key);
                    break;
                }
                (Some(Err(error)), Overflow::Store(_)) => return Err(Error::storage(error)),
                (Some(Err(error)), _) if matches!(self.loss, Loss::None) => {
                    self.loss =
                        Loss::Untold(format!("the oldest is dropped, as it cannot be stored: {error}"));
                }
                _ => {}
            }
            self.drop_first();
        }
        Ok(())
    }

    fn drop_first(&mut self) {
        let Some(dropped) = self.sealed.pop_front() else { return };
        self.first += 1;
        self.far_exits.retain(|_, anchor| anchor.at > dropped.end);
        if let (Some(shelf), Some(key)) = (self.shelf(), dropped.key) {
            shelf.discard(key);
        }
    }

    /// Gives the warning about a full store, once.
    pub fn take_loss(&mut self) -> Option<Warning> {
        let Loss::Untold(cause) = &mut self.loss else { return None };
        let warning = Warning::HistoryLost(std::mem::take(cause));
        self.loss = Loss::Told;
        Some(warning)
    }

    /// The records of each page in turn, giving back its room in the store as it goes.
    pub fn into_records(mut self) -> impl Iterator<Item = Result<Vec<u8>, Error>> {
        (self.first..=self.last()).map(move |number| {
            let records = self.get(number)?.records().0.to_vec();
            if number >= self.first_in_ring() {
                self.ring.pop_front();
            }
            self.drop_first();
            Ok(records)
        })
    }
}
