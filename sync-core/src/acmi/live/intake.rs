//! Queues the received bytes, and parses them into the timeline a little at a time.

use std::collections::VecDeque;

use super::edge::Edge;
use super::sorter::Sink;
use super::stream::Stream;
use crate::LocalTime;
use crate::acmi::{Object, Options, Record, Timeline, Warning};
use crate::time::Millis;

/// Parsing a chunk of this size takes about 0.1 ms.
const CHUNK_BYTES: usize = 16 << 10;
/// Beyond this, `ingest` parses the bytes itself, so that the queue stays bounded while a window is hidden.
const MAX_QUEUED_BYTES: usize = 16 << 20;
const MAX_WARNINGS: usize = 256;
/// After this much silence, the current frame counts as complete.
const FRAME_TIMEOUT_MS: Millis = 1000.0;

#[derive(Debug)]
enum Arrival {
    Bytes(Vec<u8>, LocalTime),
    Reconnect,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Connection {
    Readable,
    Unreadable,
}

#[derive(Debug)]
pub(super) struct Intake {
    queue: VecDeque<Arrival>,
    waiting_bytes: usize,
    last_arrival: LocalTime,
    stream: Stream,
    connection: Connection,
    pub edge: Edge,
    pub warnings: Vec<Warning>,
}

struct Appender<'a> {
    timeline: &'a mut Timeline,
    edge: &'a mut Edge,
    warnings: &'a mut Vec<Warning>,
}

impl Sink for Appender<'_> {
    fn put(&mut self, record: &Record<'_>) {
        match (*record, self.timeline.newest()) {
            (Record::Frame(at), Some(newest)) => self.edge.note_gap(at - newest),
            (Record::Restart, _) => self.edge.rejoin(),
            _ => {}
        }
        if let Err(error) = self.timeline.append(record) {
            self.warn(Warning::Refused(error));
        }
    }

    fn warn(&mut self, warning: Warning) {
        if self.warnings.len() < MAX_WARNINGS {
            self.warnings.push(warning);
        }
    }

    fn object(&self, id: u64) -> Option<&Object> {
        self.timeline.scene.object(id)
    }
}

impl Intake {
    pub fn new(options: &Options) -> Self {
        Self {
            queue: VecDeque::new(),
            waiting_bytes: 0,
            last_arrival: LocalTime::default(),
            stream: Stream::new(options),
            connection: Connection::Readable,
            edge: Edge::new(options.fixed_delay),
            warnings: Vec::new(),
        }
    }

    pub fn waiting_bytes(&self) -> usize {
        self.waiting_bytes
    }

    pub fn push(&mut self, bytes: &[u8], now: LocalTime, timeline: &mut Timeline) {
        if now.is_usable() {
            self.last_arrival = now;
        }
        for chunk in bytes.chunks(CHUNK_BYTES) {
            self.queue.push_back(Arrival::Bytes(chunk.to_vec(), self.last_arrival));
            self.waiting_bytes += chunk.len();
            while self.waiting_bytes + self.queue.len() * size_of::<Arrival>() > MAX_QUEUED_BYTES {
                self.process_one(timeline);
            }
        }
    }

    pub fn reconnect(&mut self) {
        if !matches!(self.queue.back(), Some(Arrival::Reconnect)) {
            self.queue.push_back(Arrival::Reconnect);
        }
    }

    /// Parses queued chunks while there is time, and always at least one.
    pub fn process(&mut self, now: LocalTime, timeline: &mut Timeline, mut has_time: impl FnMut() -> bool) {
        while self.process_one(timeline) && !self.queue.is_empty() && has_time() {}
        if self.queue.is_empty() && now - self.last_arrival > FRAME_TIMEOUT_MS {
            self.stream.sorter.settle(&mut Appender {
                timeline,
                edge: &mut self.edge,
                warnings: &mut self.warnings,
            });
        }
        self.warnings.extend(timeline.pages.take_loss());
    }

    fn process_one(&mut self, timeline: &mut Timeline) -> bool {
        match self.queue.pop_front() {
            None => return false,
            Some(Arrival::Reconnect) => {
                self.stream.reconnect();
                self.edge.rejoin();
                self.connection = Connection::Readable;
            }
            Some(Arrival::Bytes(bytes, arrived)) => {
                self.waiting_bytes -= bytes.len();
                let before = timeline.newest();
                let mut sink = Appender { timeline, edge: &mut self.edge, warnings: &mut self.warnings };
                if self.connection == Connection::Readable
                    && let Err(error) = self.stream.feed(&bytes, &mut sink)
                {
                    sink.warn(Warning::Unreadable(error));
                    self.connection = Connection::Unreadable;
                }
                if timeline.newest() != before {
                    self.edge.observe(timeline.end(), arrived);
                }
            }
        }
        true
    }
}
