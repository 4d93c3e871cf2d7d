//! What has arrived and is not in the timeline yet.

use std::collections::VecDeque;

use super::edge::Edge;
use super::order::Sink;
use super::stream::Stream;
use crate::LocalTime;
use crate::acmi::{Options, Record, Timeline, Warning};
use crate::time::Millis;

/// About 0.1 ms of work.
const PIECE_BYTES: usize = 16 << 10;
/// Past this, `ingest` does the work itself, so that a window that is not drawn never fills up.
const MOST_WAITING: usize = 16 << 20;
const MOST_WARNINGS: usize = 256;
/// After this much silence, a frame is whole.
const QUIET: Millis = 1000.0;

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
    waiting: VecDeque<Arrival>,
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
        if self.warnings.len() < MOST_WARNINGS {
            self.warnings.push(warning);
        }
    }
}

impl Intake {
    pub fn new(options: &Options) -> Self {
        Self {
            waiting: VecDeque::new(),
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
        for piece in bytes.chunks(PIECE_BYTES) {
            self.waiting.push_back(Arrival::Bytes(piece.to_vec(), self.last_arrival));
            self.waiting_bytes += piece.len();
            while self.waiting_bytes + self.waiting.len() * size_of::<Arrival>() > MOST_WAITING {
                self.work_off_one(timeline);
            }
        }
    }

    pub fn reconnect(&mut self) {
        if !matches!(self.waiting.back(), Some(Arrival::Reconnect)) {
            self.waiting.push_back(Arrival::Reconnect);
        }
    }

    /// Does at least one piece, if there is one.
    pub fn work_off(&mut self, now: LocalTime, timeline: &mut Timeline, mut has_room: impl FnMut() -> bool) {
        while self.work_off_one(timeline) && !self.waiting.is_empty() && has_room() {}
        if self.waiting.is_empty() && now - self.last_arrival > QUIET {
            self.stream.order.settle(&mut Appender {
                timeline,
                edge: &mut self.edge,
                warnings: &mut self.warnings,
            });
        }
        self.warnings.extend(timeline.pages.take_loss());
    }

    fn work_off_one(&mut self, timeline: &mut Timeline) -> bool {
        match self.waiting.pop_front() {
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
