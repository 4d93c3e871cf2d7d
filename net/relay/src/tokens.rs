//! Signed join tokens: JWTs that name a player, a room and an expiry.

use std::fmt;
use std::time::{SystemTime, UNIX_EPOCH};

use jsonwebtoken::errors::ErrorKind;
use jsonwebtoken::{Algorithm, DecodingKey, EncodingKey, Header, Validation};
use serde::{Deserialize, Serialize};
use sync_core::wire::internal::Name;
use sync_core::{Limits, MessageError};

use crate::{Admission, JoinRequest};

/// RFC 7518, section 3.2: a key is at least as long as the hash.
const MIN_SECRET_BYTES: usize = 32;

/// Why a token could not be made.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the text of each error says what its fields are")]
pub enum TokenError {
    /// The secret could be guessed.
    #[error("the token secret has {got} bytes, but must have at least {least}")]
    ShortSecret { got: usize, least: usize },
    /// The player or the room is not allowed.
    #[error(transparent)]
    Name(#[from] MessageError),
    /// The library that signs failed.
    #[error("cannot sign a token: {0}")]
    Signing(String),
}

#[derive(Serialize, Deserialize)]
struct Claims<Seconds> {
    sub: String,
    room: String,
    exp: Seconds,
}

/// Makes and checks HS256 JWTs with the claims `sub` (the player), `room` and `exp`. Any JWT library
/// that has the secret can make them too.
///
/// ```
/// use sync_relay::{Hooks, JoinTokens};
///
/// let tokens = JoinTokens::new(b"32 or more random bytes, kept off every client")?;
/// let hooks = Hooks::default().on_join(move |request| tokens.admit(request));
/// # Ok::<(), sync_relay::TokenError>(())
/// ```
#[derive(Clone)]
pub struct JoinTokens {
    signing: EncodingKey,
    checking: DecodingKey,
    validation: Validation,
}

impl JoinTokens {
    /// `secret` has at least 32 bytes.
    pub fn new(secret: &[u8]) -> Result<Self, TokenError> {
        if secret.len() < MIN_SECRET_BYTES {
            return Err(TokenError::ShortSecret { got: secret.len(), least: MIN_SECRET_BYTES });
        }
        let mut validation = Validation::new(Algorithm::HS256);
        (validation.leeway, validation.validate_nbf) = (0, true);
        Ok(Self {
            signing: EncodingKey::from_secret(secret),
            checking: DecodingKey::from_secret(secret),
            validation,
        })
    }

    /// A token that lets `player` into `room` until `expires`. A player who has joined by then may stay.
    pub fn issue(&self, player: &str, room: &str, expires: SystemTime) -> Result<String, TokenError> {
        Name::Player.check(player)?;
        Name::Room(&Limits::default()).check(room)?;
        let exp = expires.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
        let claims = Claims { sub: player.into(), room: room.into(), exp };
        jsonwebtoken::encode(&Header::new(Algorithm::HS256), &claims, &self.signing)
            .map_err(|error| TokenError::Signing(error.to_string()))
    }

    /// Admits a client with a valid token, as the token's player and into its room. It reads the system's clock.
    pub fn admit(&self, request: &JoinRequest) -> Result<Admission, String> {
        let token = request.token.ok_or("a join token is needed")?;
        let decoded = jsonwebtoken::decode::<Claims<f64>>(token, &self.checking, &self.validation);
        let Claims { sub, room, .. } = decoded.map_err(|error| explain(error.kind()))?.claims;
        if request.room.is_some_and(|asked| asked != room) {
            return Err("the token is for another room".into());
        }
        Ok(Admission::default().with_player(sub).with_room(room))
    }
}

fn explain(error: &ErrorKind) -> &'static str {
    match error {
        ErrorKind::ExpiredSignature => "the token has expired",
        ErrorKind::ImmatureSignature => "the token is not valid yet",
        ErrorKind::InvalidSignature => "the token's signature is wrong",
        ErrorKind::InvalidAudience => "the token has an `aud`, and so is meant for something else",
        _ => "the token is not an HS256 JWT with the claims `sub`, `room` and `exp`",
    }
}

/// Leaves out the secret.
impl fmt::Debug for JoinTokens {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("JoinTokens").finish_non_exhaustive()
    }
}
