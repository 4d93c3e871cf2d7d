//! Signed join tokens: JWTs that name a player, a room and an expiry.

mod hs256;

use std::fmt;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use jsonwebtoken::errors::ErrorKind;
use jsonwebtoken::{Algorithm, DecodingKey, EncodingKey, Header, Validation};
use serde::{Deserialize, Serialize};
use sync_core::wire::internal::Name;
use sync_core::{Limits, MessageError};

use crate::{Admission, JoinRequest};

/// RFC 7518, section 3.2: a key is at least as long as the hash.
const MIN_SECRET_BYTES: usize = 32;
/// RFC 7519, section 4.1.4, allows a leeway of up to a few minutes. Clocks that use NTP need far less.
const DEFAULT_CLOCK_SKEW: Duration = Duration::from_secs(30);
const MAX_CLOCK_SKEW: Duration = Duration::from_hours(24);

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
    /// A token must name the room that it opens.
    #[error("the token's `room` is empty")]
    EmptyRoom,
}

/// What is signed. `Validation` checks `exp` and `aud`, in each form that they may take.
#[derive(Serialize, Deserialize)]
struct Claims {
    sub: String,
    room: String,
    #[serde(skip_deserializing)]
    exp: u64,
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    aud: Option<String>,
}

/// Makes and checks HS256 JWTs with the claims `sub` (the player), `room` and `exp`. Any JWT library
/// that has the secret can make them too.
///
/// It uses the `jsonwebtoken` crate, which has one crypto provider for each process. If there is none when
/// [`new`](Self::new) is called, it installs one that has only HS256. So a program that installs its own
/// must do that first.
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
    audience: Option<String>,
}

impl JoinTokens {
    /// `secret` has at least 32 bytes.
    pub fn new(secret: &[u8]) -> Result<Self, TokenError> {
        if secret.len() < MIN_SECRET_BYTES {
            return Err(TokenError::ShortSecret { got: secret.len(), least: MIN_SECRET_BYTES });
        }
        hs256::install_if_needed();
        let tokens = Self {
            signing: EncodingKey::from_secret(secret).map_err(signing_error)?,
            checking: DecodingKey::from_secret(secret).map_err(signing_error)?,
            validation: Validation { validate_nbf: true, ..Validation::new(Algorithm::HS256) },
            audience: None,
        };
        Ok(tokens.with_clock_skew(DEFAULT_CLOCK_SKEW))
    }

    /// Requires `audience` in each token's `aud`, and puts it in the tokens that are issued. By default,
    /// a token that has an `aud` is refused, because it is meant for another service.
    #[must_use]
    pub fn with_audience(mut self, audience: impl Into<String>) -> Self {
        self.validation.set_audience(&[self.audience.insert(audience.into())]);
        self.validation.set_required_spec_claims(&["exp", "aud"]);
        self
    }

    /// How far the issuer's clock may be from this one: a token is taken for this long after its `exp` and
    /// before its `nbf`. It counts in whole seconds, up to a day, and is 30 s by default.
    #[must_use]
    pub fn with_clock_skew(mut self, skew: Duration) -> Self {
        self.validation.leeway = skew.min(MAX_CLOCK_SKEW).as_secs();
        self
    }

    /// A token that lets `player` into `room` until `expires`. A player who has joined by then may stay.
    pub fn issue(&self, player: &str, room: &str, expires: SystemTime) -> Result<String, TokenError> {
        Name::Player.check(player)?;
        Name::Room(&Limits::default()).check(room)?;
        if room.is_empty() {
            return Err(TokenError::EmptyRoom);
        }
        let exp = expires.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
        let claims = Claims { sub: player.into(), room: room.into(), exp, aud: self.audience.clone() };
        jsonwebtoken::encode(&Header::new(Algorithm::HS256), &claims, &self.signing).map_err(signing_error)
    }

    /// Admits a client with a valid token, as the token's player and into its room. It reads the system's clock.
    pub fn admit(&self, request: &JoinRequest) -> Result<Admission, String> {
        let token = request.token.ok_or("a join token is needed")?;
        let decoded = jsonwebtoken::decode::<Claims>(token, &self.checking, &self.validation);
        let Claims { sub, room, .. } = decoded.map_err(|error| self.explain(error.kind(), token))?.claims;
        if room.is_empty() {
            return Err(TokenError::EmptyRoom.to_string());
        }
        if request.room.is_some_and(|asked| asked != room) {
            return Err("the token is for another room".into());
        }
        Ok(Admission::default().with_player(sub).with_room(room))
    }

    fn explain(&self, error: &ErrorKind, token: &str) -> String {
        let has_crit = || jsonwebtoken::decode_header(token).is_ok_and(|header| header.crit.is_some());
        let text = match error {
            ErrorKind::ExpiredSignature => "the token has expired",
            ErrorKind::ImmatureSignature => "the token is not valid yet",
            ErrorKind::InvalidSignature => "the token's signature is wrong",
            ErrorKind::InvalidAudience if self.audience.is_some() => {
                "the token's `aud` does not name this relay"
            }
            ErrorKind::InvalidAudience => "the token has an `aud`, and so is meant for something else",
            ErrorKind::InvalidToken if has_crit() => "the token's `crit` header names an unknown extension",
            ErrorKind::MissingRequiredClaim(claim) | ErrorKind::InvalidClaimFormat(claim) => {
                return format!("the token's `{claim}` is missing or has the wrong type");
            }
            _ => "the token is not an HS256 JWT with the claims `sub`, `room` and `exp`",
        };
        text.into()
    }
}

fn signing_error(error: jsonwebtoken::errors::Error) -> TokenError {
    TokenError::Signing(error.to_string())
}

/// Leaves out the secret.
impl fmt::Debug for JoinTokens {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("JoinTokens").finish_non_exhaustive()
    }
}
