//! Splits a client's bytes into frames, applies the rate limits, and acts on each frame.

use sync_core::MessageError;
use sync_core::wire::internal::{Capabilities, Frame, MAX_INPUT_BYTES, MessageFrame, entity_id};
use sync_core::wire::{Incoming, PropertyChanges, WireError};

use super::Room;
use crate::context::{Context, Rejection};
use crate::{ClientId, HubEvent};

impl Room {
    pub fn receive(&mut self, client: ClientId, incoming: Incoming, context: &mut Context) {
        if let Err(rejection) = self.read(client, incoming, context) {
            self.refuse(client, &rejection, context);
        }
    }

    fn read(&mut self, client: ClientId, incoming: Incoming, context: &mut Context) -> Result<(), Rejection> {
        let Some(player) = self.players.get_mut(&client) else { return Ok(()) };
        let (Incoming::Stream(bytes) | Incoming::Datagram(bytes)) = incoming else { return Ok(()) };
        player.connection.rate_limits.count_bytes(bytes, context)?;
        if let Incoming::Datagram(_) = incoming {
            return match Frame::decode(bytes)? {
                frame @ (Frame::Batch(_) | Frame::Input(_)) => self.read_frame(client, frame, context),
                _ => Ok(()),
            };
        }
        player.connection.reader.push(bytes);
        self.read_stream(client, context)
    }

    /// Reads the whole frames that have arrived.
    pub(super) fn read_stream(&mut self, client: ClientId, context: &mut Context) -> Result<(), Rejection> {
        let Some(player) = self.players.get_mut(&client) else { return Ok(()) };
        let mut reader = std::mem::take(&mut player.connection.reader);
        while let Some(frame) = reader.next_frame()? {
            self.read_frame(client, frame, context)?;
        }
        self.players.entry(client).and_modify(|player| player.connection.reader = reader);
        Ok(())
    }

    fn read_frame(&mut self, client: ClientId, frame: Frame, context: &mut Context) -> Result<(), Rejection> {
        let (Some(player), scene) = (self.players.get_mut(&client), &mut self.scene) else { return Ok(()) };
        if !matches!(frame, Frame::Batch(_)) {
            player.connection.rate_limits.count_message(context)?;
        }
        match frame {
            Frame::Batch(batch) => {
                for entry in batch.entries() {
                    player.connection.rate_limits.count_message(context)?;
                    player.read_entry(entry?, scene, context)?;
                }
            }
            Frame::Join { slot, id: name, .. } => player.spawn(slot, name, scene, context)?,
            Frame::Leave { slot, .. } => player.remove(slot, scene, context),
            Frame::Message(message) => {
                check_size(message.data, context.config.max_game_message_bytes as usize)?;
                // Nobody draws an entity that has not moved yet or is gone, so its message comes from its player.
                let id =
                    Some(entity_id(&player.id, message.from)).filter(|id| scene.entities.find(id).is_some());
                let from = &id.unwrap_or_else(|| player.id.clone());
                let t = message.t.map(|t| player.clock.to_relay_time(t).unwrap_or(context.t()));
                self.submit(client, Frame::Message(MessageFrame { from, t, ..message }), context)?;
            }
            Frame::Properties { id: name, changes } => {
                _ = PropertyChanges::decode(changes)?;
                let id = name.map(|name| entity_id(&player.id, name));
                self.submit(client, Frame::Properties { id: id.as_deref(), changes }, context)?;
            }
            Frame::Input(data) => {
                check_size(data, MAX_INPUT_BYTES)?;
                if scene.entities.members.get(player.member).capabilities.has(Capabilities::INPUTS) {
                    let (id, room) = (player.id.clone(), scene.name.clone());
                    context.report(HubEvent::Input { id, room, data: data.into(), t: context.t() });
                }
            }
            Frame::Ping { sent } => {
                scene.send_now(
                    player.member,
                    Frame::Pong { sent, relay_time: context.now.as_millis() },
                    context,
                );
            }
            Frame::Unknown => {}
            _ => return Err(WireError::Invalid { field: "kind" }.into()),
        }
        Ok(())
    }
}

pub(super) fn check_size(data: &[u8], limit: usize) -> Result<(), MessageError> {
    if data.len() <= limit { Ok(()) } else { Err(MessageError::TooManyBytes { got: data.len(), limit }) }
}
