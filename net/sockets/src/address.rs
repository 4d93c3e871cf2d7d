//! Chooses the addresses that a client connects to and from.

use std::collections::VecDeque;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};

/// Puts a name's addresses in the order of trying. `localhost` often resolves to ::1 first, but our servers
/// listen on IPv4 by default.
pub fn ipv4_first(addresses: impl Iterator<Item = SocketAddr>) -> VecDeque<SocketAddr> {
    let mut addresses = Vec::from_iter(addresses);
    addresses.sort_by_key(SocketAddr::is_ipv6);
    addresses.into()
}

/// What to bind a UDP socket to, for talking to `remote`. It is loopback if that is enough, so that a local
/// game opens no port to the network.
pub fn local_address_for(remote: SocketAddr) -> SocketAddr {
    let ip: IpAddr = match (remote.is_ipv4(), remote.ip().is_loopback()) {
        (true, true) => Ipv4Addr::LOCALHOST.into(),
        (true, false) => Ipv4Addr::UNSPECIFIED.into(),
        (false, true) => Ipv6Addr::LOCALHOST.into(),
        (false, false) => Ipv6Addr::UNSPECIFIED.into(),
    };
    (ip, 0).into()
}
