//! Learns how much of a WebSocket's stream has arrived, from the pongs that every client sends by itself.
//!
//! A write to TCP returns as soon as the kernel has the bytes, and the buffers from there to the client can
//! hold many seconds. So each ping carries the stream's offset, and its pong acknowledges that offset.

use std::time::Duration;

use tokio::time::Instant;

use super::client::Reading;
use super::send_window::{MIN_WINDOW_BYTES, SendWindow, WriteCursor};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Peer {
    /// It has not been sent a ping yet.
    Unasked,
    /// It has not echoed a ping. A client that never does is limited by the kernel's buffer alone.
    Unproven,
    Echoing,
}

#[derive(Debug)]
pub(super) struct Acknowledgements {
    started: Instant,
    cursor: WriteCursor,
    window: SendWindow,
    peer: Peer,
    /// While the stream is not read, pongs are not either.
    pub reading: Reading,
}

impl Acknowledgements {
    pub fn new(now: Instant) -> Self {
        let (cursor, window) = (WriteCursor::default(), SendWindow::new(now));
        Self { started: now, cursor, window, peer: Peer::Unasked, reading: Reading::Everything }
    }

    /// The payload of a ping that is sent now.
    pub fn ping(&self, now: Instant) -> Vec<u8> {
        [self.cursor.offset(), (now - self.started).as_micros() as u64].map(u64::to_le_bytes).concat()
    }

    /// Returns whether a ping is due, and the stream's new limit if no pong is going to give one.
    pub fn on_written(&mut self, bytes: usize) -> (bool, Option<u64>) {
        let step = self.cursor.advance(bytes);
        let wants_ping = step.is_some() || self.peer == Peer::Unasked;
        if self.peer == Peer::Unasked {
            self.peer = Peer::Unproven;
        }
        let needs_limit =
            self.reading == Reading::DatagramsOnly || (self.peer != Peer::Echoing && step.is_some());
        (wants_ping, needs_limit.then(|| self.cursor.offset() + MIN_WINDOW_BYTES))
    }

    /// Returns the stream's new limit. A client that lies here only makes its own queue longer.
    pub fn on_pong(&mut self, payload: &[u8], now: Instant) -> Option<u64> {
        let (&[offset, sent], []) = payload.as_chunks() else { return None };
        let offset = u64::from_le_bytes(offset).min(self.cursor.offset());
        let round_trip = (now - self.started).saturating_sub(Duration::from_micros(u64::from_le_bytes(sent)));
        self.peer = Peer::Echoing;
        self.window.on_delivered(offset, round_trip, now);
        Some(offset + self.window.bytes())
    }
}
