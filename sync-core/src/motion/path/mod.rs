//! Where the data puts one player at any moment.

mod channels;
mod segment;
mod walk;

use std::collections::VecDeque;

use channels::ChannelTrack;
pub(super) use segment::{Ending, Entry, Segment};

use super::schedule::shift;
use crate::anchor::{Anchor, Blend, Extrapolation, Span, Track, Vec2};
use crate::protocol::Channels;
use crate::time::{DataTime, Millis};

/// Far less than any real interval, and far more than rounding.
const INSTANT_MS: Millis = 1e-3;

/// A place where two anchors share a time, and the position steps.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Discontinuity {
    /// The data disagrees with itself, and a correction hides that.
    Mismatch {
        before: Vec2,
        after: Vec2,
    },
    Teleport,
}

/// Streams, planned paths and waypoints, all as anchors on one track. A queue of paths is its future.
/// Positions are unwrapped, and velocities are per millisecond.
#[derive(Clone, Debug, Default)]
pub(super) struct Path {
    positions: Track<Vec2>,
    pub channels: Option<Box<ChannelTrack>>,
    /// Those that the playhead has yet to cross.
    discontinuities: VecDeque<Anchor<Discontinuity>>,
    /// Without one, the player rests at the newest anchor.
    extrapolation: Option<Extrapolation<Vec2>>,
}

impl Path {
    pub fn anchors(&self) -> &Track<Vec2> {
        &self.positions
    }

    #[inline]
    pub fn newest(&self) -> Option<Anchor<Vec2>> {
        self.positions.last().copied()
    }

    #[inline]
    pub fn is_extrapolated(&self) -> bool {
        self.extrapolation.is_some()
    }

    /// Whether these channels differ from the newest.
    #[inline]
    pub fn is_changed_by(&self, channels: &Channels) -> bool {
        let newest = || self.channels.as_ref().and_then(|channels| channels.track.last());
        !channels.is_empty() && newest().is_none_or(|newest| channels.or(&newest.value) != newest.value)
    }

    /// Lets the player rest at the newest anchor.
    pub fn stop(&mut self) {
        self.extrapolation = None;
        self.channels.iter_mut().for_each(|channels| channels.extrapolation = None);
    }

    /// The position and the velocity at the playhead, and the newest anchor if the playhead has passed it.
    /// It moves the track's cursor.
    #[inline]
    pub fn play(&mut self, at: DataTime) -> (Vec2, Vec2, Option<Anchor<Vec2>>) {
        let span = self.positions.span(at);
        let passed = if let Span::After(&newest) = span { Some(newest) } else { None };
        let (position, velocity) = read(span, at, &self.extrapolation);
        (position, velocity, passed)
    }

    pub fn position(&self, at: DataTime) -> Vec2 {
        read(self.positions.peek(at), at, &self.extrapolation).0
    }

    /// Until when nothing changes, channels included. That is already past if something is changing.
    #[inline]
    pub fn idle_until(&self, at: DataTime) -> DataTime {
        let until = match self.positions.peek(at) {
            Span::After(_) if self.is_extrapolated() => DataTime::EARLIEST,
            span => span.constant_until(),
        };
        match &self.channels {
            Some(channels) if until > at => channels.idle_until(at).min(until),
            _ => until,
        }
    }

    /// Since when the player has stood, if they stand at `at`.
    pub fn standing_since(&self, at: DataTime) -> Option<DataTime> {
        match self.positions.peek(at) {
            Span::Empty | Span::Before(_) => Some(DataTime::EARLIEST),
            Span::Between(from, to) => (from.value == to.value).then_some(from.at),
            Span::After(_)
                if self.is_extrapolated()
                    || self.channels.as_ref().is_some_and(|it| it.extrapolation.is_some()) =>
            {
                None
            }
            Span::After(last) => {
                self.positions.iter().rev().take_while(|a| a.value == last.value).last().map(|a| a.at)
            }
        }
    }

    #[inline]
    pub fn take_discontinuity(&mut self, shown: DataTime) -> Option<Discontinuity> {
        self.discontinuities.pop_front_if(|next| next.at <= shown).map(|next| next.value)
    }

    /// Drops what was scheduled from `at` on, and ends the path where the player is at that moment.
    fn end_at(&mut self, at: DataTime) {
        if self.newest().is_none_or(|newest| (at - newest.at).abs() < INSTANT_MS) {
            return;
        }
        let position = self.position(at - INSTANT_MS);
        self.positions.truncate(at);
        self.positions.push(at, position);
        if let Some(channels) = &mut self.channels {
            let value = channels.at(at);
            channels.track.truncate(at);
            channels.track.push(at, value);
        }
        let mut teleported = false;
        while let Some(dropped) = self.discontinuities.pop_back_if(|last| last.at >= at) {
            teleported |= dropped.value == Discontinuity::Teleport;
        }
        self.discontinuities.extend(teleported.then_some(Anchor { at, value: Discontinuity::Teleport }));
    }

    fn push(&mut self, at: DataTime, position: Vec2, channels: &Channels) {
        if self.channels.is_none() && !channels.is_empty() {
            let track = self.channels.insert(Box::default());
            // Without this, the first channels would show before their time.
            if let Some(newest) = self.positions.last() {
                track.push(newest.at, &Channels::NONE);
            }
        }
        if let Some(track) = &mut self.channels {
            track.push(at, channels);
        }
        self.positions.push(at, position);
    }

    /// Forgets everything but the channels that hold at `at`, which new points may leave out.
    pub fn clear(&mut self, at: DataTime) {
        if let Some(channels) = &mut self.channels {
            let value = channels.at(at);
            channels.track.truncate(DataTime::EARLIEST);
            channels.track.push(at, value);
        }
        self.positions.truncate(DataTime::EARLIEST);
        self.discontinuities.clear();
        self.stop();
    }

    pub fn prune(&mut self, horizon: DataTime, max_len: usize) {
        self.positions.prune(horizon, max_len);
        if let Some(channels) = &mut self.channels {
            channels.track.prune(horizon, max_len);
        }
        // Those this old were never drawn. One is kept, and it is the teleport if there was any.
        let steps = &mut self.discontinuities;
        while steps.get(1).is_some_and(|second| second.at <= horizon || steps.len() > max_len) {
            steps.remove(usize::from(steps[0].value == Discontinuity::Teleport));
        }
    }

    /// Moves everything that is later than `after` in time, but never to before it.
    pub fn shift(&mut self, after: DataTime, by: Millis) {
        self.positions.shift(after, by);
        if let Some(channels) = &mut self.channels {
            channels.track.shift(after, by);
        }
        self.discontinuities.iter_mut().for_each(|step| shift(&mut step.at, after, by));
    }

    /// Moves every position.
    pub fn translate(&mut self, by: Vec2) {
        self.positions.values_mut().for_each(|position| *position = *position + by);
        self.extrapolation = self.extrapolation.and_then(|old| Extrapolation::of(&self.positions, old.limit));
    }
}

#[inline]
fn read(span: Span<Vec2>, at: DataTime, extrapolation: &Option<Extrapolation<Vec2>>) -> (Vec2, Vec2) {
    match (span, extrapolation) {
        (Span::Between(from, to), _) => {
            let per_milli = 1.0 / (to.at - from.at).max(f64::EPSILON);
            (from.value.blend(&to.value, (at - from.at) * per_milli), (to.value - from.value) * per_milli)
        }
        (Span::After(last), Some(ahead)) => (ahead.after(at - last.at), ahead.mean_velocity()),
        (span, _) => (span.value(at).unwrap_or_default(), Vec2::ZERO),
    }
}
