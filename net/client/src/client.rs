//! The game's handle on a connection.

use std::fmt::Display;
use std::io;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use ring::rand::{SystemRandom, generate};
use sync_core::wire::{
    ConnectionState, ConnectionStats, Event, GameMessage, PropertyChanges, Roster, SendError, Session,
};
use sync_core::{DataTime, LocalTime, MessageError, Movement};
use sync_sockets::IoThread;

use crate::ClientConfig;
use crate::config::Secret;
use crate::driver::{self, Shared};
use crate::endpoint::Dialer;

/// Why connecting could not begin. What goes wrong later is an [`Event`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ConnectError {
    /// The address is not `host:port`, or the host is unknown.
    #[error("cannot resolve the relay's address")]
    Address(#[source] io::Error),
    /// The room, the name or the token is not allowed.
    #[error(transparent)]
    Config(#[from] MessageError),
    /// The system has no root certificates, or the host is not a name that a certificate can have.
    #[error("cannot set up TLS: {0}")]
    Tls(String),
    /// The system refused a thread, or random bytes.
    #[error("cannot start the client's thread")]
    System(#[from] io::Error),
}

/// A connection to one room of a relay. A thread that all clients share runs it, and reconnects.
///
/// Dropping it leaves the room. That waits for the relay to hear of it, for about a second at most.
#[derive(Debug)]
pub struct Client {
    shared: Arc<Shared>,
    id: Option<String>,
    state: ConnectionState,
    _thread: Arc<IoThread>,
}

impl Client {
    /// Begins to connect to `host:port`, and returns at once unless a host name has to be looked up. It
    /// may be polled and sent to straight away.
    pub fn connect(address: impl Display, config: ClientConfig) -> Result<Self, ConnectError> {
        let secret = match config.secret {
            Some(Secret(secret)) => secret,
            None => generate(&SystemRandom::new()).map_err(|_| io::Error::other("no random bytes"))?.expose(),
        };
        let session =
            Session::new(config.session.with_secret(secret).with_redirects(), LocalTime::default())?;
        let (dialer, thread) = (Dialer::new(address.to_string(), config.trust)?, shared_thread()?);
        let shared = Arc::new(Shared::new(session));
        thread.runtime().spawn(driver::run(dialer, shared.clone()));
        Ok(Self { shared, id: None, state: ConnectionState::Connecting, _thread: thread })
    }

    /// What happened since the last call. `now` is the game's clock, and the events' times are put
    /// on it, so that a slow frame is not taken for a slow link.
    pub fn poll(&mut self, now: LocalTime) -> impl Iterator<Item = Event> + use<> {
        let (events, state) = self.shared.take_events();
        let shift = now - self.shared.now();
        self.state = state;
        for event in &events {
            match event {
                Event::Connected { id, .. } => self.id = Some(id.clone()),
                Event::Disconnected { .. } => self.id = None,
                _ => {}
            }
        }
        events.into_iter().map(move |event| event.shifted(shift))
    }

    /// Tells the room how the local player moved. It never waits. With no connection, the newest
    /// movement is kept for the next.
    pub fn send(&mut self, movement: &Movement) -> Result<(), MessageError> {
        self.shared.change(|session, now| session.send(movement, now))
    }

    /// The same for another entity of ours. See [`Session::send_as`].
    pub fn send_as(&mut self, entity: &str, movement: &Movement) -> Result<(), SendError> {
        self.shared.change(|session, now| session.send_as(entity, movement, now))
    }

    /// Takes an entity that [`send_as`](Self::send_as) made out of the room.
    pub fn remove(&mut self, entity: &str) {
        self.shared.change(|session, _| session.remove(entity));
    }

    /// Sends a message of the game's own. See [`Session::send_message`].
    pub fn send_message(&mut self, message: &GameMessage) -> Result<(), SendError> {
        self.shared.change(|session, now| session.send_message(message, now))
    }

    /// Sends input to a server that moves our player. See [`Session::send_input`].
    pub fn send_input(&mut self, data: &[u8]) -> Result<(), SendError> {
        self.shared.change(|session, _| session.send_input(data))
    }

    /// Changes the local player's properties. See [`Session::set_properties`].
    pub fn set_properties(&mut self, changes: &PropertyChanges) -> Result<(), SendError> {
        self.shared.change(|session, _| session.set_properties(changes))
    }

    /// The same for another entity of ours. See [`Session::set_entity_properties`].
    pub fn set_entity_properties(
        &mut self,
        entity: &str,
        changes: &PropertyChanges,
    ) -> Result<(), SendError> {
        self.shared.change(|session, _| session.set_entity_properties(entity, changes))
    }

    /// Changes the room's properties. See [`Session::set_room_properties`].
    pub fn set_room_properties(&mut self, changes: &PropertyChanges) -> Result<(), SendError> {
        self.shared.change(|session, _| session.set_room_properties(changes))
    }

    /// A copy of the room's players, its host and all properties. It includes all that has arrived, so it
    /// may be ahead of the events that have been polled.
    pub fn roster(&self) -> Roster {
        self.shared.with_session(|session, _| session.roster().clone())
    }

    /// Replaces the token that later connections show, before the old one expires.
    pub fn set_token(&mut self, token: &str) -> Result<(), MessageError> {
        self.shared.change(|session, _| session.set_token(token))
    }

    /// The id that others know us by, from the poll that says we are connected until the one that says
    /// that the session has ended. It stays the same through reconnections.
    pub fn id(&self) -> Option<&str> {
        self.id.as_deref()
    }

    /// Whether it was connected at the last poll.
    pub fn state(&self) -> ConnectionState {
        self.state
    }

    /// The round trip, loss and traffic.
    pub fn stats(&self) -> ConnectionStats {
        self.shared.with_session(|session, _| session.stats())
    }

    /// What the relay's clock reads now. See [`Session::relay_time`].
    pub fn relay_time(&self) -> Option<DataTime> {
        self.shared.with_session(|session, now| session.relay_time(now))
    }

    /// Leaves the room without waiting. Polls then report that everyone has left.
    pub fn close(&mut self) {
        self.shared.change(Session::close);
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        self.close();
        self.shared.wait_for_driver();
    }
}

/// The one thread that drives every client of a program. It runs for as long as any of them exists.
fn shared_thread() -> io::Result<Arc<IoThread>> {
    static CURRENT: Mutex<Weak<IoThread>> = Mutex::new(Weak::new());
    let mut current = CURRENT.lock().unwrap_or_else(PoisonError::into_inner);
    let thread = current.upgrade().map_or_else(|| IoThread::start("sync-net").map(Arc::new), Ok)?;
    *current = Arc::downgrade(&thread);
    Ok(thread)
}
