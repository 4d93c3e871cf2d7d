//! How to reach one relay of a cluster.

use super::bytes::{Fields, Put};
use super::{Fingerprint, WireError};

/// The present certificate and the next are all that a relay has.
const MAX_BROWSER_FINGERPRINTS: usize = 4;

/// A client learns it over a connection that it trusts, so it may trust the fingerprints too.
#[derive(Clone, Debug, PartialEq)]
pub struct RelayAddress {
    /// `host:port`, for QUIC and WebTransport.
    pub address: String,
    /// A `ws://` or `wss://` URL. It is empty if WebSocket has the same host and port.
    pub websocket_url: String,
    pub fingerprint: Fingerprint,
    pub browser_fingerprints: Vec<Fingerprint>,
}

impl RelayAddress {
    /// A client keeps at most this many other relays.
    pub const MAX_LISTED: usize = 8;

    /// It begins with its length, so several may be joined into a list.
    pub fn encode(&self) -> Vec<u8> {
        let (mut fields, mut entry) = (Vec::new(), Vec::new());
        fields.put_bytes(self.address.as_bytes());
        fields.put_bytes(self.websocket_url.as_bytes());
        fields.extend(self.fingerprint.as_bytes());
        fields.put_bytes(&Vec::from_iter(self.browser_fingerprints.iter().flat_map(|each| *each.as_bytes())));
        entry.put_bytes(&fields);
        entry
    }

    pub fn decode(bytes: &[u8]) -> Result<Self, WireError> {
        Self::read(&mut Fields(bytes))
    }

    pub(super) fn decode_list(bytes: &[u8]) -> Result<Vec<Self>, WireError> {
        let mut list = Fields(bytes);
        std::iter::from_fn(|| (!list.0.is_empty()).then(|| Self::read(&mut list)))
            .take(Self::MAX_LISTED)
            .collect()
    }

    fn read(list: &mut Fields) -> Result<Self, WireError> {
        let mut fields = Fields(list.bytes()?);
        Ok(Self {
            address: fields.text("address")?.into(),
            websocket_url: fields.text("URL")?.into(),
            fingerprint: Fingerprint::from_bytes(fields.array()?),
            browser_fingerprints: {
                let digests = fields.bytes()?.as_chunks().0.iter().take(MAX_BROWSER_FINGERPRINTS);
                digests.copied().map(Fingerprint::from_bytes).collect()
            },
        })
    }
}
