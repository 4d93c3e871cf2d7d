//! The list of pages. The newest are in a ring buffer in memory, and older ones are stored or dropped.

use std::collections::VecDeque;
use std::ops::{Deref, Range};
use std::sync::{Arc, Mutex, PoisonError};

use super::page::{Page, Summary};
use super::store::SharedPageStore;
use crate::DataTime;
use crate::acmi::raw_transform::RawTransform;
use crate::acmi::{Error, Map, Warning};
use crate::anchor::Anchor;

/// This many stored pages are cached, so that a query for a trail does not evict the page being played.
const CACHED_PAGES: usize = 4;

/// What becomes of a page that leaves the ring.
#[derive(Clone, Debug)]
pub(in crate::acmi) enum Overflow {
    /// A file must lose nothing, so a full store is an error.
    Store(SharedPageStore),
    /// A live source cannot wait, so a full store drops its oldest pages.
    StoreNewest(SharedPageStore),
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
    ring_bytes: usize,
    pub open: Page,
    pub open_summary: Summary,
    /// Next anchors that arrived after their page had left the ring, by life and the time of the previous
    /// anchor.
    late_next_anchors: Map<(u64, u64), Anchor<RawTransform>>,
    /// How many next anchors have been found. A failed search need not be repeated until this changes.
    next_anchor_count: u64,
    overflow: Overflow,
    memory_bytes: usize,
    cache: Mutex<VecDeque<(u64, Arc<Page>)>>,
    /// The buffer of the last page that left the ring. It is reused, because allocating costs more than
    /// filling it.
    spare: Vec<u8>,
    loss: Loss,
}

#[derive(Debug)]
enum Loss {
    None,
    Unreported(String),
    Reported,
}

impl Pages {
    pub fn new(open: Page, overflow: Overflow, memory_bytes: usize) -> Self {
        Self {
            first: 0,
            sealed: VecDeque::new(),
            ring: VecDeque::new(),
            ring_bytes: 0,
            open,
            open_summary: Summary::default(),
            late_next_anchors: Map::default(),
            next_anchor_count: 0,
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

    /// Returns the last page that starts at or before `at`, or else the first page.
    pub fn page_at(&self, at: DataTime) -> u64 {
        if self.open_summary.start <= at {
            return self.last();
        }
        self.first + self.sealed.partition_point(|page| page.start <= at).saturating_sub(1) as u64
    }

    /// The pages with records from `from` to `to`, or with the scene at `from`.
    pub fn pages_between(&self, from: DataTime, to: DataTime) -> Range<u64> {
        let first = self.first + self.sealed.partition_point(|page| page.end < from) as u64;
        first.min(self.page_at(from))..self.page_at(to) + 1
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
        cache.truncate(CACHED_PAGES - 1);
        cache.push_front((number, Arc::clone(&page)));
        Ok(PageRef::Loaded(page))
    }

    fn load(&self, number: u64) -> Result<Page, Error> {
        let key = self.summary(number).and_then(|summary| summary.key);
        let (Some(store), Some(key)) = (self.store(), key) else {
            return Err(Error::Storage("a page was dropped".to_owned()));
        };
        Page::from_stored(store.get(key).map_err(Error::storage)?)
            .ok_or_else(|| Error::Storage("a page came back damaged".to_owned()))
    }

    /// Whether these are the pages of a file, to which nothing more is added once it is loaded.
    pub fn is_of_a_file(&self) -> bool {
        matches!(self.overflow, Overflow::Store(_))
    }

    fn store(&self) -> Option<&SharedPageStore> {
        match &self.overflow {
            Overflow::Store(store) | Overflow::StoreNewest(store) => Some(store),
            Overflow::Drop => None,
        }
    }

    /// Records in each of these pages that `anchor` follows the object's anchor at `after`.
    pub fn link_anchor(
        &mut self,
        pages: Range<u64>,
        life: u64,
        after: DataTime,
        anchor: Anchor<RawTransform>,
    ) {
        let in_ring = self.first_in_ring();
        if pages.start.max(self.first) < in_ring.min(pages.end) {
            self.late_next_anchors.insert((life, after.as_millis().to_bits()), anchor);
        }
        for number in pages.start.max(in_ring)..pages.end {
            self.ring[(number - in_ring) as usize].next_anchors.insert(life, anchor);
        }
        self.next_anchor_count += 1;
    }

    pub fn next_anchor_count(&self) -> u64 {
        self.next_anchor_count
    }

    /// Returns the anchor that follows the object's last one in or before this page, which is at `after`.
    pub fn next_anchor(&self, number: u64, life: u64, after: DataTime) -> Option<Anchor<RawTransform>> {
        let late = self.late_next_anchors.get(&(life, after.as_millis().to_bits())).copied();
        late.or_else(|| self.get(number).ok()?.next_anchors.get(&life).copied())
    }

    /// Seals the open page. `next` makes the new one, in the buffer that it is given.
    pub fn seal(&mut self, summary: Summary, next: impl FnOnce(Vec<u8>) -> Page) -> Result<(), Error> {
        let page = std::mem::replace(&mut self.open, next(std::mem::take(&mut self.spare)));
        self.sealed.push_back(std::mem::replace(&mut self.open_summary, summary));
        self.ring_bytes += page.memory_bytes();
        self.ring.push_back(page);
        // The page that was just sealed stays in memory, because most of its next anchors are about to
        // arrive.
        while self.ring_bytes > self.memory_bytes
            && self.ring.len() > 1
            && let Some(oldest) = self.ring.pop_front()
        {
            self.ring_bytes -= oldest.memory_bytes();
            self.spare = oldest.into_stored();
            self.store_spare()?;
        }
        Ok(())
    }

    fn store_spare(&mut self) -> Result<(), Error> {
        while let Some(index) = (self.sealed.len() - self.ring.len()).checked_sub(1) {
            match (self.store().map(|store| store.put(&self.spare)), &self.overflow) {
                (Some(Ok(key)), _) => {
                    self.sealed[index].key = Some(key);
                    break;
                }
                (Some(Err(error)), Overflow::Store(_)) => return Err(Error::storage(error)),
                (Some(Err(error)), _) if matches!(self.loss, Loss::None) => {
                    self.loss =
                        Loss::Unreported(format!("the oldest is dropped, as it cannot be stored: {error}"));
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
        self.late_next_anchors.retain(|_, anchor| anchor.at > dropped.end);
        if let (Some(store), Some(key)) = (self.store(), dropped.key) {
            store.discard(key);
        }
    }

    /// Returns the warning about a full store, once.
    pub fn take_loss(&mut self) -> Option<Warning> {
        let Loss::Unreported(cause) = &mut self.loss else { return None };
        let warning = Warning::HistoryLost(std::mem::take(cause));
        self.loss = Loss::Reported;
        Some(warning)
    }

    /// Yields the records of each page in turn, and frees its space in the store.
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
