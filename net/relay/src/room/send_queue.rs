//! What is waiting to go to one client.
//!
//! A client's stream takes only so much at a time. Beyond that, a game message waits here as a pointer that
//! all its watchers share, and a join or a movement is replaced by a note to send it later. So a slow
//! client costs little memory, and its movement and pongs never wait behind a long queue.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use sync_core::wire::Transmit;
use sync_core::wire::internal::{BatchWriter, Frame, Packed, Slot};

/// An entity's index in its room.
pub(super) type EntityKey = usize;

/// A frame with its length, encoded once for all who receive it.
pub(super) type SharedFrame = Arc<[u8]>;

/// A waiting message costs this much besides its bytes, so that tiny ones are bounded too.
pub(super) const MESSAGE_OVERHEAD_BYTES: usize = 32;
/// One batch takes about this much movement, which is a tick of 1,800 players.
const MAX_BATCH_BYTES: usize = 64 << 10;
/// Movement may run this far past the stream's limit, which is half a second at 256 kbit/s.
const MAX_OVERRUN_BYTES: usize = 16 << 10;
/// Messages get this much at each turn even if movement has filled the stream, so that they never starve.
const MIN_MESSAGE_TURN_BYTES: u64 = 2 << 10;

/// What a client has not been sent of an entity, because its stream was full.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Owed {
    State,
    JoinAndState,
}

#[derive(Debug)]
pub(super) struct SendQueue {
    pub writer: BatchWriter,
    /// The stream's offset after all that has been flushed.
    flushed: u64,
    /// The offset up to which the driver says that the stream can take bytes.
    pub limit: u64,
    messages: VecDeque<SharedFrame>,
    message_bytes: usize,
    last_message_end: u64,
    owed: BTreeMap<EntityKey, Owed>,
    next_owed: EntityKey,
}

impl SendQueue {
    pub fn new(writer: BatchWriter, limit: u64) -> Self {
        let (messages, owed) = Default::default();
        Self {
            writer,
            flushed: 0,
            limit,
            messages,
            message_bytes: 0,
            last_message_end: 0,
            owed,
            next_owed: 0,
        }
    }

    fn offset(&self) -> u64 {
        self.flushed + self.writer.stream_len() as u64
    }

    fn overrun(&self) -> usize {
        self.offset().saturating_sub(self.limit) as usize
    }

    /// The size of the game messages that are waiting.
    pub fn message_bytes(&self) -> usize {
        self.message_bytes
    }

    /// How far the client is behind.
    pub fn unread_bytes(&self) -> usize {
        self.message_bytes + self.overrun()
    }

    pub fn has_backlog(&self) -> bool {
        !self.messages.is_empty() || !self.owed.is_empty()
    }

    pub fn is_stream_full(&self) -> bool {
        self.overrun() >= MAX_OVERRUN_BYTES || self.writer.len() >= MAX_BATCH_BYTES
    }

    /// Returns whether it was written. An entity that leaves before its join is sent costs the client nothing,
    /// so a sender cannot bury a slow watcher in joins and leaves.
    pub fn push_join(&mut self, key: EntityKey, frame: &[u8]) -> bool {
        let has_space = !self.is_stream_full();
        if has_space {
            self.writer.push_encoded(frame)
        } else {
            _ = self.owed.insert(key, Owed::JoinAndState)
        }
        has_space
    }

    pub fn push_movement(&mut self, key: EntityKey, slot: Slot, packed: &Packed) {
        let has_space = match (self.owed.get(&key), self.writer.fits_datagram(packed)) {
            // The state that is still to be sent will include this movement.
            (Some(Owed::JoinAndState), _) | (Some(Owed::State), false) => return,
            (_, true) => self.writer.len() < MAX_BATCH_BYTES,
            (None, false) => !self.is_stream_full(),
        };
        if has_space { self.writer.push(slot, packed) } else { _ = self.owed.insert(key, Owed::State) }
    }

    pub fn push_leave(&mut self, key: EntityKey, frame: &[u8]) {
        if self.owed.remove(&key) != Some(Owed::JoinAndState) {
            self.writer.push_encoded(frame);
        }
    }

    /// The next entity of which something is owed, if there is space for it. They take turns.
    pub fn take_owed(&mut self) -> Option<(EntityKey, Owed)> {
        let next = self.owed.range(self.next_owed..).next().or(self.owed.first_key_value());
        let key = *next.filter(|_| !self.is_stream_full())?.0;
        self.next_owed = key + 1;
        self.owed.remove_entry(&key)
    }

    pub fn push_message(&mut self, frame: &SharedFrame) {
        if self.messages.is_empty() && self.has_space_for_messages() {
            self.write_message(frame);
        } else {
            self.message_bytes += frame.len() + MESSAGE_OVERHEAD_BYTES;
            self.messages.push_back(frame.clone());
        }
    }

    fn has_space_for_messages(&self) -> bool {
        self.last_message_end < self.limit && self.writer.stream_len() < MAX_BATCH_BYTES / 2
    }

    fn write_message(&mut self, frame: &[u8]) {
        self.writer.push_encoded(frame);
        self.last_message_end = self.offset();
    }

    /// Moves as many waiting messages into the batch as the stream can take.
    pub fn write_due_messages(&mut self) {
        if !self.messages.is_empty() && self.last_message_end < self.limit {
            self.write_messages(MIN_MESSAGE_TURN_BYTES);
        }
    }

    /// The same, but it writes `min_bytes` whatever the stream's limit is.
    pub fn write_messages(&mut self, min_bytes: u64) {
        let end = self.offset() + min_bytes;
        while (self.offset() < end || self.has_space_for_messages())
            && let Some(frame) = self.messages.pop_front()
        {
            self.message_bytes -= frame.len() + MESSAGE_OVERHEAD_BYTES;
            self.write_message(&frame);
        }
        self.messages.shrink_to(2 * self.messages.len());
    }

    /// Takes the batch.
    pub fn flush(&mut self) -> impl Iterator<Item = Transmit> + '_ {
        self.writer.flush().inspect(|transmit| self.flushed += stream_len(transmit))
    }

    /// A frame that goes at once, ahead of the batch.
    pub fn urgent(&mut self, frame: Frame) -> Transmit {
        self.count(Transmit::Stream(frame.to_stream()))
    }

    /// The same for a frame that may be lost. It is dropped rather than wait on a full stream.
    pub fn unreliable(&mut self, frame: Frame) -> Option<Transmit> {
        let transmit = self.writer.unreliable(frame);
        (stream_len(&transmit) == 0 || self.overrun() < MAX_OVERRUN_BYTES).then(|| self.count(transmit))
    }

    fn count(&mut self, transmit: Transmit) -> Transmit {
        self.flushed += stream_len(&transmit);
        transmit
    }
}

fn stream_len(transmit: &Transmit) -> u64 {
    if let Transmit::Stream(bytes) = transmit { bytes.len() as u64 } else { 0 }
}
