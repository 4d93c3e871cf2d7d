//! Joining a timed message to the route.

use super::coast::Coast;
use super::route::{Ending, Route};
use super::sender::{Placement, Treatment};
use crate::anchor::{Anchor, Blend, Vec2};
use crate::config::Settings;
use crate::protocol::Point;
use crate::time::{DataTime, Millis};

/// A mismatch of less travel than this is rounding.
const NEGLIGIBLE: Millis = 0.25;
/// A gap this short between two paths is the rounding of `t`, and no stop.
const CLOCK_ROUNDING: Millis = 1.5;
/// A gap that could only be crossed at this many times the usual speed is a mismatch.
const IMPLAUSIBLE_SPEED: f64 = 4.0;

/// A message's points, with their times.
pub(super) struct Stretch<'a> {
    pub points: &'a [Point],
    pub placement: &'a Placement,
    pub teleports: bool,
    pub settings: &'a Settings,
}

impl Stretch<'_> {
    fn anchors(&self, near: Vec2) -> impl Iterator<Item = Anchor<Vec2>> {
        self.points.iter().scan(near, |previous, point| {
            *previous = self.settings.unfold(point.pose.position, *previous);
            Some(Anchor { at: self.placement.time_of(point), value: *previous })
        })
    }

    /// The first point, next to where the route is at its time.
    pub fn first(&self, route: &Route) -> Anchor<Vec2> {
        let at = self.placement.time_of(&self.points[0]);
        Anchor { at, value: self.settings.unfold(self.points[0].pose.position, route.position(at)) }
    }

    /// Whether it starts from wherever the player is.
    pub fn leaves_out_its_start(&self) -> bool {
        self.placement.treatment == Treatment::Plan && self.points[0].offset > 0.0
    }

    /// Supersedes the route with these points. Returns the time from which it changed.
    pub fn join(&self, route: &mut Route) -> DataTime {
        let first = self.first(route);
        let before = route.newest();
        let changed_from = before.map_or(first.at, |newest| self.lead_in(route, newest, first));
        for (index, (anchor, point)) in self.anchors(first.value).zip(self.points).enumerate() {
            // Times so close that rounding made them one.
            if index > 0 && route.newest().is_some_and(|newest| newest.at >= anchor.at) {
                route.break_to(anchor.value, 0.0);
            }
            route.push(anchor.at, anchor.value, &point.pose.channels);
        }
        let coast = Coast::after(&route.positions, self.settings.max_extrapolation_ms);
        route.ending = coast.filter(|_| self.shows_velocity()).map_or(Ending::Rest, Ending::Coast);
        changed_from
    }

    /// A plan ends where it ends, and a lone point that cuts one short says "stop here".
    fn shows_velocity(&self) -> bool {
        self.placement.treatment.is_stream() && (self.points.len() > 1 || self.placement.continues_stream)
    }

    /// Ends the route at the moment when the player sets out for `first`, and returns that moment.
    fn lead_in(&self, route: &mut Route, newest: Anchor<Vec2>, first: Anchor<Vec2>) -> DataTime {
        let is_rounded_apart =
            first.value == newest.value && (0.0..=CLOCK_ROUNDING).contains(&(first.at - newest.at));
        if is_rounded_apart && route.end_velocity() != Vec2::ZERO && !self.teleports {
            route.positions.truncate(newest.at);
            return newest.at;
        }
        let departure = if self.teleports { first.at } else { self.departure(route, newest, first) };
        if departure < first.at {
            let arriving = route.end_velocity();
            route.ending = Ending::Rest;
            route.end_at(departure);
            if let Some(corner) = self.lost_corner(newest, arriving, first).filter(|_| departure == newest.at)
            {
                route.positions.push(corner.at, corner.value);
            }
        } else {
            route.end_at(first.at);
            if self.teleports {
                route.teleport_to(first.value);
            } else {
                route.break_to(first.value, NEGLIGIBLE * self.settings.speed());
            }
        }
        departure
    }

    fn departure(&self, route: &Route, newest: Anchor<Vec2>, first: Anchor<Vec2>) -> DataTime {
        let Placement { start, treatment, interval, missing, .. } = *self.placement;
        let gap = first.at - newest.at;
        if treatment == Treatment::Plan || gap <= 0.0 {
            return start;
        }
        // How long the player may have moved unheard: the lost messages, and this one's own lead.
        let own_lead = if treatment == Treatment::Snapshots { interval } else { first.at - start };
        let unheard = f64::from(missing) * interval + own_lead;
        let distance = newest.value.distance(first.value);
        let (last_speed, usual_speed) = (route.end_velocity().length(), self.settings.speed());
        if unheard == 0.0 && distance > IMPLAUSIBLE_SPEED * last_speed.max(usual_speed) * gap {
            return start;
        }
        // After a silence the player stood for most of it, and did not creep the whole time.
        let travel = unheard.max(distance / if last_speed > 0.0 { last_speed } else { usual_speed });
        if gap <= interval.max(2.0 * travel) { newest.at } else { first.at - travel }
    }

    /// The turn, start or stop that a lost message held, from the velocities on either side of it.
    fn lost_corner(&self, from: Anchor<Vec2>, before: Vec2, to: Anchor<Vec2>) -> Option<Anchor<Vec2>> {
        let next =
            self.anchors(to.value).find(|next| next.at > to.at).filter(|_| self.placement.missing > 0)?;
        let after = (next.value - to.value) / (next.at - to.at);
        let (gap, turn) = (to.at - from.at, before - after);
        let elapsed = (to.value - from.value - after * gap).dot(turn) / turn.dot(turn);
        let (forward, backward) = (from.value + before * elapsed, to.value - after * (gap - elapsed));
        let fits = elapsed > 0.0 && elapsed < gap && forward.distance(backward) < 0.25 * turn.length() * gap;
        fits.then(|| Anchor { at: from.at + elapsed, value: forward.blend(&backward, 0.5) })
    }
}
