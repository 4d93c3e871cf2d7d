//! An entity's recent path as watchers draw it, for lag compensation.

use crate::anchor::Track;
use crate::protocol::{Forecast, Movement, Pose};
use crate::time::{DataTime, Millis};

/// This holds the longest movement within the default limits, and as many older points again.
const MAX_ANCHORS: usize = 2048;

#[derive(Debug, Default)]
pub struct History {
    track: Track<Pose>,
    teleports: u32,
    /// That of the last movement.
    forecast: Option<Forecast>,
}

impl History {
    /// The time at offset 0 of a movement that arrived at `now`. Its `t` must be on the same clock.
    pub fn start_of(movement: &Movement, now: DataTime) -> DataTime {
        movement.t.filter(|_| movement.seq.is_some()).unwrap_or_else(|| match movement.seq {
            Some(_) => now - Self::sent_after(movement),
            None => now,
        })
    }

    /// The offset at which a movement is sent: the start of a planned path, and the end of any other.
    pub fn sent_after(movement: &Movement) -> Millis {
        if movement.may_be_planned() { 0.0 } else { movement.duration }
    }

    /// Adds a movement that arrived at `now`, and forgets what is more than `keep` old.
    pub fn record(&mut self, movement: &Movement, now: DataTime, keep: Millis) {
        let Some(first) = movement.points.first() else { return };
        let start = Self::start_of(movement, now);
        let here = self.pose_at(start);
        let is_teleport = std::mem::replace(&mut self.teleports, movement.teleports) != movement.teleports;
        let supersedes = self.end().is_some_and(|end| end >= start);
        self.track.truncate(start);
        // Without this anchor, the entity would start toward the first point before `start`.
        if let Some(here) = here.filter(|_| is_teleport || supersedes || movement.may_be_planned()) {
            self.track.push(if is_teleport { start + first.offset } else { start }, here);
        }
        let mut channels = here.unwrap_or_default().channels;
        for point in &movement.points {
            channels = point.pose.channels.or(&channels);
            self.track.push(start + point.offset, Pose { channels, ..point.pose });
        }
        self.track.prune(now - keep, MAX_ANCHORS);
        self.forecast = movement.forecast.as_deref().copied();
    }

    /// Moves each point of a movement's history onto the recorded path, and drops those outside its time span.
    #[cfg(feature = "wire")]
    pub fn correct_history(&self, movement: &mut Movement, start: DataTime) {
        let is_same_path = movement.teleports == self.teleports;
        let span = self.track.first().zip(self.end()).filter(|_| is_same_path);
        movement.history.retain_mut(|point| {
            let t = start + point.offset;
            let known = span.filter(|(first, end)| first.at <= t && t <= *end).and_then(|_| self.pose_at(t));
            known.map(|pose| point.pose = pose.position.into()).is_some()
        });
    }

    /// Like `pose_at`, but after the last movement it follows the forecast, as watchers do.
    pub fn rendered_pose_at(&self, t: DataTime) -> Option<Pose> {
        let (pose, ahead) = (self.pose_at(t)?, t - self.end()?);
        let forecast = self.forecast.filter(|_| ahead > 0.0);
        Some(forecast.map_or(pose, |forecast| forecast.pose_after(&pose, ahead.min(forecast.duration))))
    }

    /// Outside the known path, it is the nearest known pose.
    pub fn pose_at(&self, t: DataTime) -> Option<Pose> {
        self.track.peek(t).value(t)
    }

    /// When the last movement ends.
    pub fn end(&self) -> Option<DataTime> {
        self.track.last().map(|last| last.at)
    }
}
