//! What the relay keeps of an entity's movements: the last one, and the recent path.

use sync_core::wire::internal::{History, LastMovement, Packed};
use sync_core::{DataTime, LocalTime, Movement, Pose};

use crate::context::relay_time;

/// Datagrams can overtake the state that a newcomer is sent on the stream, and make it stale. So for this
/// long, every movement carries the angle, state and values, even if its sender left them out.
const FULL_STATE_MS: f64 = 1000.0;

#[derive(Debug)]
pub(super) struct Published {
    step: f64,
    history_ms: f64,
    last: LastMovement,
    pub history: History,
    last_newcomer: Option<LocalTime>,
    /// The state at that time, unless a movement has followed. A whole crowd can come to see an entity at once.
    newcomer_state: Option<Packed>,
}

impl Published {
    pub fn new(step: f64, history_ms: f64) -> Self {
        let (last, history) = Default::default();
        Self { step, history_ms, last, history, last_newcomer: None, newcomer_state: None }
    }

    /// Records a movement that is on the relay's clock and arrived at `now`. Returns what to forward.
    pub fn accept(&mut self, movement: Movement, now: LocalTime) -> Packed {
        self.history.record(&movement, relay_time(now), self.history_ms);
        self.newcomer_state = None;
        if self.last_newcomer.is_some_and(|at| now - at < FULL_STATE_MS) {
            return Packed::new(self.last.replace(movement, now), self.step);
        }
        let packed = Packed::new(&movement, self.step);
        self.last.replace(movement, now);
        packed
    }

    /// Whether it needs ticks after `now` even if nothing more arrives: it is on a path, or has a resend due.
    pub fn is_active(&self, now: LocalTime) -> bool {
        self.last.resend_at().is_some() || self.history.end().is_some_and(|end| end > relay_time(now))
    }

    /// The last movement again, for the stream, once it is clear that no other follows.
    pub fn resend_if_due(&mut self, now: LocalTime) -> Option<Packed> {
        self.last.resend_at().filter(|&at| at <= now).and_then(|_| self.resend())
    }

    /// The same without waiting, for an entity that leaves.
    pub fn resend(&mut self) -> Option<Packed> {
        self.last.take_resend(self.step)
    }

    /// The present state, for a watcher who has just come to see the entity.
    pub fn for_newcomer(&mut self, now: LocalTime) -> Option<&Packed> {
        if self.newcomer_state.is_none() || self.last_newcomer != Some(now) {
            self.newcomer_state = Some(Packed::new(&self.last.as_of(now)?, self.step).reliably());
            self.last_newcomer = Some(now);
        }
        self.newcomer_state.as_ref()
    }

    /// When its last movement ends.
    pub fn end(&self) -> Option<DataTime> {
        self.history.end()
    }

    pub fn pose_at(&self, t: DataTime) -> Option<Pose> {
        self.history.pose_at(t)
    }
}
