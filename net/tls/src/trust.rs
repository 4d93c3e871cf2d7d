//! Whom a client trusts.

use std::io;
use std::sync::{Arc, OnceLock};

use rustls::pki_types::ServerName;
use rustls::{AlertDescription, ClientConfig, RootCertStore, version};

use crate::pinning::Pinned;
use crate::{Fingerprint, TlsError, provider};

/// How a client verifies a server. There is no way not to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trust {
    /// A chain to one of the system's roots, for the host's name. `SSL_CERT_FILE` replaces those.
    SystemRoots,
    /// The one certificate that has this fingerprint.
    Pinned(Fingerprint),
}

impl Trust {
    /// A configuration for QUIC or TCP, with no ALPN yet.
    pub fn client_config(self) -> Result<ClientConfig, TlsError> {
        let provider = provider();
        let algorithms = provider.signature_verification_algorithms;
        let builder =
            ClientConfig::builder_with_provider(provider).with_protocol_versions(&[&version::TLS13])?;
        let builder = match self {
            Self::SystemRoots => builder.with_root_certificates(system_roots()?),
            Self::Pinned(fingerprint) => builder
                .dangerous()
                .with_custom_certificate_verifier(Arc::new(Pinned { fingerprint, algorithms })),
        };
        Ok(builder.with_no_client_auth())
    }
}

/// Read once, since that takes tens of milliseconds.
fn system_roots() -> Result<Arc<RootCertStore>, TlsError> {
    static ROOTS: OnceLock<Arc<RootCertStore>> = OnceLock::new();
    if let Some(roots) = ROOTS.get() {
        return Ok(roots.clone());
    }
    let (found, mut roots) = (rustls_native_certs::load_native_certs(), RootCertStore::empty());
    roots.add_parsable_certificates(found.certs);
    if roots.is_empty() {
        let cause = found.errors.first().map(|error| format!(": {error}")).unwrap_or_default();
        return Err(TlsError(format!("the system has no root certificates{cause}")));
    }
    Ok(ROOTS.get_or_init(|| roots.into()).clone())
}

/// The name to verify, from a host name or an IP address, which may be in brackets.
pub fn server_name(host: &str) -> Result<ServerName<'static>, TlsError> {
    ServerName::try_from(host.trim_start_matches('[').trim_end_matches(']').to_owned())
        .map_err(|_| TlsError(format!("{host:?} is not a host name")))
}

/// Whether a handshake over TCP failed because the certificate was not trusted.
pub fn is_untrusted(error: &io::Error) -> bool {
    matches!(
        error.get_ref().and_then(|cause| cause.downcast_ref()),
        Some(rustls::Error::InvalidCertificate(_))
    )
}

/// The same for QUIC, from the code of a transport error that our own side raised.
pub fn is_untrusted_alert(quic_code: u64) -> bool {
    use AlertDescription::*;
    let alerts = [
        AccessDenied,
        BadCertificate,
        CertificateExpired,
        CertificateRevoked,
        CertificateUnknown,
        DecryptError,
        UnknownCA,
        UnsupportedCertificate,
    ];
    // RFC 9001, section 4.8.
    alerts.into_iter().any(|alert| quic_code == 0x100 + u64::from(u8::from(alert)))
}
