//! Showing an object whose next anchor has not come yet.

use crate::DataTime;
use crate::acmi::pipeline::Extrapolator;
use crate::acmi::raw_transform::{Offset, RawTransform};
use crate::anchor::{Anchor, Blend, Track};
use crate::time::Millis;

/// A radar sweeps at least this often. After a longer gap, the last two anchors are no velocity.
pub(super) const LONGEST_INTERVAL: Millis = 15_000.0;
/// An error is worked off over the object's own interval, within these bounds.
const BLEND_BACK: (Millis, Millis) = (200.0, 4000.0);
/// A guess goes ahead for one interval, waits for one and returns in one: most writers say nothing
/// of an object that has stopped.
const INTERVALS: f64 = 3.0;
/// Once the source is this far past the end of a guess, the object is known to have stopped.
const GRACE: Millis = 2000.0;

#[derive(Debug, Default)]
pub(super) struct Guess {
    /// What it was last shown by, if it had no next anchor then.
    basis: Option<Box<Basis>>,
    error: Option<Box<Fading>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Basis {
    last: Anchor<RawTransform>,
    /// `None` holds it at the last.
    before: Option<Anchor<RawTransform>>,
}

#[derive(Debug)]
struct Fading {
    offset: Offset,
    from: DataTime,
    over: Millis,
}

impl Basis {
    fn of(track: &Track<RawTransform>, at: DataTime, newest: DataTime) -> Option<Self> {
        let mut newest_first = track.iter().rev().copied();
        let last = newest_first.next().filter(|last| last.at <= at)?;
        let before = newest_first.next().filter(|before| {
            let interval = last.at - before.at;
            interval <= LONGEST_INTERVAL && newest - last.at <= INTERVALS * interval + GRACE
        });
        Some(Self { last, before })
    }

    fn value(&self, at: DataTime) -> RawTransform {
        let Self { last, before: Some(before) } = self else { return self.last.value };
        let intervals = (at - last.at) / (last.at - before.at);
        match intervals.min(INTERVALS - intervals).clamp(0.0, 1.0) {
            0.0 => last.value,
            ahead => before.value.blend(&last.value, 1.0 + ahead),
        }
    }
}

impl Guess {
    fn with_error(&self, value: RawTransform, at: DataTime) -> RawTransform {
        let Some(error) = &self.error else { return value };
        value.plus(&error.offset, (1.0 - (at - error.from) / error.over).clamp(0.0, 1.0))
    }
}

impl Extrapolator for Guess {
    fn adjust(
        &mut self,
        recorded: RawTransform,
        track: &Track<RawTransform>,
        at: DataTime,
        newest: DataTime,
    ) -> RawTransform {
        if newest == DataTime::LATEST {
            self.error = None;
            self.basis = None;
        }
        self.error.take_if(|error| at - error.from >= error.over);
        let basis = Basis::of(track, at, newest);
        let value = basis.map_or(recorded, |basis| basis.value(at));
        if self.basis.as_deref() != basis.as_ref()
            && let Some(old) = std::mem::replace(&mut self.basis, basis.map(Box::new))
            && let Some(next) = track.iter().find(|next| next.at > old.last.at).or(track.last())
        {
            // New data never moves the picture at once. The rest of a line, though, is not news.
            let is_same_line = basis.is_some_and(|new| new.last.at == at);
            let over = (next.at - old.last.at).clamp(BLEND_BACK.0, BLEND_BACK.1);
            let offset = self.with_error(old.value(at), at).minus(&value);
            self.error = (!is_same_line).then(|| Box::new(Fading { offset, from: at, over }));
        }
        self.with_error(value, at)
    }
}
