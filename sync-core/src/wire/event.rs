//! What a session tells the game.

use super::{Disconnect, PropertyChanges};
use crate::anchor::Vec2;
use crate::motion::{IngestError, Outcome, RemotePlayers};
use crate::protocol::Message;
use crate::time::{DataTime, LocalTime};

/// The timeline that the server's own entities share.
const SERVER_TIMELINE: &str = "server";

/// Why an entity is no longer to be drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Departure {
    /// It has left the room.
    Gone,
    /// It is beyond the relay's view radius, and joins again when it is near.
    OutOfView,
    /// Our own connection ended. It joins again if we reconnect.
    Disconnected,
}

/// Something that happened in the room, or to the connection. `at` is when it arrived.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant describes its fields")]
pub enum Event {
    /// We have joined `room` as `id`. It comes again after each reconnection.
    #[non_exhaustive]
    Connected { id: String, room: String },
    /// A remote entity is in the room, or has come into view. `is_servers` if the server moves it, on
    /// the timeline that its entities share.
    /// `name` is present if it is a player, unless the relay is of version 0.1.0.
    #[non_exhaustive]
    Joined { id: String, name: Option<String>, is_servers: bool, at: LocalTime },
    /// A remote entity moved. Its `t` is on the relay's clock.
    #[non_exhaustive]
    Moved { message: Message, at: LocalTime },
    /// A remote entity is no longer to be drawn.
    #[non_exhaustive]
    Left { id: String, departure: Departure, at: LocalTime },
    /// A game message with no time, or no sender. `from` is an id, or `None` for the server itself.
    #[non_exhaustive]
    Message { from: Option<String>, data: Vec<u8>, at: LocalTime },
    /// A game message that is to be shown when the rendered position of `id` reaches `t`.
    #[non_exhaustive]
    Cue { id: String, data: Vec<u8>, t: DataTime, at: LocalTime },
    /// The server refused a move of our entity `id`. `position` is the last that it accepted.
    #[non_exhaustive]
    MoveRefused { id: String, position: Option<Vec2>, at: LocalTime },
    /// The server publishes one of our own entities, and this is what the others are shown.
    #[non_exhaustive]
    Corrected { message: Message, at: LocalTime },
    /// The server sent a state in answer to our [inputs](super::Session::send_input).
    #[non_exhaustive]
    State { data: Vec<u8>, at: LocalTime },
    /// The [roster](super::Roster::players) has gained or lost a player.
    #[non_exhaustive]
    RosterChanged { at: LocalTime },
    /// The player `id` is now the room's host. It may be our own id.
    #[non_exhaustive]
    HostChanged { id: String, at: LocalTime },
    /// The properties of the entity `id` have changed, or the room's if that is `None`. After a connection,
    /// these events tell what is different from before.
    #[non_exhaustive]
    PropertiesChanged { id: Option<String>, changes: PropertyChanges, at: LocalTime },
    /// The relay did not take a change that we made to those properties.
    #[non_exhaustive]
    PropertiesRefused { id: Option<String>, detail: String, at: LocalTime },
    /// The connection ended or failed, and attempt number `attempt`, from 1, follows in `delay_ms`.
    #[non_exhaustive]
    Reconnecting { reason: Disconnect, attempt: u32, delay_ms: f64 },
    /// The session has ended for good. It is the last event.
    #[non_exhaustive]
    Disconnected { reason: Disconnect },
}

impl Event {
    /// Passes a join, a move or a leave on to `players`. The game handles other events itself.
    ///
    /// The server's entities [share one timeline](RemotePlayers::join_timeline).
    ///
    /// ```
    /// # use sync_core::{IngestError, RemotePlayers, wire::Event};
    /// // Here each player's name becomes their data.
    /// fn handle(event: Event, players: &mut RemotePlayers<(), String>) -> Result<(), IngestError> {
    ///     event.apply_to(players)?;
    ///     if let Event::Joined { id, name: Some(name), at, .. } = event {
    ///         players.set_data(&id, name, None, at)?;
    ///     }
    ///     Ok(())
    /// }
    /// ```
    pub fn apply_to<C>(&self, players: &mut RemotePlayers<C, impl Sized>) -> Result<(), IngestError> {
        self.apply_with_cues(players, |_| None)
    }

    /// The same, and schedules what `decode` makes of a [cue](Self::Cue)'s data.
    pub fn apply_with_cues<C>(
        &self,
        players: &mut RemotePlayers<C, impl Sized>,
        decode: impl FnOnce(&[u8]) -> Option<C>,
    ) -> Result<(), IngestError> {
        match self {
            Self::Joined { id, is_servers: true, at, .. } => {
                players.join_timeline(id, SERVER_TIMELINE, *at)?
            }
            Self::Joined { id, at, .. } => players.join(id, *at)?,
            Self::Moved { message, at } => ignore_limit_errors(players.ingest(message, *at))?,
            Self::Left { id, at, .. } => players.leave(id, *at),
            Self::Cue { id, data, t, at } => {
                if let Some(cue) = decode(data) {
                    ignore_limit_errors(players.cue(id, cue, Some(*t), *at))?;
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// The same event on a clock that reads `millis` more, for a driver that keeps its own time.
    #[must_use]
    pub fn shifted(mut self, millis: f64) -> Self {
        match &mut self {
            Self::Joined { at, .. }
            | Self::Moved { at, .. }
            | Self::Left { at, .. }
            | Self::Message { at, .. }
            | Self::Cue { at, .. }
            | Self::MoveRefused { at, .. }
            | Self::State { at, .. }
            | Self::RosterChanged { at }
            | Self::HostChanged { at, .. }
            | Self::PropertiesChanged { at, .. }
            | Self::PropertiesRefused { at, .. }
            | Self::Corrected { at, .. } => *at = *at + millis,
            Self::Connected { .. } | Self::Reconnecting { .. } | Self::Disconnected { .. } => {}
        }
        self
    }
}

/// Otherwise a player who sends too much could raise an error in everyone else's game loop.
fn ignore_limit_errors(result: Result<Outcome, IngestError>) -> Result<(), IngestError> {
    match result {
        Ok(_) | Err(IngestError::TooManyAnchors { .. } | IngestError::TooManyCues { .. }) => Ok(()),
        Err(error) => Err(error),
    }
}
