//! The frames of the protocol. A datagram is one frame, and the stream is frames with lengths.

use super::batch::Slot;
use super::bytes::{Fields, Put};
use super::{Refusal, WireError};
use crate::protocol::{Limits, MessageError};

/// The newest version that we speak. Additions that an older peer can skip do not raise it.
pub const VERSION: u64 = 1;
/// The capability of sending and receiving datagrams.
pub const DATAGRAMS: u64 = 1;
/// Leaves room in an id of 128 bytes for the relay's number.
const MOST_NAME_BYTES: usize = 64;

const MAGIC: [u8; 4] = *b"MSYN";
/// Holds the largest movement within the default limits, with its batch around it.
const MOST_FRAME_BYTES: usize = 128 * 1024;

const HELLO: u8 = 1;
const WELCOME: u8 = 2;
const JOIN: u8 = 3;
const LEAVE: u8 = 4;
pub(super) const BATCH: u8 = 5;
const CLOSE: u8 = 6;

/// Bytes after a frame's last known field are skipped, and so are frames of unknown kinds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Frame<'a> {
    Hello { version: u64, capabilities: u64, room: &'a str, name: &'a str },
    Welcome { version: u64, capabilities: u64, step: f64, id: &'a str },
    Join { slot: Slot, id: &'a str },
    Leave { slot: Slot },
    Batch(&'a [u8]),
    Close { refusal: Refusal, detail: &'a str },
    Unknown,
}

impl<'a> Frame<'a> {
    pub fn decode(bytes: &'a [u8]) -> Result<Self, WireError> {
        let mut fields = Fields(bytes);
        Ok(match fields.array()? {
            [HELLO] if fields.array() != Ok(MAGIC) => return Err(WireError::NoHello),
            [HELLO] => Self::Hello {
                version: fields.uint()?,
                capabilities: fields.uint()?,
                room: fields.text("room")?,
                name: fields.text("name")?,
            },
            [WELCOME] => Self::Welcome {
                version: fields.uint()?,
                capabilities: fields.uint()?,
                step: f64::from_le_bytes(fields.array()?),
                id: fields.text("id")?,
            },
            [JOIN] => Self::Join { slot: Slot::read(&mut fields)?, id: fields.text("id")? },
            [LEAVE] => Self::Leave { slot: Slot::read(&mut fields)? },
            [BATCH] => Self::Batch(fields.0),
            [CLOSE] => {
                Self::Close { refusal: Refusal::from_code(fields.uint()?), detail: fields.text("detail")? }
            }
            _ => Self::Unknown,
        })
    }

    /// The frame as it goes on the stream.
    pub fn to_stream(self) -> Vec<u8> {
        let mut frame = Vec::new();
        match self {
            Self::Hello { version, capabilities, room, name } => {
                frame.push(HELLO);
                frame.extend(MAGIC);
                frame.put_uint(version);
                frame.put_uint(capabilities);
                frame.put_bytes(room.as_bytes());
                frame.put_bytes(name.as_bytes());
            }
            Self::Welcome { version, capabilities, step, id } => {
                frame.push(WELCOME);
                frame.put_uint(version);
                frame.put_uint(capabilities);
                frame.extend(step.to_le_bytes());
                frame.put_bytes(id.as_bytes());
            }
            Self::Join { slot, id } => {
                frame.push(JOIN);
                slot.write(&mut frame);
                frame.put_bytes(id.as_bytes());
            }
            Self::Leave { slot } => {
                frame.push(LEAVE);
                slot.write(&mut frame);
            }
            Self::Batch(body) => {
                frame.push(BATCH);
                frame.extend(body);
            }
            Self::Close { refusal, detail } => {
                frame.push(CLOSE);
                frame.put_uint(refusal as u64);
                frame.put_bytes(detail.as_bytes());
            }
            Self::Unknown => frame.push(0),
        }
        let mut framed = Vec::with_capacity(frame.len() + 3);
        framed.put_bytes(&frame);
        framed
    }
}

/// Whether a hello may ask for this room under this name.
pub fn check_hello(room: &str, name: &str, limits: &Limits) -> Result<(), MessageError> {
    limits.check_id("game", room)?;
    Limits::default().with_max_id_bytes(MOST_NAME_BYTES).check_id("name", name)?;
    match [("game", room), ("name", name)].into_iter().find(|(_, text)| text.contains(char::is_control)) {
        Some((field, _)) => {
            Err(MessageError::WrongType { field, expected: "text without control characters" })
        }
        None => Ok(()),
    }
}

/// Cuts the stream into frames, however it was cut into pieces.
#[derive(Debug, Default)]
pub struct FrameReader {
    buffer: Vec<u8>,
    read: usize,
}

impl FrameReader {
    pub fn push(&mut self, bytes: &[u8]) {
        self.buffer.drain(..std::mem::take(&mut self.read));
        self.buffer.extend_from_slice(bytes);
    }

    /// `None` until the next frame is whole.
    pub fn next_frame(&mut self) -> Result<Option<Frame<'_>>, WireError> {
        let mut fields = Fields(&self.buffer[self.read..]);
        let length = match fields.uint() {
            Ok(got) if got > MOST_FRAME_BYTES as u64 => {
                return Err(WireError::FrameTooLong { got, limit: MOST_FRAME_BYTES });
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

    const SLOT: Slot = Slot { index: 300, generation: 2 };
    const FRAMES: [Frame; 7] = [
        Frame::Hello { version: 1, capabilities: DATAGRAMS, room: "arena", name: "Åsa" },
        Frame::Welcome { version: 1, capabilities: 0, step: 0.25, id: "Åsa-1" },
        Frame::Join { slot: SLOT, id: "bo-2" },
        Frame::Unknown,
        Frame::Leave { slot: SLOT },
        Frame::Batch(&[1, 2, 3]),
        Frame::Close { refusal: Refusal::Stopping, detail: "bye" },
    ];

    #[test]
    fn frames_read_back_from_pieces_of_any_size() {
        let stream = FRAMES.map(Frame::to_stream).concat();
        for size in 1..=stream.len() {
            let (mut reader, mut wanted) = (FrameReader::default(), FRAMES.into_iter());
            for piece in stream.chunks(size) {
                reader.push(piece);
                while let Some(frame) = reader.next_frame().unwrap() {
                    assert_eq!(Some(frame), wanted.next());
                }
            }
            assert_eq!(wanted.next(), None);
        }
    }

    #[test]
    fn fields_that_a_later_version_adds_are_skipped() {
        for frame in &FRAMES[..5] {
            assert_eq!(Frame::decode(&[&frame.to_stream()[1..], &[9, 9]].concat()).as_ref(), Ok(frame));
        }
    }

    #[test]
    fn a_huge_frame_is_refused_by_its_length_alone() {
        let mut reader = FrameReader::default();
        reader.push(&[0xff, 0xff, 0x7f]);
        assert!(matches!(reader.next_frame(), Err(WireError::FrameTooLong { .. })));
    }
}
