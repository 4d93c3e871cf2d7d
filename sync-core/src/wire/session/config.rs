//! A session's settings.

use std::fmt;

use crate::protocol::{Limits, MessageError};
use crate::time::Millis;
use crate::wire::handshake::{Capabilities, Hello, VERSION};
use crate::wire::names::Name;

/// The room to join, the player's identity, and how long to keep trying to connect.
#[derive(Clone)]
#[must_use]
pub struct SessionConfig {
    room: String,
    name: String,
    pub(super) token: String,
    pub(super) secret: Option<[u8; 16]>,
    pub(super) connect_for: Millis,
    pub(super) reconnect_for: Millis,
    pub(super) limits: Limits,
    pub(super) capabilities: Capabilities,
}

impl Default for SessionConfig {
    fn default() -> Self {
        Self {
            room: String::new(),
            name: "player".into(),
            token: String::new(),
            secret: None,
            connect_for: 10_000.0,
            reconnect_for: 120_000.0,
            limits: Limits::default(),
            capabilities: Capabilities::ROSTER.with(Capabilities::INPUTS, true),
        }
    }
}

impl SessionConfig {
    /// The room, which is `game` in messages. By default it is the token's, or else `lobby`.
    pub fn with_room(self, room: impl Into<String>) -> Self {
        Self { room: room.into(), ..self }
    }

    /// A name of up to 64 bytes, without `/`. Unless a token names us, the relay adds to it to make
    /// our id. `player` by default.
    pub fn with_name(self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..self }
    }

    /// A join token, or whatever else the server's admission hook reads.
    pub fn with_token(self, token: impl AsRef<str>) -> Self {
        Self { token: token.as_ref().trim().to_owned(), ..self }
    }

    /// Random bytes that nobody else knows. With no token, the same name and secret get the same id
    /// from any relay. Without one, each reconnection gets a new id.
    pub fn with_secret(self, secret: [u8; 16]) -> Self {
        Self { secret: Some(secret), ..self }
    }

    /// How long to keep trying to connect the first time. 10 s by default. In a cluster, the first
    /// redirect starts this time again.
    pub fn with_connect_for_ms(self, connect_for: f64) -> Self {
        Self { connect_for, ..self }
    }

    /// How long to keep trying after a connection is lost. 2 minutes by default, and 0 never tries.
    pub fn with_reconnect_for_ms(self, reconnect_for: f64) -> Self {
        Self { reconnect_for, ..self }
    }

    /// The limits on what is sent and received.
    pub fn with_limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Says that the driver dials the session's `relay_to_dial`, so that it can follow redirects.
    #[doc(hidden)]
    pub fn with_redirects(self) -> Self {
        Self { capabilities: self.capabilities.with(Capabilities::REDIRECTS, true), ..self }
    }

    pub(super) fn follows_redirects(&self) -> bool {
        self.capabilities.has(Capabilities::REDIRECTS)
    }

    pub(super) fn check(&self) -> Result<(), MessageError> {
        Name::Room(&self.limits).check(&self.room)?;
        Name::Chosen.check(&self.name)?;
        Name::Token.check(&self.token)?;
        let times = [("connect_for_ms", self.connect_for), ("reconnect_for_ms", self.reconnect_for)];
        match times.into_iter().find(|(_, millis)| !(0.0..).contains(millis)) {
            Some((field, _)) => Err(MessageError::WrongType { field, expected: "at least 0" }),
            None => Ok(()),
        }
    }

    pub(super) fn hello(&self, has_datagrams: bool, max_datagram_bytes: Option<u32>) -> Hello<'_> {
        let Self { room, name, token, .. } = self;
        let secret = self.secret.as_ref().map_or(&[][..], |secret| secret);
        let capabilities = self.capabilities.with(Capabilities::DATAGRAMS, has_datagrams);
        Hello { version: VERSION, capabilities, max_datagram_bytes, room, name, secret, token }
    }
}

/// Leaves out the token and the secret.
impl fmt::Debug for SessionConfig {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter
            .debug_struct("SessionConfig")
            .field("room", &self.room)
            .field("name", &self.name)
            .finish_non_exhaustive()
    }
}
