//! Hiding the backward steps of the caller's clock.

use super::{LocalTime, Millis};

/// Arrivals from several sockets may be handed over a little out of order. That is not a step.
const ARRIVAL_DISORDER: Millis = 250.0;

/// Continues from where the caller's clock was whenever that clock steps back.
///
/// Frames and arrivals are judged apart: a message that was timed on a network thread is rightly
/// older than the frame drawn before it is ingested.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct SteadyClock {
    lost: Millis,
    last_tick: Option<LocalTime>,
    last_arrival: Option<LocalTime>,
}

impl SteadyClock {
    /// The time of a frame: never before the last one. An unusable reading repeats the last.
    pub fn tick(&mut self, now: LocalTime) -> LocalTime {
        let steady = self.read(now, self.last_tick, 0.0);
        self.last_tick = Some(steady);
        steady
    }

    /// The time of an arrival: never before the last one.
    pub fn arrival(&mut self, now: LocalTime) -> LocalTime {
        let steady = self.read(now, self.last_arrival, ARRIVAL_DISORDER);
        self.last_arrival = Some(steady);
        steady
    }

    pub fn last_tick(&self) -> Option<LocalTime> {
        self.last_tick
    }

    fn read(&mut self, now: LocalTime, last: Option<LocalTime>, slack: Millis) -> LocalTime {
        if !now.is_usable() {
            return self.latest();
        }
        let reading = now + self.lost;
        match last {
            Some(last) if reading < last - slack => {
                self.lost = self.latest() - now;
                self.latest()
            }
            Some(last) => reading.max(last),
            None => reading,
        }
    }

    fn latest(&self) -> LocalTime {
        self.last_tick.into_iter().chain(self.last_arrival).reduce(LocalTime::max).unwrap_or_default()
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
    fn an_arrival_older_than_the_last_frame_is_no_step() {
        let mut clock = SteadyClock::default();
        clock.arrival(at(100.0));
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
