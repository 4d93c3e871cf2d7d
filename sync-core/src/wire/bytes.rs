//! Reads and writes the primitive fields of the wire format.

use super::WireError;
use crate::time::Millis;

/// Whole milliseconds would make the speed between two frames wobble by 3%.
const TICKS_PER_MILLI: f64 = 16.0;

pub(super) fn ticks(millis: Millis) -> i64 {
    (millis * TICKS_PER_MILLI).round() as i64
}

pub(super) fn millis(ticks: f64) -> Millis {
    ticks / TICKS_PER_MILLI
}

pub(super) trait Put {
    /// LEB128.
    fn put_uint(&mut self, value: u64);
    /// Zigzag, then LEB128.
    fn put_int(&mut self, value: i64);
    /// A length, then the bytes.
    fn put_bytes(&mut self, bytes: &[u8]);
}

impl Put for Vec<u8> {
    fn put_uint(&mut self, mut value: u64) {
        while value >= 0x80 {
            self.push(value as u8 | 0x80);
            value >>= 7;
        }
        self.push(value as u8);
    }

    fn put_int(&mut self, value: i64) {
        self.put_uint(((value << 1) ^ (value >> 63)).cast_unsigned());
    }

    fn put_bytes(&mut self, bytes: &[u8]) {
        self.put_uint(bytes.len() as u64);
        self.extend_from_slice(bytes);
    }
}

/// A cursor over the bytes that have not been read yet.
pub(super) struct Fields<'a>(pub &'a [u8]);

impl<'a> Fields<'a> {
    pub fn array<const N: usize>(&mut self) -> Result<[u8; N], WireError> {
        let (array, rest) = self.0.split_first_chunk().ok_or(WireError::Truncated)?;
        self.0 = rest;
        Ok(*array)
    }

    pub fn uint(&mut self) -> Result<u64, WireError> {
        let mut value = 0;
        for shift in (0..64).step_by(7) {
            let [byte] = self.array()?;
            value |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Ok(value);
            }
        }
        Err(WireError::Invalid { field: "integer" })
    }

    pub fn u32(&mut self, field: &'static str) -> Result<u32, WireError> {
        self.uint()?.try_into().map_err(|_| WireError::Invalid { field })
    }

    pub fn int(&mut self) -> Result<i64, WireError> {
        self.uint().map(|zigzag| (zigzag >> 1).cast_signed() ^ -(zigzag & 1).cast_signed())
    }

    pub fn time(&mut self) -> Result<Millis, WireError> {
        self.int().map(|ticks| millis(ticks as f64))
    }

    pub fn f64(&mut self, field: &'static str) -> Result<f64, WireError> {
        Some(f64::from_le_bytes(self.array()?))
            .filter(|got| got.is_finite())
            .ok_or(WireError::Invalid { field })
    }

    pub fn bytes(&mut self) -> Result<&'a [u8], WireError> {
        let length = self.uint()?.try_into().unwrap_or(usize::MAX);
        self.0.split_off(..length).ok_or(WireError::Truncated)
    }

    /// Control characters are refused, since text ends up in logs and terminals.
    pub fn text(&mut self, field: &'static str) -> Result<&'a str, WireError> {
        str::from_utf8(self.bytes()?)
            .ok()
            .filter(|text| !text.contains(char::is_control))
            .ok_or(WireError::Invalid { field })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn integers_read_back_at_their_extremes() {
        for value in [0, 1, -1, 63, -64, 64, i64::MAX, i64::MIN] {
            let mut bytes = Vec::new();
            bytes.put_int(value);
            assert_eq!(Fields(&bytes).int(), Ok(value));
            assert_eq!(Fields(&bytes[..bytes.len() - 1]).int(), Err(WireError::Truncated));
        }
        assert_eq!(Fields(&[0xff; 11]).uint(), Err(WireError::Invalid { field: "integer" }));
    }
}
