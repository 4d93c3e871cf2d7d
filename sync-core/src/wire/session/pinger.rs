//! Pings the relay to measure the round-trip time, estimate its clock and detect a dead connection.

use std::collections::VecDeque;

use crate::time::{DataTime, LocalTime, Millis, Window};
use crate::wire::frame::Frame;
use crate::wire::transport::IDLE_TIMEOUT_MS;

const INTERVAL_MS: Millis = 2000.0;
/// The first few pings are sent sooner, so that the clock estimate is good within about a second.
const EARLY_PINGS: usize = 3;
const EARLY_INTERVAL_MS: Millis = 400.0;
const SAMPLES: usize = 8;

#[derive(Clone, Copy, Debug)]
struct Sample {
    round_trip: Millis,
    /// The relay's clock minus ours.
    offset: Millis,
}

#[derive(Debug)]
pub(super) struct Pinger {
    next_ping: LocalTime,
    pings: usize,
    /// Silence counts only from a ping. A hidden tab, whose timers sleep, has not lost its relay.
    unanswered_since: Option<LocalTime>,
    samples: VecDeque<Sample>,
    round_trips: Window<SAMPLES>,
}

impl Pinger {
    pub fn new(now: LocalTime) -> Self {
        Self {
            next_ping: now,
            pings: 0,
            unanswered_since: None,
            samples: VecDeque::new(),
            round_trips: Window::default(),
        }
    }

    pub fn ping_if_due(&mut self, now: LocalTime) -> Option<Frame<'static>> {
        (now >= self.next_ping).then(|| {
            self.pings += 1;
            self.next_ping = now + if self.pings <= EARLY_PINGS { EARLY_INTERVAL_MS } else { INTERVAL_MS };
            self.unanswered_since.get_or_insert(now);
            Frame::Ping { sent: now.as_millis() }
        })
    }

    pub fn on_frame(&mut self) {
        self.unanswered_since = None;
    }

    pub fn on_pong(&mut self, sent: Millis, relay_time: Millis, now: LocalTime) {
        let round_trip = (now.as_millis() - sent).max(0.0);
        self.round_trips.push(round_trip);
        self.samples.truncate(SAMPLES - 1);
        self.samples
            .push_front(Sample { round_trip, offset: relay_time + round_trip / 2.0 - now.as_millis() });
    }

    pub fn next_ping(&self) -> LocalTime {
        self.next_ping
    }

    pub fn deadline(&self) -> Option<LocalTime> {
        self.unanswered_since.map(|at| at + f64::from(IDLE_TIMEOUT_MS))
    }

    pub fn postpone_deadline(&mut self, millis: Millis) {
        self.unanswered_since = self.unanswered_since.map(|at| at + millis);
    }

    /// This is the median, since a retransmitted ping says nothing about the path.
    pub fn round_trip(&self) -> Option<Millis> {
        self.round_trips.quantile(0.5)
    }

    /// It uses the quickest round trip, which had the least queueing in either direction.
    pub fn relay_time(&self, now: LocalTime) -> Option<DataTime> {
        let quickest = self.samples.iter().min_by(|a, b| a.round_trip.total_cmp(&b.round_trip))?;
        Some(DataTime::from_millis(now.as_millis() + quickest.offset))
    }
}
