//! Hiding the backward steps of the caller's clock.

use super::{LocalTime, Millis};

/// Continues from where the caller's clock was whenever that clock steps back.
///
/// Only frames can show a step. An arrival may rightly be old, because the message waited in a queue
/// or was kept for a watcher who came late.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct SteadyClock {
    /// The sum of all the backward steps.
    offset: Millis,
    last_tick: Option<LocalTime>,
    latest: Option<LocalTime>,
}

impl SteadyClock {
    /// The time of a frame, which is never before the last one. An unusable reading repeats the latest.
    pub fn tick(&mut self, now: LocalTime) -> LocalTime {
        let steady = if now.is_usable() && self.last_tick > Some(now + self.offset) {
            self.offset = self.latest() - now;
            self.latest()
        } else {
            self.arrival(now)
        };
        self.last_tick = Some(steady);
        steady
    }

    /// The time of an arrival, on the same clock as the frames.
    pub fn arrival(&mut self, now: LocalTime) -> LocalTime {
        let steady = if now.is_usable() { now + self.offset } else { self.latest() };
        self.latest = Some(self.latest.unwrap_or(steady).max(steady));
        steady
    }

    pub fn last_tick(&self) -> Option<LocalTime> {
        self.last_tick
    }

    /// The latest time that any frame or arrival has had.
    pub fn latest(&self) -> LocalTime {
        self.latest.unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(millis: f64) -> LocalTime {
        LocalTime::from_millis(millis)
    }

    #[test]
    fn a_step_back_is_taken_out_once_for_frames_and_arrivals() {
        let mut clock = SteadyClock::default();
        clock.tick(at(9000.0));
        clock.arrival(at(9005.0));
        assert_eq!(clock.tick(at(1000.0)), at(9005.0));
        assert_eq!(clock.arrival(at(1010.0)), at(9015.0));
        assert_eq!(clock.tick(at(1016.0)), at(9021.0));
    }

    #[test]
    fn an_old_arrival_is_no_step() {
        let mut clock = SteadyClock::default();
        clock.arrival(at(4900.0));
        clock.tick(at(5000.0));
        assert_eq!(clock.arrival(at(200.0)), at(200.0));
        assert_eq!(clock.tick(at(5016.0)), at(5016.0));
    }

    #[test]
    fn an_unusable_reading_repeats_the_last() {
        let mut clock = SteadyClock::default();
        clock.tick(at(50.0));
        for bad in [f64::NAN, f64::INFINITY, -1e300] {
            assert_eq!(clock.tick(at(bad)), at(50.0));
        }
    }
}
