//! One player's movements as timed positions, which a later movement may still replace.

use std::collections::VecDeque;

use sync_core::acmi::{WriteError, Writer};
use sync_core::{DataTime, Movement, Pose, Vec2, Version};

use super::MAX_CLOCK_ERROR_MS;

/// ACMI has no teleports, so one is recorded as a move that takes this long.
const TELEPORT_MS: f64 = 0.1;
/// V1 messages closer together than this are a stream of positions, and not planned paths.
const STREAM_GAP_MS: f64 = 500.0;
/// V1 paths have no speed, so the SDK's default is used.
const V1_UNITS_PER_MS: f64 = 0.2;
/// This is as many points as a client schedules.
const MAX_SCHEDULED_POINTS: usize = 4096;

#[derive(Clone, Copy, Debug)]
struct Waypoint {
    at: DataTime,
    position: Vec2,
    angle: Option<f64>,
    state: Option<i64>,
}

#[derive(Debug)]
pub(super) struct Step {
    pub is_first: bool,
    position: Vec2,
    angle: Option<f64>,
    new_state: Option<i64>,
}

impl Step {
    pub fn write(&self, id: u64, writer: &mut Writer) -> Result<(), WriteError> {
        writer.place(id, &super::transform(self.position, self.angle))?;
        self.new_state.map_or(Ok(()), |state| writer.set(id, "State", &state.to_string()))
    }
}

#[derive(Debug)]
pub(super) struct Path {
    pub id: u64,
    last_written: Option<Waypoint>,
    scheduled: VecDeque<Waypoint>,
    /// When the last movement came, and its count of teleports.
    last_movement: Option<(DataTime, u32)>,
    /// Positions up to this time were reported, and not only planned.
    reported_until: Option<DataTime>,
}

impl Path {
    pub fn new(id: u64) -> Self {
        Self { id, last_written: None, scheduled: VecDeque::new(), last_movement: None, reported_until: None }
    }

    pub fn add(&mut self, at: DataTime, pose: &Pose) {
        self.push(Waypoint { at, position: pose.position(), angle: pose.angle(), state: pose.state() });
        self.reported_until = Some(at);
    }

    pub fn follow(&mut self, movement: &Movement, received: DataTime) {
        let points = movement.points();
        let Some(first) = points.first() else { return };
        let before = self.last_movement.replace((received, movement.teleports()));
        let since = before.map_or(f64::INFINITY, |(then, _)| received - then);
        let is_planned = match movement.version() {
            Version::V1 => points.len() > 1 && since > STREAM_GAP_MS,
            _ => movement.planned().unwrap_or(movement.duration_ms() >= 250.0 && since > STREAM_GAP_MS),
        };
        if movement.version() == Version::V1 {
            return self.follow_v1(movement, received, since, is_planned);
        }
        let is_believable = |&t: &DataTime| {
            (-MAX_CLOCK_ERROR_MS..=movement.duration_ms() + MAX_CLOCK_ERROR_MS).contains(&(received - t))
        };
        let start = movement.t().filter(is_believable).unwrap_or(if is_planned {
            received
        } else {
            received - movement.duration_ms()
        });
        if before.is_some_and(|(_, teleports)| teleports != movement.teleports()) {
            self.stop_at(start + first.offset_ms() - TELEPORT_MS);
        } else if first.offset_ms() > 0.0 {
            self.stop_at(start);
        } else if since > STREAM_GAP_MS || is_planned {
            // Without this, the time spent standing would become one slow slide to the first point.
            self.stop_at(start - TELEPORT_MS);
        }
        let reported_until = self.reported_until;
        points.iter().for_each(|point| self.add(start + point.offset_ms(), point.pose()));
        if is_planned {
            self.reported_until = reported_until;
        }
    }

    fn follow_v1(&mut self, movement: &Movement, received: DataTime, since: f64, is_planned: bool) {
        let poses = movement.points().iter().map(|point| point.pose());
        if is_planned {
            self.stop_at(received);
            let (mut at, reported_until) = (received, self.reported_until);
            for pose in poses {
                let from = self.last().map_or(pose.position(), |last| last.position);
                at = at + (pose.position().x - from.x).hypot(pose.position().y - from.y) / V1_UNITS_PER_MS;
                self.add(at, pose);
            }
            self.reported_until = reported_until;
        } else {
            let (span, count) = (since.min(STREAM_GAP_MS), poses.len() as f64);
            self.stop_at(received - span);
            poses
                .zip(1..)
                .for_each(|(pose, nth)| self.add(received - span * (1.0 - f64::from(nth) / count), pose));
        }
    }

    /// Drops what is planned after `at`. Returns the last time at which the player is known to exist.
    pub fn end(&mut self, at: DataTime) -> DataTime {
        let at = self.reported_until.filter(|&seen| seen > at).unwrap_or(at);
        self.stop_at(at);
        at
    }

    pub fn take_step(&mut self, until: DataTime) -> Option<(DataTime, Step)> {
        let Waypoint { at, position, angle, state } =
            *self.scheduled.front().filter(|next| next.at <= until)?;
        let before = std::mem::replace(&mut self.last_written, self.scheduled.pop_front());
        let new_state = state.filter(|_| before.is_none_or(|before| before.state != state));
        Some((at, Step { is_first: before.is_none(), position, angle, new_state }))
    }

    fn last(&self) -> Option<Waypoint> {
        self.scheduled.back().copied().or(self.last_written)
    }

    /// Replaces everything that is scheduled after `at` with the player's position at that time.
    fn stop_at(&mut self, at: DataTime) {
        let mut next = None;
        while let Some(later) = self.scheduled.pop_back_if(|last| last.at > at) {
            next = Some(later);
        }
        let Some(last) = self.last().filter(|last| last.at < at) else { return };
        let share = next.map_or(0.0, |next| (at - last.at) / (next.at - last.at));
        let (from, to) = (last.position, next.unwrap_or(last).position);
        let position = Vec2::new(from.x + (to.x - from.x) * share, from.y + (to.y - from.y) * share);
        self.push(Waypoint { at, position, ..last });
    }

    fn push(&mut self, waypoint: Waypoint) {
        while self.scheduled.pop_back_if(|last| last.at >= waypoint.at).is_some() {}
        if self.last_written.is_none_or(|last_written| last_written.at < waypoint.at)
            && self.scheduled.len() < MAX_SCHEDULED_POINTS
        {
            self.scheduled.push_back(waypoint);
        }
    }
}
