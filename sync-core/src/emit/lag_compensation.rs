//! Where an entity was at the moment that a client was looking at.

use super::History;
use crate::config::{ConfigError, check_range};
use crate::protocol::{Limits, MessageError, Movement, Point, Pose};
use crate::time::{DataTime, LocalTime, Millis};

/// One entity's recent poses, for a server that judges a hit as the shooter saw it.
///
/// The shooter sends the [`data_time`](crate::Sample::data_time) of their target, and the server asks
/// where the target was [`at`](Self::at) that moment.
///
/// ```
/// use sync_core::{DataTime, LocalTime, Pose, PoseHistory};
///
/// let mut history = PoseHistory::default();
/// history.record(Pose::new(0.0, 0.0), LocalTime::from_millis(0.0))?;
/// history.record(Pose::new(20.0, 0.0), LocalTime::from_millis(100.0))?;
/// let seen = history.at(DataTime::from_millis(25.0), LocalTime::from_millis(100.0));
/// assert_eq!(seen, Some(Pose::new(5.0, 0.0)));
/// # Ok::<(), sync_core::MessageError>(())
/// ```
#[derive(Debug)]
pub struct PoseHistory {
    path: History,
    max_rewind: Millis,
    teleports: u32,
    /// When the newest input was sent, on the entity's clock, and when it arrived, on ours.
    newest: Option<(DataTime, LocalTime)>,
}

impl PoseHistory {
    /// A history that rewinds by at most `max_rewind_ms`, which is 1,000 by default and 60,000 at most.
    pub fn new(max_rewind_ms: f64) -> Result<Self, ConfigError> {
        check_range("max_rewind_ms", max_rewind_ms, 0.0..=60_000.0)?;
        Ok(Self { max_rewind: max_rewind_ms, ..Self::default() })
    }

    /// Notes where the entity is, on each tick. `now` must be on the clock that clients get as `t`.
    pub fn record(&mut self, pose: impl Into<Pose>, now: LocalTime) -> Result<(), MessageError> {
        self.record_pose(pose.into(), self.teleports, now)
    }

    /// Like [`record`](Self::record), for an entity that was put at `pose` and was nowhere in between.
    pub fn teleport(&mut self, pose: impl Into<Pose>, now: LocalTime) -> Result<(), MessageError> {
        self.record_pose(pose.into(), self.teleports.wrapping_add(1), now)
    }

    fn record_pose(&mut self, pose: Pose, teleports: u32, now: LocalTime) -> Result<(), MessageError> {
        let movement = Movement::v2(0, 0.0, [Point::new(0.0, pose)]).with_teleports(teleports);
        self.record_movement(&movement.with_t(DataTime::from_millis(now.as_millis())), now)
    }

    /// Notes a V2 movement that the server passes on, and that arrived at `now`. It must have a `t`.
    /// One that a later movement has overtaken is ignored.
    pub fn record_movement(&mut self, movement: &Movement, now: LocalTime) -> Result<(), MessageError> {
        movement.check(&Limits::default())?;
        let t = movement.t.filter(|_| movement.seq.is_some());
        let sent = t.ok_or(MessageError::MissingField { field: "t" })? + History::sent_after(movement);
        if !now.is_usable() {
            return Err(MessageError::WrongType { field: "now", expected: "a finite number" });
        }
        match self.newest.map_or(0.0, |(newest, _)| newest - sent) {
            ..=0.0 => {}
            behind if behind <= self.max_rewind => return Ok(()),
            // The sender has restarted, with a new clock.
            _ => self.path = History::default(),
        }
        self.path.record(movement, sent, self.max_rewind);
        (self.teleports, self.newest) = (movement.teleports, Some((sent, now)));
        Ok(())
    }

    /// The pose that clients drew at `t`, or `None` if nothing has been recorded or `t` is not finite.
    ///
    /// `t` comes from a client, so it is not trusted: one that is more than the longest rewind before
    /// `now` counts as that long before it.
    pub fn at(&self, t: DataTime, now: LocalTime) -> Option<Pose> {
        let (sent, arrived) = self.newest.filter(|_| t.as_millis().is_finite())?;
        self.path.rendered_pose_at(t.max(sent + (now - arrived).max(0.0) - self.max_rewind))
    }
}

impl Default for PoseHistory {
    fn default() -> Self {
        Self { path: History::default(), max_rewind: 1000.0, teleports: 0, newest: None }
    }
}
