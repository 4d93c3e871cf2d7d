//! The parts of a recording between restarts of its clock.

use std::ops::Range;
use std::sync::Arc;

use super::Timeline;
use crate::DataTime;
use crate::acmi::load::shift;
use crate::acmi::raw_transform::Reference;

/// One run of a recording's clock: an episode of a training run, or a mission of a live host.
///
/// Each begins on the timeline where the previous one ends. Most recordings have only one.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Episode<'a> {
    /// Counted from 1.
    pub number: u64,
    /// The time of its first frame on the timeline.
    pub start: DataTime,
    /// The time of its last frame on the timeline. That moment shows the next episode, if there is one.
    pub end: DataTime,
    /// The time that the source gave to its first frame.
    pub source_start: DataTime,
    /// The [`life`](crate::acmi::Object::life) of each object that it has had.
    pub lives: Range<u64>,
    /// Its `ReferenceTime`, which is the date and time at a [`source_time`](Self::source_time) of 0.
    pub reference_time: Option<&'a str>,
}

impl Episode<'_> {
    /// Converts a time on the timeline to the time that the source's own clock showed.
    pub fn source_time(&self, at: DataTime) -> DataTime {
        if self.source_start == self.start { at } else { shift(at, self.start, self.source_start) }
    }
}

/// What the timeline keeps of an episode.
#[derive(Clone, Debug, Default)]
pub(super) struct EpisodeEntry {
    pub first_life: u64,
    pub start: DataTime,
    /// `None` if the times are the source's own.
    pub source_start: Option<DataTime>,
    pub reference: Reference,
    pub reference_time: Option<Arc<str>>,
}

impl Timeline {
    /// Every episode so far, in order. There is always at least one.
    pub fn episodes(&self) -> impl DoubleEndedIterator<Item = Episode<'_>> + ExactSizeIterator {
        (0..self.episodes.len()).map(|index| self.episode(index))
    }

    /// The episode that is shown at this time.
    pub fn episode_at(&self, at: DataTime) -> Episode<'_> {
        self.episode(self.episodes.partition_point(|episode| episode.start <= at).saturating_sub(1))
    }

    /// The episode of the object with this [`life`](crate::acmi::Object::life).
    pub fn episode_of(&self, life: u64) -> Episode<'_> {
        self.episode(self.episode_index(life))
    }

    pub(super) fn episode_index(&self, life: u64) -> usize {
        self.episodes.partition_point(|episode| episode.first_life <= life) - 1
    }

    fn episode(&self, index: usize) -> Episode<'_> {
        let (episode, next) = (&self.episodes[index], self.episodes.get(index + 1));
        Episode {
            number: index as u64 + 1,
            start: episode.start,
            end: next.map_or(self.end(), |next| next.start),
            source_start: episode.source_start.unwrap_or(episode.start),
            lives: episode.first_life..next.map_or(self.scene.lives, |next| next.first_life),
            reference_time: episode.reference_time.as_deref(),
        }
    }

    /// Whether the newest episode has neither objects nor a length, so that another can take its place.
    pub(super) fn is_episode_empty(&self) -> bool {
        self.episodes
            .last()
            .is_some_and(|episode| (episode.first_life, episode.start) == (self.scene.lives, self.scene.now))
    }
}
