//! When a planned path without `t` starts, and how waypoints are walked.

use super::Path;
use crate::anchor::{Blend, Vec2};
use crate::config::Settings;
use crate::protocol::Point;
use crate::time::{DataTime, Millis};

/// A point within this much travel of the path is on it.
const ON_PATH_MS: Millis = 10.0;
/// One planned path may be delayed this much more than another, which is about one retransmission
/// (`a_v1_path_whose_first_point_is_just_behind_does_not_turn_back`).
const MAX_RESEND_MS: Millis = 400.0;
/// A first waypoint within this much travel of the player is where they are already
/// (`a_v1_path_that_starts_beside_the_player_does_not_turn_back`).
const NEARBY_MS: Millis = 100.0;

impl Path {
    /// When, not far from `now`, the path passes through `point`.
    pub fn passing_time(&self, point: Vec2, now: DataTime, settings: &Settings) -> Option<DataTime> {
        let anchors = self.positions.iter_from(now - MAX_RESEND_MS);
        let legs =
            anchors.clone().zip(anchors.skip(1)).take_while(|(from, _)| from.at <= now + MAX_RESEND_MS);
        legs.filter(|(from, to)| from.value != to.value)
            .filter_map(|(from, to)| {
                let point = settings.unfold(point, from.value);
                let share = point.share_along(from.value, to.value);
                let is_on =
                    from.value.blend(&to.value, share).distance(point) <= ON_PATH_MS * settings.speed();
                is_on.then(|| from.at + (to.at - from.at) * share)
            })
            .filter(|&at| (at - now).abs() <= MAX_RESEND_MS)
            .min_by(|&a, &b| (a - now).abs().total_cmp(&(b - now).abs()))
    }

    /// Whether a planned path that begins with `first` goes on from the end of this one.
    pub fn is_continued_by(&self, first: &Point, settings: &Settings) -> bool {
        let is_at =
            |end: Vec2| settings.step(end, first.pose.position).length() <= ON_PATH_MS * settings.speed();
        first.offset == 0.0 && self.newest().is_some_and(|newest| is_at(newest.value))
    }

    /// Walks through `points` in place of what was scheduled.
    pub fn walk_instead(&mut self, points: &[Point], now: DataTime, settings: &Settings) {
        let first = points[0].pose.position;
        let is_nearby = settings.step(self.position(now), first).length() <= NEARBY_MS * settings.speed();
        // The first point is where the sender was. A player who is short of it goes on to it, and one
        // who is past it does not turn back.
        let (start, skipped) = match self.passing_time(first, now, settings) {
            _ if points.len() == 1 || self.newest().is_none() => (now, 0),
            Some(at) if at > now => (at, 0),
            Some(_) => (now, 1),
            None => (now, usize::from(is_nearby)),
        };
        self.end_at(start);
        if skipped > 0 {
            self.push(start, self.newest().map_or(first, |newest| newest.value), &points[0].pose.channels);
        }
        self.walk(&points[skipped..], start, settings);
    }

    /// Walks through `points` after all that is scheduled.
    pub fn walk_afterwards(&mut self, points: &[Point], now: DataTime, settings: &Settings) {
        let start = self.newest().map_or(now, |newest| newest.at.max(now));
        self.end_at(start);
        self.walk(points, start, settings);
    }

    fn walk(&mut self, points: &[Point], start: DataTime, settings: &Settings) {
        let (mut at, mut position) =
            (start, self.newest().map_or(points[0].pose.position, |newest| newest.value));
        for point in points {
            let next = settings.unfold(point.pose.position, position);
            at = at + position.distance(next) / settings.speed();
            position = next;
            self.push(at, position, &point.pose.channels);
        }
        self.stop();
    }
}
