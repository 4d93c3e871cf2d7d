//! The round trip, the relay's clock, and whether the relay is still there.

use std::collections::VecDeque;

use crate::time::{DataTime, LocalTime, Millis, Window};
use crate::wire::frame::Frame;
use crate::wire::quic::IDLE_TIMEOUT_MS;

const INTERVAL: Millis = 2000.0;
/// The first few come sooner, so that the clock is good within a second or so.
const FIRST: (usize, Millis) = (3, 400.0);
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
    asked_at: Option<LocalTime>,
    samples: VecDeque<Sample>,
    round_trips: Window<SAMPLES>,
}

impl Pinger {
    pub fn new(now: LocalTime) -> Self {
        Self {
            next_ping: now,
            pings: 0,
            asked_at: None,
            samples: VecDeque::new(),
            round_trips: Window::default(),
        }
    }

    pub fn ping_if_due(&mut self, now: LocalTime) -> Option<Frame<'static>> {
        (now >= self.next_ping).then(|| {
            self.pings += 1;
            self.next_ping = now + if self.pings <= FIRST.0 { FIRST.1 } else { INTERVAL };
            self.asked_at.get_or_insert(now);
            Frame::Ping { sent: now.as_millis() }
        })
    }

    pub fn heard_something(&mut self) {
        self.asked_at = None;
    }

    pub fn heard_pong(&mut self, sent: Millis, relay_time: Millis, now: LocalTime) {
        let round_trip = (now.as_millis() - sent).max(0.0);
        self.round_trips.push(round_trip);
        self.samples.truncate(SAMPLES - 1);
        self.samples
            .push_front(Sample { round_trip, offset: relay_time + round_trip / 2.0 - now.as_millis() });
    }

    pub fn next_ping(&self) -> LocalTime {
        self.next_ping
    }

    pub fn gives_up_at(&self) -> Option<LocalTime> {
        self.asked_at.map(|at| at + f64::from(IDLE_TIMEOUT_MS))
    }

    /// The median, since a ping that had to be sent again says nothing of the path.
    pub fn round_trip(&self) -> Option<Millis> {
        self.round_trips.quantile(0.5)
    }

    /// By the quickest round trip, which had the least queueing on either leg.
    pub fn relay_time(&self, now: LocalTime) -> Option<DataTime> {
        let quickest = self.samples.iter().min_by(|a, b| a.round_trip.total_cmp(&b.round_trip))?;
        Some(DataTime::from_millis(now.as_millis() + quickest.offset))
    }
}
