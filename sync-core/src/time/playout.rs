//! The playout clock: how far behind the newest data to stay, and how to get there.

use super::{DataTime, Drive, Lateness, LocalTime, Millis, Playhead};

/// A longer time between frames means that nobody was watching, as in a hidden tab.
pub(crate) const MAX_FRAME_MS: Millis = 1000.0;
/// Further behind than this, catching up by speed would take too long.
pub(crate) const MAX_LAG_MS: Millis = 1000.0;
/// With less than this to gain, skipping ahead is not worth the hitch.
const MIN_SKIP_MS: Millis = 250.0;
/// A burst of delayed messages counts as complete when none has arrived for this long
/// (`a_backlog_that_leaves_the_playhead_far_behind_snaps_once`).
const BURST_END_MS: Millis = 50.0;
/// A burst that goes on for longer than this is not waited for.
const MAX_BURST_MS: Millis = 500.0;
/// A playhead that is ahead slows by its error over this long, down to `MAX_SLOWDOWN`.
const SLOWDOWN_MS: Millis = 1000.0;
const MAX_SLOWDOWN: f64 = 0.08;
/// A playhead that is behind speeds up by its error over this long (`path/keys/mobile`).
const SPEEDUP_MS: Millis = 2200.0;
/// After a long stall it speeds up by the square of its error over this long, up to `MAX_SPEEDUP`. That
/// trades judder against the worst lag on `starlink-isl`.
const HURRY_MS: Millis = 570.0;
const MAX_SPEEDUP: f64 = 0.35;
/// One player makes up lost time unseen whenever they stand. A whole world seldom stands, so its playhead
/// catches up faster (the `wifi` and `mobile` rows of `web/bench/colyseus.mjs`).
const WORLD_SPEEDUP_MS: Millis = 275.0;
const MAX_WORLD_SPEEDUP: f64 = 0.6;
/// On an ordered link, one lost packet makes many snapshots late. Waiting for those would double the lag and
/// hide few stalls, so a world's margin is at most this, or the median lateness (the same `mobile` rows).
const MAX_WORLD_MARGIN_MS: Millis = 25.0;
/// It keeps that speed until the error would be gone in this long, and then eases out. Slowing all the
/// way would take three times as long to catch up (`is_current_soon_after_a_server_hitch`).
const EASE_OUT_MS: Millis = 1000.0;
/// By the end of extrapolation the rate is down by this share. A long stall is then a slowing and a
/// short halt, and a wrong extrapolation has not gone as far (`path/keys/mobile`).
const BRAKING: f64 = 0.42;
/// Nearer than this to the end of the data, the playhead stops easing in and goes all the way.
const LAST_STEP_MS: Millis = 0.25;

/// The trade between lag and underruns.
#[derive(Clone, Copy, Debug)]
pub(crate) struct DelayPolicy {
    /// The share of messages to wait for.
    pub coverage: f64,
    /// Added to that, for a frame's worth of unevenness at either end.
    pub headroom: Millis,
}

/// What there is to play, and how it is to be played, in one frame.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Buffer {
    /// How far to stay behind the newest data that could have arrived. With `None`, time just runs.
    pub delay: Option<Millis>,
    /// The rate is steered by at most this share.
    pub max_steering: f64,
    /// Further behind its target than this, the playhead skips ahead.
    pub max_lag: Millis,
    /// The newest moment that the sender is known to have lived through.
    pub newest: DataTime,
    /// The buffer underruns here. Data that simply ends, as a planned path does, never underruns.
    pub underrun: DataTime,
    /// How far past an underrun the playhead may go.
    pub max_extrapolation: Millis,
    /// Nothing changes until this moment, so the playhead can skip there unseen.
    pub idle_until: DataTime,
}

impl Buffer {
    /// The buffer of two senders that are shown at one moment.
    #[inline]
    pub fn merge(self, other: Self) -> Self {
        // To extrapolate one while the other is known would part them, so then neither goes on.
        let max_extrapolation = match (self.underrun, other.underrun) {
            (_, DataTime::LATEST) => self.max_extrapolation,
            (DataTime::LATEST, _) => other.max_extrapolation,
            (ours, theirs) if (ours - theirs).abs() < 1.0 => {
                self.max_extrapolation.min(other.max_extrapolation)
            }
            _ => 0.0,
        };
        Self {
            delay: if self.delay > other.delay { self.delay } else { other.delay },
            max_steering: self.max_steering.max(other.max_steering),
            max_lag: self.max_lag.max(other.max_lag),
            newest: self.newest.max(other.newest),
            underrun: self.underrun.min(other.underrun),
            max_extrapolation,
            idle_until: self.idle_until.min(other.idle_until),
        }
    }
}

/// What a playout clock plays.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Subject {
    Sender,
    /// Snapshots of all entities together.
    World,
}

/// How shown time moves in one frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Step {
    Played,
    /// It skips over motion, because it was this far behind.
    Skipped {
        behind: Millis,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum State {
    /// Nothing has been shown, so the playhead may start anywhere.
    Starting,
    Playing,
    /// The playhead is far behind, and plays on while a burst arrives, so that one skip will do.
    AwaitingBurst {
        since: LocalTime,
        newest: DataTime,
        grew_at: LocalTime,
    },
}

/// Steers a playhead so that it follows arriving data at a delay. Delays are in the caller's time.
#[derive(Clone, Debug)]
pub(crate) struct PlayoutClock {
    state: State,
    /// Data time for each unit of the caller's time.
    pace: f64,
    inverse_pace: f64,
    /// The share by which the rate was steered in the last frame.
    steering: f64,
    pub subject: Subject,
    pub lateness: Lateness,
}

impl PlayoutClock {
    pub fn new(pace: f64, expected_margin: Millis) -> Self {
        Self {
            state: State::Playing,
            pace,
            inverse_pace: 1.0 / pace,
            steering: 0.0,
            subject: Subject::Sender,
            lateness: Lateness::expecting(expected_margin),
        }
    }

    #[cfg(feature = "acmi")]
    pub fn pace(&self) -> f64 {
        self.pace
    }

    /// Lets the next frame go straight to the target.
    pub fn restart(&mut self) {
        self.state = State::Starting;
    }

    /// The delay for a stream whose sender takes up to `wait` to report a change.
    #[inline]
    pub fn adaptive_delay(&self, wait: Millis, margins: f64, policy: DelayPolicy) -> Millis {
        let margin = match self.subject {
            Subject::Sender => self.lateness.margin(),
            Subject::World => self.lateness.margin().min(MAX_WORLD_MARGIN_MS.max(self.lateness.typical())),
        };
        wait + margins * margin + policy.headroom
    }

    /// Where the playhead should be at `now`.
    #[inline]
    pub fn target(&self, now: LocalTime, delay: Option<Millis>) -> Option<DataTime> {
        Some(DataTime::from_millis((self.lateness.edge(now)? - delay?).as_millis() * self.pace))
    }

    /// Decides how `playhead` moves in the frame at `now`.
    #[inline(always)]
    pub fn drive(&mut self, playhead: &Playhead, now: LocalTime, buffer: &Buffer) -> (Drive, Step) {
        let state = std::mem::replace(&mut self.state, State::Playing);
        let (elapsed, steering) = (playhead.elapsed(now), std::mem::take(&mut self.steering));
        let unsteered = playhead.shown() + elapsed * self.pace;
        let target = self.target(now, buffer.delay).unwrap_or(unsteered);
        let end = buffer.underrun + buffer.max_extrapolation;

        if state != State::Starting && elapsed > MAX_FRAME_MS {
            return (Drive::skip_to(target.min(end)), Step::Skipped { behind: elapsed });
        }
        if state == State::Starting || buffer.idle_until >= target {
            return (Drive::skip_to(target.min(end)), Step::Played);
        }
        let behind = (target - unsteered) * self.inverse_pace;
        let gain = target.min(buffer.newest) - unsteered.max(buffer.idle_until);
        if behind > buffer.max_lag
            && gain > MIN_SKIP_MS.min(buffer.max_lag) * self.pace
            && (target <= buffer.newest || !self.awaits_burst(state, now, buffer.newest))
        {
            return (Drive::skip_to(target.min(buffer.newest)), Step::Skipped { behind });
        }
        self.steering = steering;
        (self.steer(playhead.shown(), elapsed, target, buffer), Step::Played)
    }

    fn awaits_burst(&mut self, state: State, now: LocalTime, newest: DataTime) -> bool {
        let (since, grew_at) = match state {
            State::AwaitingBurst { since, newest: before, grew_at } if newest <= before => (since, grew_at),
            State::AwaitingBurst { since, .. } => (since, now),
            State::Starting | State::Playing => (now, now),
        };
        let awaits = now - grew_at < BURST_END_MS && now - since < MAX_BURST_MS;
        if awaits {
            self.state = State::AwaitingBurst { since, newest, grew_at };
        }
        awaits
    }

    #[inline]
    fn steer(&mut self, shown: DataTime, elapsed: Millis, target: DataTime, buffer: &Buffer) -> Drive {
        let (step, end) = (elapsed * self.pace, buffer.underrun + buffer.max_extrapolation);
        // Lost time is made up unseen by cutting a standstill short.
        let floor = shown.max(buffer.idle_until.min(end).min(target - step));
        let error = (target - (floor + step)) * self.inverse_pace;
        self.steering = if error > 0.0 {
            let kept_up = self.steering.min(error * (1.0 / EASE_OUT_MS));
            let (gain, max_speedup) = match self.subject {
                Subject::Sender => (1.0 / SPEEDUP_MS, MAX_SPEEDUP),
                Subject::World => (1.0 / WORLD_SPEEDUP_MS, MAX_WORLD_SPEEDUP),
            };
            (error * gain)
                .max((error * (1.0 / HURRY_MS)).powi(2))
                .max(kept_up)
                .min(max_speedup)
                .min(buffer.max_steering)
        } else {
            (error * (1.0 / SLOWDOWN_MS)).max(-MAX_SLOWDOWN).max(-buffer.max_steering)
        };
        let mut drive = Drive { floor, rate: self.pace * (1.0 + self.steering), ceiling: end };
        if buffer.max_extrapolation == 0.0 && end - floor > LAST_STEP_MS {
            // Easing in to the end of the data keeps things moving while a message is a little late.
            drive.ceiling = floor + (end - floor) / 2.0;
        } else if floor > buffer.underrun {
            drive.rate *=
                1.0 - BRAKING * ((floor + step - buffer.underrun) / buffer.max_extrapolation).min(1.0);
        }
        drive
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reaches_its_target_by_steering_within_bounds() {
        for head_start in [900.0, -400.0] {
            let (mut clock, mut now) = (PlayoutClock::new(1.0, 0.0), LocalTime::default());
            clock.lateness.observe(DataTime::from_millis(head_start), now, 0.9);
            let mut playhead = Playhead::new(DataTime::default(), now);
            let buffer = Buffer {
                delay: Some(0.0),
                max_steering: 1.0,
                max_lag: MAX_LAG_MS,
                newest: DataTime::LATEST,
                underrun: DataTime::LATEST,
                max_extrapolation: 0.0,
                idle_until: DataTime::EARLIEST,
            };
            for _ in 0..1000 {
                now = now + 16.0;
                let reached = playhead.propose(now, &clock.drive(&playhead, now, &buffer).0);
                assert!((0.919..=1.351).contains(&((reached - playhead.shown()) / 16.0)));
                playhead.commit(now, reached);
            }
            assert!((clock.target(now, buffer.delay).unwrap() - playhead.shown()).abs() < 0.1);
        }
    }
}
