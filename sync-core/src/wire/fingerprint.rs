//! The identity of a relay's certificate.

use std::fmt;
use std::str::FromStr;

/// The SHA-256 of a certificate in DER form, written as 64 hex digits.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Fingerprint([u8; 32]);

/// Text is not a [`Fingerprint`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a fingerprint is 64 hex digits, as `motionsync serve` prints it")]
#[non_exhaustive]
pub struct FingerprintError;

impl Fingerprint {
    /// From the digest itself.
    pub const fn from_bytes(sha256: [u8; 32]) -> Self {
        Self(sha256)
    }

    /// The digest.
    pub const fn as_bytes(&self) -> &[u8; 32] {
        &self.0
    }
}

/// Takes either letter case, and the colons that OpenSSL prints.
impl FromStr for Fingerprint {
    type Err = FingerprintError;

    fn from_str(text: &str) -> Result<Self, FingerprintError> {
        let mut digits =
            text.trim().chars().filter(|&character| character != ':').map(|digit| digit.to_digit(16));
        let mut bytes = [0; 32];
        for byte in &mut bytes {
            let (high, low) = digits.next().flatten().zip(digits.next().flatten()).ok_or(FingerprintError)?;
            *byte = (high * 16 + low) as u8;
        }
        digits.next().map_or(Ok(Self(bytes)), |_| Err(FingerprintError))
    }
}

impl fmt::Display for Fingerprint {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.iter().try_for_each(|byte| write!(formatter, "{byte:02x}"))
    }
}

impl fmt::Debug for Fingerprint {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "Fingerprint({self})")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_what_it_writes_and_what_openssl_does() {
        let fingerprint = Fingerprint([0x0a; 32]);
        assert_eq!(fingerprint.to_string().parse(), Ok(fingerprint));
        assert_eq!(["0A"; 32].join(":").parse(), Ok(fingerprint));
        for bad in ["0a".repeat(31), "0a".repeat(33), "0g".repeat(32), "é".repeat(32)] {
            assert_eq!(bad.parse::<Fingerprint>(), Err(FingerprintError));
        }
    }
}
