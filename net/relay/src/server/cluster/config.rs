//! How a relay joins a cluster.

use std::fmt;
use std::net::{IpAddr, SocketAddr};

use hyper::Uri;
use hyper::http::uri::Authority;

use crate::StartError;

/// The directory that a cluster's relays share, and how clients reach this one.
#[derive(Clone)]
#[must_use]
pub struct ClusterConfig {
    pub(super) directory: String,
    advertise: String,
    websocket_url: Option<String>,
}

impl ClusterConfig {
    /// `directory` is a Redis or Valkey server, as `redis://[:password@]host[:port][/database]`, or `rediss://`
    /// for TLS. `advertise` is the `host:port` at which clients reach this relay and no other. Port 0 stands
    /// for the port that it listens on.
    pub fn new(directory: impl Into<String>, advertise: impl Into<String>) -> Self {
        Self { directory: directory.into(), advertise: advertise.into(), websocket_url: None }
    }

    /// Where browsers reach this relay over WebSocket, for one behind a proxy. By default that is the
    /// advertised host.
    pub fn with_websocket_url(self, url: impl Into<String>) -> Self {
        Self { websocket_url: Some(url.into()), ..self }
    }

    /// The advertised address and WebSocket URL, for a relay that listens at these addresses.
    pub(super) fn advertised(
        &self,
        udp: SocketAddr,
        tcp: Option<SocketAddr>,
    ) -> Result<(String, String), StartError> {
        let invalid = |text: &str, expected| StartError::Advertise { text: text.into(), expected };
        let authority =
            self.advertise.trim().parse::<Authority>().ok().filter(|parsed| !parsed.as_str().contains('@'));
        let ip = authority
            .as_ref()
            .and_then(|parsed| parsed.host().trim_matches(['[', ']']).parse::<IpAddr>().ok());
        let (host, port) = authority
            .as_ref()
            .and_then(|parsed| Some((parsed.host(), parsed.port_u16()?)))
            .filter(|(host, _)| !host.is_empty() && !ip.is_some_and(|ip| ip.is_unspecified()))
            .ok_or_else(|| invalid(&self.advertise, "a host and a port that clients can reach"))?;
        let is_websocket =
            |url: &str| url.parse::<Uri>().is_ok_and(|url| matches!(url.scheme_str(), Some("ws" | "wss")));
        let websocket_url = match (&self.websocket_url, tcp.filter(|tcp| tcp.port() != udp.port())) {
            (Some(url), _) if is_websocket(url) => url.clone(),
            (Some(url), _) => return Err(invalid(url, "a ws:// or wss:// URL")),
            (None, Some(tcp)) => {
                let is_loopback = host == "localhost" || ip.is_some_and(|ip| ip.is_loopback());
                format!("{}://{host}:{}/", if is_loopback { "ws" } else { "wss" }, tcp.port())
            }
            (None, None) => String::new(),
        };
        Ok((format!("{host}:{}", if port == 0 { udp.port() } else { port }), websocket_url))
    }
}

/// Leaves out the directory's URL, which may hold a password.
impl fmt::Debug for ClusterConfig {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("ClusterConfig").field("advertise", &self.advertise).finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_address_that_clients_can_dial_is_advertised() {
        let at = |port| SocketAddr::from(([0, 0, 0, 0], port));
        let advertised = |text, tcp| ClusterConfig::new("", text).advertised(at(4433), Some(at(tcp))).ok();
        assert_eq!(advertised("a.example:443", 4433), Some(("a.example:443".into(), String::new())));
        assert_eq!(
            advertised("a.example:0", 80),
            Some(("a.example:4433".into(), "wss://a.example:80/".into()))
        );
        assert_eq!(advertised("[::1]:9", 80), Some(("[::1]:9".into(), "ws://[::1]:80/".into())));
        for bad in
            ["a.example", ":4433", "0.0.0.0:4433", "[::]:4433", "https://a.example:1", "a b:1", "u@a:1"]
        {
            assert_eq!(advertised(bad, 4433), None, "{bad}");
        }
    }
}
