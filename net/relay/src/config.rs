//! The relay's settings.

use std::ops::RangeInclusive;

use sync_core::Limits;
use sync_core::wire::internal::{MessageFrame, Packed, Slot};

/// By default a client may send this many messages a second for each entity that it may have. That is a send
/// rate of 20, with room for resends, joins and properties.
const MESSAGES_PER_ENTITY: u32 = 30;
/// And it may send this many more, for inputs, game messages and pings.
const OTHER_MESSAGES: u32 = 210;

/// Checked settings for a [`Relay`](crate::Relay) or a [`Hub`](crate::Hub).
#[derive(Clone, Debug, PartialEq)]
pub struct RelayConfig {
    pub(crate) tick_hz: f64,
    pub(crate) step: f64,
    pub(crate) view_radius: Option<f64>,
    pub(crate) view_hysteresis: f64,
    pub(crate) history_ms: f64,
    pub(crate) move_events: bool,
    pub(crate) handshake_timeout_ms: f64,
    pub(crate) max_connections: u32,
    pub(crate) max_connections_per_address: Option<u32>,
    pub(crate) max_rooms: u32,
    pub(crate) max_players_per_room: u32,
    pub(crate) max_entities_per_client: u32,
    max_messages_per_second: Option<u32>,
    pub(crate) max_bytes_per_second: u32,
    pub(crate) max_game_message_bytes: u32,
    pub(crate) max_unread_bytes: u32,
    pub(crate) max_queued_bytes: u32,
    pub(crate) min_message_bytes_per_second: u32,
    pub(crate) limits: Limits,
}

impl Default for RelayConfig {
    fn default() -> Self {
        Self {
            tick_hz: 20.0,
            step: 1.0 / 64.0,
            view_radius: None,
            view_hysteresis: 0.2,
            history_ms: 2000.0,
            move_events: false,
            handshake_timeout_ms: 10_000.0,
            max_connections: 10_000,
            max_connections_per_address: None,
            max_rooms: 10_000,
            max_players_per_room: 1024,
            max_entities_per_client: 16,
            max_messages_per_second: None,
            max_bytes_per_second: 64 << 10,
            max_game_message_bytes: 4 << 10,
            max_unread_bytes: 1 << 20,
            max_queued_bytes: 256 << 20,
            min_message_bytes_per_second: 16 << 10,
            limits: Limits::default(),
        }
    }
}

impl RelayConfig {
    /// Starts from the defaults.
    pub fn builder() -> RelayConfigBuilder {
        RelayConfigBuilder(Self::default())
    }

    pub(crate) fn max_messages_per_second(&self) -> u32 {
        let entities = self.max_entities_per_client.saturating_add(1);
        self.max_messages_per_second
            .unwrap_or(entities.saturating_mul(MESSAGES_PER_ENTITY).saturating_add(OTHER_MESSAGES))
    }
}

/// A relay setting is not valid.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the text of each error says what its fields are")]
pub enum RelayConfigError {
    /// A number is outside what the setting allows, or is NaN.
    #[error("`{setting}` is {got}, but must be from {min} to {max}")]
    OutOfRange { setting: &'static str, got: f64, min: f64, max: f64 },
}

/// Relay settings that are not checked yet.
#[derive(Clone, Debug)]
#[must_use]
pub struct RelayConfigBuilder(RelayConfig);

macro_rules! setters {
    ($($(#[$doc:meta])* $name:ident: $type:ty;)*) => {$(
        $(#[$doc])*
        pub fn $name(self, $name: $type) -> Self {
            Self(RelayConfig { $name, ..self.0 })
        }
    )*};
}

impl RelayConfigBuilder {
    setters! {
        /// Each client's budget of batches a second, from 1 to 1,000. News is sent at once while the budget
        /// lasts, and otherwise at ticks of this rate. 20 by default.
        tick_hz: f64;
        /// Positions are rounded to multiples of this. 1/64 by default, which suits a world in pixels.
        step: f64;
        /// A client hears only of what is this near to one of its entities. By default it hears of
        /// its whole room.
        view_radius: Option<f64>;
        /// How far past the view radius, as a share of it, an entity must go to leave the view. 0.2 by
        /// default.
        view_hysteresis: f64;
        /// How far back [`pose_at`](crate::Hub::pose_at) can look. 2 s by default.
        history_ms: f64;
        /// Whether each movement that is forwarded is also a [`HubEvent::Moved`](crate::HubEvent::Moved).
        /// Off by default.
        move_events: bool;
        /// How long a connection has for its handshake, and then again for its hello. 10 s by default.
        handshake_timeout_ms: f64;
        /// Connections at once, on all transports. 10,000 by default.
        max_connections: u32;
        /// The same from one IPv4 address or IPv6 /64. No limit by default, since a whole campus or
        /// everyone behind a proxy may share one.
        max_connections_per_address: Option<u32>;
        /// Rooms at once. 10,000 by default.
        max_rooms: u32;
        /// Clients in one room. 1,024 by default.
        max_players_per_room: u32;
        /// Entities that a client may have besides its player. 16 by default.
        max_entities_per_client: u32;
        /// A client that keeps sending more bytes than this is disconnected. 64 KiB by default.
        max_bytes_per_second: u32;
        /// The size of a game's own message. 4 KiB by default, and 64 KiB at most.
        max_game_message_bytes: u32;
        /// A client that leaves more than this unread for 2 s is disconnected. 1 MiB by default.
        max_unread_bytes: u32;
        /// What all rooms together may queue. From half of it, a sender that is held back is no longer read.
        /// From all of it, clients that are far behind are disconnected at once. 256 MiB by default.
        max_queued_bytes: u32;
        /// A room's loud senders are slowed to the pace of its slowest watcher, but together not below this.
        /// A watcher that takes less falls behind until it is disconnected. 16 KiB by default.
        min_message_bytes_per_second: u32;
        /// The limits on a movement and on a room's name.
        limits: Limits;
    }

    /// A client that keeps sending more movements and other messages than this is disconnected. By default
    /// it is 240, and 30 more for each of `max_entities_per_client`, which makes 720.
    pub fn max_messages_per_second(self, max_messages_per_second: u32) -> Self {
        Self(RelayConfig { max_messages_per_second: Some(max_messages_per_second), ..self.0 })
    }

    /// Checks the settings.
    pub fn build(self) -> Result<RelayConfig, RelayConfigError> {
        const COUNT: RangeInclusive<f64> = 1.0..=u32::MAX as f64;
        let config = self.0;
        for (setting, got, range) in [
            ("tick_hz", config.tick_hz, 1.0..=1000.0),
            ("step", config.step, Packed::STEP_RANGE),
            ("view_radius", config.view_radius.unwrap_or(1.0), 1e-6..=1e9),
            ("view_hysteresis", config.view_hysteresis, 0.0..=1.0),
            ("history_ms", config.history_ms, 0.0..=60_000.0),
            ("handshake_timeout_ms", config.handshake_timeout_ms, 1.0..=600_000.0),
            ("max_connections", config.max_connections.into(), COUNT),
            ("max_connections_per_address", config.max_connections_per_address.unwrap_or(1).into(), COUNT),
            ("max_rooms", config.max_rooms.into(), COUNT),
            ("max_players_per_room", config.max_players_per_room.into(), 1.0..=Slot::COUNT.into()),
            ("max_entities_per_client", config.max_entities_per_client.into(), 0.0..=4096.0),
            ("max_messages_per_second", config.max_messages_per_second().into(), COUNT),
            ("max_bytes_per_second", config.max_bytes_per_second.into(), COUNT),
            (
                "max_game_message_bytes",
                config.max_game_message_bytes.into(),
                0.0..=MessageFrame::MAX_BYTES as f64,
            ),
            ("max_unread_bytes", config.max_unread_bytes.into(), COUNT),
            ("max_queued_bytes", config.max_queued_bytes.into(), COUNT),
            ("min_message_bytes_per_second", config.min_message_bytes_per_second.into(), COUNT),
        ] {
            if !range.contains(&got) {
                let (min, max) = range.into_inner();
                return Err(RelayConfigError::OutOfRange { setting, got, min, max });
            }
        }
        Ok(config)
    }
}
