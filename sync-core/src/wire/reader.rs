//! Splits the stream into frames.

use super::WireError;
use super::bytes::Fields;
use super::frame::Frame;

/// This holds the largest movement within the default limits, with its batch around it.
const MAX_FRAME_BYTES: usize = 128 * 1024;
/// After a long frame, the buffer shrinks back to about this size.
const MIN_BUFFER_BYTES: usize = 1024;

/// It takes the stream in chunks of any size.
#[derive(Debug, Default)]
pub struct FrameReader {
    buffer: Vec<u8>,
    read: usize,
}

impl FrameReader {
    pub fn push(&mut self, bytes: &[u8]) {
        self.buffer.drain(..std::mem::take(&mut self.read));
        self.buffer.shrink_to(2 * (self.buffer.len() + bytes.len()).max(MIN_BUFFER_BYTES));
        self.buffer.extend_from_slice(bytes);
    }

    /// `None` until the next frame is whole.
    pub fn next_frame(&mut self) -> Result<Option<Frame<'_>>, WireError> {
        let mut fields = Fields(&self.buffer[self.read..]);
        let length = match fields.uint() {
            Ok(got) if got > MAX_FRAME_BYTES as u64 => {
                return Err(WireError::FrameTooLong { got, limit: MAX_FRAME_BYTES });
            }
            Ok(length) => length as usize,
            Err(WireError::Truncated) => return Ok(None),
            Err(error) => return Err(error),
        };
        let Some(frame) = fields.0.split_off(..length) else { return Ok(None) };
        self.read = self.buffer.len() - fields.0.len();
        Frame::decode(frame).map(Some)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_huge_frame_is_refused_by_its_length_alone() {
        let mut reader = FrameReader::default();
        reader.push(&[0xff, 0xff, 0x7f]);
        assert!(matches!(reader.next_frame(), Err(WireError::FrameTooLong { .. })));
    }
}
