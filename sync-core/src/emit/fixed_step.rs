//! Removes the staircase that a fixed physics step leaves in poses that are recorded every frame.
//!
//! When the two rates differ, one frame shows no step and another shows two, so a steady walk looks
//! like a series of stops and dashes. This stage drops the frames that only repeat a pose, and gives
//! the others evenly spaced times. It never changes a pose, and it passes each movement on at once.
//! Only a stop is reported late, by one step and a half.

use std::f64::consts::TAU;

use super::step_clock::{Reading, StepClock};
use crate::anchor::{Anchor, Vec2, short_way};
use crate::protocol::Pose;
use crate::time::DataTime;

#[derive(Clone, Debug, Default)]
pub(super) struct FixedStepFilter {
    position: StepClock,
    /// The channels have their own clock, because a game may aim every frame and move every step.
    channels: StepClock,
    /// The last frame that the clocks have read.
    previous: Option<Anchor<Pose>>,
    pending: Option<Pending>,
    last_output: Option<DataTime>,
}

#[derive(Clone, Copy, Debug)]
enum Pending {
    /// The newest frame. Another pose with the same time replaces it.
    Unread(Anchor<Pose>),
    /// The previous frame fell between two steps. If no step comes by this time, the player has stopped.
    StepDueBy(DataTime),
}

impl FixedStepFilter {
    /// Takes a recorded pose, and returns the one before it if that is a new sample.
    pub fn push(&mut self, frame: Anchor<Pose>) -> Option<Anchor<Pose>> {
        match self.pending.replace(Pending::Unread(frame)) {
            Some(Pending::Unread(earlier)) if earlier.at < frame.at => self.read(earlier).ok(),
            _ => None,
        }
    }

    /// Returns the newest pose, unless it only repeats a step and the next is not overdue at `now`.
    pub fn pop(&mut self, now: DataTime) -> Option<Anchor<Pose>> {
        match self.pending.take()? {
            Pending::Unread(frame) => {
                self.read(frame).map_err(|due| self.pending = Some(Pending::StepDueBy(due))).ok()
            }
            Pending::StepDueBy(due) if now > due => self.previous.map(|frame| self.output(frame)),
            waiting => {
                self.pending = Some(waiting);
                None
            }
        }
    }

    /// Whether the player is moving, although the last frame showed no step.
    pub fn is_between_steps(&self) -> bool {
        matches!(self.pending, Some(Pending::StepDueBy(_)))
    }

    /// The pose that was recorded last.
    pub fn newest(&self) -> Option<Pose> {
        match self.pending {
            Some(Pending::Unread(frame)) => Some(frame.value),
            _ => self.previous.map(|frame| frame.value),
        }
    }

    /// Continues from a teleport, and keeps what is known about the step. Returns the first sample.
    pub fn restart(&mut self, frame: Anchor<Pose>) -> Anchor<Pose> {
        self.position.restart(frame.at);
        self.channels.restart(frame.at);
        (self.previous, self.pending) = (Some(frame), None);
        self.output(frame)
    }

    /// Returns the frame's sample, or else the time by which the next step is due.
    fn read(&mut self, frame: Anchor<Pose>) -> Result<Anchor<Pose>, DataTime> {
        let Some(previous) = self.previous.replace(frame) else { return Ok(self.restart(frame)) };
        let (from, to, frame_ms) = (previous.value, frame.value, frame.at - previous.at);
        let position = self.position.read(frame.at, frame_ms, to.position - from.position);
        let channels = self.channels.read(frame.at, frame_ms, channel_change(&from, &to));
        let at = match (position, channels) {
            (Reading::Moved(at), _) => at,
            (Reading::StepDueBy(due), _) | (Reading::Still(_), Reading::StepDueBy(due)) => return Err(due),
            (Reading::Still(at), Reading::Still(other)) => at.min(other),
            // A player who aims on every frame must also leave room for their first step.
            (Reading::Still(_), Reading::Moved(at)) => {
                at - (self.position.lead(frame_ms) - self.channels.lead(frame_ms)).max(0.0)
            }
        };
        Ok(self.output(Anchor { at, ..frame }))
    }

    fn output(&mut self, sample: Anchor<Pose>) -> Anchor<Pose> {
        let at = self.last_output.map_or(sample.at, |last| sample.at.max(last));
        self.last_output = Some(at);
        Anchor { at, ..sample }
    }
}

/// The change of the angle and of the values, as a vector whose length grows with the number of steps.
fn channel_change(from: &Pose, to: &Pose) -> Vec2 {
    let turn = from.angle().zip(to.angle()).map_or(0.0, |(from, to)| short_way(to - from, TAU));
    Vec2::new(turn, from.values().iter().zip(to.values()).map(|(from, to)| (to - from).abs()).sum())
}
