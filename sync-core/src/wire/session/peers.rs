//! Who holds each slot, through the races between the stream and datagrams.

use std::collections::{BTreeMap, VecDeque};

use crate::wire::batch::{Entry, Slot};

/// Entries kept for joins that have not come yet: a second of a busy room. The oldest go first,
/// and the relay's word to a newcomer, or the next message, makes up for them.
const MOST_EARLY: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Whose {
    Anothers,
    /// One of our own, as the server publishes it.
    Ours,
}

#[derive(Debug)]
pub(super) struct Peer {
    pub id: String,
    pub whose: Whose,
    /// A resting place comes twice, and that is not worth reporting as a stale message.
    pub last_seq: Option<u32>,
}

#[derive(Debug)]
struct Seat {
    generation: u32,
    peer: Option<Peer>,
}

/// An entry whose datagram overtook its player's join.
#[derive(Debug)]
pub(super) struct EarlyEntry {
    slot: Slot,
    t: i64,
    body: Vec<u8>,
}

impl EarlyEntry {
    pub fn entry(&self) -> Entry<'_> {
        Entry { slot: self.slot, t: self.t, body: &self.body }
    }
}

#[derive(Debug, Default)]
pub(super) struct Peers {
    seats: BTreeMap<u32, Seat>,
    early: VecDeque<EarlyEntry>,
}

impl Peers {
    /// Who the entry is about. If they have yet to join, it is kept; if they have left, it is dropped.
    pub fn subject(&mut self, entry: &Entry) -> Option<&mut Peer> {
        let Entry { slot, t, body } = *entry;
        match self.seats.get_mut(&slot.index) {
            Some(seat) if seat.generation == slot.generation => seat.peer.as_mut(),
            Some(seat) if slot.generation.wrapping_sub(seat.generation).cast_signed() < 0 => None,
            _ => {
                if self.early.len() == MOST_EARLY {
                    self.early.pop_front();
                }
                self.early.push_back(EarlyEntry { slot, t, body: body.to_vec() });
                None
            }
        }
    }

    /// Gives whoever held the index until now, and the entries that were waiting for this join.
    pub fn join(&mut self, slot: Slot, id: &str, whose: Whose) -> (Option<Peer>, VecDeque<EarlyEntry>) {
        let seat = Seat {
            generation: slot.generation,
            peer: Some(Peer { id: id.to_owned(), whose, last_seq: None }),
        };
        let waiting;
        (waiting, self.early) = self.early.drain(..).partition(|early| early.slot == slot);
        (self.seats.insert(slot.index, seat).and_then(|seat| seat.peer), waiting)
    }

    pub fn leave(&mut self, slot: Slot) -> Option<Peer> {
        self.seats.get_mut(&slot.index).filter(|seat| seat.generation == slot.generation)?.peer.take()
    }

    pub fn leave_all(&mut self) -> impl Iterator<Item = Peer> + use<> {
        std::mem::take(self).seats.into_values().filter_map(|seat| seat.peer)
    }
}
