//! The present state, and a bounded queue for each client. This file has no socket.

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

const MAX_EVENTS: usize = 256;

#[derive(Debug)]
pub(super) struct Subscribers {
    pub transcript: Transcript,
    max_queued_bytes: usize,
    clients: Vec<Subscriber>,
    stage: Stage,
    events: VecDeque<HostEvent>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Stage {
    Open,
    Ended,
}

#[derive(Debug)]
struct Subscriber {
    address: SocketAddr,
    texts: mpsc::UnboundedSender<Option<Arc<str>>>,
    queued_bytes: Arc<AtomicUsize>,
    /// Ends the client's task even while that is stuck in a write.
    _evict_on_drop: oneshot::Sender<()>,
}

/// A client's end of its queue.
pub(super) struct Subscription {
    snapshot: Option<Arc<str>>,
    texts: mpsc::UnboundedReceiver<Option<Arc<str>>>,
    queued_bytes: Arc<AtomicUsize>,
}

impl Subscription {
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

impl Subscriber {
    fn send(&self, text: &Arc<str>) {
        self.queued_bytes.fetch_add(text.len(), Relaxed);
        _ = self.texts.send(Some(text.clone()));
    }

    fn end(&self) {
        self.send(&END_LINE.into());
        _ = self.texts.send(None);
    }
}

impl Subscribers {
    pub fn new(options: &Options, max_queued_bytes: usize) -> Self {
        let (clients, events) = Default::default();
        Self { transcript: Transcript::new(options), max_queued_bytes, clients, stage: Stage::Open, events }
    }

    /// Takes the snapshot and subscribes in one step, so that no line is missed or doubled.
    pub fn join(&mut self, address: SocketAddr) -> (Subscription, oneshot::Receiver<()>) {
        self.flush();
        let ((sender, texts), (_evict_on_drop, evicted)) = (mpsc::unbounded_channel(), oneshot::channel());
        let client = Subscriber { address, texts: sender, queued_bytes: Arc::default(), _evict_on_drop };
        if self.stage == Stage::Ended {
            client.end();
        }
        let (snapshot, queued_bytes) = (Some(self.transcript.snapshot().into()), client.queued_bytes.clone());
        self.clients.push(client);
        self.push_event(HostEvent::Joined(address));
        (Subscription { snapshot, texts, queued_bytes }, evicted)
    }

    /// Removes the clients whose subscriptions have been dropped.
    pub fn remove_closed(&mut self) {
        let left: Vec<_> = self.clients.extract_if(.., |client| client.texts.is_closed()).collect();
        left.into_iter().for_each(|client| self.push_event(HostEvent::Left(client.address)));
    }

    /// Sends every client the text that has been published since the last call.
    pub fn flush(&mut self) {
        self.transcript
            .take_warnings()
            .into_iter()
            .for_each(|warning| self.push_event(HostEvent::Warning(warning)));
        let text: Arc<str> = self.transcript.take().into();
        if text.is_empty() {
            return;
        }
        let limit = self.max_queued_bytes;
        let slow: Vec<_> =
            self.clients.extract_if(.., |client| client.queued_bytes.load(Relaxed) > limit).collect();
        slow.into_iter().for_each(|client| self.push_event(HostEvent::TooSlow(client.address)));
        self.clients.iter().for_each(|client| client.send(&text));
    }

    pub fn end(&mut self) {
        self.transcript.settle();
        self.flush();
        self.stage = Stage::Ended;
        self.clients.iter().for_each(Subscriber::end);
    }

    pub fn drop_all(&mut self) {
        self.clients.clear();
    }

    pub fn client_count(&self) -> usize {
        self.clients.len()
    }

    pub fn push_event(&mut self, event: HostEvent) {
        if self.events.len() >= MAX_EVENTS {
            self.events.pop_front();
        }
        self.events.push_back(event);
    }

    pub fn poll_event(&mut self) -> Option<HostEvent> {
        self.events.pop_front()
    }
}
