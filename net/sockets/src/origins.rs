//! Decides which web pages may connect, by their `Origin` header.

use std::net::IpAddr;

use url::{Host, Url};

/// A longer origin is truncated in the log.
const MAX_LOGGED_BYTES: usize = 256;

#[derive(Debug, PartialEq)]
struct Origin {
    scheme: String,
    host: String,
    port: Option<u16>,
}

impl Origin {
    /// Lowers the case and drops a default port. Nothing but a slash may follow the port.
    fn parse(text: &str) -> Option<Self> {
        let url = Url::parse(text).ok()?;
        let is_bare =
            ["", "/"].contains(&url.path()) && url.username().is_empty() && !text.contains(['?', '#', '*']);
        let host = url.host_str().filter(|_| is_bare)?.to_ascii_lowercase();
        Some(Self { scheme: url.scheme().into(), host, port: url.port() })
    }

    fn is_loopback(&self) -> bool {
        match Host::parse(&self.host) {
            Ok(Host::Domain(name)) => name == "localhost" || name.ends_with(".localhost"),
            Ok(Host::Ipv4(ip)) => ip.is_loopback(),
            Ok(Host::Ipv6(ip)) => IpAddr::from(ip).to_canonical().is_loopback(),
            Err(_) => false,
        }
    }
}

#[derive(Debug)]
enum Rule {
    Any,
    Loopback,
    Exactly(Origin),
    SubdomainOf(Origin),
}

impl Rule {
    fn parse(text: &str) -> Option<Self> {
        match text.split_once("://*.") {
            Some((scheme, parent)) => Origin::parse(&format!("{scheme}://{parent}")).map(Self::SubdomainOf),
            None if text == "*" => Some(Self::Any),
            None => Origin::parse(text).map(Self::Exactly),
        }
    }

    /// A page from a file or a sandbox sends `null`, which is not an origin.
    fn allows(&self, origin: Option<&Origin>) -> bool {
        match (self, origin) {
            (Self::Any, _) => true,
            (_, None) => false,
            (Self::Loopback, Some(origin)) => origin.is_loopback(),
            (Self::Exactly(wanted), Some(origin)) => wanted == origin,
            (Self::SubdomainOf(parent), Some(Origin { scheme, host, port })) => {
                (scheme, port) == (&parent.scheme, &parent.port)
                    && host.strip_suffix(&parent.host).is_some_and(|child| child.ends_with('.'))
            }
        }
    }
}

/// The origins that are allowed. By default, those are the pages served from loopback.
#[derive(Debug)]
pub struct Origins(Vec<Rule>);

impl Default for Origins {
    fn default() -> Self {
        Self(vec![Rule::Loopback])
    }
}

impl Origins {
    /// An empty list gives the default. The error is the first entry that is not an origin.
    pub fn new(allowed: &[String]) -> Result<Self, String> {
        let rules = allowed.iter().map(|text| Rule::parse(text.trim()).ok_or_else(|| text.clone()));
        if allowed.is_empty() { Ok(Self::default()) } else { rules.collect::<Result<_, _>>().map(Self) }
    }

    /// Whether a request with these `Origin` headers may go on. A browser cannot tell its page why
    /// not, so the log does.
    pub fn allow(&self, headers: impl IntoIterator<Item = impl AsRef<[u8]>>) -> bool {
        headers.into_iter().all(|header| {
            let header = header.as_ref();
            let origin = str::from_utf8(header).ok().and_then(Origin::parse);
            let is_allowed = self.0.iter().any(|rule| rule.allows(origin.as_ref()));
            if !is_allowed {
                let origin = String::from_utf8_lossy(&header[..header.len().min(MAX_LOGGED_BYTES)]);
                tracing::warn!(origin = &*origin, "refused a page whose origin is not allowed");
            }
            is_allowed
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn allows(allowed: &[&str], origin: &str) -> bool {
        let origins = Origins::new(&Vec::from_iter(allowed.iter().map(|&text| text.into()))).unwrap();
        origins.allow([origin])
    }

    #[test]
    fn by_default_only_pages_from_loopback_are_let_in() {
        for origin in ["http://localhost:5173", "https://127.0.0.1", "http://[::1]:80", "http://a.localhost"]
        {
            assert!(allows(&[], origin), "{origin}");
        }
        for origin in [
            "https://game.example",
            "http://localhost.game.example",
            "http://localhost@game.example",
            "null",
            "",
        ] {
            assert!(!allows(&[], origin) && allows(&["*"], origin), "{origin}");
        }
    }

    #[test]
    fn a_listed_origin_must_match_in_scheme_host_and_port() {
        let allowed = ["HTTPS://Game.Example:443/", "https://*.cdn.example", "capacitor://localhost"];
        for origin in ["https://game.example", "https://a.b.cdn.example", "capacitor://localhost"] {
            assert!(allows(&allowed, origin), "{origin}");
        }
        let near_misses = ["http://game.example", "https://game.example:444", "https://a.game.example"];
        for origin in
            near_misses.into_iter().chain(["https://cdn.example", "https://acdn.example", "http://localhost"])
        {
            assert!(!allows(&allowed, origin), "{origin}");
        }
    }

    #[test]
    fn what_no_browser_would_send_is_an_error() {
        for text in
            ["game.example", "game.example:443", "https://game.example/play", "https://g*.example", "null"]
        {
            assert_eq!(Origins::new(&[text.into()]).unwrap_err(), text);
        }
    }
}
