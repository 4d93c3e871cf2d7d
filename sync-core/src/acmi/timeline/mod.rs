//! The append-only history of a recording. A file is a stream that has ended.

mod clip;
mod episodes;
mod page;
mod pages;
mod query;
mod store;

pub use episodes::Episode;
use episodes::EpisodeEntry;
use page::{Page, Summary};
pub(super) use pages::{Overflow, Pages};
pub use query::TrailPoint;
pub use store::PageStore;
pub(super) use store::SharedPageStore;

use super::raw_transform::Reference;
use super::record::EPISODE_KEY;
use super::scene::{Effect, Scene};
use super::text::episode_start;
use super::{Error, Object, Options, Properties, Record};
use crate::DataTime;

/// Pages grow in proportion to their keyframe once it is larger than this. At the default page size,
/// keyframes then take at most a fifth of the space.
const SMALL_KEYFRAME_BYTES: usize = 64 << 10;
/// A page ends between two frames, unless that would make it this many times too large.
const MAX_PAGE_OVERRUN: usize = 4;

/// Everything that a recording holds, in order of time, in bounded memory.
///
/// A [`Loader`](super::Loader) makes one from a file, and a [`Live`](super::Live) grows one.
#[derive(Debug)]
pub struct Timeline {
    pub(super) pages: Pages,
    pub(super) options: Options,
    pub(super) scene: Scene<AnchorPages>,
    globals: Properties,
    episodes: Vec<EpisodeEntry>,
    frames: u64,
    events: u64,
    /// The page in which the newest frame began.
    frame_page: u64,
    /// The length at which the open page is full.
    full_at: usize,
}

/// The pages that hold an object's last two anchors.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct AnchorPages {
    page: u64,
    /// The page and the time of the anchor before the last.
    before: Option<(u64, DataTime)>,
}

impl Timeline {
    pub(super) fn new(options: &Options, overflow: Overflow) -> Self {
        let scene = Scene::default();
        let open = Page::with_keyframe(&scene, Vec::new());
        Self {
            full_at: open.keyframe_bytes.saturating_add(options.page_bytes),
            pages: Pages::new(open, overflow, options.memory_bytes),
            options: options.clone(),
            scene,
            globals: Properties::default(),
            episodes: vec![EpisodeEntry::default()],
            frames: 0,
            events: 0,
            frame_page: 0,
        }
    }

    /// The time of the oldest frame that is still kept.
    pub fn start(&self) -> DataTime {
        self.pages.summary(self.pages.first()).map_or(self.end(), |first| first.start)
    }

    /// The time of the newest frame.
    pub fn end(&self) -> DataTime {
        self.scene.now
    }

    /// How many frames there have been. Frames with the same time are one.
    pub fn frame_count(&self) -> u64 {
        self.frames
    }

    /// How many objects there have been. An id that is used again after a removal counts again.
    pub fn object_count(&self) -> u64 {
        self.scene.lives
    }

    /// How many events there have been.
    pub fn event_count(&self) -> u64 {
        self.events
    }

    /// The last value of each global property, such as `Title` and `ReferenceTime`.
    pub fn properties(&self) -> &Properties {
        &self.globals
    }

    pub(super) fn newest(&self) -> Option<DataTime> {
        (self.frames > 0).then_some(self.end())
    }

    /// The last reference point of the episode that the object is in, whenever that was given.
    pub(super) fn reference(&self, life: u64) -> Reference {
        self.episodes[self.episode_index(life)].reference
    }

    /// The objects at the end of the timeline, in any order.
    pub(super) fn living(&self) -> impl Iterator<Item = &Object> {
        self.scene.objects.values().map(|entry| &entry.object)
    }

    /// The first record must be a frame. A frame that is not later than the last one is merged into it.
    #[inline(always)]
    pub(super) fn append(&mut self, record: &Record<'_>) -> Result<(), Error> {
        match *record {
            Record::Frame(at) if self.newest().is_some_and(|newest| at <= newest) => return Ok(()),
            Record::Frame(at) => self.begin_frame(at)?,
            Record::Restart if self.is_episode_empty() => return Ok(()),
            _ if self.pages.open.bytes.len() / MAX_PAGE_OVERRUN > self.full_at => {
                self.start_page(self.end())?
            }
            _ => {}
        }
        if self.scene.objects.len() >= self.options.max_objects
            && record.subject().is_some_and(|id| !self.scene.objects.contains_key(&id))
        {
            return Err(Error::TooManyObjects { limit: self.options.max_objects });
        }
        if !matches!(record, Record::Move(..) | Record::Frame(_)) {
            self.update_summary(record);
        }
        record.write(&mut self.pages.open.bytes);

        let (pages, frame_page) = (&mut self.pages, self.frame_page);
        self.scene.apply(record, |effect| {
            let Effect::Moved(entry, before) = effect else { return };
            let (anchors, Some(anchor)) = (&mut entry.extra, &entry.anchor) else { return };
            if before != Some(anchor.at) {
                anchors.before = before.map(|at| (anchors.page, at));
                anchors.page = frame_page;
            }
            if let Some((page, after)) = anchors.before.filter(|&(page, _)| page < frame_page) {
                pages.link_anchor(page..frame_page, entry.object.life, after, *anchor);
            }
        });
        Ok(())
    }

    fn begin_frame(&mut self, at: DataTime) -> Result<(), Error> {
        if self.frames == 0 {
            (self.pages.open_summary.start, self.episodes[0].start) = (at, at);
        } else if self.pages.open.bytes.len() >= self.full_at {
            self.start_page(at)?;
        }
        self.pages.open_summary.end = at;
        self.frame_page = self.pages.last();
        self.frames += 1;
        Ok(())
    }

    #[cold]
    fn start_page(&mut self, start: DataTime) -> Result<(), Error> {
        let summary =
            Summary { start, end: start, frames: self.frames, lives: self.scene.lives, events: 0, key: None };
        self.pages.seal(summary, |buffer| Page::with_keyframe(&self.scene, buffer))?;
        let open = &mut self.pages.open;
        let record_bytes = self.options.page_bytes as f64
            * (open.keyframe_bytes as f64 / SMALL_KEYFRAME_BYTES as f64).max(1.0);
        self.full_at = open.keyframe_bytes.saturating_add(record_bytes as usize);
        // Reserve the space now, because growing by doubling would waste up to half of the memory budget.
        let capacity =
            (self.full_at + self.full_at / 8).min(open.keyframe_bytes + self.options.memory_bytes / 4);
        open.bytes.reserve_exact(capacity - open.keyframe_bytes);
        Ok(())
    }

    fn update_summary(&mut self, record: &Record<'_>) {
        match (*record, self.episodes.last_mut()) {
            (Record::Event(_), _) => {
                self.events += 1;
                self.pages.open_summary.events += 1;
            }
            (Record::Set(0, EPISODE_KEY, value), Some(episode)) => {
                episode.source_start = episode_start(value)
            }
            (Record::Set(0, key, value), Some(episode)) => {
                self.globals.set(key, value);
                episode.reference.set(key, value);
                if key == "ReferenceTime" {
                    episode.reference_time = Some(value.into());
                }
            }
            (Record::Restart, Some(last)) => {
                let (first_life, start) = (self.scene.lives, self.scene.now);
                let episode = EpisodeEntry { first_life, start, source_start: None, ..last.clone() };
                self.episodes.push(episode);
            }
            _ => {}
        }
    }
}
