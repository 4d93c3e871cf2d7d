//! Snapshot interpolation, which is what a good game does without the SDK.

use std::collections::VecDeque;
use std::f64::consts::{PI, TAU};

use sync_core::{DataTime, LocalTime, Movement, Pose, Version};
use sync_lab::Walker;

/// The usual delay is two send intervals, so that one lost message leaves no gap.
const DELAY_INTERVALS: f64 = 2.0;
/// At high send rates, two intervals would not cover ordinary jitter.
const MIN_DELAY_MS: f64 = 100.0;
const MAX_EXTRAPOLATION_MS: f64 = 150.0;
/// The weight of each message in the moving average of the clock offset.
const OFFSET_SMOOTHING: f64 = 0.1;
/// The render clock works off its error over about this long.
const CLOCK_CORRECTION_MS: f64 = 2000.0;
/// The render clock runs at most this much faster or slower than real time.
const MAX_CLOCK_ADJUSTMENT: f64 = 0.04;
/// Consecutive messages may overlap by this much, because the relay adjusts their timestamps.
const OVERLAP_MS: f64 = 1.0;

pub fn delay_ms(send_hz: f64) -> f64 {
    (DELAY_INTERVALS * 1000.0 / send_hz).max(MIN_DELAY_MS)
}

/// Places points by the sender's timestamps, and renders them a fixed delay after they usually arrive.
/// V1 has no timestamps, so its arrival times stand in for them.
#[derive(Default)]
pub struct SnapshotBuffer {
    /// The points on the sender's clock, in order of time.
    points: VecDeque<(DataTime, Pose)>,
    newest: Option<Movement>,
    /// The average of the arrival time minus the send time.
    offset_ms: Option<f64>,
    /// The time of the last frame, and the sender's time that it rendered.
    clock: Option<(LocalTime, DataTime)>,
}

impl SnapshotBuffer {
    pub fn receive(&mut self, movement: &Movement, at: LocalTime) {
        if self.newest.as_ref().is_some_and(|newest| newest.version() != movement.version()) {
            *self = Self::default();
        }
        let newest_seq = self.newest.as_ref().and_then(Movement::seq);
        if newest_seq.is_some() && movement.seq() == newest_seq {
            // A repeat is late on purpose, and says nothing about the link.
            return;
        }
        let start = movement.t().unwrap_or(DataTime::from_millis(at.as_millis()));
        let (points, is_planned) = (timed_points(movement, start), is_planned(movement));
        let Some(&(end, _)) = points.last() else { return };
        let offset = at.as_millis() - if is_planned { start } else { end }.as_millis();
        let average = self.offset_ms.get_or_insert(offset);
        *average += OFFSET_SMOOTHING * (offset - *average);

        if movement.seq().zip(newest_seq).is_some_and(|(seq, newest)| seq <= newest) {
            // A reordered message fills its gap.
            for point in points.into_iter().filter(|_| !is_planned) {
                self.points.insert(self.points.partition_point(|&(time, _)| time < point.0), point);
            }
            return;
        }
        while self.points.pop_back_if(|(time, _)| *time - start > OVERLAP_MS).is_some() {}
        let before = self.newest.replace(movement.clone());
        if let Some(&(_, pose)) = self
            .points
            .back()
            .filter(|_| before.is_some_and(|before| before.teleports() != movement.teleports()))
        {
            // Hold the old position until the teleport, instead of sliding to the new one.
            self.append(start, pose);
        }
        points.into_iter().for_each(|(time, pose)| self.append(time, pose));
    }

    fn append(&mut self, time: DataTime, pose: Pose) {
        let last = self.points.back().map(|&(last, _)| last);
        self.points.push_back((last.filter(|&last| last > time).unwrap_or(time), pose));
    }

    /// When to show an event that has the timestamp `t` and arrived at `at`.
    pub fn render_time_of(&self, t: DataTime, at: LocalTime, delay_ms: f64) -> LocalTime {
        match self.clock.filter(|_| self.newest.as_ref().is_some_and(|newest| newest.t().is_some())) {
            Some((frame, rendered)) => frame + (t - rendered).max(0.0),
            None => at + delay_ms,
        }
    }

    pub fn advance(&mut self, now: LocalTime, delay_ms: f64) -> Option<Pose> {
        let target = DataTime::from_millis(now.as_millis() - self.offset_ms? - delay_ms);
        let adjusted = self.clock.map(|(frame, rendered)| {
            let error = (target - rendered) - (now - frame);
            let adjustment = (error / CLOCK_CORRECTION_MS).clamp(-MAX_CLOCK_ADJUSTMENT, MAX_CLOCK_ADJUSTMENT);
            rendered + (now - frame) * (1.0 + adjustment)
        });
        let rendered = adjusted.filter(|&rendered| (target - rendered).abs() < delay_ms).unwrap_or(target);
        self.clock = Some((now, rendered));
        while self.points.len() > 2 && self.points[1].0 <= rendered {
            self.points.pop_front();
        }

        let (&(start, from), &(end, to)) =
            (self.points.front()?, self.points.get(1).or(self.points.front())?);
        // A V1 sender is silent while it stands, so it set off about one interval before its next point.
        let is_v1_stream = self.newest.as_ref().is_some_and(|it| it.t().is_none() && !is_planned(it));
        let start = if is_v1_stream && end - start > 2.0 * delay_ms { end - delay_ms / 2.0 } else { start };
        if end - start <= OVERLAP_MS {
            return Some(if rendered < end { from } else { to });
        }
        let extrapolation =
            if self.newest.as_ref().is_some_and(is_planned) { 0.0 } else { MAX_EXTRAPOLATION_MS };
        Some(blend(&from, &to, (rendered - start).clamp(0.0, end - start + extrapolation) / (end - start)))
    }
}

fn is_planned(movement: &Movement) -> bool {
    movement.planned().unwrap_or(movement.version() == Version::V1 && movement.points().len() > 1)
}

/// V1 waypoints have no times, so they are walked at the top speed.
fn timed_points(movement: &Movement, start: DataTime) -> Vec<(DataTime, Pose)> {
    let mut points = Vec::<(DataTime, Pose)>::new();
    for point in movement.points() {
        let time = match points.last().filter(|_| movement.version() == Version::V1) {
            Some((time, last)) => {
                *time + last.position().distance(point.pose().position()) / Walker::SPEED * 1000.0
            }
            None => start + point.offset_ms(),
        };
        points.push((time, *point.pose()));
    }
    points
}

fn blend(from: &Pose, to: &Pose, share: f64) -> Pose {
    let position = from.position() + (to.position() - from.position()) * share;
    let angle = from.angle().zip(to.angle());
    let angle = angle.map(|(from, to)| from + ((to - from + PI).rem_euclid(TAU) - PI) * share.min(1.0));
    angle.into_iter().fold(position.into(), Pose::with_angle)
}
