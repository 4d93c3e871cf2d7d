//! The frames of the protocol. A datagram is one frame, and the stream is frames with lengths.

use super::batch::{Batch, Slot};
use super::bytes::{Fields, Put, ticks};
use super::handshake::{Hello, Welcome};
use super::{Departure, Refusal, WireError};
use crate::anchor::Vec2;
use crate::time::{DataTime, Millis};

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
const ROSTER_ADD: u8 = 11;
const ROSTER_REMOVE: u8 = 12;
const HOST: u8 = 13;
const PROPERTIES: u8 = 14;
const PROPERTIES_REFUSED: u8 = 15;
const INPUT: u8 = 16;
const STATE: u8 = 17;
const HELD: u8 = 18;
const RELAYS: u8 = 19;
const REDIRECT: u8 = 20;

/// With this much, an input or a state fits the smallest datagram that a browser has.
pub const MAX_INPUT_BYTES: usize = 1000;

const IS_SERVERS: u64 = 1;
const HAS_NAME: u64 = 1 << 1;
const OF_ROOM: u64 = 1;
const OUT_OF_VIEW: u64 = 1;
const HAS_POSITION: u64 = 1;
const HAS_T: u64 = 1;
const TO_SERVER: u64 = 1 << 1;
const TO_PLAYER: u64 = 1 << 2;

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
        /// Present if it is a player.
        name: Option<&'a str>,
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
    RosterAdd {
        id: &'a str,
        name: &'a str,
    },
    /// A player or another entity is gone, with its properties.
    RosterRemove {
        id: &'a str,
    },
    Host {
        id: &'a str,
    },
    /// `id` is `None` for the room. From a client it is an entity's name. The changes are still encoded.
    Properties {
        id: Option<&'a str>,
        changes: &'a [u8],
    },
    PropertiesRefused {
        id: Option<&'a str>,
        detail: &'a str,
    },
    Input(&'a [u8]),
    State(&'a [u8]),
    /// The relay is holding back this many bytes of the client's messages.
    Held {
        bytes: u64,
    },
    /// The encoded addresses of other relays in the cluster.
    Relays(&'a [u8]),
    /// The encoded address of the relay that has the room.
    Redirect(&'a [u8]),
    Unknown,
}

impl<'a> Frame<'a> {
    pub fn decode(bytes: &'a [u8]) -> Result<Self, WireError> {
        let fields = &mut Fields(bytes);
        Ok(match fields.array()? {
            [HELLO] => Self::Hello(Hello::read(fields)?),
            [WELCOME] => Self::Welcome(Welcome::read(fields)?),
            [JOIN] => {
                let (slot, id, flags) = (Slot::read(fields)?, fields.text("id")?, fields.uint()?);
                let name = (flags & HAS_NAME != 0).then(|| fields.text("name")).transpose()?;
                Self::Join { slot, id, is_servers: flags & IS_SERVERS != 0, name }
            }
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
            [ROSTER_ADD] => Self::RosterAdd { id: fields.text("id")?, name: fields.text("name")? },
            [ROSTER_REMOVE] => Self::RosterRemove { id: fields.text("id")? },
            [HOST] => Self::Host { id: fields.text("id")? },
            [PROPERTIES] => Self::Properties { id: read_owner(fields)?, changes: fields.bytes()? },
            [PROPERTIES_REFUSED] => {
                Self::PropertiesRefused { id: read_owner(fields)?, detail: fields.text("detail")? }
            }
            [INPUT] => Self::Input(fields.bytes()?),
            [STATE] => Self::State(fields.bytes()?),
            [HELD] => Self::Held { bytes: fields.uint()? },
            [RELAYS] => Self::Relays(fields.bytes()?),
            [REDIRECT] => Self::Redirect(fields.bytes()?),
            _ => Self::Unknown,
        })
    }

    /// The frame as it goes in a datagram.
    pub fn encode(self) -> Vec<u8> {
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

    fn kind(self) -> u8 {
        match self {
            Self::Hello(_) => HELLO,
            Self::Welcome(_) => WELCOME,
            Self::Join { .. } => JOIN,
            Self::Leave { .. } => LEAVE,
            Self::Batch(_) => BATCH,
            Self::Close { .. } => CLOSE,
            Self::Ping { .. } => PING,
            Self::Pong { .. } => PONG,
            Self::Message(_) => MESSAGE,
            Self::MoveRefused { .. } => MOVE_REFUSED,
            Self::RosterAdd { .. } => ROSTER_ADD,
            Self::RosterRemove { .. } => ROSTER_REMOVE,
            Self::Host { .. } => HOST,
            Self::Properties { .. } => PROPERTIES,
            Self::PropertiesRefused { .. } => PROPERTIES_REFUSED,
            Self::Input(_) => INPUT,
            Self::State(_) => STATE,
            Self::Held { .. } => HELD,
            Self::Relays(_) => RELAYS,
            Self::Redirect(_) => REDIRECT,
            Self::Unknown => 0,
        }
    }

    fn write(self, frame: &mut Vec<u8>) {
        frame.push(self.kind());
        match self {
            Self::Hello(hello) => hello.write(frame),
            Self::Welcome(welcome) => welcome.write(frame),
            Self::Join { slot, id, is_servers, name } => {
                slot.write(frame);
                frame.put_bytes(id.as_bytes());
                frame.put_uint(if is_servers { IS_SERVERS } else { 0 } | name.map_or(0, |_| HAS_NAME));
                name.iter().for_each(|name| frame.put_bytes(name.as_bytes()));
            }
            Self::Leave { slot, departure } => {
                slot.write(frame);
                frame.put_uint(if departure == Departure::OutOfView { OUT_OF_VIEW } else { 0 });
            }
            Self::Batch(Batch { number, body }) => {
                frame.reserve_exact(1 + body.len());
                frame.push(number);
                frame.extend(body);
            }
            Self::Close { refusal, detail } => {
                frame.put_uint(refusal as u64);
                frame.put_bytes(detail.as_bytes());
            }
            Self::Ping { sent } => frame.put_int(ticks(sent)),
            Self::Pong { sent, relay_time } => {
                frame.put_int(ticks(sent));
                frame.put_int(ticks(relay_time));
            }
            Self::Message(message) => message.write(frame),
            Self::MoveRefused { id, position } => {
                frame.put_bytes(id.as_bytes());
                frame.put_uint(position.map_or(0, |_| HAS_POSITION));
                frame.extend(position.iter().flat_map(|at| [at.x, at.y]).flat_map(f64::to_le_bytes));
            }
            Self::RosterAdd { id, name } => {
                [id, name].iter().for_each(|text| frame.put_bytes(text.as_bytes()))
            }
            Self::RosterRemove { id } | Self::Host { id } => frame.put_bytes(id.as_bytes()),
            Self::Properties { id, changes } => {
                write_owner(frame, id);
                frame.put_bytes(changes);
            }
            Self::PropertiesRefused { id, detail } => {
                write_owner(frame, id);
                frame.put_bytes(detail.as_bytes());
            }
            Self::Input(bytes) | Self::State(bytes) | Self::Relays(bytes) | Self::Redirect(bytes) => {
                frame.put_bytes(bytes)
            }
            Self::Held { bytes } => frame.put_uint(bytes),
            Self::Unknown => {}
        }
    }
}

fn read_owner<'a>(fields: &mut Fields<'a>) -> Result<Option<&'a str>, WireError> {
    let (flags, id) = (fields.uint()?, fields.text("id")?);
    Ok((flags & OF_ROOM == 0).then_some(id))
}

fn write_owner(frame: &mut Vec<u8>, id: Option<&str>) {
    frame.put_uint(id.map_or(OF_ROOM, |_| 0));
    frame.put_bytes(id.unwrap_or_default().as_bytes());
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
    use super::super::handshake::Capabilities;
    use super::super::reader::FrameReader;
    use super::*;

    const SLOT: Slot = Slot { index: 300, generation: 2 };
    const FRAMES: [Frame; 25] = [
        Frame::Batch(Batch { number: 9, body: &[1, 2, 3] }),
        Frame::Hello(Hello {
            version: 1,
            capabilities: Capabilities::DATAGRAMS,
            max_datagram_bytes: Some(1024),
            room: "arena",
            name: "Åsa",
            secret: &[0; 16],
            token: "a.b",
        }),
        Frame::Welcome(Welcome {
            version: 1,
            capabilities: Capabilities::ROSTER,
            step: 0.25,
            id: "Åsa-1",
            room: "arena",
            view_radius: Some(400.0),
            max_entities: 16,
            max_message_bytes: 4096,
            max_rates: Some((630, 65_536)),
        }),
        Frame::Join { slot: SLOT, id: "bo-2", is_servers: true, name: None },
        Frame::Join { slot: SLOT, id: "bo-2", is_servers: false, name: Some("bo") },
        Frame::RosterAdd { id: "bo-2", name: "bo" },
        Frame::RosterRemove { id: "bo-2" },
        Frame::Host { id: "bo-2" },
        Frame::Properties { id: None, changes: b"ab" },
        Frame::Properties { id: Some(""), changes: b"" },
        Frame::PropertiesRefused { id: Some("bo-2"), detail: "no" },
        Frame::Input(b"i"),
        Frame::State(b"s"),
        Frame::Held { bytes: 9000 },
        Frame::Relays(b"r"),
        Frame::Redirect(b"r"),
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
