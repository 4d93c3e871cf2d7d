//! Self-signed certificates that a browser takes by their hash, for as long as the server runs.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use rcgen::{CertificateParams, KeyPair, PKCS_ECDSA_P256_SHA256};
use rustls::pki_types::PrivatePkcs8KeyDer;
use rustls::sign::CertifiedKey;

use crate::{TlsError, provider};

/// A browser takes a certificate by its hash only if it is valid now, and for under 14 days in all.
pub(crate) const TERM: Duration = Duration::from_hours(12 * 24);
/// On both sides of a term, for a browser whose clock is wrong.
const SLACK: Duration = Duration::from_hours(20);

/// One certificate for each term. The next is known ahead, so that a page can be given both hashes.
#[derive(Debug)]
pub(crate) struct Succession {
    /// Our own clients check no date, so they are shown this one for good and their pin holds.
    pub first: Arc<CertifiedKey>,
    term_began: SystemTime,
    current_and_next: [Arc<CertifiedKey>; 2],
}

impl Succession {
    pub fn begin(now: SystemTime) -> Result<Self, TlsError> {
        let first = for_term(now)?;
        Ok(Self { first: first.clone(), term_began: now, current_and_next: [first, for_term(now + TERM)?] })
    }

    pub fn current_and_next(&mut self, now: SystemTime) -> &[Arc<CertifiedKey>; 2] {
        while now >= self.term_began + TERM
            && let Ok(after_next) = for_term(self.term_began + 2 * TERM)
        {
            self.term_began += TERM;
            self.current_and_next = [self.current_and_next[1].clone(), after_next];
        }
        &self.current_and_next
    }
}

fn for_term(begins: SystemTime) -> Result<Arc<CertifiedKey>, TlsError> {
    let failed = |error: rcgen::Error| TlsError(format!("cannot make a certificate: {error}"));
    let mut params =
        CertificateParams::new(["localhost", "127.0.0.1", "::1"].map(String::from)).map_err(failed)?;
    (params.not_before, params.not_after) = ((begins - SLACK).into(), (begins + TERM + SLACK).into());
    let key = KeyPair::generate_for(&PKCS_ECDSA_P256_SHA256).map_err(failed)?;
    let chain = vec![params.self_signed(&key).map_err(failed)?.der().clone()];
    Ok(CertifiedKey::from_der(chain, PrivatePkcs8KeyDer::from(key.serialize_der()).into(), &provider())?
        .into())
}

#[cfg(test)]
mod tests {
    use rustls::RootCertStore;
    use rustls::client::WebPkiServerVerifier;
    use rustls::client::danger::ServerCertVerifier;
    use rustls::pki_types::UnixTime;

    use super::*;

    const DAY: Duration = Duration::from_hours(24);

    fn is_valid(key: &CertifiedKey, at: SystemTime) -> bool {
        let mut roots = RootCertStore::empty();
        roots.add(key.cert[0].clone()).unwrap();
        let verifier = WebPkiServerVerifier::builder_with_provider(roots.into(), provider()).build().unwrap();
        let at = UnixTime::since_unix_epoch(at.duration_since(SystemTime::UNIX_EPOCH).unwrap());
        verifier.verify_server_cert(&key.cert[0], &[], &"localhost".try_into().unwrap(), &[], at).is_ok()
    }

    #[test]
    fn on_any_day_the_certificate_is_valid_short_lived_and_was_known_a_term_ahead() {
        let start = SystemTime::now();
        let mut succession = Succession::begin(start).unwrap();
        let days = Vec::from_iter((0..60).map(|day| succession.current_and_next(start + day * DAY).clone()));
        for (day, [current, _]) in (0..).zip(&days) {
            let now = start + day * DAY;
            assert!(
                is_valid(current, now)
                    && !is_valid(current, now + 14 * DAY)
                    && !is_valid(current, now - 14 * DAY)
            );
            assert!(days[day.saturating_sub(12) as usize].iter().any(|known| known.cert == current.cert));
        }
        assert!(TERM + 2 * SLACK < 14 * DAY && succession.first.cert == days[0][0].cert);
    }
}
