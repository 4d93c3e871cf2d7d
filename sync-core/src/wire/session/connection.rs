//! One connection from its welcome on: the relay's frames in, events out.

use std::collections::VecDeque;

use super::peers::{Peer, Peers, Whose};
use super::pinger::Pinger;
use crate::protocol::{Limits, Message};
use crate::time::LocalTime;
use crate::wire::batch::{Batch, BatchWriter, Entry, MOST_SLOTS, Slot};
use crate::wire::frame::{DATAGRAMS, Frame, Note, VERSION, Welcome};
use crate::wire::movement::STEP_RANGE;
use crate::wire::names::player_of;
use crate::wire::{Departure, Event, WireError};

/// The way up, and how to write for it.
#[derive(Debug)]
pub(super) struct Uplink {
    pub step: f64,
    pub has_datagrams: bool,
    pub writer: BatchWriter,
}

#[derive(Debug)]
pub(super) struct Connection {
    id: String,
    room: String,
    limits: Limits,
    peers: Peers,
    pub view_radius: Option<f64>,
    pub uplink: Uplink,
    pub pinger: Pinger,
}

type Events = VecDeque<Event>;

impl Connection {
    /// `peers` holds the entries that overtook the welcome.
    pub fn open(
        welcome: Welcome,
        offered: u64,
        peers: Peers,
        limits: Limits,
        now: LocalTime,
    ) -> Result<Self, WireError> {
        let Welcome { version, capabilities, step, id, room, view_radius, .. } = welcome;
        if version != VERSION || !STEP_RANGE.contains(&step) {
            return Err(WireError::Invalid { field: if version == VERSION { "step" } else { "version" } });
        }
        limits.check_id("room", room)?;
        let has_datagrams = capabilities & offered & DATAGRAMS != 0;
        let uplink = Uplink { step, has_datagrams, writer: BatchWriter::new(has_datagrams) };
        Ok(Self {
            id: id.into(),
            room: room.into(),
            limits,
            peers,
            view_radius,
            uplink,
            pinger: Pinger::new(now),
        })
    }

    pub fn read(&mut self, frame: Frame, at: LocalTime, events: &mut Events) -> Result<(), WireError> {
        self.pinger.heard_something();
        match frame {
            Frame::Join { slot, id, is_servers } => return self.read_join(slot, id, is_servers, at, events),
            Frame::Batch(batch) => return self.read_batch(batch, at, events),
            Frame::Leave { slot, departure } => {
                events.extend(self.peers.leave(slot).and_then(|peer| left(peer, departure, at)));
            }
            Frame::Pong { sent, relay_time } => self.pinger.heard_pong(sent, relay_time, at),
            Frame::Note(Note { from, t, data, .. }) => events.push_back(match t {
                Some(t) if !from.is_empty() => Event::Cue { id: from.into(), data: data.into(), t, at },
                _ => Event::Message { from: (!from.is_empty()).then(|| from.into()), data: data.into(), at },
            }),
            Frame::Veto { id, position } => {
                events.push_back(Event::MoveRefused { id: id.into(), position, at })
            }
            Frame::Unknown => {}
            Frame::Hello(_) | Frame::Welcome(_) | Frame::Ping { .. } | Frame::Close { .. } => {
                return Err(WireError::Invalid { field: "kind" });
            }
        }
        Ok(())
    }

    fn read_join(
        &mut self,
        slot: Slot,
        id: &str,
        is_servers: bool,
        at: LocalTime,
        events: &mut Events,
    ) -> Result<(), WireError> {
        self.limits.check_id("momoId", id)?;
        // This bounds what a relay can make us keep.
        if slot.index >= MOST_SLOTS {
            return Err(WireError::Invalid { field: "index" });
        }
        let whose = if player_of(id) == self.id { Whose::Ours } else { Whose::Anothers };
        let (replaced, waiting) = self.peers.join(slot, id, whose);
        events.extend(replaced.and_then(|peer| left(peer, Departure::Gone, at)));
        events.extend((whose == Whose::Anothers).then(|| Event::Joined { id: id.into(), is_servers, at }));
        waiting.iter().try_for_each(|early| self.read_entry(&early.entry(), at, events))
    }

    fn read_batch(&mut self, batch: Batch, at: LocalTime, events: &mut Events) -> Result<(), WireError> {
        batch.entries().try_for_each(|entry| self.read_entry(&entry?, at, events))
    }

    fn read_entry(&mut self, entry: &Entry, at: LocalTime, events: &mut Events) -> Result<(), WireError> {
        let Some(peer) = self.peers.subject(entry) else { return Ok(()) };
        let movement = match entry.unpack(self.uplink.step, &self.limits) {
            // A relay with wider limits than ours must not let another player end our session.
            Err(WireError::Movement(_)) => return Ok(()),
            other => other?,
        };
        if movement.seq.is_none() || movement.seq != peer.last_seq {
            peer.last_seq = movement.seq;
            let message = Message::new(&peer.id, movement).with_game(&self.room);
            events.push_back(match peer.whose {
                Whose::Anothers => Event::Moved { message, at },
                Whose::Ours => Event::Corrected { message, at },
            });
        }
        Ok(())
    }

    /// Everyone leaves.
    pub fn end(mut self, at: LocalTime) -> impl Iterator<Item = Event> {
        self.peers.leave_all().filter_map(move |peer| left(peer, Departure::Disconnected, at))
    }
}

fn left(peer: Peer, departure: Departure, at: LocalTime) -> Option<Event> {
    (peer.whose == Whose::Anothers).then_some(Event::Left { id: peer.id, departure, at })
}
