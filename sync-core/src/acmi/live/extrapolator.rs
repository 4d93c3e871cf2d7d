//! Showing an object whose next anchor has not arrived yet.

use crate::DataTime;
use crate::acmi::pipeline::Extrapolator;
use crate::acmi::raw_transform::RawTransform;
use crate::anchor::{Anchor, Correction, Extrapolation, Track};
use crate::time::Millis;

/// A radar sweeps at least this often. After a longer gap, the last two anchors give no velocity.
pub(super) const MAX_INTERVAL_MS: Millis = 15_000.0;
/// An error decays over this many of the object's own intervals, within these bounds.
const DECAY_INTERVALS: f64 = 1.5;
const MIN_DECAY_MS: Millis = 200.0;
const MAX_DECAY_MS: Millis = 4000.0;
/// An object is extrapolated for one interval and held for another. Then it goes back, because most
/// writers say nothing of an object that has stopped.
const INTERVALS_UNTIL_STOPPED: f64 = 2.0;
/// Once the source is this much further on, the object is known to have stopped.
const GRACE_MS: Millis = 2000.0;

/// Most objects need neither part, so both are boxed.
#[derive(Debug, Default)]
pub(super) struct LiveExtrapolator {
    underrun: Option<Box<Underrun>>,
    /// With the moment at which it was last decayed.
    correction: Option<Box<(Correction<RawTransform>, DataTime)>>,
}

/// What an object is shown by while the playhead is past its newest anchor.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Underrun {
    last: Anchor<RawTransform>,
    extrapolation: Option<Extrapolation<RawTransform>>,
}

impl Underrun {
    fn of(track: &Track<RawTransform>, at: DataTime, newest: DataTime) -> Option<Self> {
        let mut newest_first = track.iter().rev().copied();
        let last = newest_first.next().filter(|last| last.at <= at)?;
        let extrapolation = newest_first.next().and_then(|before| {
            let interval = last.at - before.at;
            let stopped_at = last.at + INTERVALS_UNTIL_STOPPED * interval;
            let may_be_moving =
                interval <= MAX_INTERVAL_MS && at <= stopped_at && newest <= stopped_at + GRACE_MS;
            may_be_moving.then(|| Extrapolation::linear(before, last, interval))
        });
        Some(Self { last, extrapolation })
    }

    fn value(&self, at: DataTime) -> RawTransform {
        let extrapolation = self.extrapolation.filter(|_| at > self.last.at);
        extrapolation.map_or(self.last.value, |extrapolation| extrapolation.after(at - self.last.at))
    }
}

impl Extrapolator for LiveExtrapolator {
    fn adjust(
        &mut self,
        recorded: RawTransform,
        track: &Track<RawTransform>,
        at: DataTime,
        newest: DataTime,
    ) -> RawTransform {
        if newest == DataTime::LATEST {
            *self = Self::default();
        }
        if let Some((correction, decayed_at)) = self.correction.as_deref_mut() {
            correction.decay(at - std::mem::replace(decayed_at, at));
        }
        self.correction.take_if(|correction| !correction.0.is_active());

        let underrun = Underrun::of(track, at, newest);
        let value = underrun.map_or(recorded, |underrun| underrun.value(at));
        if self.underrun.as_deref() != underrun.as_ref()
            && let Some(old) = std::mem::replace(&mut self.underrun, underrun.map(Box::new))
        {
            let next = track.iter().find(|next| next.at > old.last.at);
            let interval = next.map(|next| next.at - old.last.at).or(old.extrapolation.map(|old| old.limit));
            if underrun.is_some_and(|new| new.last.at == at) {
                // The rest of the frame that is being shown is not a change to hide.
                self.correction = None;
            } else {
                let (correction, _) =
                    &mut **self.correction.get_or_insert_with(|| (Correction::default(), at).into());
                correction.absorb(
                    old.value(at),
                    value,
                    (DECAY_INTERVALS * interval.unwrap_or_default()).clamp(MIN_DECAY_MS, MAX_DECAY_MS),
                );
            }
        }
        self.correction.as_ref().map_or(value, |correction| correction.0.apply(value))
    }
}
