//! What the game sends through a session, connected or not.

use super::connection::Uplink;
use super::{Session, State};
use crate::protocol::{MessageError, Movement};
use crate::time::{LocalTime, Millis};
use crate::wire::frame::{Frame, Welcome};
use crate::wire::game_message::{MOST_MESSAGE_BYTES, note_of};
use crate::wire::names::Name;
use crate::wire::published::check_movement;
use crate::wire::{GameMessage, SendError};

/// Even at their longest, these stay within the burst that a relay lets pass by default.
const MOST_WAITING: usize = 64;
/// A cue that has waited longer than this belongs to a picture that nobody saw.
const STALE_CUE: Millis = 2000.0;

/// The limits of the last welcome. Before the first, only those that no relay lifts.
#[derive(Debug)]
pub(super) struct Allowed {
    entities: usize,
    message_bytes: usize,
}

impl Default for Allowed {
    fn default() -> Self {
        Self { entities: u16::MAX.into(), message_bytes: MOST_MESSAGE_BYTES }
    }
}

impl State {
    fn uplink(&mut self) -> Option<&mut Uplink> {
        if let Self::Open(open) = self { Some(&mut open.uplink) } else { None }
    }
}

impl Session {
    /// Tells the room how the local player moved. With no connection, the newest movement is kept
    /// for the next.
    pub fn send(&mut self, movement: &Movement, now: LocalTime) -> Result<(), MessageError> {
        self.send_movement("", movement, now)
    }

    /// The same for another entity of ours, which its first movement makes. `entity` has up to 32
    /// bytes, and others know it as `<our id>/<entity>`. All our entities' `t` come from one clock.
    pub fn send_as(&mut self, entity: &str, movement: &Movement, now: LocalTime) -> Result<(), SendError> {
        Name::Entity.check(entity)?;
        self.own.check_space(entity, self.allowed.entities)?;
        Ok(self.send_movement(entity, movement, now)?)
    }

    fn send_movement(&mut self, name: &str, movement: &Movement, now: LocalTime) -> Result<(), MessageError> {
        check_movement(movement, &self.config.limits)?;
        if !movement.points.is_empty() {
            self.own.send(name, movement, self.state.uplink(), now);
        }
        Ok(())
    }

    /// Takes an entity that [`send_as`](Self::send_as) made out of the room.
    pub fn remove(&mut self, entity: &str) {
        self.own.remove(entity, self.state.uplink());
    }

    /// Sends a message of the game's own. With no connection, up to 64 wait for the next, but a cue
    /// for only 2 s. One that is on its way when a connection dies is not sent again.
    pub fn send_message(&mut self, message: &GameMessage, now: LocalTime) -> Result<(), SendError> {
        let note = note_of(message, Name::Entity, self.allowed.message_bytes)?;
        match &mut self.state {
            State::Open(open) => open.uplink.writer.push_frame(Frame::Note(note)),
            State::Ended => {}
            _ => {
                self.forget_stale_cues(now);
                if self.waiting.len() == MOST_WAITING {
                    return Err(SendError::TooManyWaiting { limit: MOST_WAITING });
                }
                self.waiting.push((message.clone(), now));
            }
        }
        Ok(())
    }

    fn forget_stale_cues(&mut self, now: LocalTime) {
        self.waiting.retain(|(message, since)| !message.is_timed() || now - *since <= STALE_CUE);
    }

    /// Tells a new connection of all that it has missed.
    pub(super) fn catch_up(&mut self, welcome: Welcome, now: LocalTime) {
        let message_bytes = MOST_MESSAGE_BYTES.min(welcome.max_message_bytes as usize);
        self.allowed = Allowed { entities: welcome.max_entities as usize, message_bytes };
        self.forget_stale_cues(now);
        let Some(uplink) = self.state.uplink() else { return };
        self.own.introduce(uplink, now);
        for (message, _) in self.waiting.drain(..) {
            // One past this relay's limit goes too: to be told why is better than to lose it unseen.
            if let Ok(note) = note_of(&message, Name::Entity, MOST_MESSAGE_BYTES) {
                uplink.writer.push_frame(Frame::Note(note));
            }
        }
    }
}
