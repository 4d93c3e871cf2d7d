//! A client's settings.

use sync_core::Limits;
use sync_core::wire::{Fingerprint, SessionConfig};
use sync_tls::Trust;

/// Which relay to trust, which room to join, and the player's identity.
#[derive(Clone, Debug)]
#[must_use]
pub struct ClientConfig {
    pub(crate) trust: Trust,
    pub(crate) session: SessionConfig,
    pub(crate) secret: Option<Secret>,
}

/// Its `Debug` form hides the bytes.
#[derive(Clone, Copy)]
pub(crate) struct Secret(pub [u8; 16]);

impl std::fmt::Debug for Secret {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("..")
    }
}

impl ClientConfig {
    /// Trusts the relay whose certificate has this fingerprint, and no other.
    pub fn pinned(fingerprint: Fingerprint) -> Self {
        Self { trust: Trust::Pinned(fingerprint), session: SessionConfig::default(), secret: None }
    }

    /// Trusts a relay whose certificate is for the host that is dialled, and leads to one of the
    /// system's roots. `SSL_CERT_FILE` replaces those.
    pub fn system_roots() -> Self {
        Self { trust: Trust::SystemRoots, session: SessionConfig::default(), secret: None }
    }

    /// The room, which is `game` in messages. By default it is the token's, or else `lobby`.
    pub fn with_room(self, room: impl Into<String>) -> Self {
        Self { session: self.session.with_room(room), ..self }
    }

    /// A name of up to 64 bytes, without `/`. Unless a token names us, the relay adds `-` and 16 hex
    /// digits to make our id. `player` by default.
    pub fn with_name(self, name: impl Into<String>) -> Self {
        Self { session: self.session.with_name(name), ..self }
    }

    /// A join token, or whatever else the server's admission hook reads.
    pub fn with_token(self, token: impl AsRef<str>) -> Self {
        Self { session: self.session.with_token(token), ..self }
    }

    /// Random bytes from which our id is made. Keep them to have the same id in the next run. By default
    /// each [`Client`](crate::Client) draws its own.
    pub fn with_secret(self, secret: [u8; 16]) -> Self {
        Self { secret: Some(Secret(secret)), ..self }
    }

    /// How long to keep trying to connect the first time. 10 s by default.
    pub fn with_connect_for_ms(self, connect_for: f64) -> Self {
        Self { session: self.session.with_connect_for_ms(connect_for), ..self }
    }

    /// How long to keep trying after a connection is lost. 2 minutes by default, and 0 never tries.
    pub fn with_reconnect_for_ms(self, reconnect_for: f64) -> Self {
        Self { session: self.session.with_reconnect_for_ms(reconnect_for), ..self }
    }

    /// The limits on what is sent and received.
    pub fn with_limits(self, limits: Limits) -> Self {
        Self { session: self.session.with_limits(limits), ..self }
    }
}
