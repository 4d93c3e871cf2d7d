//! Orders that carry no `t`: when they start, and walking those that have no timetable either.

use super::route::{Ending, Route};
use crate::anchor::{Blend, Vec2};
use crate::config::Settings;
use crate::protocol::Point;
use crate::time::{DataTime, Millis};

/// A point within this much travel of the player is "about there".
const ABOUT_THERE: Millis = 100.0;
/// A point within this much travel of the route is on it.
const ON_ROUTE: Millis = 10.0;
/// How much later one order may have come than another: about one resend.
const RESEND: Millis = 400.0;

/// When, not far from `now`, the route passes through `point`.
pub(super) fn passing_time(
    route: &Route,
    point: Vec2,
    now: DataTime,
    settings: &Settings,
) -> Option<DataTime> {
    let anchors = route.positions.iter_from(now - RESEND);
    let legs = anchors.clone().zip(anchors.skip(1)).take_while(|(from, _)| from.at <= now + RESEND);
    legs.filter(|(from, to)| from.value != to.value)
        .filter_map(|(from, to)| {
            let point = settings.unfold(point, from.value);
            let share = point.share_along(from.value, to.value);
            let is_on = from.value.blend(&to.value, share).distance(point) <= ON_ROUTE * settings.speed();
            is_on.then(|| from.at + (to.at - from.at) * share)
        })
        .filter(|&at| (at - now).abs() <= RESEND)
        .min_by(|&a, &b| (a - now).abs().total_cmp(&(b - now).abs()))
}

/// When an unstamped plan that begins at `first` starts: queued if that is where the route ends,
/// and else in place of it.
pub(super) fn plan_start(
    route: &Route,
    first: &Point,
    due: DataTime,
    now: DataTime,
    settings: &Settings,
) -> DataTime {
    if first.offset > 0.0 {
        return now;
    }
    let at = first.pose.position;
    if starts_at_end(route, first, settings) {
        due
    } else {
        passing_time(route, at, now, settings).unwrap_or(now)
    }
    .max(now)
}

pub(super) fn starts_at_end(route: &Route, first: &Point, settings: &Settings) -> bool {
    let is_at = |end: Vec2| settings.step(end, first.pose.position).length() <= ON_ROUTE * settings.speed();
    first.offset == 0.0 && route.newest().is_some_and(|newest| is_at(newest.value))
}

/// Walks `points` in place of what was scheduled. Returns the time from which the route changed.
pub(super) fn walk_instead(
    route: &mut Route,
    points: &[Point],
    now: DataTime,
    settings: &Settings,
) -> DataTime {
    let first = points[0].pose.position;
    let passing = passing_time(route, first, now, settings);
    let is_about_there = settings.step(route.position(now), first).length() <= ABOUT_THERE * settings.speed();
    // The first point is where the sender was. If we are short of it we go on to it, and if we are
    // past it we do not turn back.
    let (start, skipped) = match passing {
        _ if points.len() == 1 || route.newest().is_none() => (now, 0),
        Some(at) if at > now => (at, 0),
        Some(_) => (now, 1),
        None => (now, usize::from(is_about_there)),
    };
    route.end_at(start);
    if skipped > 0 {
        route.push(start, route.newest().map_or(first, |newest| newest.value), &points[0].pose.channels);
    }
    walk(route, &points[skipped..], start, settings);
    start
}

/// Walks `points` after all that is scheduled. Returns the time from which the route changed.
pub(super) fn walk_afterwards(
    route: &mut Route,
    points: &[Point],
    now: DataTime,
    settings: &Settings,
) -> DataTime {
    let start = route.newest().map_or(now, |newest| newest.at.max(now));
    route.end_at(start);
    walk(route, points, start, settings);
    start
}

fn walk(route: &mut Route, points: &[Point], start: DataTime, settings: &Settings) {
    let (mut at, mut position) =
        (start, route.newest().map_or(points[0].pose.position, |newest| newest.value));
    for point in points {
        let next = settings.unfold(point.pose.position, position);
        at = at + position.distance(next) / settings.speed();
        position = next;
        route.push(at, position, &point.pose.channels);
    }
    route.ending = Ending::Rest;
}
