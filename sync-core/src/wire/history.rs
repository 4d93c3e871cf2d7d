//! Where an entity has lately been, as watchers draw it.

use crate::anchor::Track;
use crate::protocol::{Movement, Pose};
use crate::time::{DataTime, Millis};

/// Holds the longest movement within the default limits, and as much again of the past.
const MOST_ANCHORS: usize = 2048;

#[derive(Debug, Default)]
pub(super) struct History {
    track: Track<Pose>,
    teleports: u32,
}

impl History {
    /// Adds a movement that begins at `start`, and forgets what is over `keep` older than `now`.
    pub fn record(&mut self, movement: &Movement, start: DataTime, now: DataTime, keep: Millis) {
        let Some(first) = movement.points.first() else { return };
        let here = self.pose_at(start);
        let is_cut = std::mem::replace(&mut self.teleports, movement.teleports) != movement.teleports;
        let supersedes = self.end().is_some_and(|end| end >= start);
        self.track.truncate(start);
        // Otherwise the way to the first point would be drawn from the last one before `start`.
        if let Some(here) = here.filter(|_| is_cut || supersedes || movement.may_be_planned()) {
            self.track.push(if is_cut { start + first.offset } else { start }, here);
        }
        let mut channels = here.unwrap_or_default().channels;
        for point in &movement.points {
            channels = point.pose.channels.or(&channels);
            self.track.push(start + point.offset, Pose { channels, ..point.pose });
        }
        self.track.prune(now - keep, MOST_ANCHORS);
    }

    /// Before and after what is known, the nearest pose.
    pub fn pose_at(&self, t: DataTime) -> Option<Pose> {
        self.track.peek(t).value(t)
    }

    pub fn end(&self) -> Option<DataTime> {
        self.track.last().map(|last| last.at)
    }
}
