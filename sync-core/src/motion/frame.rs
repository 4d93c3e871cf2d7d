//! What `advance` gives back.

use std::fmt;

use super::lifecycle::{Change, Entity, Event};
use super::sample::Sample;

/// The players and the changes of one frame. Iterating it gives the samples.
pub struct Frame<'a, C = ()> {
    pub(super) slots: &'a [Option<Entity<C>>],
    pub(super) events: &'a [Event<C>],
}

impl<'a, C> Frame<'a, C> {
    /// Every player to draw, in an order that does not change from frame to frame.
    pub fn samples(&self) -> Samples<'a, C> {
        Samples(self.slots.iter())
    }

    /// The joins, cues and leaves. Those of one player are in order.
    pub fn changes(&self) -> impl Iterator<Item = Change<'a, C>> + use<'a, C> {
        self.events.iter().map(Event::as_change)
    }
}

impl<C> fmt::Debug for Frame<'_, C> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_list().entries(self).finish()
    }
}

impl<'a, C> IntoIterator for Frame<'a, C> {
    type Item = Sample<'a>;
    type IntoIter = Samples<'a, C>;

    fn into_iter(self) -> Samples<'a, C> {
        self.samples()
    }
}

impl<'a, C> IntoIterator for &Frame<'a, C> {
    type Item = Sample<'a>;
    type IntoIter = Samples<'a, C>;

    fn into_iter(self) -> Samples<'a, C> {
        self.samples()
    }
}

/// The samples of a [`Frame`].
pub struct Samples<'a, C = ()>(std::slice::Iter<'a, Option<Entity<C>>>);

impl<'a, C> Iterator for Samples<'a, C> {
    type Item = Sample<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<Sample<'a>> {
        self.0.find_map(|slot| slot.as_ref()?.sample())
    }
}
