//! The state so far, and a bounded queue for each client. It has no socket.

use std::collections::VecDeque;
use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use sync_core::acmi::Options;
use sync_core::acmi::internal::Transcript;
use tokio::sync::{mpsc, oneshot};

use super::HostEvent;
use crate::transport::END_LINE;

const MOST_EVENTS: usize = 256;

#[derive(Debug)]
pub(super) struct Audience {
    pub transcript: Transcript,
    max_queued_bytes: usize,
    seats: Vec<Seat>,
    stage: Stage,
    events: VecDeque<HostEvent>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Stage {
    Open,
    Ended,
}

#[derive(Debug)]
struct Seat {
    address: SocketAddr,
    texts: mpsc::UnboundedSender<Option<Arc<str>>>,
    queued_bytes: Arc<AtomicUsize>,
    /// Ends the client's task even while that is stuck in a write.
    _evict_on_drop: oneshot::Sender<()>,
}

/// A client's end of its queue.
pub(super) struct Feed {
    snapshot: Option<Arc<str>>,
    texts: mpsc::UnboundedReceiver<Option<Arc<str>>>,
    queued_bytes: Arc<AtomicUsize>,
}

impl Feed {
    /// Whole lines, or `None` after the last.
    pub async fn next(&mut self) -> Option<Arc<str>> {
        if self.snapshot.is_some() {
            return self.snapshot.take();
        }
        let text = self.texts.recv().await??;
        self.queued_bytes.fetch_sub(text.len(), Relaxed);
        Some(text)
    }
}

impl Seat {
    fn send(&self, text: &Arc<str>) {
        self.queued_bytes.fetch_add(text.len(), Relaxed);
        _ = self.texts.send(Some(text.clone()));
    }

    fn end(&self) {
        self.send(&END_LINE.into());
        _ = self.texts.send(None);
    }
}

impl Audience {
    pub fn new(options: &Options, max_queued_bytes: usize) -> Self {
        let (seats, events) = Default::default();
        Self { transcript: Transcript::new(options), max_queued_bytes, seats, stage: Stage::Open, events }
    }

    /// Takes the snapshot and subscribes in one step, so that no line is missed or doubled.
    pub fn join(&mut self, address: SocketAddr) -> (Feed, oneshot::Receiver<()>) {
        self.flush();
        let ((sender, texts), (_evict_on_drop, evicted)) = (mpsc::unbounded_channel(), oneshot::channel());
        let seat = Seat { address, texts: sender, queued_bytes: Arc::default(), _evict_on_drop };
        if self.stage == Stage::Ended {
            seat.end();
        }
        let (snapshot, queued_bytes) = (Some(self.transcript.snapshot().into()), seat.queued_bytes.clone());
        self.seats.push(seat);
        self.note(HostEvent::Joined(address));
        (Feed { snapshot, texts, queued_bytes }, evicted)
    }

    /// Frees the seats of the clients whose feeds are dropped.
    pub fn sweep(&mut self) {
        let left: Vec<_> = self.seats.extract_if(.., |seat| seat.texts.is_closed()).collect();
        left.into_iter().for_each(|seat| self.note(HostEvent::Left(seat.address)));
    }

    /// Sends what the transcript has.
    pub fn flush(&mut self) {
        self.transcript
            .take_warnings()
            .into_iter()
            .for_each(|warning| self.note(HostEvent::Warning(warning)));
        let text: Arc<str> = self.transcript.take().into();
        if text.is_empty() {
            return;
        }
        let limit = self.max_queued_bytes;
        let slow: Vec<_> =
            self.seats.extract_if(.., |seat| seat.queued_bytes.load(Relaxed) > limit).collect();
        slow.into_iter().for_each(|seat| self.note(HostEvent::TooSlow(seat.address)));
        self.seats.iter().for_each(|seat| seat.send(&text));
    }

    pub fn end(&mut self) {
        self.transcript.settle();
        self.flush();
        self.stage = Stage::Ended;
        self.seats.iter().for_each(Seat::end);
    }

    pub fn drop_all(&mut self) {
        self.seats.clear();
    }

    pub fn client_count(&self) -> usize {
        self.seats.len()
    }

    pub fn note(&mut self, event: HostEvent) {
        if self.events.len() >= MOST_EVENTS {
            self.events.pop_front();
        }
        self.events.push_back(event);
    }

    pub fn poll_event(&mut self) -> Option<HostEvent> {
        self.events.pop_front()
    }
}
