//! Telling streams from planned paths and waypoints, where the message does not say.

use super::arrival::{Arrival, Previous};
use crate::config::V1Reading;
use crate::motion::stats::MessageKind;
use crate::protocol::Timing;
use crate::time::{LocalTime, Millis};

/// V1 trails that arrive further apart than this are not a stream. It allows for 2 Hz (`v1plan/clicks/tcp`).
const MAX_TRAIL_GAP_MS: Millis = 700.0;
/// Position reports that arrive further apart than this are not routine.
const MAX_REPORT_GAP_MS: Millis = 2000.0;

/// Evidence that holds after two votes, and outlasts four against, so that one late message changes nothing.
#[derive(Clone, Copy, Debug, Default)]
struct Evidence(u8);

impl Evidence {
    fn vote(&mut self, agrees: bool) {
        self.0 = if agrees { (self.0 + 1).min(6) } else { self.0.saturating_sub(1) };
    }

    fn holds(self) -> bool {
        self.0 >= 2
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct MessageClassifier {
    streams_long_paths: Evidence,
    streams_trails: Evidence,
    reports_routinely: Evidence,
    last_report: Option<LocalTime>,
}

impl MessageClassifier {
    /// Whether this is one of the single points that the sender reports at all times, and so does
    /// not cancel a planned path (`a_planned_path_has_priority_over_routine_reports_that_agree_with_it`).
    pub fn is_routine_report(&self, arrival: &Arrival) -> bool {
        self.reports_routinely.holds() && arrival.movement.planned.is_none() && arrival.is_single_point()
    }

    pub fn classify(&mut self, arrival: &Arrival) -> MessageKind {
        let (movement, is_single_point) = (arrival.movement, arrival.is_single_point());
        if is_single_point {
            match self.last_report.replace(arrival.now) {
                Some(at) if arrival.now - at <= MAX_REPORT_GAP_MS => self.reports_routinely.vote(true),
                _ => self.reports_routinely = Evidence::default(),
            }
        }
        if movement.seq.is_none() {
            let is_stream = match arrival.settings.v1_reading {
                V1Reading::Auto => {
                    is_single_point
                        || arrival.previous.is_some_and(|previous| self.is_trail(arrival, &previous))
                }
                V1Reading::Orders => false,
                V1Reading::Positions => true,
            };
            return if is_stream { MessageKind::Snapshots } else { MessageKind::Waypoints };
        }
        if movement.planned.unwrap_or_else(|| !is_single_point && self.seems_planned(arrival)) {
            MessageKind::PlannedPath
        } else if movement.timing == Timing::Spread || arrival.duration().is_none() {
            MessageKind::Snapshots
        } else {
            MessageKind::StreamedPath
        }
    }

    /// A long path is planned, unless paths of its length keep coming at that interval
    /// (`buffers_long_paths_that_come_as_a_stream`).
    fn seems_planned(&mut self, arrival: &Arrival) -> bool {
        let (duration, count) = (arrival.movement.duration, f64::from(arrival.count));
        let is_about = |other: Millis| (other - duration).abs() <= duration / 10.0;
        match arrival.previous.filter(|previous| previous.duration.is_some_and(is_about)) {
            Some(previous) => {
                let by_timestamp =
                    arrival.t().zip(previous.t).is_some_and(|(t, before)| is_about((t - before) / count));
                let jitter = ((arrival.now - previous.arrived) / count - duration).abs();
                self.streams_long_paths.vote(by_timestamp || jitter <= 0.4 * duration);
            }
            None => self.streams_long_paths = Evidence::default(),
        }
        arrival.movement.may_be_planned() && !self.streams_long_paths.holds()
    }

    /// A trail of past positions goes on from where the last message ended. Waypoints start from where
    /// the player is, which is short of that unless the last ones are long over
    /// (`v1_trails_become_a_stream_at_the_senders_own_speed`, against `v1plan/clicks/tcp`).
    fn is_trail(&mut self, arrival: &Arrival, previous: &Previous) -> bool {
        let (points, first, end) = (&arrival.movement.points, arrival.first(), previous.last.position);
        let length: f64 =
            points.array_windows().map(|[a, b]| arrival.distance(a.pose.position, b.pose.position)).sum();
        let leg = (length / (points.len() - 1) as f64).min(previous.step.length());
        let from_end = arrival.settings.step(end, first);
        let goes_on = from_end.dot(previous.step) >= 0.0
            && from_end.length() <= arrival.distance(previous.first, first).min(1.5 * leg);

        let waited = arrival.now - previous.arrived;
        let is_soon = waited <= MAX_TRAIL_GAP_MS;
        let reach =
            arrival.settings.speed() * if is_soon { waited.max(arrival.interval) } else { arrival.interval };
        let is_too_long = length > 3.0 * reach.max(arrival.distance(previous.first, end));
        if is_too_long && (!is_soon || previous.kind.is_stream()) {
            self.streams_trails = Evidence::default();
        } else if is_soon || !goes_on {
            self.streams_trails.vote(goes_on);
        } else if !self.streams_trails.holds() {
            self.streams_trails = Evidence::default();
        }
        self.streams_trails.holds()
    }
}
