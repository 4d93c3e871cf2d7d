//! What a relay keeps of an entity that it shows: its last word, and its recent past.

use super::history::History;
use super::latest::Latest;
use super::movement::Packed;
use super::settle::Settler;
use crate::protocol::{Limits, MessageError, Movement, Pose};
use crate::time::{DataTime, LocalTime, Millis};

/// However far the limit is raised: more might not fit a frame, and would end every watcher's session.
const MOST_POINTS: usize = 1600;

pub fn check_movement(movement: &Movement, limits: &Limits) -> Result<(), MessageError> {
    match movement.points.len() {
        got if got > MOST_POINTS.min(limits.max_points) => {
            Err(MessageError::TooManyPoints { got, limit: MOST_POINTS.min(limits.max_points) })
        }
        _ => movement.check(limits),
    }
}

/// The relay's clock at offset 0 of a movement that it took in at `now`.
pub fn start_of(movement: &Movement, now: LocalTime) -> DataTime {
    let now = DataTime::from_millis(now.as_millis());
    match (movement.seq, movement.t) {
        (None, _) => now,
        (_, Some(t)) => t,
        _ if movement.may_be_planned() => now,
        _ => now - movement.duration,
    }
}

#[derive(Debug)]
pub struct Published {
    step: f64,
    history_ms: Millis,
    latest: Option<Latest>,
    settler: Settler,
    history: History,
}

impl Published {
    pub fn new(step: f64, history_ms: Millis) -> Self {
        Self { step, history_ms, latest: None, settler: Settler::default(), history: History::default() }
    }

    /// What to forward for a movement that is on the relay's clock, and arrived at `now`.
    pub fn accept(&mut self, movement: Movement, now: LocalTime) -> Packed {
        let packed = Packed::new(&movement, self.step);
        self.settler.sent(&movement, &packed, now);
        let present = DataTime::from_millis(now.as_millis());
        self.history.record(&movement, start_of(&movement, now), present, self.history_ms);
        self.latest = Some(Latest { movement, at: now });
        packed
    }

    /// Whether ticks after `now` have anything to do for it, even if nothing more is heard.
    pub fn is_restless(&self, now: LocalTime) -> bool {
        self.settler.due().is_some()
            || self.history.end().is_some_and(|end| end.as_millis() > now.as_millis())
    }

    /// The last word again, for the reliable channel, once it is clear that it was the last.
    pub fn settle(&mut self, now: LocalTime) -> Option<Packed> {
        self.settler.take_if_due(now)
    }

    /// The same without waiting, for an entity that leaves.
    pub fn settle_now(&mut self) -> Option<Packed> {
        self.settler.take()
    }

    /// For someone who has just come to see it: what is left of an order under way, or the last position.
    pub fn for_newcomer(&self, now: LocalTime) -> Option<Packed> {
        Some(Packed::new(&self.latest.as_ref()?.as_of(now)?, self.step).reliably())
    }

    /// When its last movement ends.
    pub fn end(&self) -> Option<DataTime> {
        self.history.end()
    }

    pub fn pose_at(&self, t: DataTime) -> Option<Pose> {
        self.history.pose_at(t)
    }
}
