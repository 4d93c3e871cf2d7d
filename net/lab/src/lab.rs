//! A whole session in one process: a relay, a bad link to it, and bots.

use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::atomic::{AtomicU64, Ordering};

use sync_net::{Client, ClientConfig, ConnectError, Fingerprint};
use sync_relay::{Relay, RelayConfig, StartError};

use crate::{Bot, BotStyle, Crowd, Fault, Link, Proxy};

/// Why part of a lab could not start.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum LabError {
    /// The embedded relay did not start.
    #[error(transparent)]
    Relay(#[from] StartError),
    /// A client could not begin to connect.
    #[error(transparent)]
    Client(#[from] ConnectError),
    /// The system refused a socket or a thread.
    #[error("cannot open a socket or start a thread")]
    System(#[from] io::Error),
}

/// A relay, and a simulated link that leads to it. Drop clients and bots before it, so that they
/// can say goodbye.
#[derive(Debug)]
pub struct Lab {
    relay_address: SocketAddr,
    fingerprint: Fingerprint,
    config: ClientConfig,
    next_seed: AtomicU64,
    _embedded: Option<Relay>,
    proxy: Proxy,
}

impl Lab {
    /// Starts a relay of its own on loopback.
    pub fn start(link: Link, seed: u64) -> Result<Self, LabError> {
        let relay = Relay::start((Ipv4Addr::LOCALHOST, 0).into(), RelayConfig::default())?;
        let lab = Self::around(relay.address(), relay.fingerprint(), link, seed)?;
        Ok(Self { _embedded: Some(relay), ..lab })
    }

    /// Puts the link in front of a relay that is already running.
    pub fn around(
        relay: SocketAddr,
        fingerprint: Fingerprint,
        link: Link,
        seed: u64,
    ) -> Result<Self, LabError> {
        Ok(Self {
            relay_address: relay,
            fingerprint,
            config: ClientConfig::pinned(fingerprint),
            next_seed: AtomicU64::new(seed.rotate_left(32)),
            _embedded: None,
            proxy: Proxy::start(relay, link, seed)?,
        })
    }

    /// Puts the clients and bots that come after in this room.
    pub fn with_room(self, room: impl Into<String>) -> Self {
        Self { config: self.config.with_room(room), ..self }
    }

    /// Makes the clients and bots that come after show this token.
    pub fn with_token(self, token: impl AsRef<str>) -> Self {
        Self { config: self.config.with_token(token), ..self }
    }

    /// Where the relay itself listens, with no simulated link on the way.
    pub fn relay_address(&self) -> SocketAddr {
        self.relay_address
    }

    /// The relay's fingerprint.
    pub fn fingerprint(&self) -> Fingerprint {
        self.fingerprint
    }

    /// A client behind the link.
    pub fn connect(&self, name: &str) -> Result<Client, LabError> {
        Ok(Client::connect(self.proxy.address(), self.config.clone().with_name(name))?)
    }

    /// A client that reaches the relay with no simulated link on the way.
    pub fn connect_directly(&self, name: &str) -> Result<Client, LabError> {
        Ok(Client::connect(self.relay_address, self.config.clone().with_name(name))?)
    }

    /// Makes `fault` happen to every client from [`connect`](Self::connect).
    pub fn inject(&self, fault: Fault) {
        self.proxy.inject(fault);
    }

    /// Changes the link of every client from [`connect`](Self::connect).
    pub fn set_link(&self, link: Link) {
        self.proxy.set_link(link);
    }

    /// Adds bots, which reach the relay directly or each over an `uplink` of its own.
    pub fn add_bots(
        &self,
        styles: impl IntoIterator<Item = BotStyle>,
        uplink: Option<Link>,
    ) -> Result<Crowd, LabError> {
        let seed = || self.next_seed.fetch_add(1, Ordering::Relaxed).wrapping_add(1);
        let uplink = uplink.map(|link| Proxy::start(self.relay_address, link, !seed())).transpose()?;
        let address = uplink.as_ref().map_or(self.relay_address, Proxy::address);
        let bots = styles.into_iter().map(|style| {
            Ok((
                Bot::new(style, seed()),
                Client::connect(address, self.config.clone().with_name(style.name()))?,
            ))
        });
        Ok(Crowd::start(bots.collect::<Result<_, LabError>>()?, uplink)?)
    }
}
