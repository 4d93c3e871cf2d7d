//! Reads a client's hello, and decides who the client is and which room it joins.

use std::net::SocketAddr;

use ring::digest::{SHA256, digest};
use sync_core::wire::internal::{Capabilities, Frame, FrameReader, Hello, Name, VERSION};
use sync_core::wire::{Incoming, Refusal, WireError};

use crate::context::{Context, Rejection};
use crate::hooks::Authority;
use crate::rate_limit::RateLimits;
use crate::{Admission, ClientId, JoinRequest, RelayConfig};

const DEFAULT_ROOM: &str = "lobby";
/// This much of the secret's hash goes into an id. An impostor would have to find a secret that matches it.
const ID_HASH_BYTES: usize = 8;

/// What is known of a connection from its start. It moves into a room with its client.
#[derive(Debug)]
pub(crate) struct Connection {
    pub client: ClientId,
    pub address: Option<SocketAddr>,
    pub reader: FrameReader,
    pub rate_limits: RateLimits,
    /// The largest datagram that its transport carries, as far as the driver knows.
    pub max_datagram_bytes: usize,
    /// See [`Hub::limit_stream`](crate::Hub::limit_stream).
    pub stream_limit: u64,
}

/// Who a client is admitted as.
#[derive(Debug)]
pub(crate) struct Ticket {
    pub id: String,
    pub name: String,
    pub room: String,
    pub authority: Authority,
    /// Those that both sides have.
    pub capabilities: Capabilities,
}

impl Connection {
    pub fn new(client: ClientId, address: Option<SocketAddr>, context: &Context) -> Self {
        let (reader, rate_limits) = (FrameReader::default(), RateLimits::new(context));
        Self { client, address, reader, rate_limits, max_datagram_bytes: usize::MAX, stream_limit: u64::MAX }
    }

    /// Takes in bytes until the hello is whole. Whatever follows the hello stays in the reader.
    pub fn read_hello(&mut self, incoming: Incoming, context: &Context) -> Result<Option<Ticket>, Rejection> {
        let (Incoming::Stream(bytes) | Incoming::Datagram(bytes)) = incoming else { return Ok(None) };
        self.rate_limits.count_bytes(bytes, context)?;
        if let Incoming::Datagram(_) = incoming {
            return Ok(None);
        }
        self.reader.push(bytes);
        match self.reader.next_frame()? {
            None => Ok(None),
            Some(Frame::Hello(hello)) => {
                let limit = hello.max_datagram_bytes.map_or(usize::MAX, |bytes| bytes as usize);
                self.max_datagram_bytes = self.max_datagram_bytes.min(limit);
                admit(hello, self.client, self.address, context).map(Some)
            }
            Some(_) => Err(WireError::NoHello.into()),
        }
    }
}

fn admit(
    hello: Hello,
    client: ClientId,
    address: Option<SocketAddr>,
    context: &Context,
) -> Result<Ticket, Rejection> {
    if hello.version < VERSION {
        return Err(Rejection(
            Refusal::Version,
            format!("it speaks version {VERSION}, not {}", hello.version),
        ));
    }
    let room_name = Name::Room(&context.config.limits);
    room_name.check(hello.room)?;
    Name::Chosen.check(hello.name)?;
    Name::Token.check(hello.token)?;
    let request =
        JoinRequest { room: non_empty(hello.room), name: hello.name, token: non_empty(hello.token), address };
    let Admission { player, room, authority } =
        context.hooks.admit(&request).map_err(|detail| Rejection(Refusal::Denied, detail))?;

    let id = player.unwrap_or_else(|| default_id(client, hello));
    let room = room.unwrap_or_else(|| request.room.unwrap_or(DEFAULT_ROOM).to_owned());
    let checked = Name::Player.check(&id).and(room_name.check(&room));
    checked.map_err(|error| Rejection(Refusal::Denied, error.to_string()))?;
    let has_inputs = hello.capabilities.has(Capabilities::INPUTS) && authority != Authority::Client;
    let capabilities = hello.capabilities.with(Capabilities::INPUTS, has_inputs);
    Ok(Ticket { id, name: hello.name.into(), room, authority, capabilities })
}

pub(crate) fn no_hello() -> Rejection {
    Rejection(Refusal::TooSlow, "no hello came in time".into())
}

pub(crate) fn too_many_rooms(config: &RelayConfig) -> Rejection {
    Rejection(Refusal::Full, format!("it is at its limit of {} rooms", config.max_rooms))
}

fn non_empty(text: &str) -> Option<&str> {
    (!text.is_empty()).then_some(text)
}

/// It depends only on the hello, so it is the same after a restart and on another relay.
fn default_id(client: ClientId, hello: Hello) -> String {
    if hello.secret.is_empty() {
        return format!("{}-{}", hello.name, client.0);
    }
    let hash = digest(&SHA256, hello.secret);
    let digits: String = hash.as_ref()[..ID_HASH_BYTES].iter().map(|byte| format!("{byte:02x}")).collect();
    format!("{}-{digits}", hello.name)
}
