//! A certificate in PEM files, which may be renewed while the server runs.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use rustls::pki_types::pem::{self, PemObject};
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::sign::CertifiedKey;

use crate::{TlsError, fingerprint_of, provider};

const RELOAD_INTERVAL: Duration = Duration::from_secs(60);

#[derive(Debug)]
pub(crate) struct PemFiles {
    chain: PathBuf,
    key: PathBuf,
    read_at: SystemTime,
    certified: Arc<CertifiedKey>,
}

impl PemFiles {
    pub fn open(chain: &Path, key: &Path, now: SystemTime) -> Result<Self, TlsError> {
        Ok(Self { certified: read(chain, key)?, chain: chain.into(), key: key.into(), read_at: now })
    }

    /// Files that are missing, or half renewed, leave the last good certificate in use.
    pub fn current(&mut self, now: SystemTime) -> &Arc<CertifiedKey> {
        if !now.duration_since(self.read_at).is_ok_and(|age| age < RELOAD_INTERVAL) {
            self.read_at = now;
            match read(&self.chain, &self.key) {
                Ok(read) if read.cert == self.certified.cert => {}
                Ok(read) => {
                    tracing::info!(fingerprint = %fingerprint_of(&read.cert[0]), "the certificate was renewed");
                    self.certified = read;
                }
                Err(error) => tracing::warn!(%error, "keeping the certificate that is in use"),
            }
        }
        &self.certified
    }
}

fn read(chain: &Path, key: &Path) -> Result<Arc<CertifiedKey>, TlsError> {
    let bytes = |path: &Path| {
        std::fs::read(path).map_err(|error| TlsError(format!("cannot read {}: {error}", path.display())))
    };
    parse((&bytes(chain)?, &chain.display().to_string()), (&bytes(key)?, &key.display().to_string()))
}

/// Each argument is PEM text, and its name for error messages.
pub(crate) fn parse(chain: (&[u8], &str), key: (&[u8], &str)) -> Result<Arc<CertifiedKey>, TlsError> {
    let explain = |name: &str, wanted: &str, error| match error {
        pem::Error::NoItemsFound => TlsError(format!("{name} holds no {wanted} in PEM form")),
        other => TlsError(format!("{name} is not valid PEM: {other}")),
    };
    let certificates = Result::<Vec<_>, _>::from_iter(CertificateDer::pem_slice_iter(&normalize(chain.0)))
        .and_then(|found| if found.is_empty() { Err(pem::Error::NoItemsFound) } else { Ok(found) })
        .map_err(|error| explain(chain.1, "certificate", error))?;
    let private = PrivateKeyDer::from_pem_slice(&normalize(key.0))
        .map_err(|error| explain(key.1, "unencrypted private key", error))?;
    match CertifiedKey::from_der(certificates, private, &provider()) {
        Ok(certified) => Ok(certified.into()),
        Err(rustls::Error::InconsistentKeys(_)) => {
            Err(TlsError(format!("{} is not the key of {}", key.1, chain.1)))
        }
        Err(error) => Err(TlsError(format!("cannot use {} with {}: {error}", chain.1, key.1))),
    }
}

/// PEM is ASCII, so this undoes a byte order mark, UTF-16, and the indent of a pasted block.
fn normalize(bytes: &[u8]) -> Vec<u8> {
    let ascii = Vec::from_iter(bytes.iter().copied().filter(|byte| (1..0x80).contains(byte)));
    Vec::from_iter(ascii.split(|byte| b"\r\n".contains(byte)).map(<[u8]>::trim_ascii)).join(&b'\n')
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pair() -> [String; 2] {
        let made = rcgen::generate_simple_self_signed(["localhost".to_owned()]).unwrap();
        [made.cert.pem(), made.signing_key.serialize_pem()]
    }

    #[test]
    fn reads_what_windows_saves_and_names_what_is_wrong() {
        let ([chain, key], [_, other_key]) = (pair(), pair());
        let parsed = |chain: &[u8], key: &str| parse((chain, "c.pem"), (key.as_bytes(), "k.pem")).map(drop);
        let windows = format!("\u{feff}{}", chain.replace('\n', "\r\n"));
        assert_eq!(parsed(&Vec::from_iter(windows.encode_utf16().flat_map(u16::to_le_bytes)), &key), Ok(()));
        for (chain, key, cause) in [
            (&key, &key, "c.pem holds no certificate in PEM form"),
            (&chain, &chain, "k.pem holds no unencrypted private key in PEM form"),
            (&chain, &other_key, "k.pem is not the key of c.pem"),
        ] {
            assert_eq!(parsed(chain.as_bytes(), key), Err(TlsError(cause.into())));
        }
    }

    #[test]
    fn a_renewal_is_taken_up_once_both_files_are_written() {
        let (folder, start) = (tempfile::tempdir().unwrap(), SystemTime::now());
        let paths = ["c.pem", "k.pem"].map(|name| folder.path().join(name));
        let write = |index: usize, pair: &[String; 2]| std::fs::write(&paths[index], &pair[index]).unwrap();
        let (old, new) = (pair(), pair());
        (0..2).for_each(|index| write(index, &old));
        let mut files = PemFiles::open(&paths[0], &paths[1], start).unwrap();
        let first = files.current(start).cert.clone();
        write(0, &new);
        assert_eq!(files.current(start + RELOAD_INTERVAL).cert, first);
        write(1, &new);
        assert_ne!(files.current(start + 2 * RELOAD_INTERVAL).cert, first);
    }
}
