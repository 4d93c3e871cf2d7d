//! How a track goes on after its newest anchor.

use super::{Anchor, Blend, Track, Vec2};
use crate::time::{DataTime, Millis};

/// A velocity that is taken over less time than this is mostly the rounding of its positions
/// (`the_last_of_many_rounded_points_is_not_a_velocity`).
const MIN_VELOCITY_BASE_MS: Millis = 15.0;
/// Two accelerations in a row that differ by less than this share are a curve, and not a corner
/// (`a_curve_is_extrapolated_along_the_curve`).
const CURVE_TOLERANCE: f64 = 0.4;

/// A line through two anchors, or a parabola through three, followed for a limited time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Extrapolation<V> {
    /// After this long, the value holds.
    pub limit: Millis,
    last: Anchor<V>,
    before: Anchor<V>,
    earlier: Option<Anchor<V>>,
}

impl<V: Blend> Extrapolation<V> {
    /// `before` must be earlier than `last`.
    pub fn linear(before: Anchor<V>, last: Anchor<V>, limit: Millis) -> Self {
        Self { limit, last, before, earlier: None }
    }

    /// Follows a parabola that is given by its value at each time from the newest anchor.
    pub fn parabolic(value: impl Fn(Millis) -> V, limit: Millis) -> Self {
        let [earlier, before, last] =
            [-20.0, -10.0, 0.0].map(|at| Anchor { at: DataTime::from_millis(at), value: value(at) });
        Self { limit, last, before, earlier: Some(earlier) }
    }

    /// The value this long after the newest anchor.
    pub fn after(&self, elapsed: Millis) -> V {
        let share =
            |from: DataTime, to: DataTime| (self.last.at - from + elapsed.min(self.limit)) / (to - from);
        let line = |from: &Anchor<V>, to: &Anchor<V>| from.value.blend(&to.value, share(from.at, to.at));
        let newer = line(&self.before, &self.last);
        match &self.earlier {
            // This is Neville's algorithm, which needs nothing of a value but blending.
            Some(earlier) => line(earlier, &self.before).blend(&newer, share(earlier.at, self.last.at)),
            None => newer,
        }
    }
}

impl Extrapolation<Vec2> {
    /// Continues the motion that `track` ends with. Gives `None` if it ends at rest or with a step.
    pub fn of(track: &Track<Vec2>, limit: Millis) -> Option<Self> {
        let mut newest_first = track.iter().rev();
        let last = newest_first.next()?;
        let mut before = last;
        for anchor in newest_first {
            let is_step_or_rest = anchor.at == before.at || anchor.value == before.value;
            if is_step_or_rest || last.at - before.at >= MIN_VELOCITY_BASE_MS {
                break;
            }
            before = anchor;
        }
        let line = (last.at - before.at > f64::EPSILON).then(|| Self::linear(*before, *last, limit))?;
        Some(Self { earlier: curve_start(track, limit), ..line })
    }

    /// Per millisecond, over the last step before it.
    pub fn mean_velocity(&self) -> Vec2 {
        (self.last.value - self.before.value) / (self.last.at - self.before.at)
    }
}

/// The third newest anchor, if the track ends on a steady curve.
fn curve_start(track: &Track<Vec2>, limit: Millis) -> Option<Anchor<Vec2>> {
    let mut newest_first = track.iter().rev();
    let [d, c, b, a] =
        [newest_first.next()?, newest_first.next()?, newest_first.next()?, newest_first.next()?];
    if !(a.at < b.at && b.at < c.at && d.at - c.at >= MIN_VELOCITY_BASE_MS) {
        return None;
    }
    let velocity = |from: &Anchor<Vec2>, to: &Anchor<Vec2>| (to.value - from.value) / (to.at - from.at);
    let earlier = (velocity(b, c) - velocity(a, b)) / ((c.at - a.at) / 2.0);
    let acceleration = (velocity(c, d) - velocity(b, c)) / ((d.at - b.at) / 2.0);
    // Without the second test, a player who brakes would be extrapolated into reverse.
    let is_steady = earlier.distance(acceleration) < CURVE_TOLERANCE * acceleration.length()
        && acceleration.length() * limit < velocity(c, d).length();
    is_steady.then_some(*b)
}
