//! What a hub tells the program around it.

use std::net::SocketAddr;

use sync_core::wire::Refusal;
use sync_core::{DataTime, Movement};

use super::ClientId;

/// Something that happened on a relay. Times are on the relay's clock, and no text has control characters.
///
/// An entity's `id` is a player's, or that and `/` and a name, or one that the server chose.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant describes its fields")]
pub enum HubEvent {
    /// The connection `client` joined `room` as the player `id`.
    #[non_exhaustive]
    Joined { client: ClientId, id: String, room: String, t: DataTime },
    /// A player is gone. Their other entities were removed just before.
    #[non_exhaustive]
    Left { client: ClientId, id: String, room: String, t: DataTime },
    /// A client or the server spawned an entity that is not a player.
    #[non_exhaustive]
    Spawned { id: String, room: String, t: DataTime },
    /// Such an entity is gone.
    #[non_exhaustive]
    Removed { id: String, room: String, t: DataTime },
    /// The room is sent this movement, whose offset 0 is at `t`. It supersedes what was planned from
    /// then on. It comes only with [`move_events`](crate::RelayConfigBuilder::move_events).
    #[non_exhaustive]
    Moved { id: String, room: String, movement: Movement, t: DataTime },
    /// A client that is [moved by the server](crate::Admission::moved_by_server) sent this movement,
    /// whose offset 0 is at `t`. It was not forwarded.
    #[non_exhaustive]
    Reported { id: String, room: String, movement: Movement, t: DataTime },
    /// A client sent a game message, to anyone, from its entity `id`. `t` is the message's own time if it
    /// has one, and else when it came.
    #[non_exhaustive]
    Message { id: String, room: String, data: Vec<u8>, t: DataTime },
    /// A client was disconnected, and told why.
    #[non_exhaustive]
    Refused { client: ClientId, address: Option<SocketAddr>, refusal: Refusal, detail: String },
}

/// A relay's statistics. The first four describe the present, and the rest count from its start.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct RelayStats {
    /// Connections, with those that have yet to say hello.
    pub connections: u64,
    /// Those that are in a room.
    pub players: u64,
    /// Rooms.
    pub rooms: u64,
    /// Players and all other entities.
    pub entities: u64,
    /// Clients that joined a room.
    pub joins: u64,
    /// Clients that the relay disconnected.
    pub refusals: u64,
    /// Movements that were forwarded to a room.
    pub moves: u64,
    /// Movements that the hook refused.
    pub refused_moves: u64,
    /// Game messages from clients.
    pub game_messages: u64,
    /// Payload, on both channels.
    pub bytes_received: u64,
    /// Payload, on both channels.
    pub bytes_sent: u64,
    /// Events that a [`Relay`](crate::Relay) dropped because too many were waiting.
    pub dropped_events: u64,
}
