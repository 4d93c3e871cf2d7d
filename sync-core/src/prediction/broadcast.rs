//! Turns a player's steps on the server into movements for everybody else.

use std::collections::VecDeque;

use crate::anchor::Blend;
use crate::emit::Emitter;
use crate::protocol::{MessageError, Movement, Pose};
use crate::time::{LocalTime, Millis};

/// A longer step is recorded in parts of about this length, as the frames of the player's own screen show
/// it. An emitter that is polled only 30 times a second saves no tokens for turns, and its watchers see
/// twice the judder (`npm run bench:prediction`, on fibre).
const FRAME_MS: Millis = 1000.0 / 60.0;
/// A server that never takes the movements keeps this many.
const MAX_MOVEMENTS: usize = 256;

/// Where the next step starts.
#[derive(Debug, Default)]
enum Origin {
    #[default]
    Spawn,
    Teleport,
    Step(Pose),
}

#[derive(Debug, Default)]
pub(super) struct Broadcast {
    pub emitter: Emitter,
    pub movements: VecDeque<Movement>,
    origin: Origin,
}

impl Broadcast {
    /// Makes watchers snap to the next pose.
    pub fn teleport(&mut self) {
        self.origin = Origin::Teleport;
    }

    pub fn record(&mut self, pose: Pose, time: LocalTime, step_ms: Millis) -> Result<(), MessageError> {
        match self.origin {
            Origin::Spawn => self.emitter.record(pose, time)?,
            Origin::Teleport => self.emitter.teleport(pose, time)?,
            Origin::Step(last) => {
                let parts = (step_ms / FRAME_MS).round() as u8;
                for share in (1..parts).map(|part| f64::from(part) / f64::from(parts)) {
                    let at = time - step_ms * (1.0 - share);
                    self.emitter.record(last.blend(&pose, share), at)?;
                    self.movements.extend(self.emitter.poll(at));
                }
                self.emitter.record(pose, time)?;
            }
        }
        self.origin = Origin::Step(pose);
        self.movements.extend(self.emitter.poll(time));
        self.movements.drain(..self.movements.len().saturating_sub(MAX_MOVEMENTS));
        Ok(())
    }
}
