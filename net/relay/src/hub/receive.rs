//! Splits a client's bytes into frames, and applies the rate limits.

use sync_core::LocalTime;
use sync_core::wire::internal::Frame;
use sync_core::wire::{Incoming, Refusal, WireError};

use super::player::Context;
use super::{ClientId, ClientState, Hub, Rejection};

impl Hub {
    /// Takes in bytes that came from `client` at `now`.
    pub fn receive(&mut self, client: ClientId, incoming: Incoming, now: LocalTime) {
        if let Err(Rejection(refusal, detail)) = self.read(client, incoming, now) {
            self.refuse(client, refusal, &detail, now);
        }
    }

    fn read(&mut self, id: ClientId, incoming: Incoming, now: LocalTime) -> Result<(), Rejection> {
        let Some(client) = self.clients.get_mut(&id) else { return Ok(()) };
        let (Incoming::Stream(bytes) | Incoming::Datagram(bytes)) = incoming else { return Ok(()) };
        self.output.counts.bytes_received += bytes.len() as u64;
        // An empty chunk costs time too, so it counts as a byte.
        if !client.bytes.spend(bytes.len().max(1), now) {
            return Err(flooding(self.config.max_bytes_per_second, "bytes"));
        }
        if let Incoming::Datagram(_) = incoming {
            return match (&client.state, Frame::decode(bytes)?) {
                (ClientState::InRoom(_), batch @ Frame::Batch(_)) => self.read_frame(id, batch, now),
                _ => Ok(()),
            };
        }
        let mut reader = std::mem::take(&mut client.reader);
        reader.push(bytes);
        while let Some(frame) = reader.next_frame()? {
            self.read_frame(id, frame, now)?;
        }
        self.clients.entry(id).and_modify(|client| client.reader = reader);
        Ok(())
    }

    fn read_frame(&mut self, id: ClientId, frame: Frame, now: LocalTime) -> Result<(), Rejection> {
        let Some(client) = self.clients.get_mut(&id) else { return Ok(()) };
        let player = match (&mut client.state, frame) {
            (ClientState::InRoom(player), _) => player,
            (ClientState::Handshaking, Frame::Hello(hello)) => return self.admit(id, hello, now),
            (ClientState::Handshaking, _) => return Err(WireError::NoHello.into()),
        };
        let Some(room) = self.rooms.get_mut(&player.room) else { return Ok(()) };
        let mut count_message = || match client.messages.spend(1, now) {
            true => Ok(()),
            false => Err(flooding(self.config.max_messages_per_second, "messages")),
        };
        let context = &mut Context {
            room,
            config: &self.config,
            hooks: &mut self.hooks,
            output: &mut self.output,
            now,
        };
        if !matches!(frame, Frame::Batch(_)) {
            count_message()?;
        }
        match frame {
            Frame::Batch(batch) => {
                for entry in batch.entries() {
                    count_message()?;
                    player.read_entry(entry?, context)?;
                }
            }
            Frame::Join { slot, id: name, .. } => player.spawn(slot, name, context)?,
            Frame::Leave { slot, .. } => player.remove(slot, context),
            Frame::Message(message) => player.read_message(message, context)?,
            Frame::Ping { sent } => {
                context.output.send(id, Frame::Pong { sent, relay_time: now.as_millis() })
            }
            Frame::Unknown => {}
            _ => return Err(WireError::Invalid { field: "kind" }.into()),
        }
        self.scheduler.update(&player.room, context.room, now);
        Ok(())
    }
}

fn flooding(limit: u32, unit: &str) -> Rejection {
    Rejection(Refusal::Flooding, format!("over {limit} {unit} a second"))
}
