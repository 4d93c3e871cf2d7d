//! An entity's last movement, and what to tell someone who did not hear it.

use crate::anchor::Track;
use crate::protocol::{Movement, Point};
use crate::time::{DataTime, LocalTime, Millis};

/// A V1 order does not say how long it takes. After this long a newcomer is shown its end.
const V1_UNDER_WAY: Millis = 1000.0;
/// A standing entity is said to have stood until this long ago. Its next stretch may begin then.
const USUAL_INTERVAL: Millis = 100.0;

#[derive(Debug)]
pub(super) struct Latest {
    pub movement: Movement,
    pub at: LocalTime,
}

impl Latest {
    /// What is left at `now` of an order under way, and else the last position.
    ///
    /// Its `t` is brought up to date, or whoever learns the clock from it would be wrong by its age.
    pub fn as_of(&self, now: LocalTime) -> Option<Movement> {
        let (last, age) = (&self.movement, (now - self.at).max(0.0));
        let end = last.points.last()?;
        let Some(seq) = last.seq else {
            return Some(if age < V1_UNDER_WAY { last.clone() } else { Movement::v1([end.pose]) });
        };
        let played = if last.may_be_planned() { age } else { end.offset + age };
        let elapsed = played.min(end.offset).max(played - USUAL_INTERVAL);
        let rest = Movement::v2(seq, 0.0, remainder(&last.points, elapsed)).with_teleports(last.teleports);
        Some(Movement { t: last.t.map(|t| t + elapsed), planned: Some(elapsed < end.offset), ..rest })
    }
}

/// The path from `elapsed` on.
fn remainder(points: &[Point], elapsed: Millis) -> impl Iterator<Item = Point> {
    let mut track = Track::default();
    for point in points {
        track.push(DataTime::from_millis(point.offset), point.pose);
    }
    let at = DataTime::from_millis(elapsed);
    let here = track.peek(at).value(at).map(|pose| Point::new(0.0, pose));
    let ahead = points.iter().filter(move |point| point.offset > elapsed);
    here.into_iter().chain(ahead.map(move |point| Point::new(point.offset - elapsed, point.pose)))
}
