//! A session's state and statistics.

/// Whether a session is connected.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ConnectionState {
    /// It has not joined a room yet.
    Connecting,
    /// It is in a room.
    Connected,
    /// It lost its connection, and is getting another.
    Reconnecting,
    /// It has ended for good.
    Closed,
}

/// A session's statistics. The counters run from its start, and the rest describe its present connection.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ConnectionStats {
    /// The median of the last eight pings, which are 2 s apart.
    pub round_trip_ms: Option<f64>,
    /// The share, from 0 to 1, of the relay's last 128 datagrams that were lost.
    pub loss: f64,
    /// How far the relay lets us see, if it has a limit.
    pub view_radius: Option<f64>,
    /// How many movements and other messages a second the relay allows, if it has said.
    pub max_messages_per_second: Option<u32>,
    /// How many bytes a second it allows, if it has said.
    pub max_bytes_per_second: Option<u32>,
    /// How much of our game messages the relay is holding back, because someone in the room cannot take
    /// them this fast. Send less while it is above 0.
    pub held_bytes: u64,
    /// How many times it has reconnected.
    pub reconnects: u32,
    /// Payload, on both channels.
    pub bytes_sent: u64,
    /// Payload, on both channels.
    pub bytes_received: u64,
    /// The part of that which came in datagrams.
    pub datagram_bytes_received: u64,
}
