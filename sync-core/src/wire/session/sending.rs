//! What the game sends through a session, connected or not.

use super::connection::Uplink;
use super::{Session, State};
use crate::protocol::{MessageError, Movement};
use crate::time::{LocalTime, Millis};
use crate::wire::frame::{Frame, MAX_INPUT_BYTES, MessageFrame};
use crate::wire::handshake::{Capabilities, Welcome};
use crate::wire::movement::Packed;
use crate::wire::names::Name;
use crate::wire::{GameMessage, Roster, SendError};

/// Even at their longest, this many messages fit in the burst that a relay allows by default.
const MAX_QUEUED_MESSAGES: usize = 64;
/// A cue that has waited longer than this belongs to a moment that nobody saw.
const MAX_CUE_AGE_MS: Millis = 2000.0;

/// The limits from the last welcome. Before the first, they are the highest that any relay allows.
#[derive(Debug)]
pub(super) struct RelayLimits {
    pub entities: usize,
    message_bytes: usize,
}

impl Default for RelayLimits {
    fn default() -> Self {
        Self { entities: u16::MAX.into(), message_bytes: MessageFrame::MAX_BYTES }
    }
}

impl State {
    pub(super) fn uplink(&mut self) -> Option<&mut Uplink> {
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
        self.local.check_space(entity, self.relay_limits.entities)?;
        let is_new = !self.local.contains(entity);
        self.send_movement(entity, movement, now)?;
        if is_new && let Some(uplink) = self.state.uplink() {
            self.own_properties.send_entity(entity, &mut uplink.writer);
        }
        Ok(())
    }

    fn send_movement(&mut self, name: &str, movement: &Movement, now: LocalTime) -> Result<(), MessageError> {
        Packed::check(movement, &self.config.limits)?;
        if !movement.points.is_empty() {
            self.local.send(name, movement, self.state.uplink(), now);
        }
        Ok(())
    }

    /// Takes an entity that [`send_as`](Self::send_as) made out of the room.
    pub fn remove(&mut self, entity: &str) {
        self.local.remove(entity, self.state.uplink());
        self.own_properties.remove(entity);
    }

    /// Sends a message of the game's own. With no connection, up to 64 wait for the next, but a cue
    /// for only 2 s. One that is on its way when a connection dies is not sent again.
    pub fn send_message(&mut self, message: &GameMessage, now: LocalTime) -> Result<(), SendError> {
        let frame = MessageFrame::new(message, Name::Entity, self.relay_limits.message_bytes)?;
        match &mut self.state {
            State::Open(open) => open.uplink.writer.push_frame(Frame::Message(frame)),
            State::Ended => {}
            _ => {
                self.drop_stale_cues(now);
                if self.queued.len() == MAX_QUEUED_MESSAGES {
                    return Err(SendError::TooManyWaiting { limit: MAX_QUEUED_MESSAGES });
                }
                self.queued.push((message.clone(), now));
            }
        }
        Ok(())
    }

    /// Sends up to 1,000 bytes of input to a server that moves our player. It goes at once, in a datagram if
    /// the transport has them, so it may be lost or overtaken. It is dropped while there is no connection, and
    /// if the server does not move our player.
    pub fn send_input(&mut self, data: &[u8]) -> Result<(), SendError> {
        if data.len() > MAX_INPUT_BYTES {
            return Err(MessageError::TooManyBytes { got: data.len(), limit: MAX_INPUT_BYTES }.into());
        }
        if let State::Open(open) = &self.state
            && open.capabilities.has(Capabilities::INPUTS)
        {
            self.transmits.push_back(open.uplink.writer.unreliable(Frame::Input(data)));
        }
        Ok(())
    }

    fn drop_stale_cues(&mut self, now: LocalTime) {
        self.queued.retain(|(message, since)| !message.is_cue() || now - *since <= MAX_CUE_AGE_MS);
    }

    /// Sends a new connection our entities, our properties and the queued game messages. `earlier` is the
    /// roster from before it.
    pub(super) fn catch_up(&mut self, welcome: Welcome, earlier: &Roster, now: LocalTime) {
        let message_bytes = MessageFrame::MAX_BYTES.min(welcome.max_message_bytes as usize);
        self.relay_limits = RelayLimits { entities: welcome.max_entities as usize, message_bytes };
        self.drop_stale_cues(now);
        let Some(uplink) = self.state.uplink() else { return };
        self.local.join_all(uplink, now);
        self.own_properties.send_all(earlier, &self.roster, &mut uplink.writer);
        for (message, _) in self.queued.drain(..) {
            // A message over this relay's limit is sent too, so that it is refused with a reason and not lost silently.
            if let Ok(frame) = MessageFrame::new(&message, Name::Entity, MessageFrame::MAX_BYTES) {
                uplink.writer.push_frame(Frame::Message(frame));
            }
        }
    }
}
