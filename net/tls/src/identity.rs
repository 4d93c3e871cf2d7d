//! The certificate that a server shows.

use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

use rustls::server::{ClientHello, ResolvesServerCert};
use rustls::sign::CertifiedKey;
use rustls::{ServerConfig, version};

use crate::generated::RotatingCertificates;
use crate::pem::{self, PemFiles};
use crate::{Fingerprint, TlsError, fingerprint_of, provider};

/// What a browser asks for when it opens WebTransport.
const HTTP3: &[u8] = b"h3";

#[derive(Debug)]
enum Source {
    Given(Arc<CertifiedKey>),
    Files(PemFiles),
    Generated(RotatingCertificates),
}

/// A server's certificate and key. Clones share them.
#[derive(Clone, Debug)]
pub struct Identity(Arc<Mutex<Source>>);

impl Identity {
    /// A new self-signed P-256 certificate, which a browser's `serverCertificateHashes` takes.
    /// WebTransport is shown a successor every 12 days, and every other transport always gets the first.
    pub fn generate() -> Result<Self, TlsError> {
        Ok(Self::new(Source::Generated(RotatingCertificates::new(SystemTime::now())?)))
    }

    /// A chain, with the server's own certificate first, and its key.
    pub fn from_pem(chain: &[u8], key: &[u8]) -> Result<Self, TlsError> {
        Ok(Self::new(Source::Given(pem::parse((chain, "the chain"), (key, "the key"))?)))
    }

    /// The same from files, which may be one. They are read again within a minute of a renewal.
    pub fn from_pem_files(chain: &Path, key: &Path) -> Result<Self, TlsError> {
        Ok(Self::new(Source::Files(PemFiles::open(chain, key, SystemTime::now())?)))
    }

    fn new(source: Source) -> Self {
        Self(Arc::new(Mutex::new(source)))
    }

    fn source(&self) -> MutexGuard<'_, Source> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn certified(&self, for_web_transport: bool) -> Arc<CertifiedKey> {
        match &mut *self.source() {
            Source::Given(given) => given.clone(),
            Source::Files(files) => files.current(SystemTime::now()).clone(),
            Source::Generated(all) if for_web_transport => all.current_and_next(SystemTime::now())[0].clone(),
            Source::Generated(all) => all.first.clone(),
        }
    }

    /// What a client pins.
    pub fn fingerprint(&self) -> Fingerprint {
        fingerprint_of(&self.certified(false).cert[0])
    }

    /// What a browser is to be given: that of the certificate in use, and of its successor if known.
    pub fn browser_fingerprints(&self) -> Vec<Fingerprint> {
        if let Source::Generated(all) = &mut *self.source() {
            return all
                .current_and_next(SystemTime::now())
                .iter()
                .map(|key| fingerprint_of(&key.cert[0]))
                .collect();
        }
        vec![self.fingerprint()]
    }

    /// A configuration for QUIC or TCP, with no ALPN yet.
    pub fn server_config(&self) -> Result<ServerConfig, TlsError> {
        let builder =
            ServerConfig::builder_with_provider(provider()).with_protocol_versions(&[&version::TLS13])?;
        Ok(builder.with_no_client_auth().with_cert_resolver(Arc::new(self.clone())))
    }
}

impl ResolvesServerCert for Identity {
    fn resolve(&self, hello: ClientHello) -> Option<Arc<CertifiedKey>> {
        Some(self.certified(hello.alpn().is_some_and(|mut offered| offered.any(|name| name == HTTP3))))
    }
}
