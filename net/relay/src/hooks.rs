//! A server's own rules for who may join, and which moves are accepted.

use std::fmt;
use std::net::SocketAddr;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Mutex;

use sync_core::wire::PropertyChanges;
use sync_core::wire::internal::forecast_path;
use sync_core::{DataTime, Movement, Vec2};

use crate::lock;

/// A client's hello. Its text has no control characters, but is otherwise whatever the client chose.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct JoinRequest<'a> {
    /// The room that it asks for, if any.
    pub room: Option<&'a str>,
    /// What it calls itself.
    pub name: &'a str,
    /// Its token, if it has one.
    pub token: Option<&'a str>,
    /// Where it connects from, if the driver said.
    pub address: Option<SocketAddr>,
}

/// Leaves out the token.
impl fmt::Debug for JoinRequest<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let mut fields = formatter.debug_struct("JoinRequest");
        fields.field("room", &self.room).field("name", &self.name).field("address", &self.address);
        fields.finish_non_exhaustive()
    }
}

/// Who moves an entity.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Authority {
    #[default]
    Client,
    Server,
    /// The server, at the pace at which the client's inputs arrive.
    Inputs,
}

/// How a client is admitted. By default it gets the room that it asks for, and an id that
/// the relay makes from its name.
#[derive(Clone, Debug, Default, PartialEq)]
#[must_use]
pub struct Admission {
    pub(crate) player: Option<String>,
    pub(crate) room: Option<String>,
    pub(crate) authority: Authority,
}

impl Admission {
    /// Its id: up to 95 bytes, without `/`. It replaces any connection that has this id in the room.
    pub fn with_player(self, player: impl Into<String>) -> Self {
        Self { player: Some(player.into()), ..self }
    }

    /// Its room, whichever it asked for.
    pub fn with_room(self, room: impl Into<String>) -> Self {
        Self { room: Some(room.into()), ..self }
    }

    /// The room is sent only what the server [publishes](crate::Hub::publish) for this client's
    /// entities. What the client sends comes out as [`HubEvent::Reported`](crate::HubEvent::Reported).
    pub fn moved_by_server(self) -> Self {
        Self { authority: Authority::Server, ..self }
    }

    /// The same, for a player whom an [`Authority`](sync_core::prediction::Authority) moves. Such a player
    /// pauses whenever their own link stalls, so clients keep them off the timeline that the server's
    /// entities share. There, one player's stall would freeze everybody.
    pub fn moved_by_inputs(self) -> Self {
        Self { authority: Authority::Inputs, ..self }
    }
}

/// A client's movement, before it is forwarded.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct MoveRequest<'a> {
    /// The room.
    pub room: &'a str,
    /// The entity: a player's id, or that and `/` and a name.
    pub id: &'a str,
    /// It has at least one point, and its `t` is on the relay's clock.
    pub movement: &'a Movement,
    /// The relay's clock at its offset 0.
    pub t: DataTime,
    /// The entity's accepted position at `t`, unless this is its first movement.
    pub from: Option<Vec2>,
    /// How long before `t` the last accepted movement ended: it stood, or messages were lost or refused.
    pub gap_ms: f64,
}

/// A client's change to properties, before it takes effect.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct PropertyRequest<'a> {
    /// The room.
    pub room: &'a str,
    /// The id of the player who asks.
    pub player: &'a str,
    /// Whether that player is the room's host.
    pub is_host: bool,
    /// The id of the player or of one of their entities, or `None` for the room's own properties.
    pub id: Option<&'a str>,
    /// What is to be set and removed.
    pub changes: &'a PropertyChanges,
}

type JoinHook = Mutex<Box<dyn FnMut(&JoinRequest) -> Result<Admission, String> + Send>>;
type MoveHook = Mutex<Box<dyn FnMut(&MoveRequest) -> bool + Send>>;
type PropertyHook = Mutex<Box<dyn FnMut(&PropertyRequest) -> bool + Send>>;

/// A server's own rules. By default everyone may join, and every move is accepted.
///
/// A hook runs on one of the relay's threads while its room waits, and so does any other room that needs the
/// same hook. So it must be quick, and must not call the [`Relay`](crate::Relay). A hook that panics counts as a refusal.
#[derive(Default)]
#[must_use]
pub struct Hooks {
    join: Option<JoinHook>,
    moves: Option<MoveHook>,
    forecasts: Option<MoveHook>,
    properties: Option<PropertyHook>,
}

impl Hooks {
    /// Decides who may join. The text of an error is sent to the client.
    pub fn on_join(
        self,
        hook: impl FnMut(&JoinRequest) -> Result<Admission, String> + Send + 'static,
    ) -> Self {
        Self { join: Some(Mutex::new(Box::new(hook))), ..self }
    }

    /// Decides whether a move is accepted. If not, it is not forwarded, and its sender is told the last
    /// accepted position.
    ///
    /// Watchers are then sent only what was judged. A move's history is taken from the accepted path, and
    /// its forecast is removed unless [`on_forecast`](Self::on_forecast) accepts it.
    pub fn on_move(self, hook: impl FnMut(&MoveRequest) -> bool + Send + 'static) -> Self {
        Self { moves: Some(Mutex::new(Box::new(hook))), ..self }
    }

    /// Decides whether the forecast of an accepted move is forwarded. The request describes it as the next
    /// movement, so one rule can serve both hooks. If it is refused, the move is forwarded without it.
    ///
    /// An honest forecast may run into a wall, so do not take a refusal for cheating.
    pub fn on_forecast(self, hook: impl FnMut(&MoveRequest) -> bool + Send + 'static) -> Self {
        Self { forecasts: Some(Mutex::new(Box::new(hook))), ..self }
    }

    /// Decides whether a client may change properties. By default it may change those of its own entities,
    /// and the room's.
    pub fn on_properties(self, hook: impl FnMut(&PropertyRequest) -> bool + Send + 'static) -> Self {
        Self { properties: Some(Mutex::new(Box::new(hook))), ..self }
    }

    pub(crate) fn admit(&self, request: &JoinRequest) -> Result<Admission, String> {
        let Some(hook) = &self.join else { return Ok(Admission::default()) };
        catch_unwind(AssertUnwindSafe(|| lock(hook)(request)))
            .unwrap_or_else(|_| Err("the server failed".into()))
    }

    pub(crate) fn allows<'a>(&self, request: impl FnOnce() -> MoveRequest<'a>) -> bool {
        self.moves.as_ref().is_none_or(|hook| ask(|| lock(hook)(&request())))
    }

    pub(crate) fn allows_properties(&self, request: &PropertyRequest) -> bool {
        self.properties.as_ref().is_none_or(|hook| ask(|| lock(hook)(request)))
    }

    pub(crate) fn validates_moves(&self) -> bool {
        self.moves.is_some()
    }

    /// `request` gives the move that carries the forecast.
    pub(crate) fn allows_forecast<'a>(&self, request: impl FnOnce() -> MoveRequest<'a>) -> bool {
        let Some(hook) = &self.forecasts else { return self.moves.is_none() };
        let request = request();
        forecast_path(request.movement).zip(request.movement.points().last()).is_some_and(|(path, last)| {
            let (t, from) = (request.t + last.offset_ms(), Some(last.pose().position()));
            ask(|| lock(hook)(&MoveRequest { movement: &path, t, from, gap_ms: 0.0, ..request }))
        })
    }
}

fn ask(hook: impl FnOnce() -> bool) -> bool {
    catch_unwind(AssertUnwindSafe(hook)).unwrap_or(false)
}

impl fmt::Debug for Hooks {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Hooks").finish_non_exhaustive()
    }
}
