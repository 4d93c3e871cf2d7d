//! The hello and the welcome, in which a client and a relay agree on what they both understand.

use super::WireError;
use super::bytes::{Fields, Put};

/// The newest version that we speak. Additions that an older peer can skip do not raise it.
pub const VERSION: u64 = 1;

const MAGIC: [u8; 4] = *b"MSYN";
/// This flag shares a field with the capabilities, and says that the hello ends with a size.
const HAS_DATAGRAM_SIZE: u64 = 1 << 1;

/// A set of the protocol's optional parts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Capabilities(u64);

impl Capabilities {
    pub const DATAGRAMS: Self = Self(1);
    /// The list of players, the host and properties.
    pub const ROSTER: Self = Self(1 << 2);
    /// The client can dial another relay.
    pub const REDIRECTS: Self = Self(1 << 3);
    /// Inputs and states, for a player whom the server moves.
    pub const INPUTS: Self = Self(1 << 4);

    pub fn has(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    #[must_use]
    pub fn with(self, other: Self, is_included: bool) -> Self {
        Self(if is_included { self.0 | other.0 } else { self.0 & !other.0 })
    }

    /// Unknown bits are dropped, so that a relay never confirms what it does not understand.
    fn from_bits(bits: u64) -> Self {
        Self(bits & (Self::DATAGRAMS.0 | Self::ROSTER.0 | Self::REDIRECTS.0 | Self::INPUTS.0))
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hello<'a> {
    pub version: u64,
    pub capabilities: Capabilities,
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
    pub capabilities: Capabilities,
    pub step: f64,
    pub id: &'a str,
    pub room: &'a str,
    pub view_radius: Option<f64>,
    pub max_entities: u32,
    pub max_message_bytes: u32,
    /// Messages and bytes a second. A relay of version 0.1.0 does not state them.
    pub max_rates: Option<(u32, u32)>,
}

impl<'a> Hello<'a> {
    pub(super) fn read(fields: &mut Fields<'a>) -> Result<Self, WireError> {
        if fields.array() != Ok(MAGIC) {
            return Err(WireError::NoHello);
        }
        let (version, bits) = (fields.uint()?, fields.uint()?);
        Ok(Self {
            version,
            capabilities: Capabilities::from_bits(bits),
            room: fields.text("room")?,
            name: fields.text("name")?,
            secret: fields.bytes()?,
            token: fields.text("token")?,
            max_datagram_bytes: fields.u32("size").ok().filter(|_| bits & HAS_DATAGRAM_SIZE != 0),
        })
    }

    pub(super) fn write(self, frame: &mut Vec<u8>) {
        frame.extend(MAGIC);
        frame.put_uint(self.version);
        frame.put_uint(self.capabilities.0 | self.max_datagram_bytes.map_or(0, |_| HAS_DATAGRAM_SIZE));
        for field in [self.room.as_bytes(), self.name.as_bytes(), self.secret, self.token.as_bytes()] {
            frame.put_bytes(field);
        }
        if let Some(bytes) = self.max_datagram_bytes {
            frame.put_uint(bytes.into());
        }
    }
}

impl<'a> Welcome<'a> {
    pub(super) fn read(fields: &mut Fields<'a>) -> Result<Self, WireError> {
        Ok(Self {
            version: fields.uint()?,
            capabilities: Capabilities::from_bits(fields.uint()?),
            step: fields.f64("step")?,
            id: fields.text("id")?,
            room: fields.text("room")?,
            view_radius: Some(fields.f64("view radius")?).filter(|&radius| radius > 0.0),
            max_entities: fields.u32("limit on entities")?,
            max_message_bytes: fields.u32("limit on messages")?,
            max_rates: fields.u32("rate").ok().zip(fields.u32("rate").ok()),
        })
    }

    pub(super) fn write(self, frame: &mut Vec<u8>) {
        frame.put_uint(self.version);
        frame.put_uint(self.capabilities.0);
        frame.extend(self.step.to_le_bytes());
        frame.put_bytes(self.id.as_bytes());
        frame.put_bytes(self.room.as_bytes());
        frame.extend(self.view_radius.unwrap_or(0.0).to_le_bytes());
        frame.put_uint(self.max_entities.into());
        frame.put_uint(self.max_message_bytes.into());
        if let Some((messages, bytes)) = self.max_rates {
            frame.put_uint(messages.into());
            frame.put_uint(bytes.into());
        }
    }
}
