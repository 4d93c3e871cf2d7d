//! Counts connections, in all and by address.

use std::collections::HashMap;
use std::net::{IpAddr, SocketAddr};
use std::sync::{Arc, Mutex};

use sync_core::wire::Refusal;

use crate::context::Rejection;
use crate::{RelayConfig, lock};

#[derive(Debug, Default)]
struct Counts {
    total: usize,
    by_address: HashMap<IpAddr, u32>,
}

#[derive(Debug, Default)]
pub(crate) struct Connections(Arc<Mutex<Counts>>);

/// One connection, which counts until this is dropped.
#[derive(Debug)]
pub(crate) struct Permit {
    counts: Arc<Mutex<Counts>>,
    key: Option<IpAddr>,
}

impl Connections {
    pub fn len(&self) -> usize {
        lock(&self.0).total
    }

    /// Counts a connection whatever the limits are.
    pub fn add(&self, address: Option<SocketAddr>) -> Permit {
        let (mut counts, key) = (lock(&self.0), address.map(address_key));
        counts.total += 1;
        key.into_iter().for_each(|key| *counts.by_address.entry(key).or_default() += 1);
        Permit { counts: self.0.clone(), key }
    }

    pub fn admit(&self, address: Option<SocketAddr>, config: &RelayConfig) -> Result<Permit, Rejection> {
        let permit = self.add(address);
        let (total, from_address) = {
            let counts = lock(&self.0);
            (counts.total, permit.key.map_or(0, |key| counts.by_address[&key]))
        };
        let full = if total > config.max_connections as usize {
            format!("it is at its limit of {} connections", config.max_connections)
        } else if let Some(limit) = config.max_connections_per_address.filter(|&limit| from_address > limit) {
            format!("this address is at its limit of {limit} connections")
        } else {
            return Ok(permit);
        };
        Err(Rejection(Refusal::Full, full))
    }
}

impl Drop for Permit {
    fn drop(&mut self) {
        let mut counts = lock(&self.counts);
        counts.total -= 1;
        if let Some(key) = self.key
            && let Some(count) = counts.by_address.remove(&key).filter(|&count| count > 1)
        {
            counts.by_address.insert(key, count - 1);
        }
    }
}

/// The key for limits on each address. One IPv6 subscriber has a whole /64.
pub(crate) fn address_key(address: SocketAddr) -> IpAddr {
    match address.ip().to_canonical() {
        IpAddr::V6(ip) => IpAddr::V6((ip.to_bits() & !u128::from(u64::MAX)).into()),
        v4 => v4,
    }
}
