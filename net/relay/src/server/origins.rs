//! The pages that may connect.

use std::net::IpAddr;

use url::{Host, Url};

/// A longer origin is cut in the log.
const MOST_LOGGED_BYTES: usize = 256;

#[derive(Debug, PartialEq)]
struct Origin {
    scheme: String,
    host: String,
    port: Option<u16>,
}

impl Origin {
    /// It lowers the case, drops a default port, and takes nothing but a slash after the port.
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
    Under(Origin),
}

impl Rule {
    fn parse(text: &str) -> Option<Self> {
        match text.split_once("://*.") {
            Some((scheme, parent)) => Origin::parse(&format!("{scheme}://{parent}")).map(Self::Under),
            None if text == "*" => Some(Self::Any),
            None => Origin::parse(text).map(Self::Exactly),
        }
    }

    /// A page from a file or a sandbox sends `null`, which is no origin.
    fn allows(&self, origin: Option<&Origin>) -> bool {
        match (self, origin) {
            (Self::Any, _) => true,
            (_, None) => false,
            (Self::Loopback, Some(origin)) => origin.is_loopback(),
            (Self::Exactly(wanted), Some(origin)) => wanted == origin,
            (Self::Under(parent), Some(Origin { scheme, host, port })) => {
                (scheme, port) == (&parent.scheme, &parent.port)
                    && host.strip_suffix(&parent.host).is_some_and(|child| child.ends_with('.'))
            }
        }
    }
}

#[derive(Debug)]
pub(super) struct Origins(Vec<Rule>);

impl Origins {
    /// The error is the text that is no origin.
    pub fn new(allowed: &[String]) -> Result<Self, String> {
        let rules = allowed.iter().map(|text| Rule::parse(text.trim()).ok_or_else(|| text.clone()));
        Ok(Self(if allowed.is_empty() { vec![Rule::Loopback] } else { rules.collect::<Result<_, _>>()? }))
    }

    /// Whether a request with these `Origin` headers may go on. A browser cannot tell its page why
    /// not, so the log does.
    pub fn admit<'a>(&self, mut headers: impl Iterator<Item = &'a [u8]>) -> bool {
        headers.all(|header| {
            let origin = str::from_utf8(header).ok().and_then(Origin::parse);
            let is_allowed = self.0.iter().any(|rule| rule.allows(origin.as_ref()));
            if !is_allowed {
                let origin = String::from_utf8_lossy(&header[..header.len().min(MOST_LOGGED_BYTES)]);
                tracing::warn!(origin = &*origin, "refused a page whose origin is not allowed");
            }
            is_allowed
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn admits(allowed: &[&str], origin: &str) -> bool {
        let origins = Origins::new(&Vec::from_iter(allowed.iter().map(|&text| text.into()))).unwrap();
        origins.admit([origin.as_bytes()].into_iter())
    }

    #[test]
    fn by_default_only_pages_from_loopback_are_let_in() {
        for origin in ["http://localhost:5173", "https://127.0.0.1", "http://[::1]:80", "http://a.localhost"]
        {
            assert!(admits(&[], origin), "{origin}");
        }
        for origin in [
            "https://game.example",
            "http://localhost.game.example",
            "http://localhost@game.example",
            "null",
            "",
        ] {
            assert!(!admits(&[], origin) && admits(&["*"], origin), "{origin}");
        }
    }

    #[test]
    fn a_listed_origin_must_match_in_scheme_host_and_port() {
        let allowed = ["HTTPS://Game.Example:443/", "https://*.cdn.example", "capacitor://localhost"];
        for origin in ["https://game.example", "https://a.b.cdn.example", "capacitor://localhost"] {
            assert!(admits(&allowed, origin), "{origin}");
        }
        let near_misses = ["http://game.example", "https://game.example:444", "https://a.game.example"];
        for origin in
            near_misses.into_iter().chain(["https://cdn.example", "https://acdn.example", "http://localhost"])
        {
            assert!(!admits(&allowed, origin), "{origin}");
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
