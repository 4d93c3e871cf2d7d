//! Compares what the bots sent with what they received from each other.

use std::collections::{HashMap, VecDeque};

use serde::Serialize;
use sync_core::{LocalTime, Movement};
use sync_net::{ConnectionStats, Event};

/// This is 12 s of one bot's updates. An update that takes longer counts as lost.
const MAX_RECENT: usize = 128;
const BUCKETS_PER_MS: f64 = 10.0;

/// A figure is absent if there was nothing to take it from.
#[derive(Debug, PartialEq, Serialize)]
pub(super) struct Report {
    pub connected: usize,
    pub connect_ms: f64,
    pub updates: u64,
    pub delivered: Option<f64>,
    pub bytes_per_update: Option<f64>,
    pub p50_ms: Option<f64>,
    pub p99_ms: Option<f64>,
}

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Before,
    Counting,
    After,
}

/// An update that was sent while counting. `number` is how many its sender sent before it.
#[derive(Clone, Copy)]
struct Sent {
    seq: Option<u32>,
    at: LocalTime,
    number: u64,
}

#[derive(Default)]
struct Sender {
    recent: VecDeque<Sent>,
    count: u64,
}

/// The first and last update that a watcher has received since their sender came into view.
struct SeenRange {
    first: u64,
    last: u64,
}

/// How many moves have arrived: those that are counted, and all.
#[derive(Clone, Copy, Default)]
pub(super) struct Progress {
    counted: u64,
    all: u64,
}

pub(super) struct DeliveryStats {
    phase: Phase,
    room_size: usize,
    has_view_radius: bool,
    by_id: HashMap<String, usize>,
    senders: Vec<Sender>,
    /// For each watcher, by sender.
    ranges: Vec<HashMap<usize, SeenRange>>,
    due_in_ended_ranges: u64,
    /// A histogram of the delays.
    delays: Vec<u64>,
    progress: Progress,
    /// Between `begin` and `end`, from anyone.
    moves_received: u64,
    datagram_bytes: u64,
}

impl DeliveryStats {
    pub fn new(bots: usize, room_size: usize) -> Self {
        Self {
            phase: Phase::Before,
            room_size,
            has_view_radius: false,
            by_id: HashMap::new(),
            senders: Vec::from_iter((0..bots).map(|_| Sender::default())),
            ranges: Vec::from_iter((0..bots).map(|_| HashMap::new())),
            due_in_ended_ranges: 0,
            delays: Vec::new(),
            progress: Progress::default(),
            moves_received: 0,
            datagram_bytes: 0,
        }
    }

    pub fn begin(&mut self, stats: impl Iterator<Item = ConnectionStats>) {
        self.phase = Phase::Counting;
        for stats in stats {
            self.datagram_bytes += stats.datagram_bytes_received;
            self.has_view_radius |= stats.view_radius.is_some();
        }
    }

    pub fn end(&mut self, stats: impl Iterator<Item = ConnectionStats>) {
        self.phase = Phase::After;
        self.datagram_bytes =
            stats.map(|stats| stats.datagram_bytes_received).sum::<u64>() - self.datagram_bytes;
    }

    pub fn sent(&mut self, bot: usize, movement: &Movement, at: LocalTime) {
        if self.phase == Phase::Counting {
            let Sender { recent, count } = &mut self.senders[bot];
            recent.truncate(MAX_RECENT - 1);
            recent.push_front(Sent { seq: movement.seq(), at, number: *count });
            *count += 1;
        }
    }

    pub fn received(&mut self, watcher: usize, event: &Event) {
        match event {
            Event::Connected { id, .. } => _ = self.by_id.insert(id.clone(), watcher),
            Event::Moved { message, at, .. } => {
                self.progress.all += 1;
                self.moves_received += u64::from(self.phase == Phase::Counting);
                if let Some(&sender) = self.by_id.get(message.id()) {
                    self.count_arrival((watcher, sender), message.movement().seq(), *at);
                }
            }
            Event::Left { id, .. } => {
                let range = self.by_id.get(id).and_then(|sender| self.ranges[watcher].remove(sender));
                self.due_in_ended_ranges += range.map_or(0, |range| range.last - range.first + 1);
            }
            _ => {}
        }
    }

    fn count_arrival(&mut self, (watcher, sender): (usize, usize), seq: Option<u32>, at: LocalTime) {
        let Some(&sent) = self.senders[sender].recent.iter().find(|sent| sent.seq == seq) else { return };
        match self.ranges[watcher].get_mut(&sender) {
            // A game would drop it, as it came after a newer one.
            Some(range) if sent.number <= range.last => return,
            Some(range) => range.last = sent.number,
            None => {
                _ = self.ranges[watcher].insert(sender, SeenRange { first: sent.number, last: sent.number })
            }
        }
        let bucket = ((at - sent.at) * BUCKETS_PER_MS).round() as usize;
        self.delays.resize(self.delays.len().max(bucket + 1), 0);
        self.delays[bucket] += 1;
        self.progress.counted += 1;
    }

    pub fn progress(&self) -> Progress {
        self.progress
    }

    /// Whether all has arrived, or the relay has gone on to updates that are not counted.
    pub fn has_settled_since(&self, before: Progress) -> bool {
        let Progress { counted, all } = self.progress;
        counted >= self.due() || (counted == before.counted && all > before.all)
    }

    /// How many arrivals there should have been. Each update should reach all others in its room, or with a
    /// view radius those who had its sender in view.
    fn due(&self) -> u64 {
        if self.has_view_radius {
            let open =
                self.ranges.iter().flatten().map(|(&sender, range)| self.senders[sender].count - range.first);
            return self.due_in_ended_ranges + open.sum::<u64>();
        }
        let in_room =
            |room: &[Sender]| room.iter().map(|sender| sender.count).sum::<u64>() * (room.len() as u64 - 1);
        self.senders.chunks(self.room_size).map(in_room).sum()
    }

    pub fn report(&self, connected: usize, connect_ms: f64) -> Report {
        let arrived = self.progress.counted;
        let ratio = |part: u64, whole: u64, scale: f64| {
            (whole > 0).then(|| (part as f64 / whole as f64 * scale).floor() / scale)
        };
        let quantile = |share: f64| {
            let mut quicker = 0;
            let is_reached = |count: &u64| {
                quicker += count;
                quicker as f64 >= share * arrived as f64
            };
            self.delays.iter().position(is_reached).map(|bucket| bucket as f64 / BUCKETS_PER_MS)
        };
        Report {
            connected,
            connect_ms: connect_ms.round(),
            updates: self.senders.iter().map(|sender| sender.count).sum(),
            delivered: ratio(arrived, self.due(), 1e6),
            bytes_per_update: ratio(self.datagram_bytes, self.moves_received, 100.0),
            p50_ms: quantile(0.5),
            p99_ms: quantile(0.99),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_lost_repeated_or_overtaken_is_not_delivered() {
        let mut delivery = DeliveryStats::new(3, 2);
        delivery.begin([].into_iter());
        for (bot, seq) in [0, 2].into_iter().flat_map(|bot| (1..=5).map(move |seq| (bot, seq))) {
            delivery.sent(bot, &Movement::v2(seq, 0.0, []), LocalTime::default());
        }
        for (seq, at) in [(2, 10.0), (2, 15.0), (4, 20.0), (3, 25.0), (5, 300.0)] {
            delivery.count_arrival((1, 0), Some(seq), LocalTime::from_millis(at));
        }
        let Report { updates, delivered, p50_ms, p99_ms, .. } = delivery.report(3, 0.0);
        assert_eq!((updates, delivered, p50_ms, p99_ms), (10, Some(0.6), Some(20.0), Some(300.0)));
        let before = delivery.progress();
        assert!(!delivery.has_settled_since(before), "a silent relay may still deliver the rest");
        delivery.progress.all += 1;
        assert!(delivery.has_settled_since(before));
        delivery.has_view_radius = true;
        assert_eq!(delivery.report(3, 0.0).delivered, Some(0.75));
    }
}
