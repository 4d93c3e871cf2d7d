//! The one place where shown time moves.

use super::{DataTime, LocalTime, Millis};

/// How the playhead is to move during one frame.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Drive {
    /// The playhead first skips ahead to this, unless it is already past it.
    pub floor: DataTime,
    /// Data time per unit of the caller's time. 0 pauses.
    pub rate: f64,
    /// The playhead does not pass this, and is not pulled back by it.
    pub ceiling: DataTime,
}

impl Drive {
    pub const PAUSED: Self = Self::play(0.0, DataTime::LATEST);

    pub const fn play(rate: f64, ceiling: DataTime) -> Self {
        Self { floor: DataTime::EARLIEST, rate, ceiling }
    }

    pub const fn skip_to(at: DataTime) -> Self {
        Self { floor: at, ..Self::PAUSED }
    }
}

/// Shown time, moved by the caller's clock.
///
/// It is never "newest data minus a delay": that moves in steps, and stands still when the delay
/// equals the interval of the data.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Playhead {
    shown: DataTime,
    moved_at: LocalTime,
}

impl Playhead {
    pub fn new(shown: DataTime, now: LocalTime) -> Self {
        Self { shown, moved_at: now }
    }

    #[inline]
    pub fn shown(&self) -> DataTime {
        self.shown
    }

    #[inline]
    pub fn elapsed(&self, now: LocalTime) -> Millis {
        (now - self.moved_at).max(0.0)
    }

    /// Where `drive` would take the playhead by `now`.
    #[inline]
    pub fn propose(&self, now: LocalTime, drive: &Drive) -> DataTime {
        (self.shown.max(drive.floor) + self.elapsed(now) * drive.rate).min(drive.ceiling).max(self.shown)
    }

    /// Ends a frame at `reached`. If that is short of the proposal, the rest is not owed later.
    #[inline]
    pub fn commit(&mut self, now: LocalTime, reached: DataTime) {
        self.shown = reached;
        self.moved_at = now;
    }

    pub fn seek(&mut self, to: DataTime) {
        self.shown = to;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FRAME: Millis = 16.0;

    fn data(millis: f64) -> DataTime {
        DataTime::from_millis(millis)
    }

    fn at_rate(rate: f64) -> Drive {
        Drive::play(rate, DataTime::LATEST)
    }

    struct Clocked {
        playhead: Playhead,
        now: LocalTime,
    }

    impl Clocked {
        fn new() -> Self {
            let now = LocalTime::from_millis(7000.0);
            Self { playhead: Playhead::new(data(0.0), now), now }
        }

        /// Plays one frame, and returns how far shown time moved.
        fn frame(&mut self, drive: &Drive) -> Millis {
            let before = self.playhead.shown();
            self.now = self.now + FRAME;
            self.playhead.commit(self.now, self.playhead.propose(self.now, drive));
            self.playhead.shown() - before
        }
    }

    #[test]
    fn plays_at_64_times_and_stops_at_the_end() {
        let mut clocked = Clocked::new();
        let drive = Drive::play(64.0, data(2500.0));
        assert_eq!([(); 4].map(|()| clocked.frame(&drive)), [1024.0, 1024.0, 452.0, 0.0]);
    }

    #[test]
    fn paused_it_stays_and_owes_nothing_afterwards() {
        let mut clocked = Clocked::new();
        for _ in 0..100 {
            assert_eq!(clocked.frame(&Drive::PAUSED), 0.0);
        }
        assert_eq!(clocked.frame(&at_rate(1.0)), FRAME);
    }

    #[test]
    fn plays_on_from_a_seek_in_either_direction() {
        let mut clocked = Clocked::new();
        for to in [90_000.0, -400.0] {
            clocked.playhead.seek(data(to));
            clocked.frame(&at_rate(2.0));
            assert_eq!(clocked.playhead.shown(), data(to + 2.0 * FRAME));
        }
    }

    #[test]
    fn stopped_short_it_goes_on_from_where_it_stopped() {
        let mut clocked = Clocked::new();
        clocked.now = clocked.now + FRAME;
        assert_eq!(clocked.playhead.propose(clocked.now, &at_rate(64.0)), data(1024.0));
        clocked.playhead.commit(clocked.now, data(300.0));
        clocked.frame(&at_rate(64.0));
        assert_eq!(clocked.playhead.shown(), data(1324.0));
    }

    #[test]
    fn neither_a_low_ceiling_nor_an_earlier_clock_moves_it_back() {
        let Clocked { playhead, now } = Clocked::new();
        assert_eq!(playhead.propose(now + FRAME, &Drive::play(1.0, data(-50.0))), data(0.0));
        assert_eq!(playhead.propose(now - 500.0, &at_rate(1.0)), data(0.0));
    }
}
