//! Maps a client's clock to the relay's.

use std::collections::VecDeque;

use sync_core::wire::internal::History;
use sync_core::{DataTime, LocalTime, Movement};

/// Arrivals this close together give one sample, so a burst or a fast sender does not fill the window.
const SAMPLE_MS: f64 = 40.0;
/// This is about 6 s at 10 Hz, which is long enough to hold a packet that met no queue.
const WINDOW_SAMPLES: usize = 64;
/// An offset this close to the best estimate is left alone, so that jitter never moves it.
const DEAD_ZONE_MS: f64 = 25.0;
/// A worse offset is corrected by this much for each sample, which no watcher can see.
const SLEW_MS: f64 = 0.25;
/// An error this large means that the client's clock has stepped.
pub(super) const STEP_MS: f64 = 1000.0;
/// A clock that paused looks like a stalled link, until this many samples in a row have been late.
const STEP_SAMPLES: usize = 8;

/// All of a client's entities share one, so they stay in step with each other.
#[derive(Debug, Default)]
pub(super) struct ClockOffset {
    /// The relay's clock minus the client's, plus the quickest trip between them.
    offset: Option<f64>,
    /// The lowest offset that each sample showed, newest first.
    samples: VecDeque<f64>,
    sampled_at: LocalTime,
}

impl ClockOffset {
    /// `None` until a movement with a `t` has arrived.
    pub fn to_relay_time(&self, t: DataTime) -> Option<DataTime> {
        self.offset.map(|offset| t + offset)
    }

    /// Learns from a movement that arrived at `now`, and returns its `t` on the relay's clock.
    pub fn observe(&mut self, movement: &Movement, t: DataTime, now: LocalTime) -> DataTime {
        let sample = now.as_millis() - t.as_millis() - History::sent_after(movement);
        let mut offset = self.offset.filter(|offset| offset - sample <= STEP_MS).unwrap_or(sample.round());
        match self.samples.front_mut().filter(|_| now - self.sampled_at < SAMPLE_MS) {
            Some(newest) => *newest = newest.min(sample),
            None => {
                self.samples.truncate(WINDOW_SAMPLES - 1);
                self.samples.push_front(sample);
                self.sampled_at = now;
                offset = self.corrected(offset);
            }
        }
        self.offset = Some(offset);
        t + offset
    }

    fn corrected(&mut self, offset: f64) -> f64 {
        let lowest = |count| self.samples.iter().take(count).copied().fold(f64::INFINITY, f64::min);
        let (recent, error) = (lowest(STEP_SAMPLES), lowest(WINDOW_SAMPLES) - offset);
        if recent - offset > STEP_MS {
            self.samples.truncate(STEP_SAMPLES);
            recent.round()
        } else if error.abs() > DEAD_ZONE_MS {
            offset + SLEW_MS.copysign(error)
        } else {
            offset
        }
    }
}
