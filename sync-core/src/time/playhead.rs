//! The one place where shown time moves.

use super::{DataTime, LocalTime, Millis};

/// The rate bends by the error over this long, so an error shrinks to a third in that time.
const STEERING_TIME: Millis = 1000.0;
/// Slower than this looks like a limp, and faster than that like a sprint.
const MOST_BEND: (f64, f64) = (-0.08, 0.12);

/// How the playhead is to move during one frame.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Drive {
    /// Data time per unit of the caller's time; 0 pauses.
    pub rate: f64,
    /// Where the playhead should be by the end of the frame. It gets there by bending the rate.
    pub toward: Option<DataTime>,
    /// The playhead does not pass this, and is not pulled back by it.
    pub ceiling: Option<DataTime>,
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
        let step = self.elapsed(now) * drive.rate;
        let unbent = self.shown + step;
        let bend = drive.toward.map_or(0.0, |toward| {
            let error = toward - unbent;
            let bend = step * (error / STEERING_TIME).clamp(MOST_BEND.0, MOST_BEND.1);
            // Without this, one long frame would carry the playhead past its target.
            if bend.abs() > error.abs() { error } else { bend }
        });
        (unbent + bend).min(drive.ceiling.unwrap_or(DataTime::LATEST)).max(self.shown)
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
        Drive { rate, toward: None, ceiling: None }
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
        let drive = Drive { ceiling: Some(data(2500.0)), ..at_rate(64.0) };
        assert_eq!([(); 4].map(|()| clocked.frame(&drive)), [1024.0, 1024.0, 452.0, 0.0]);
    }

    #[test]
    fn paused_it_stays_even_when_steered_and_owes_nothing_afterwards() {
        let mut clocked = Clocked::new();
        for _ in 0..100 {
            assert_eq!(clocked.frame(&Drive { toward: Some(data(5000.0)), ..at_rate(0.0) }), 0.0);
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
    fn reaches_a_target_by_bending_the_rate_within_bounds() {
        for head_start in [400.0, -400.0] {
            let mut clocked = Clocked::new();
            let mut target = data(head_start);
            for _ in 0..800 {
                target = target + FRAME;
                let rate = clocked.frame(&Drive { toward: Some(target), ..at_rate(1.0) }) / FRAME;
                assert!((0.919..=1.121).contains(&rate), "rate {rate}");
            }
            assert!((target - clocked.playhead.shown()).abs() < 0.1);
        }
    }

    #[test]
    fn a_long_frame_does_not_overshoot_the_target() {
        let Clocked { playhead, now } = Clocked::new();
        let drive = Drive { toward: Some(data(60_050.0)), ..at_rate(1.0) };
        assert_eq!(playhead.propose(now + 60_000.0, &drive), data(60_050.0));
    }

    #[test]
    fn neither_a_low_ceiling_nor_an_earlier_clock_moves_it_back() {
        let Clocked { playhead, now } = Clocked::new();
        assert_eq!(
            playhead.propose(now + FRAME, &Drive { ceiling: Some(data(-50.0)), ..at_rate(1.0) }),
            data(0.0)
        );
        assert_eq!(playhead.propose(now - 500.0, &at_rate(1.0)), data(0.0));
    }
}
