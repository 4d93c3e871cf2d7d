//! The URL of a source.

use std::str::FromStr;

use sync_tls::Fingerprint;
use tokio_tungstenite::tungstenite::http::Uri;

use super::SourceError;

const TACVIEW_PORT: u16 = 42674;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Scheme {
    Tcp,
    Ws,
    Wss,
    Quic,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Address {
    pub scheme: Scheme,
    /// Without brackets.
    pub host: String,
    pub port: u16,
    pub uri: Uri,
    pub fingerprint: Option<Fingerprint>,
}

impl FromStr for Address {
    type Err = SourceError;

    fn from_str(url: &str) -> Result<Self, SourceError> {
        let fault = |cause: &dyn ToString| SourceError::Url(cause.to_string());
        let (url, fragment) = url.trim().split_once('#').unwrap_or((url.trim(), ""));
        let (name, rest) = url.split_once("://").unwrap_or_default();
        let name = name.to_ascii_lowercase();
        let (scheme, usual_port) = match name.as_str() {
            "tcp" => (Scheme::Tcp, TACVIEW_PORT),
            "quic" => (Scheme::Quic, TACVIEW_PORT),
            "ws" => (Scheme::Ws, 80),
            "wss" => (Scheme::Wss, 443),
            _ => return Err(fault(&"it must begin with tcp://, ws://, wss:// or quic://")),
        };
        let uri: Uri = format!("{name}://{rest}").parse().map_err(|error| fault(&error))?;
        let authority = uri.authority().filter(|authority| !authority.host().is_empty());
        let authority = authority.ok_or_else(|| fault(&"it has no host"))?;
        let port = match authority.as_str().strip_prefix(authority.host()) {
            _ if authority.as_str().contains('@') => return Err(fault(&"give the password apart from it")),
            Some("") => usual_port,
            _ => authority.port_u16().ok_or_else(|| fault(&"its port is not a number up to 65535"))?,
        };
        let fingerprint =
            (!fragment.is_empty()).then(|| fragment.parse()).transpose().map_err(|error| fault(&error))?;
        let host = authority.host().trim_matches(['[', ']']).to_owned();
        Ok(Self { scheme, host, port, uri, fingerprint })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fills_in_the_usual_port_and_names_what_is_wrong() {
        let parts = |url: &str| url.parse::<Address>().map(|it| (it.scheme, it.host, it.port)).unwrap();
        assert_eq!(parts(" TCP://localhost "), (Scheme::Tcp, "localhost".to_owned(), 42674));
        assert_eq!(parts("wss://[::1]:9/acmi?x=1"), (Scheme::Wss, "::1".to_owned(), 9));
        for (url, cause) in [
            ("localhost:1", "must begin"),
            ("tcp://:1", "no host"),
            ("tcp://localhost:70000", "port"),
            ("ws://me:pw@localhost", "password"),
            ("quic://localhost#12", "fingerprint"),
        ] {
            let error = url.parse::<Address>().unwrap_err().to_string();
            assert!(error.contains(cause), "{url}: {error}");
        }
    }
}
