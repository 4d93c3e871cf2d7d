//! What a hub tells the program around it.

use std::net::SocketAddr;

use sync_core::wire::{PropertyChanges, Refusal};
use sync_core::{DataTime, Movement};

/// One connection to a [`Hub`](crate::Hub). No id is used twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ClientId(pub(crate) u64);

/// Something that happened on a relay. Times are on the relay's clock, and no text has control characters, except
/// for the values of properties.
///
/// An entity's `id` is a player's, or that and `/` and a name, or one that the server chose.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant describes its fields")]
pub enum HubEvent {
    /// The connection `client` from `address` joined `room` as the player `id`, who calls themselves `name`.
    #[non_exhaustive]
    Joined {
        client: ClientId,
        address: Option<SocketAddr>,
        id: String,
        name: String,
        room: String,
        t: DataTime,
    },
    /// A player is gone. Their other entities were removed just before. `reason` is for a log.
    #[non_exhaustive]
    Left { client: ClientId, id: String, room: String, reason: String, t: DataTime },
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
    /// The player `id`, who is [moved by the server](crate::Admission::moved_by_inputs), sent an input,
    /// which came at `t`. Inputs may be lost or reordered.
    #[non_exhaustive]
    Input { id: String, room: String, data: Vec<u8>, t: DataTime },
    /// A client or the server changed the properties of the entity `id`, or the room's if that is `None`.
    #[non_exhaustive]
    PropertiesChanged { id: Option<String>, room: String, changes: PropertyChanges, t: DataTime },
    /// A client was disconnected, and told why.
    #[non_exhaustive]
    Refused { client: ClientId, address: Option<SocketAddr>, refusal: Refusal, detail: String },
}
