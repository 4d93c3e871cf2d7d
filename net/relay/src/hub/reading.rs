//! A client's bytes, cut into frames and held to its allowance.

use sync_core::LocalTime;
use sync_core::wire::internal::Frame;
use sync_core::wire::{Incoming, Refusal, WireError};

use super::player::Scene;
use super::{ClientId, Fault, Hub, Standing};

impl Hub {
    /// Takes in bytes that came from `client` at `now`.
    pub fn receive(&mut self, client: ClientId, incoming: Incoming, now: LocalTime) {
        if let Err(Fault(refusal, detail)) = self.read(client, incoming, now) {
            self.refuse(client, refusal, &detail, now);
        }
    }

    fn read(&mut self, id: ClientId, incoming: Incoming, now: LocalTime) -> Result<(), Fault> {
        let Some(client) = self.clients.get_mut(&id) else { return Ok(()) };
        let (Incoming::Stream(bytes) | Incoming::Datagram(bytes)) = incoming else { return Ok(()) };
        self.output.counts.bytes_received += bytes.len() as u64;
        // Even an empty piece is work.
        if !client.bytes.spend(bytes.len().max(1), now) {
            return Err(flooding(self.config.max_bytes_per_second, "bytes"));
        }
        if let Incoming::Datagram(_) = incoming {
            return match (&client.standing, Frame::decode(bytes)?) {
                (Standing::Seated(_), batch @ Frame::Batch(_)) => self.read_frame(id, batch, now),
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

    fn read_frame(&mut self, id: ClientId, frame: Frame, now: LocalTime) -> Result<(), Fault> {
        let Some(client) = self.clients.get_mut(&id) else { return Ok(()) };
        let player = match (&mut client.standing, frame) {
            (Standing::Seated(player), _) => player,
            (Standing::Greeting, Frame::Hello(hello)) => return self.admit(id, hello, now),
            (Standing::Greeting, _) => return Err(WireError::NoHello.into()),
        };
        let Some(room) = self.rooms.get_mut(&player.room) else { return Ok(()) };
        let mut count_message = || match client.messages.spend(1, now) {
            true => Ok(()),
            false => Err(flooding(self.config.max_messages_per_second, "messages")),
        };
        let scene =
            &mut Scene { room, config: &self.config, hooks: &mut self.hooks, output: &mut self.output, now };
        if !matches!(frame, Frame::Batch(_)) {
            count_message()?;
        }
        match frame {
            Frame::Batch(batch) => {
                for entry in batch.entries() {
                    count_message()?;
                    player.read_entry(entry?, scene)?;
                }
            }
            Frame::Join { slot, id: name, .. } => player.spawn(slot, name, scene)?,
            Frame::Leave { slot, .. } => player.remove(slot, scene),
            Frame::Message(note) => player.read_note(note, scene)?,
            Frame::Ping { sent } => scene.output.send(id, Frame::Pong { sent, relay_time: now.as_millis() }),
            Frame::Unknown => {}
            _ => return Err(WireError::Invalid { field: "kind" }.into()),
        }
        if scene.room.has_work() {
            self.wake(now);
        }
        Ok(())
    }
}

fn flooding(limit: u32, unit: &str) -> Fault {
    Fault(Refusal::Flooding, format!("over {limit} {unit} a second"))
}
