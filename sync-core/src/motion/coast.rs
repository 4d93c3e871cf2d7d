//! Guessing how a stream goes on after its newest point.

use crate::anchor::{Anchor, Track, Vec2};
use crate::time::Millis;

/// A velocity taken over less time than this is mostly the rounding of its positions.
const VELOCITY_BASE: Millis = 15.0;
/// Two accelerations in a row that differ by less than this share are a curve, and no corner.
const STEADY: f64 = 0.4;

/// Velocities here are per millisecond.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Coast {
    pub velocity: Vec2,
    acceleration: Vec2,
    pub for_at_most: Millis,
}

impl Coast {
    /// `None` if the track ends at rest.
    pub fn after(track: &Track<Vec2>, for_at_most: Millis) -> Option<Self> {
        let straight = Self { velocity: end_velocity(track)?, acceleration: Vec2::ZERO, for_at_most };
        Some(along_curve(track, for_at_most).unwrap_or(straight))
    }

    /// The displacement and the velocity, this long after the newest point.
    pub fn at(&self, past: Millis) -> (Vec2, Vec2) {
        let past = past.min(self.for_at_most);
        let gained = self.acceleration * past;
        ((self.velocity + gained * 0.5) * past, self.velocity + gained)
    }
}

fn velocity(from: &Anchor<Vec2>, to: &Anchor<Vec2>) -> Vec2 {
    (to.value - from.value) / (to.at - from.at).max(f64::EPSILON)
}

fn end_velocity(track: &Track<Vec2>) -> Option<Vec2> {
    let mut newest_first = track.iter().rev();
    let last = newest_first.next()?;
    let mut from = last;
    for anchor in newest_first {
        let is_break_or_rest = anchor.at == from.at || anchor.value == from.value;
        if is_break_or_rest || last.at - from.at >= VELOCITY_BASE {
            break;
        }
        from = anchor;
    }
    Some(velocity(from, last)).filter(|&velocity| velocity != Vec2::ZERO)
}

fn along_curve(track: &Track<Vec2>, for_at_most: Millis) -> Option<Coast> {
    let mut newest_first = track.iter().rev();
    let [d, c, b, a] =
        [newest_first.next()?, newest_first.next()?, newest_first.next()?, newest_first.next()?];
    if !(a.at < b.at && b.at < c.at && d.at - c.at >= VELOCITY_BASE) {
        return None;
    }
    let earlier = (velocity(b, c) - velocity(a, b)) / ((c.at - a.at) / 2.0);
    let acceleration = (velocity(c, d) - velocity(b, c)) / ((d.at - b.at) / 2.0);
    let velocity = velocity(c, d) + acceleration * ((d.at - c.at) / 2.0);
    // Without the second test, a player who brakes would be guessed to go on into reverse.
    let is_believable = earlier.distance(acceleration) < STEADY * acceleration.length()
        && acceleration.length() * for_at_most < velocity.length();
    is_believable.then_some(Coast { velocity, acceleration, for_at_most })
}
