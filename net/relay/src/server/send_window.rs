//! Decides how many bytes of a client's stream may be on their way at once.
//!
//! Congestion control alone fills whatever buffers a slow link has, and movement and pongs then wait behind
//! seconds of game messages. This window follows the measured rate, and so keeps that queue short.

use std::time::Duration;

use tokio::time::Instant;

/// This takes a quarter of a second at 256 kbit/s.
pub(super) const MIN_WINDOW_BYTES: u64 = 8 << 10;
const MAX_WINDOW_BYTES: u64 = 128 << 10;
/// The window covers this many round trips and this much queueing, so that it grows while the link has room.
const ROUND_TRIPS: f64 = 1.5;
const TARGET_QUEUE: Duration = Duration::from_millis(150);
/// Acknowledgements come in bunches, so the rate is measured over at least this long.
const MIN_SAMPLE: Duration = Duration::from_millis(100);

#[derive(Debug)]
pub(super) struct SendWindow {
    bytes: u64,
    min_round_trip: Duration,
    /// When the present measurement began, and the offset that had been delivered then.
    sample: (Instant, u64),
}

impl SendWindow {
    pub fn new(now: Instant) -> Self {
        Self { bytes: MIN_WINDOW_BYTES, min_round_trip: Duration::MAX, sample: (now, 0) }
    }

    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    /// The client is known to have the stream up to `offset`.
    pub fn on_delivered(&mut self, offset: u64, round_trip: Duration, now: Instant) {
        self.min_round_trip = self.min_round_trip.min(round_trip);
        let (elapsed, delivered) = (now - self.sample.0, offset.saturating_sub(self.sample.1));
        if elapsed >= MIN_SAMPLE.max(self.min_round_trip) {
            let covered = ROUND_TRIPS * self.min_round_trip.as_secs_f64() + TARGET_QUEUE.as_secs_f64();
            let wanted = delivered as f64 / elapsed.as_secs_f64() * covered;
            self.bytes = (wanted as u64).clamp(MIN_WINDOW_BYTES, MAX_WINDOW_BYTES);
            self.sample = (now, self.sample.1 + delivered);
        }
    }
}

/// Counts what is written to a stream, and tells when to report progress.
#[derive(Debug, Default)]
pub(super) struct WriteCursor {
    offset: u64,
    reported: u64,
}

impl WriteCursor {
    /// A report costs a lock or a packet, so there is one for this many bytes. It is under the smallest window.
    const STEP_BYTES: u64 = 3 << 10;

    pub fn offset(&self) -> u64 {
        self.offset
    }

    /// If a report is due, returns a limit for the room that leaves it space until the next.
    pub fn advance(&mut self, bytes: usize) -> Option<u64> {
        self.offset += bytes as u64;
        (self.offset - self.reported >= Self::STEP_BYTES).then(|| {
            self.reported = self.offset;
            self.offset + Self::STEP_BYTES
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The window after 5 s of sending all that it allows over a link of this rate, with a round trip of 100 ms.
    fn settled_window(bytes_per_second: f64) -> u64 {
        let (mut now, mut offset) = (Instant::now(), 0);
        let (mut window, end) = (SendWindow::new(now), now + Duration::from_secs(5));
        window.on_delivered(0, Duration::from_millis(100), now);
        while now < end {
            let round_trip = Duration::from_secs_f64((window.bytes() as f64 / bytes_per_second).max(0.1));
            (now, offset) = (now + round_trip, offset + window.bytes());
            window.on_delivered(offset, round_trip, now);
        }
        window.bytes()
    }

    #[test]
    fn a_slow_link_queues_a_fifth_of_a_second_and_a_fast_one_is_filled() {
        assert!((9500..=9700).contains(&settled_window(32_000.0)));
        assert_eq!(settled_window(10e6), MAX_WINDOW_BYTES);
    }
}
