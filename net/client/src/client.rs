//! The game's handle on a connection.

use std::io;
use std::net::{SocketAddr, ToSocketAddrs};
use std::sync::Arc;
use std::thread::{self, JoinHandle};

use sync_core::wire::{Disconnect, Event, Fingerprint, Session, SessionConfig};
use sync_core::{Limits, LocalTime, MessageError, Movement};

use crate::driver::{self, Shared};
use crate::endpoint::Dialer;

/// Which relay to trust, and where to go on it.
#[derive(Clone, Debug)]
#[must_use]
pub struct ClientConfig {
    fingerprint: Fingerprint,
    session: SessionConfig,
}

impl ClientConfig {
    /// Trusts the relay whose certificate has this fingerprint, and no other.
    pub fn pinned(fingerprint: Fingerprint) -> Self {
        Self { fingerprint, session: SessionConfig::default() }
    }

    /// The room, which is `game` in messages. `lobby` by default.
    pub fn with_room(self, room: impl Into<String>) -> Self {
        Self { session: self.session.with_room(room), ..self }
    }

    /// A name of up to 64 bytes. The relay adds a number to make our id. `player` by default.
    pub fn with_name(self, name: impl Into<String>) -> Self {
        Self { session: self.session.with_name(name), ..self }
    }

    /// The limits on what is sent and received.
    pub fn with_limits(self, limits: Limits) -> Self {
        Self { session: self.session.with_limits(limits), ..self }
    }
}

/// Why connecting could not begin. What goes wrong later is an [`Event::Disconnected`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ConnectError {
    /// The address is not `host:port`, or the host is unknown.
    #[error("cannot resolve the relay's address")]
    Address(#[source] io::Error),
    /// The room or the name is not allowed.
    #[error(transparent)]
    Config(#[from] MessageError),
    /// The system refused a socket or a thread.
    #[error("cannot open a socket or start a thread")]
    System(#[from] io::Error),
}

/// A connection to a relay, kept up by a thread of its own.
///
/// Dropping it leaves the room. That waits for the relay to hear of it, for at most a second.
#[derive(Debug)]
pub struct Client {
    shared: Arc<Shared>,
    id: Option<String>,
    thread: Option<JoinHandle<()>>,
}

impl Client {
    /// Begins to connect, and returns at once unless a host name has to be looked up. It may be
    /// polled and sent to straight away.
    pub fn connect(address: impl ToSocketAddrs, config: ClientConfig) -> Result<Self, ConnectError> {
        let addresses = address.to_socket_addrs().map_err(ConnectError::Address)?;
        // `localhost` often gives ::1 first, and a relay listens on IPv4 unless told otherwise.
        let address = addresses.min_by_key(SocketAddr::is_ipv6);
        let address = address.ok_or_else(|| ConnectError::Address(io::ErrorKind::NotFound.into()))?;
        let shared = Arc::new(Shared::new(Session::new(config.session, LocalTime::default())?));
        let dialer = Dialer::new(address, config.fingerprint)?;
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let for_thread = shared.clone();
        let thread = thread::Builder::new()
            .name("sync-net".into())
            .spawn(move || runtime.block_on(driver::run(dialer, &for_thread)))?;
        Ok(Self { shared, id: None, thread: Some(thread) })
    }

    /// What happened since the last call. `now` is the game's clock, and the events' times are put
    /// on it, so that a slow frame is not taken for a slow link.
    pub fn poll(&mut self, now: LocalTime) -> impl Iterator<Item = Event> + use<> {
        let events = self.shared.take_events();
        for event in &events {
            match event {
                Event::Connected { id, .. } => self.id = Some(id.clone()),
                Event::Disconnected { .. } => self.id = None,
                _ => {}
            }
        }
        let shift = now - self.shared.now();
        events.into_iter().map(move |event| event.shifted(shift))
    }

    /// Tells the room how the local player moved. It never waits.
    pub fn send(&mut self, movement: &Movement) -> Result<(), MessageError> {
        self.shared.change(|session, now| session.send(movement, now))
    }

    /// The id that others know us by, from the poll that says we are connected until the one that
    /// says we no longer are.
    pub fn id(&self) -> Option<&str> {
        self.id.as_deref()
    }

    /// Leaves the room without waiting. Polls then report that everyone has left.
    pub fn close(&mut self) {
        self.shared.change(|session, now| session.end(Disconnect::Closed, now));
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        self.close();
        // A panic on that thread has been printed already.
        _ = self.thread.take().map(JoinHandle::join);
    }
}
