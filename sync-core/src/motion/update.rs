//! Changing a player's path without moving what is drawn.

use super::path::{Discontinuity, Entry, Path, Segment};
use super::render::Rendered;
use super::sample::SnapReason;
use super::stats::MessageKind;
use super::timeline::Timeline;
use super::timing::{Placement, Sender};
use crate::anchor::Vec2;
use crate::config::Settings;
use crate::protocol::Point;
use crate::time::{DataTime, LocalTime, Millis};

/// Rewinding the playhead is worth it where the square of the error, in milliseconds of travel,
/// falls by more than this for each millisecond of lag (`a_wrong_extrapolation_is_blended_away`).
const REWIND_COST_MS: Millis = 10.0;
/// A rewind stops at this share of the stale threshold, or it would cause a snap (`starlink-isl`).
const MAX_REWIND: f64 = 0.8;

/// The parts of a player that a message changes.
pub(super) struct Update<'a> {
    pub path: &'a mut Path,
    pub rendered: &'a mut Rendered,
    pub timeline: &'a mut Timeline,
    pub sender: &'a Sender,
    pub settings: &'a Settings,
    pub now: LocalTime,
}

impl Update<'_> {
    pub fn apply(mut self, points: &[Point], placement: &Placement) {
        let (before, now) = (self.path.position(self.timeline.shown()), self.timeline.shown_by(self.now));
        let channels_before = self.path.channels.as_ref().map(|channels| channels.at(self.timeline.shown()));
        match *placement {
            Placement::Timed { ref segment, overdue, retraction } => {
                if let Some((after, by)) = retraction {
                    self.path.shift(after, -by);
                    self.timeline.rewind((self.timeline.shown() - by).max(after));
                }
                self.join(segment, overdue, before);
            }
            Placement::Waypoints => self.path.walk_instead(points, now, self.settings),
            Placement::CutScene => self.path.walk_afterwards(points, now, self.settings),
            Placement::Stop => self.path.stop(),
            Placement::Unchanged => {}
        }

        // The correction also covers the discontinuities that are already behind the playhead.
        let shown = self.timeline.shown();
        self.rendered.absorb(before, self.path.position(shown), self.sender, self.settings);
        while let Some(discontinuity) = self.path.take_discontinuity(shown) {
            if discontinuity == Discontinuity::Teleport {
                self.rendered.snap(SnapReason::Teleport);
            }
        }
        if let Some((channels, before)) = self.path.channels.as_mut().zip(channels_before) {
            channels.absorb(before, shown);
        }
    }

    /// `before` is where the path had the player at the shown moment.
    fn join(&mut self, segment: &Segment, overdue: Millis, before: Vec2) {
        let (shown, settings) = (self.timeline.shown(), self.settings);
        let standing_since = self.path.standing_since(shown);
        if settings.should_snap(overdue, self.sender.top_speed, || self.drift(segment, before)) {
            self.path.clear(segment.first(self.path, settings).at);
            self.rendered.snap(SnapReason::StaleAndDrifting);
            if !self.timeline.is_shared() {
                self.timeline.playout.restart();
            }
        }
        let changed_from = self.path.join(segment, settings);
        if changed_from < shown {
            self.timeline.rewind(match standing_since {
                // A standing player whose new path came late starts it late, from its beginning
                // (`a_late_plan_is_walked_from_its_beginning`).
                Some(since) => self.path.idle_until(changed_from).max(changed_from).max(since),
                None => self.nearest_moment(before, changed_from),
            });
        }
    }

    /// How far the player is drawn from where `segment` starts. One who is on their way there, or who
    /// teleports there, is not drifting.
    fn drift(&self, segment: &Segment, on_path: Vec2) -> f64 {
        let starts_from_the_player =
            self.sender.kind == MessageKind::PlannedPath && segment.points[0].offset > 0.0;
        if starts_from_the_player || segment.entry == Entry::Teleport || self.path.newest().is_none() {
            return 0.0;
        }
        let first = segment.first(self.path, self.settings);
        self.rendered
            .correction
            .apply(on_path)
            .distance(first.value)
            .min(self.path.position(first.at).distance(first.value))
    }

    /// When the new path is nearest to where a wrong extrapolation has put the player. Taking it up from
    /// there leaves the least error across the path, and the rest is made up along it, as lag.
    fn nearest_moment(&self, extrapolated: Vec2, changed_from: DataTime) -> DataTime {
        let (shown, speed) = (self.timeline.shown(), self.settings.speed_for(self.sender.top_speed));
        let delay =
            self.sender.delay(&self.timeline.playout, self.settings).filter(|_| self.sender.kind.is_stream());
        let target = self.timeline.playout.target(self.now, delay).unwrap_or(DataTime::EARLIEST);
        let oldest = changed_from.max(target - MAX_REWIND * self.settings.stale_threshold_ms).min(shown);
        let cost = |at| {
            (self.path.position(at).distance(extrapolated) / speed).powi(2) + REWIND_COST_MS * (shown - at)
        };
        let moments = (0..=16).map(|step| (shown - (shown - oldest) * f64::from(step) / 16.0).max(oldest));
        moments.map(|at| (at, cost(at))).min_by(|a, b| a.1.total_cmp(&b.1)).map_or(shown, |(at, _)| at)
    }
}
