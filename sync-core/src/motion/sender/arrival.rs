//! The message in hand, and what is remembered of the one before.

use super::Treatment;
use crate::anchor::Vec2;
use crate::config::Settings;
use crate::protocol::{Movement, Point, SeqOrder};
use crate::time::{DataTime, LocalTime, Millis};

/// A message that passed the `seq` gate, with what is needed to judge it.
pub(in crate::motion) struct Arrival<'a> {
    /// Has at least one point.
    pub movement: &'a Movement,
    pub now: LocalTime,
    pub order: SeqOrder,
    pub settings: &'a Settings,
}

impl Arrival<'_> {
    pub fn first(&self) -> Vec2 {
        self.movement.points[0].pose.position
    }

    pub fn last_point(&self) -> &Point {
        &self.movement.points[self.movement.points.len() - 1]
    }

    pub fn last(&self) -> Vec2 {
        self.last_point().pose.position
    }

    /// How many messages on from the last one this is, as far as `seq` tells.
    pub fn rise(&self) -> u32 {
        if let SeqOrder::Follows(rise) = self.order { rise } else { 1 }
    }

    /// The time that it covers by its own account. Snapshots give none.
    pub fn stated_span(&self) -> Option<Millis> {
        let Movement { seq, duration, .. } = *self.movement;
        (seq.is_some() && self.last_point().offset > 0.0).then_some(duration)
    }
}

/// What gave a message its time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Basis {
    Stamp,
    Arrival,
}

/// The last message, as much of it as the next is compared with.
#[derive(Clone, Copy, Debug)]
pub(super) struct Heard {
    pub at: LocalTime,
    pub treatment: Treatment,
    pub basis: Basis,
    pub t: Option<DataTime>,
    pub stated_span: Option<Millis>,
    pub start: DataTime,
    /// The time of its last point.
    pub end: DataTime,
    /// When its duration is over.
    pub due: DataTime,
    pub first: Vec2,
    pub last: Vec2,
    /// Its last step, from the point before in it or in the message before.
    pub step: Vec2,
}
