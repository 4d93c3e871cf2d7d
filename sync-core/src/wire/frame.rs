//! The frames of the protocol. A datagram is one frame, and the stream is frames with lengths.

use super::batch::{Batch, Slot};
use super::bytes::{Fields, Put, ticks};
use super::{Departure, Refusal, WireError};
use crate::anchor::Vec2;
use crate::time::{DataTime, Millis};

/// The newest version that we speak. Additions that an older peer can skip do not raise it.
pub const VERSION: u64 = 1;

const MAGIC: [u8; 4] = *b"MSYN";

const HELLO: u8 = 1;
const WELCOME: u8 = 2;
const JOIN: u8 = 3;
const LEAVE: u8 = 4;
const BATCH: u8 = 5;
const CLOSE: u8 = 6;
const PING: u8 = 7;
const PONG: u8 = 8;
const MESSAGE: u8 = 9;
const MOVE_REFUSED: u8 = 10;

const DATAGRAMS: u64 = 1;
const HAS_DATAGRAM_SIZE: u64 = 1 << 1;
const IS_SERVERS: u64 = 1;
const OUT_OF_VIEW: u64 = 1;
const HAS_POSITION: u64 = 1;
const HAS_T: u64 = 1;
const TO_SERVER: u64 = 1 << 1;
const TO_PLAYER: u64 = 1 << 2;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hello<'a> {
    pub version: u64,
    pub has_datagrams: bool,
    /// Present if the client's transport cannot carry a datagram of the usual size.
    pub max_datagram_bytes: Option<u32>,
    /// If it is empty, the relay chooses.
    pub room: &'a str,
    pub name: &'a str,
    pub secret: &'a [u8],
    pub token: &'a str,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Welcome<'a> {
    pub version: u64,
    pub has_datagrams: bool,
    pub step: f64,
    pub id: &'a str,
    pub room: &'a str,
    pub view_radius: Option<f64>,
    pub max_entities: u32,
    pub max_message_bytes: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Recipient<'a> {
    Room,
    Server,
    Player(&'a str),
}

/// A game message as it travels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MessageFrame<'a> {
    /// From a client it is an entity's name, and from the relay an id. Empty means the sender itself.
    pub from: &'a str,
    pub to: Recipient<'a>,
    pub t: Option<DataTime>,
    pub data: &'a [u8],
}

/// Bytes after a frame's last known field are skipped, and so are frames of unknown kinds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Frame<'a> {
    Hello(Hello<'a>),
    Welcome(Welcome<'a>),
    /// From a client, `id` is the name of one of the client's entities.
    Join {
        slot: Slot,
        id: &'a str,
        is_servers: bool,
    },
    Leave {
        slot: Slot,
        departure: Departure,
    },
    Batch(Batch<'a>),
    Close {
        refusal: Refusal,
        detail: &'a str,
    },
    Ping {
        sent: Millis,
    },
    Pong {
        sent: Millis,
        relay_time: Millis,
    },
    Message(MessageFrame<'a>),
    /// A move was refused, and `position` is the entity's last accepted one.
    MoveRefused {
        id: &'a str,
        position: Option<Vec2>,
    },
    Unknown,
}

impl<'a> Frame<'a> {
    pub fn decode(bytes: &'a [u8]) -> Result<Self, WireError> {
        let fields = &mut Fields(bytes);
        Ok(match fields.array()? {
            [HELLO] => Self::Hello(Hello::read(fields)?),
            [WELCOME] => Self::Welcome(Welcome::read(fields)?),
            [JOIN] => Self::Join {
                slot: Slot::read(fields)?,
                id: fields.text("id")?,
                is_servers: fields.uint()? & IS_SERVERS != 0,
            },
            [LEAVE] => Self::Leave {
                slot: Slot::read(fields)?,
                departure: if fields.uint()? == OUT_OF_VIEW { Departure::OutOfView } else { Departure::Gone },
            },
            [BATCH] => Self::Batch(Batch { number: fields.array::<1>()?[0], body: fields.0 }),
            [CLOSE] => {
                Self::Close { refusal: Refusal::from_code(fields.uint()?), detail: fields.text("detail")? }
            }
            [PING] => Self::Ping { sent: fields.time()? },
            [PONG] => Self::Pong { sent: fields.time()?, relay_time: fields.time()? },
            [MESSAGE] => Self::Message(MessageFrame::read(fields)?),
            [MOVE_REFUSED] => Self::MoveRefused {
                id: fields.text("id")?,
                position: match fields.uint()? & HAS_POSITION {
                    0 => None,
                    _ => Some(Vec2::new(fields.f64("x")?, fields.f64("y")?)),
                },
            },
            _ => Self::Unknown,
        })
    }

    /// The frame as it goes in a datagram.
    pub(super) fn encode(self) -> Vec<u8> {
        let mut frame = Vec::new();
        self.write(&mut frame);
        frame
    }

    /// The frame as it goes on the stream, after its length.
    pub fn to_stream(self) -> Vec<u8> {
        let frame = self.encode();
        let mut framed = Vec::with_capacity(frame.len() + 3);
        framed.put_bytes(&frame);
        framed
    }

    fn write(self, frame: &mut Vec<u8>) {
        match self {
            Self::Hello(hello) => hello.write(frame),
            Self::Welcome(welcome) => welcome.write(frame),
            Self::Join { slot, id, is_servers } => {
                frame.push(JOIN);
                slot.write(frame);
                frame.put_bytes(id.as_bytes());
                frame.put_uint(if is_servers { IS_SERVERS } else { 0 });
            }
            Self::Leave { slot, departure } => {
                frame.push(LEAVE);
                slot.write(frame);
                frame.put_uint(if departure == Departure::OutOfView { OUT_OF_VIEW } else { 0 });
            }
            Self::Batch(Batch { number, body }) => {
                frame.reserve_exact(2 + body.len());
                frame.extend([BATCH, number]);
                frame.extend(body);
            }
            Self::Close { refusal, detail } => {
                frame.push(CLOSE);
                frame.put_uint(refusal as u64);
                frame.put_bytes(detail.as_bytes());
            }
            Self::Ping { sent } => {
                frame.push(PING);
                frame.put_int(ticks(sent));
            }
            Self::Pong { sent, relay_time } => {
                frame.push(PONG);
                frame.put_int(ticks(sent));
                frame.put_int(ticks(relay_time));
            }
            Self::Message(message) => message.write(frame),
            Self::MoveRefused { id, position } => {
                frame.push(MOVE_REFUSED);
                frame.put_bytes(id.as_bytes());
                frame.put_uint(position.map_or(0, |_| HAS_POSITION));
                frame.extend(position.iter().flat_map(|at| [at.x, at.y]).flat_map(f64::to_le_bytes));
            }
            Self::Unknown => frame.push(0),
        }
    }
}

impl<'a> Hello<'a> {
    fn read(fields: &mut Fields<'a>) -> Result<Self, WireError> {
        if fields.array() != Ok(MAGIC) {
            return Err(WireError::NoHello);
        }
        let (version, capabilities) = (fields.uint()?, fields.uint()?);
        Ok(Self {
            version,
            has_datagrams: capabilities & DATAGRAMS != 0,
            room: fields.text("room")?,
            name: fields.text("name")?,
            secret: fields.bytes()?,
            token: fields.text("token")?,
            max_datagram_bytes: fields.u32("size").ok().filter(|_| capabilities & HAS_DATAGRAM_SIZE != 0),
        })
    }

    fn write(self, frame: &mut Vec<u8>) {
        frame.push(HELLO);
        frame.extend(MAGIC);
        frame.put_uint(self.version);
        let datagrams = if self.has_datagrams { DATAGRAMS } else { 0 };
        frame.put_uint(datagrams | self.max_datagram_bytes.map_or(0, |_| HAS_DATAGRAM_SIZE));
        for field in [self.room.as_bytes(), self.name.as_bytes(), self.secret, self.token.as_bytes()] {
            frame.put_bytes(field);
        }
        if let Some(bytes) = self.max_datagram_bytes {
            frame.put_uint(bytes.into());
        }
    }
}

impl<'a> Welcome<'a> {
    fn read(fields: &mut Fields<'a>) -> Result<Self, WireError> {
        Ok(Self {
            version: fields.uint()?,
            has_datagrams: fields.uint()? & DATAGRAMS != 0,
            step: fields.f64("step")?,
            id: fields.text("id")?,
            room: fields.text("room")?,
            view_radius: Some(fields.f64("view radius")?).filter(|&radius| radius > 0.0),
            max_entities: fields.u32("limit on entities")?,
            max_message_bytes: fields.u32("limit on messages")?,
        })
    }

    fn write(self, frame: &mut Vec<u8>) {
        frame.push(WELCOME);
        frame.put_uint(self.version);
        frame.put_uint(if self.has_datagrams { DATAGRAMS } else { 0 });
        frame.extend(self.step.to_le_bytes());
        frame.put_bytes(self.id.as_bytes());
        frame.put_bytes(self.room.as_bytes());
        frame.extend(self.view_radius.unwrap_or(0.0).to_le_bytes());
        frame.put_uint(self.max_entities.into());
        frame.put_uint(self.max_message_bytes.into());
    }
}

impl<'a> MessageFrame<'a> {
    fn read(fields: &mut Fields<'a>) -> Result<Self, WireError> {
        let flags = fields.uint()?;
        let from = fields.text("sender")?;
        let to = match flags & (TO_SERVER | TO_PLAYER) {
            0 => Recipient::Room,
            TO_SERVER => Recipient::Server,
            TO_PLAYER => Recipient::Player(fields.text("receiver")?),
            _ => return Err(WireError::Invalid { field: "receiver" }),
        };
        let t = (flags & HAS_T != 0).then(|| fields.time().map(DataTime::from_millis)).transpose()?;
        Ok(Self { from, to, t, data: fields.bytes()? })
    }

    fn write(self, frame: &mut Vec<u8>) {
        let recipient = match self.to {
            Recipient::Room => 0,
            Recipient::Server => TO_SERVER,
            Recipient::Player(_) => TO_PLAYER,
        };
        frame.push(MESSAGE);
        frame.put_uint(recipient | self.t.map_or(0, |_| HAS_T));
        frame.put_bytes(self.from.as_bytes());
        if let Recipient::Player(id) = self.to {
            frame.put_bytes(id.as_bytes());
        }
        if let Some(t) = self.t {
            frame.put_int(ticks(t.as_millis()));
        }
        frame.put_bytes(self.data);
    }
}

#[cfg(test)]
mod tests {
    use super::super::reader::FrameReader;
    use super::*;

    const SLOT: Slot = Slot { index: 300, generation: 2 };
    const FRAMES: [Frame; 13] = [
        Frame::Batch(Batch { number: 9, body: &[1, 2, 3] }),
        Frame::Hello(Hello {
            version: 1,
            has_datagrams: true,
            max_datagram_bytes: Some(1024),
            room: "arena",
            name: "Åsa",
            secret: &[0; 16],
            token: "a.b",
        }),
        Frame::Welcome(Welcome {
            version: 1,
            has_datagrams: false,
            step: 0.25,
            id: "Åsa-1",
            room: "arena",
            view_radius: Some(400.0),
            max_entities: 16,
            max_message_bytes: 4096,
        }),
        Frame::Join { slot: SLOT, id: "bo-2", is_servers: true },
        Frame::Unknown,
        Frame::Leave { slot: SLOT, departure: Departure::OutOfView },
        Frame::Close { refusal: Refusal::Stopping, detail: "bye" },
        Frame::Ping { sent: -2.5 },
        Frame::Pong { sent: -2.5, relay_time: 1e9 },
        Frame::Message(MessageFrame { from: "", to: Recipient::Server, t: None, data: b"" }),
        Frame::Message(MessageFrame {
            from: "pet",
            to: Recipient::Player("bo"),
            t: Some(DataTime::from_millis(7.0)),
            data: b"\0",
        }),
        Frame::MoveRefused { id: "bo-2", position: None },
        Frame::MoveRefused { id: "bo-2", position: Some(Vec2::new(1.0, 2.0)) },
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
        for frame in &FRAMES[1..] {
            assert_eq!(Frame::decode(&[&frame.to_stream()[1..], &[9, 9]].concat()).as_ref(), Ok(frame));
        }
    }
}
