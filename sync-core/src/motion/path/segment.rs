//! Joining the timed points of a message to the path.

use super::{Discontinuity, Path};
use crate::anchor::{Anchor, Blend, Extrapolation, Vec2};
use crate::config::Settings;
use crate::protocol::{Forecast, Point};
use crate::time::DataTime;

/// How the player gets from the path so far to a segment's first point.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::motion) enum Entry {
    /// They set out at this moment, in a straight line. If it is not before the point, they step there.
    Departure(DataTime),
    /// They moved all the while, and the messages that said how were lost.
    AfterLoss,
    Teleport,
}

/// How the player goes on after a segment's last point.
#[derive(Clone, Copy, Debug)]
pub(in crate::motion) enum Ending<'a> {
    Rest,
    /// They go on as they went, unless that is faster than this.
    Extrapolate(f64),
    Forecast(&'a Forecast),
}

/// A message's points, with their times.
#[derive(Clone, Copy, Debug)]
pub(in crate::motion) struct Segment<'a> {
    /// What lost messages said. It comes before `points`.
    pub history: &'a [Point],
    pub points: &'a [Point],
    pub start: DataTime,
    /// Milliseconds on the timeline for each millisecond of a point's offset.
    pub scale: f64,
    pub entry: Entry,
    /// A longer step between two of the points is a teleport.
    pub max_step: f64,
    pub ending: Ending<'a>,
}

impl Segment<'_> {
    /// The first point, unwrapped to lie next to where `path` is at its time.
    pub fn first(&self, path: &Path, settings: &Settings) -> Anchor<Vec2> {
        let point = self.history.first().unwrap_or(&self.points[0]);
        let at = self.start + point.offset * self.scale;
        Anchor { at, value: settings.unfold(point.pose.position, path.position(at)) }
    }

    fn anchors(&self, near: Vec2, settings: &Settings) -> impl Iterator<Item = (Anchor<Vec2>, &Point)> {
        self.history.iter().chain(self.points).scan(near, |previous, point| {
            *previous = settings.unfold(point.pose.position, *previous);
            Some((Anchor { at: self.start + point.offset * self.scale, value: *previous }, point))
        })
    }
}

impl Path {
    /// Supersedes the path with `segment`. Returns the time from which it changed.
    pub fn join(&mut self, segment: &Segment, settings: &Settings) -> DataTime {
        let first = segment.first(self, settings);
        let changed_from = self.lead_in(first, segment, settings).unwrap_or(first.at);
        self.stop();
        for (index, (anchor, point)) in segment.anchors(first.value, settings).enumerate() {
            match self.newest().filter(|_| index > 0) {
                Some(newest) if newest.value.distance(anchor.value) > segment.max_step => {
                    self.teleport(anchor)
                }
                // These two times are so close that rounding made them one.
                Some(newest) if newest.at >= anchor.at => self.step_to(anchor.value),
                _ => {}
            }
            self.push(anchor.at, anchor.value, &point.pose.channels);
        }
        let limit = settings.max_extrapolation_ms;
        self.extrapolation = match (segment.ending, self.newest()) {
            (Ending::Extrapolate(max_speed), _) => Extrapolation::of(&self.positions, limit)
                .filter(|ahead| ahead.mean_velocity().length() <= max_speed),
            (Ending::Forecast(forecast), Some(last)) => {
                self.channels.iter_mut().for_each(|channels| channels.forecast(forecast));
                let position = |elapsed| forecast.pose_after(&last.value.into(), elapsed).position;
                forecast.moves().then(|| Extrapolation::parabolic(position, forecast.duration + limit))
            }
            _ => None,
        };
        changed_from
    }

    /// Ends the path at the moment when the player sets out for `first`. Gives that moment if it is earlier.
    fn lead_in(&mut self, first: Anchor<Vec2>, segment: &Segment, settings: &Settings) -> Option<DataTime> {
        let newest = self.newest()?;
        match segment.entry {
            Entry::Teleport => self.teleport(first),
            Entry::AfterLoss if newest.at < first.at => {
                let velocity = self.extrapolation.map_or(Vec2::ZERO, |ahead| ahead.mean_velocity());
                let next = segment.anchors(first.value, settings).find(|(next, _)| next.at > first.at);
                if let Some(corner) = next.and_then(|(next, _)| lost_corner(newest, velocity, first, next)) {
                    self.positions.push(corner.at, corner.value);
                }
                return Some(newest.at);
            }
            Entry::Departure(at) if at < first.at => {
                self.stop();
                self.end_at(at);
                return Some(at);
            }
            Entry::AfterLoss | Entry::Departure(_) => {
                self.end_at(first.at);
                self.step_to(first.value);
            }
        }
        None
    }

    fn teleport(&mut self, to: Anchor<Vec2>) {
        self.end_at(to.at);
        let at = self.newest().map_or(to.at, |newest| newest.at);
        self.discontinuities.push_back(Anchor { at, value: Discontinuity::Teleport });
        self.positions.push(at, to.value);
    }

    /// Continues from `after` instead of the newest anchor, with no time between them.
    fn step_to(&mut self, after: Vec2) {
        if let Some(Anchor { at, value: before }) = self.newest().filter(|newest| newest.value != after) {
            self.discontinuities.push_back(Anchor { at, value: Discontinuity::Mismatch { before, after } });
            self.positions.push(at, after);
        }
    }
}

/// Works out the turn, start or stop that a lost message held, from the velocities on either side of
/// the gap between `from` and `to` (`a_corner_in_a_lost_message_is_still_turned`).
fn lost_corner(
    from: Anchor<Vec2>,
    before: Vec2,
    to: Anchor<Vec2>,
    next: Anchor<Vec2>,
) -> Option<Anchor<Vec2>> {
    let after = (next.value - to.value) / (next.at - to.at);
    let (gap, turn) = (to.at - from.at, before - after);
    let elapsed = (to.value - from.value - after * gap).dot(turn) / turn.dot(turn);
    let (forward, backward) = (from.value + before * elapsed, to.value - after * (gap - elapsed));
    let fits = elapsed > 0.0 && elapsed < gap && forward.distance(backward) < turn.length() * gap / 4.0;
    fits.then(|| Anchor { at: from.at + elapsed, value: forward.blend(&backward, 0.5) })
}
