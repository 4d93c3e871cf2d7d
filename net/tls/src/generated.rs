//! Self-signed certificates that a browser takes by their hash, for as long as the server runs.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use rcgen::{CertificateParams, KeyPair, PKCS_ECDSA_P256_SHA256};
use rustls::pki_types::PrivatePkcs8KeyDer;
use rustls::sign::CertifiedKey;

use crate::{TlsError, provider};

/// A browser takes a certificate by its hash only if it is valid now, and for under 14 days in all.
pub(crate) const ROTATION_PERIOD: Duration = Duration::from_hours(12 * 24);
/// A certificate is valid for this long before and after its period, for a browser whose clock is wrong.
const CLOCK_SKEW: Duration = Duration::from_hours(20);

/// There is one certificate for each period. The next is made in advance, so a page can be given both hashes.
#[derive(Debug)]
pub(crate) struct RotatingCertificates {
    /// Our own clients check no date, so they always get this one and their pin stays valid.
    pub first: Arc<CertifiedKey>,
    period_start: SystemTime,
    current_and_next: [Arc<CertifiedKey>; 2],
}

impl RotatingCertificates {
    pub fn new(now: SystemTime) -> Result<Self, TlsError> {
        let first = generate(now)?;
        Ok(Self {
            first: first.clone(),
            period_start: now,
            current_and_next: [first, generate(now + ROTATION_PERIOD)?],
        })
    }

    pub fn current_and_next(&mut self, now: SystemTime) -> &[Arc<CertifiedKey>; 2] {
        while now >= self.period_start + ROTATION_PERIOD
            && let Ok(after_next) = generate(self.period_start + 2 * ROTATION_PERIOD)
        {
            self.period_start += ROTATION_PERIOD;
            self.current_and_next = [self.current_and_next[1].clone(), after_next];
        }
        &self.current_and_next
    }
}

fn generate(begins: SystemTime) -> Result<Arc<CertifiedKey>, TlsError> {
    let failed = |error: rcgen::Error| TlsError(format!("cannot make a certificate: {error}"));
    let mut params =
        CertificateParams::new(["localhost", "127.0.0.1", "::1"].map(String::from)).map_err(failed)?;
    (params.not_before, params.not_after) =
        ((begins - CLOCK_SKEW).into(), (begins + ROTATION_PERIOD + CLOCK_SKEW).into());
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
    fn on_any_day_the_certificate_is_valid_short_lived_and_was_known_a_period_ahead() {
        let start = SystemTime::now();
        let mut certificates = RotatingCertificates::new(start).unwrap();
        let days =
            Vec::from_iter((0..60).map(|day| certificates.current_and_next(start + day * DAY).clone()));
        for (day, [current, _]) in (0..).zip(&days) {
            let now = start + day * DAY;
            assert!(
                is_valid(current, now)
                    && !is_valid(current, now + 14 * DAY)
                    && !is_valid(current, now - 14 * DAY)
            );
            assert!(days[day.saturating_sub(12) as usize].iter().any(|known| known.cert == current.cert));
        }
        assert!(ROTATION_PERIOD + 2 * CLOCK_SKEW < 14 * DAY && certificates.first.cert == days[0][0].cert);
    }
}
