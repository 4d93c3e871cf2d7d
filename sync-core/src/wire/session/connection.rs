//! One established connection, which turns the relay's frames into events.

use std::collections::VecDeque;

use super::pinger::Pinger;
use super::slots::{Entity, Owner, SlotTable};
use crate::protocol::{Limits, Message};
use crate::time::LocalTime;
use crate::wire::batch::{Batch, Entry, Slot};
use crate::wire::batch_writer::BatchWriter;
use crate::wire::frame::{Frame, MessageFrame};
use crate::wire::handshake::{Capabilities, VERSION, Welcome};
use crate::wire::movement::Packed;
use crate::wire::names::player_of;
use crate::wire::{ConnectionStats, Departure, Event, Roster, WireError};

/// What sending to the relay needs.
#[derive(Debug)]
pub(super) struct Uplink {
    pub step: f64,
    pub writer: BatchWriter,
}

#[derive(Debug)]
pub(super) struct Connection {
    id: String,
    room: String,
    limits: Limits,
    slots: SlotTable,
    view_radius: Option<f64>,
    max_rates: Option<(u32, u32)>,
    held_bytes: u64,
    pub capabilities: Capabilities,
    pub uplink: Uplink,
    pub pinger: Pinger,
}

type Events = VecDeque<Event>;

impl Connection {
    /// `slots` holds the entries that overtook the welcome.
    pub fn open(
        welcome: Welcome,
        writer: BatchWriter,
        slots: SlotTable,
        limits: Limits,
        now: LocalTime,
    ) -> Result<Self, WireError> {
        let Welcome { version, step, id, room, view_radius, max_rates, capabilities, .. } = welcome;
        if version != VERSION || !Packed::STEP_RANGE.contains(&step) {
            return Err(WireError::Invalid { field: if version == VERSION { "step" } else { "version" } });
        }
        limits.check_id("room", room)?;
        Ok(Self {
            id: id.into(),
            room: room.into(),
            limits,
            slots,
            view_radius,
            max_rates,
            held_bytes: 0,
            capabilities,
            uplink: Uplink { step, writer },
            pinger: Pinger::new(now),
        })
    }

    /// Adds what describes this connection to a session's counters.
    pub fn stats(&self, counts: ConnectionStats) -> ConnectionStats {
        let (max_messages_per_second, max_bytes_per_second) = self.max_rates.unzip();
        ConnectionStats {
            round_trip_ms: self.pinger.round_trip(),
            view_radius: self.view_radius,
            held_bytes: self.held_bytes,
            max_messages_per_second,
            max_bytes_per_second,
            ..counts
        }
    }

    pub fn read(
        &mut self,
        frame: Frame,
        at: LocalTime,
        roster: &mut Roster,
        events: &mut Events,
    ) -> Result<(), WireError> {
        self.pinger.on_frame();
        match frame {
            Frame::Join { slot, id, is_servers, name } => {
                return self.read_join(slot, id, name, is_servers, at, events);
            }
            Frame::Batch(batch) => return self.read_batch(batch, at, events),
            Frame::Leave { slot, departure } => {
                events.extend(self.slots.leave(slot).and_then(|entity| left(entity, departure, at)));
            }
            Frame::Pong { sent, relay_time } => self.pinger.on_pong(sent, relay_time, at),
            Frame::Message(MessageFrame { from, t, data, .. }) => events.push_back(match t {
                Some(t) if !from.is_empty() => Event::Cue { id: from.into(), data: data.into(), t, at },
                _ => Event::Message { from: (!from.is_empty()).then(|| from.into()), data: data.into(), at },
            }),
            Frame::MoveRefused { id, position } => {
                events.push_back(Event::MoveRefused { id: id.into(), position, at })
            }
            Frame::RosterAdd { .. }
            | Frame::RosterRemove { .. }
            | Frame::Host { .. }
            | Frame::Properties { .. } => {
                events.extend(roster.read(frame, at)?);
            }
            Frame::PropertiesRefused { id, detail } => {
                events.push_back(Event::PropertiesRefused {
                    id: id.map(Into::into),
                    detail: detail.into(),
                    at,
                });
            }
            Frame::State(data) => events.push_back(Event::State { data: data.into(), at }),
            Frame::Held { bytes } => self.held_bytes = bytes,
            Frame::Relays(_) | Frame::Redirect(_) | Frame::Unknown => {}
            Frame::Hello(_)
            | Frame::Welcome(_)
            | Frame::Input(_)
            | Frame::Ping { .. }
            | Frame::Close { .. } => {
                return Err(WireError::Invalid { field: "kind" });
            }
        }
        Ok(())
    }

    fn read_join(
        &mut self,
        slot: Slot,
        id: &str,
        name: Option<&str>,
        is_servers: bool,
        at: LocalTime,
        events: &mut Events,
    ) -> Result<(), WireError> {
        self.limits.check_id("momoId", id)?;
        // This bounds the memory that a relay can make us use.
        if slot.index >= Slot::COUNT {
            return Err(WireError::Invalid { field: "index" });
        }
        let owner = if player_of(id) == self.id { Owner::Local } else { Owner::Remote };
        let (replaced, waiting) = self.slots.join(slot, id, owner);
        events.extend(replaced.and_then(|entity| left(entity, Departure::Gone, at)));
        let name = name.map(Into::into);
        events.extend((owner == Owner::Remote).then(|| Event::Joined {
            id: id.into(),
            name,
            is_servers,
            at,
        }));
        waiting.iter().try_for_each(|early| self.read_entry(&early.entry(), at, events))
    }

    fn read_batch(&mut self, batch: Batch, at: LocalTime, events: &mut Events) -> Result<(), WireError> {
        batch.entries().try_for_each(|entry| self.read_entry(&entry?, at, events))
    }

    fn read_entry(&mut self, entry: &Entry, at: LocalTime, events: &mut Events) -> Result<(), WireError> {
        let Some(entity) = self.slots.find_or_buffer(entry) else { return Ok(()) };
        let movement = match entry.unpack(self.uplink.step, &self.limits) {
            // A relay with wider limits than ours must not let another player end our session.
            Err(WireError::Movement(_)) => return Ok(()),
            other => other?,
        };
        if movement.seq.is_none() || movement.seq != entity.last_seq {
            entity.last_seq = movement.seq;
            let message = Message::new(&entity.id, movement).with_game(&self.room);
            events.push_back(match entity.owner {
                Owner::Remote => Event::Moved { message, at },
                Owner::Local => Event::Corrected { message, at },
            });
        }
        Ok(())
    }

    /// Gives a leave event for every remote entity.
    pub fn end(mut self, at: LocalTime) -> impl Iterator<Item = Event> {
        self.slots.leave_all().filter_map(move |entity| left(entity, Departure::Disconnected, at))
    }
}

fn left(entity: Entity, departure: Departure, at: LocalTime) -> Option<Event> {
    (entity.owner == Owner::Remote).then_some(Event::Left { id: entity.id, departure, at })
}
