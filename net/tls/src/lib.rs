//! TLS 1.3 for the Motion Sync clients and servers. ALPN is the caller's to set.
//!
//! **This is not a stable API.** The other Motion Sync crates depend on its exact version, and keep
//! its types out of their own signatures.

#[cfg(feature = "server")]
mod generated;
#[cfg(feature = "server")]
mod identity;
#[cfg(feature = "server")]
mod pem;
mod pinning;
mod trust;

use std::sync::Arc;

#[cfg(feature = "server")]
pub use identity::Identity;
pub use rustls;
use rustls::crypto::CryptoProvider;
pub use sync_core::wire::Fingerprint;
pub use trust::{Trust, is_untrusted, is_untrusted_alert, server_name};

/// Why TLS could not be set up. The text names the cause, and the file if there is one.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct TlsError(String);

impl From<rustls::Error> for TlsError {
    fn from(error: rustls::Error) -> Self {
        Self(error.to_string())
    }
}

#[allow(deprecated, reason = "ring has no post-quantum key exchange, but builds everywhere without cmake")]
fn provider() -> Arc<CryptoProvider> {
    Arc::new(rustls::crypto::ring::default_provider())
}

fn fingerprint_of(certificate: &[u8]) -> Fingerprint {
    let mut sha256 = [0; 32];
    sha256.copy_from_slice(ring::digest::digest(&ring::digest::SHA256, certificate).as_ref());
    Fingerprint::from_bytes(sha256)
}
