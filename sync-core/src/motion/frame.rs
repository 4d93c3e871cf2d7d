//! What `advance` gives back.

use std::fmt;

use super::lifecycle::{Change, Entity, Event};
use super::pool::Pool;
use super::sample::Sample;

/// The players and the changes of one frame. Iterating it gives the samples.
pub struct Frame<'a, C = (), D = ()> {
    pub(super) pool: &'a Pool<C, D>,
    pub(super) events: &'a [Event<C>],
}

impl<'a, C, D> Frame<'a, C, D> {
    /// Every player to draw, in an order that does not change from frame to frame.
    pub fn samples(&self) -> Samples<'a, C, D> {
        Samples(self.pool.slots.iter())
    }

    /// One player.
    pub fn get(&self, id: &str) -> Option<Sample<'a, D>> {
        self.pool.get(id)?.sample()
    }

    /// The joins, changes of data, cues and leaves. Those of one player are in order.
    pub fn changes(&self) -> impl Iterator<Item = Change<'a, C>> + use<'a, C, D> {
        self.events.iter().map(Event::as_change)
    }

    /// The cues among the changes, in the same order, with how late each is.
    pub fn cues(&self) -> impl Iterator<Item = DueCue<'a, C>> + use<'a, C, D> {
        self.events.iter().filter_map(|event| match event {
            Event::Cue(id, cue, late_ms) => Some(DueCue { id, cue, late_ms: f64::from(*late_ms) }),
            _ => None,
        })
    }
}

/// A cue that comes out in this frame.
#[derive(Debug, PartialEq)]
#[non_exhaustive]
pub struct DueCue<'a, C = ()> {
    /// Whose it is.
    pub id: &'a str,
    /// The game's own value.
    pub cue: &'a C,
    /// How far the player's playhead is past it. That is under a frame, unless time was skipped, as after
    /// a hidden tab. Leave out the sound and the flash of a cue that is much later.
    pub late_ms: f64,
}

impl<C, D: fmt::Debug> fmt::Debug for Frame<'_, C, D> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_list().entries(self).finish()
    }
}

impl<'a, C, D> IntoIterator for Frame<'a, C, D> {
    type Item = Sample<'a, D>;
    type IntoIter = Samples<'a, C, D>;

    fn into_iter(self) -> Samples<'a, C, D> {
        self.samples()
    }
}

impl<'a, C, D> IntoIterator for &Frame<'a, C, D> {
    type Item = Sample<'a, D>;
    type IntoIter = Samples<'a, C, D>;

    fn into_iter(self) -> Samples<'a, C, D> {
        self.samples()
    }
}

/// The samples of a [`Frame`].
pub struct Samples<'a, C = (), D = ()>(std::slice::Iter<'a, Option<Entity<C, D>>>);

impl<'a, C, D> Iterator for Samples<'a, C, D> {
    type Item = Sample<'a, D>;

    #[inline(always)]
    fn next(&mut self) -> Option<Sample<'a, D>> {
        self.0.find_map(|slot| slot.as_ref()?.sample())
    }
}
