//! Telling orders from streams, where the message does not say.

use super::{Arrival, Heard};
use crate::config::V1Reading;
use crate::protocol::Timing;
use crate::time::{LocalTime, Millis};

/// Paths that come further than this from their duration apart are not keeping time.
const MOST_JITTER: Millis = 250.0;
/// V1 trails that come further apart than this are no steady stream: 2 Hz, with jitter.
const TRAIL_GAP: Millis = 700.0;
/// Position reports further apart than this are not routine.
const REPORT_GAP: Millis = 2000.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::motion) enum Treatment {
    /// The latest stretch of a stream, on its own timetable.
    Path,
    /// Positions with no timetable of their own.
    Snapshots,
    /// An order with a timetable, which ends where it ends.
    Plan,
    /// A V1 order, walked at the usual speed.
    Walk,
    /// Walked after all else, and never snapped.
    CutScene,
}

impl Treatment {
    pub fn is_stream(self) -> bool {
        matches!(self, Self::Path | Self::Snapshots)
    }
}

/// Evidence that is slow to gather and slow to lose, so that one late message changes nothing.
#[derive(Clone, Copy, Debug, Default)]
struct Streak(u8);

impl Streak {
    const ENOUGH: u8 = 2;
    const MOST: u8 = 6;

    fn vote(&mut self, agrees: bool) {
        self.0 = if agrees { (self.0 + 1).min(Self::MOST) } else { self.0.saturating_sub(1) };
    }

    fn holds(self) -> bool {
        self.0 >= Self::ENOUGH
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Habit {
    long_paths_stream: Streak,
    trails_stream: Streak,
    reports: Streak,
    last_report: Option<LocalTime>,
}

impl Habit {
    pub fn reports_routinely(&self) -> bool {
        self.reports.holds()
    }

    pub fn classify(&mut self, arrival: &Arrival, last: Option<&Heard>, interval: Millis) -> Treatment {
        let movement = arrival.movement;
        let is_lone_point = movement.points.len() == 1 && movement.points[0].offset == 0.0;
        if is_lone_point {
            let gap = self.last_report.replace(arrival.now).map(|at| arrival.now - at);
            self.reports =
                if gap.is_some_and(|gap| gap <= REPORT_GAP) { self.reports } else { Streak::default() };
            self.reports.vote(gap.is_some());
        }
        if movement.seq.is_none() {
            return match arrival.settings.v1_reading {
                V1Reading::Positions => Treatment::Snapshots,
                V1Reading::Auto if is_lone_point || self.is_trail(arrival, last, interval) => {
                    Treatment::Snapshots
                }
                V1Reading::Auto | V1Reading::Orders => Treatment::Walk,
            };
        }
        if movement.planned.unwrap_or_else(|| !is_lone_point && self.seems_planned(arrival, last)) {
            Treatment::Plan
        } else if movement.timing == Timing::Spread || arrival.stated_span().is_none() {
            Treatment::Snapshots
        } else {
            Treatment::Path
        }
    }

    fn seems_planned(&mut self, arrival: &Arrival, last: Option<&Heard>) -> bool {
        let duration = arrival.movement.duration;
        let is_about = |other: Millis, slack: f64| (other - duration).abs() <= slack * duration;
        match last.filter(|last| last.stated_span.is_some_and(|span| is_about(span, 0.1))) {
            Some(last) => {
                let rise = f64::from(arrival.rise());
                let by_stamp =
                    arrival.movement.t.zip(last.t).is_some_and(|(t, last)| is_about((t - last) / rise, 0.1));
                let jitter = (0.4 * duration).min(MOST_JITTER);
                self.long_paths_stream
                    .vote(by_stamp || ((arrival.now - last.at) / rise - duration).abs() <= jitter);
            }
            None => self.long_paths_stream = Streak::default(),
        }
        arrival.movement.may_be_planned() && !self.long_paths_stream.holds()
    }

    /// A trail goes on from where the last message ended. An order starts from where the player is,
    /// which is short of that unless the last order is long over.
    fn is_trail(&mut self, arrival: &Arrival, last: Option<&Heard>, interval: Millis) -> bool {
        let Some(last) = last else { return false };
        let settings = arrival.settings;
        let distance = |from, to| settings.step(from, to).length();
        let points = &arrival.movement.points;
        let length: f64 =
            points.array_windows().map(|[a, b]| distance(a.pose.position, b.pose.position)).sum();
        let leg = length / (points.len() - 1) as f64;
        let (from_end, from_start) =
            (distance(last.last, arrival.first()), distance(last.first, arrival.first()));
        let is_ahead = settings.step(last.last, arrival.first()).dot(last.step) >= 0.0;
        let goes_on = is_ahead && from_end <= from_start && from_end <= 1.5 * leg.min(last.step.length());

        let waited = arrival.now - last.at;
        let is_soon = waited <= TRAIL_GAP;
        let had_time_for = settings.speed() * if is_soon { waited.max(interval) } else { interval };
        let plausible_length = 3.0 * had_time_for.max(distance(last.first, last.last));
        if length > plausible_length && (!is_soon || last.treatment.is_stream()) {
            self.trails_stream = Streak::default();
        } else if is_soon || !goes_on {
            self.trails_stream.vote(goes_on);
        } else if !self.trails_stream.holds() {
            self.trails_stream = Streak::default();
        }
        self.trails_stream.holds()
    }
}
