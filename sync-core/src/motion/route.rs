//! Where the data puts one player at any moment.

use std::collections::VecDeque;

use super::coast::Coast;
use super::extras::Extras;
use crate::anchor::{Anchor, Blend, Span, Track, Vec2};
use crate::protocol::Channels;
use crate::time::{DataTime, Millis};

/// Far less than any real interval, and far more than rounding.
const INSTANT: Millis = 1e-3;

/// What follows the last anchor.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Ending {
    #[default]
    Rest,
    /// A stream was moving when last heard.
    Coast(Coast),
}

/// A break in the route, where two anchors share a time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Seam {
    /// The data disagrees with itself: blend across.
    Mismatch {
        before: Vec2,
        after: Vec2,
    },
    Teleport,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Spot {
    pub position: Vec2,
    pub velocity: Vec2,
}

/// Paths, orders and snapshots, all as anchors on one track. A queue of paths is its future.
#[derive(Clone, Debug, Default)]
pub(super) struct Route {
    pub positions: Track<Vec2>,
    pub extras: Option<Box<Extras>>,
    pub ending: Ending,
    /// Those that shown time has yet to cross.
    seams: VecDeque<Anchor<Seam>>,
}

impl Route {
    pub fn newest(&self) -> Option<Anchor<Vec2>> {
        self.positions.last().copied()
    }

    pub fn end_velocity(&self) -> Vec2 {
        match self.ending {
            Ending::Rest => Vec2::ZERO,
            Ending::Coast(coast) => coast.velocity,
        }
    }

    /// For shown time: it moves the cursor.
    pub fn spot(&mut self, at: DataTime) -> Spot {
        read(self.positions.span(at), at, self.ending)
    }

    pub fn position(&self, at: DataTime) -> Vec2 {
        read(self.positions.peek(at), at, self.ending).position
    }

    pub fn channels(&self, at: DataTime) -> Option<Channels> {
        self.extras.as_ref().map(|extras| extras.at(at))
    }

    /// Until when nothing changes, channels included, if nothing is changing at `at`.
    pub fn still_until(&self, at: DataTime) -> Option<DataTime> {
        let until = match self.positions.peek(at) {
            Span::After(_) if self.ending != Ending::Rest => return None,
            span => span.constant_until()?,
        };
        self.extras
            .as_ref()
            .map_or(Some(until), |extras| Some(extras.track.peek(at).constant_until()?.min(until)))
    }

    /// Since when the player has stood, if they stand at `at`.
    pub fn standing_since(&self, at: DataTime) -> Option<DataTime> {
        match self.positions.peek(at) {
            Span::Empty | Span::Before(_) => Some(DataTime::EARLIEST),
            Span::Between(from, to) => (from.value == to.value).then_some(from.at),
            Span::After(_) if self.ending != Ending::Rest => None,
            Span::After(last) => {
                self.positions.iter().rev().take_while(|a| a.value == last.value).last().map(|a| a.at)
            }
        }
    }

    /// Drops what was scheduled from `at` on, and ends the route there, where the player then is.
    pub fn end_at(&mut self, at: DataTime) {
        let Some(newest) = self.newest() else { return };
        if (at - newest.at).abs() < INSTANT {
            return;
        }
        let position = self.position(at - INSTANT);
        self.positions.truncate(at);
        self.positions.push(at, position);
        if let Some(extras) = &mut self.extras {
            let channels = extras.at(at);
            extras.track.truncate(at);
            extras.track.push(at, channels);
        }
        let mut teleported = false;
        while let Some(seam) = self.seams.pop_back_if(|seam| seam.at >= at) {
            teleported |= seam.value == Seam::Teleport;
        }
        if teleported {
            self.seams.push_back(Anchor { at, value: Seam::Teleport });
        }
    }

    /// Continues from `to` instead of the last anchor, with no time between them. A step no longer
    /// than `negligible` is rounding, and just moves that anchor.
    pub fn break_to(&mut self, to: Vec2, negligible: f64) {
        let Some(newest) = self.newest().filter(|newest| newest.value != to) else { return };
        let was_moving =
            self.positions.iter().nth_back(1).is_some_and(|a| a.value != newest.value && a.at < newest.at);
        if was_moving && newest.value.distance(to) <= negligible {
            self.positions.truncate(newest.at);
        } else {
            self.seams.push_back(Anchor {
                at: newest.at,
                value: Seam::Mismatch { before: newest.value, after: to },
            });
        }
        self.positions.push(newest.at, to);
    }

    pub fn teleport_to(&mut self, to: Vec2) {
        let Some(newest) = self.newest() else { return };
        self.seams.push_back(Anchor { at: newest.at, value: Seam::Teleport });
        self.positions.push(newest.at, to);
    }

    pub fn push(&mut self, at: DataTime, position: Vec2, channels: &Channels) {
        if self.extras.is_none() && !channels.is_empty() {
            let extras = self.extras.insert(Box::default());
            // Without this, the first channels would show before their time.
            if let Some(newest) = self.positions.last() {
                extras.push(newest.at, &Channels::NONE);
            }
        }
        if let Some(extras) = &mut self.extras {
            extras.push(at, channels);
        }
        self.positions.push(at, position);
    }

    /// Until when the anchors alone say where the player is: no seam, and no guess.
    pub fn plain_until(&self) -> DataTime {
        let dry = self
            .newest()
            .filter(|_| self.ending != Ending::Rest)
            .map_or(DataTime::LATEST, |newest| newest.at);
        self.seams.front().map_or(dry, |seam| seam.at.min(dry))
    }

    pub fn take_seam(&mut self, shown: DataTime) -> Option<Seam> {
        self.seams.pop_front_if(|seam| seam.at <= shown).map(|seam| seam.value)
    }

    /// Forgets everything but the channels that hold at `at`, which new points may leave out.
    pub fn start_over(&mut self, at: DataTime) {
        if let Some(extras) = &mut self.extras {
            let channels = extras.at(at);
            extras.track.truncate(DataTime::EARLIEST);
            extras.track.push(at, channels);
        }
        self.positions.truncate(DataTime::EARLIEST);
        self.seams.clear();
        self.ending = Ending::Rest;
    }

    pub fn prune(&mut self, horizon: DataTime, most: usize) {
        self.positions.prune(horizon, most);
        if let Some(extras) = &mut self.extras {
            extras.track.prune(horizon, most);
        }
        // Seams this old were never drawn. One is kept, and is the teleport if there was any.
        while self.seams.get(1).is_some_and(|second| second.at <= horizon || self.seams.len() > most) {
            self.seams.remove(usize::from(self.seams[0].value == Seam::Teleport));
        }
    }

    pub fn shift(&mut self, by: Millis) {
        self.positions.shift(by);
        if let Some(extras) = &mut self.extras {
            extras.track.shift(by);
        }
        for seam in &mut self.seams {
            seam.at = seam.at + by;
        }
    }
}

#[inline]
pub(super) fn read(span: Span<Vec2>, at: DataTime, ending: Ending) -> Spot {
    match (span, ending) {
        (Span::Between(from, to), _) => {
            let per_milli = 1.0 / (to.at - from.at).max(f64::EPSILON);
            let position = from.value.blend(&to.value, (at - from.at) * per_milli);
            Spot { position, velocity: (to.value - from.value) * per_milli }
        }
        (Span::After(last), Ending::Coast(coast)) => {
            let (displacement, velocity) = coast.at(at - last.at);
            Spot { position: last.value + displacement, velocity }
        }
        (span, _) => Spot { position: span.value(at).unwrap_or_default(), velocity: Vec2::ZERO },
    }
}
