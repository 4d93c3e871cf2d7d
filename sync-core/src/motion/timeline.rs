//! Choosing the moment of the data to show, for one player or for several together.

use super::delay::Pace;
use crate::config::Settings;
use crate::time::{DataTime, Drive, Lateness, LocalTime, Millis, Playhead};

/// No frame for this long means that nobody is watching, as in a hidden tab.
pub(super) const UNWATCHED: Millis = 1000.0;
/// Further behind than this, catching up by speed would take too long.
const MOST_BEHIND: Millis = 1000.0;
/// With less than this to gain, a leap is not worth the hitch.
pub(super) const LEAST_LEAP: Millis = 250.0;
/// A backlog is in once it has not grown for the first time, and is not waited for beyond the second.
const BACKLOG_WAIT: (Millis, Millis) = (50.0, 500.0);
/// Being behind costs only lag, which a standstill makes up for free, so it is steered against
/// with this share of the force that being ahead is.
const CATCH_UP: f64 = 0.6;
/// At the end of extrapolation the rate is down by this share. A long stall is then a slowing and a
/// short halt, and a wrong guess has not gone as far.
const BRAKING: f64 = 0.42;

/// A stream's newest data, and how far past it the player may be guessed.
#[derive(Clone, Copy, Debug)]
pub(super) struct Runway {
    pub newest: DataTime,
    pub extrapolation: Millis,
}

/// What a player asks of its timeline for one frame.
#[derive(Clone, Copy, Debug)]
pub(super) struct Demand {
    pub delay: Option<Millis>,
    /// Only a stream has to keep up, so a plan is steered so gently that it does not show.
    pub most_steering: Millis,
    pub runway: Option<Runway>,
    /// The newest moment that the sender is known to have lived through.
    pub known: DataTime,
    /// If nothing is changing, until when.
    pub still_until: Option<DataTime>,
}

impl Demand {
    /// What satisfies both.
    pub fn merge(self, other: Self) -> Self {
        fn either<T>(a: Option<T>, b: Option<T>, both: impl FnMut(T, T) -> T) -> Option<T> {
            a.into_iter().chain(b).reduce(both)
        }
        // A guess about one while the other is known would part them, so then neither goes on.
        let runway = either(self.runway, other.runway, |a, b| Runway {
            newest: a.newest.min(b.newest),
            extrapolation: if (a.newest - b.newest).abs() < 1.0 {
                a.extrapolation.min(b.extrapolation)
            } else {
                0.0
            },
        });
        Self {
            delay: either(self.delay, other.delay, f64::max),
            most_steering: self.most_steering.max(other.most_steering),
            runway,
            known: self.known.max(other.known),
            still_until: self.still_until.zip(other.still_until).map(|(a, b)| a.min(b)),
        }
    }
}

/// How shown time got to where it is in this frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Step {
    Played,
    /// It skipped motion, having been this far behind.
    Leapt {
        behind: Millis,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Phase {
    /// No picture depends on the playhead, so it may start anywhere.
    Unstarted,
    Playing,
    /// Far behind, and playing on while a backlog arrives, so that one leap will do.
    Behind {
        since: LocalTime,
        known: DataTime,
        grew_at: LocalTime,
    },
}

/// One reading of the sender's clock, and its place on the timeline.
#[derive(Clone, Copy, Debug)]
pub(super) struct Epoch {
    pub t: DataTime,
    pub at: DataTime,
}

/// A playhead with what steers it.
///
/// Its times are not the sender's `t` itself: they run on through a step of that clock, and through
/// messages that have none.
#[derive(Clone, Debug)]
pub(super) struct Timeline {
    pub playhead: Playhead,
    phase: Phase,
    pub epoch: Option<Epoch>,
    pub lateness: Lateness,
}

impl Timeline {
    pub fn new(now: LocalTime, expected_margin: Millis) -> Self {
        Self {
            playhead: Playhead::new(DataTime::default(), now),
            phase: Phase::Unstarted,
            epoch: None,
            lateness: Lateness::expecting(expected_margin),
        }
    }

    pub fn shown(&self) -> DataTime {
        self.playhead.shown()
    }

    /// What a frame at `now` would show, unsteered.
    pub fn shown_by(&self, now: LocalTime) -> DataTime {
        self.shown() + self.playhead.elapsed(now)
    }

    pub fn place_of(&self, t: DataTime) -> Option<DataTime> {
        self.epoch.map(|epoch| epoch.at + (t - epoch.t))
    }

    pub fn t_of(&self, at: DataTime) -> Option<DataTime> {
        self.epoch.map(|epoch| epoch.t + (at - epoch.at))
    }

    /// The place of something that arrives at `now`, if it is as late as usual.
    pub fn place_of_arrival(&self, now: LocalTime, pace: Pace, settings: &Settings) -> DataTime {
        match self.lateness.edge(now) {
            Some(edge) => edge - self.lateness.typical(),
            None => self.shown_by(now) + self.delay(pace, settings).unwrap_or_default(),
        }
    }

    pub fn delay(&self, pace: Pace, settings: &Settings) -> Option<Millis> {
        pace.delay(&self.lateness, settings)
    }

    pub fn target(&self, now: LocalTime, delay: Option<Millis>) -> Option<DataTime> {
        Some(self.origin(delay)? + now.as_millis())
    }

    /// The target at local time 0.
    pub fn origin(&self, delay: Option<Millis>) -> Option<DataTime> {
        Some(self.lateness.edge(LocalTime::default())? - delay?)
    }

    pub fn rewind(&mut self, to: DataTime) {
        self.playhead.seek(to.min(self.shown()));
    }

    pub fn is_playing(&self) -> bool {
        self.phase == Phase::Playing
    }

    pub fn restart(&mut self) {
        self.phase = Phase::Unstarted;
    }

    /// Moves shown time on to `now`. `must_snap` says whether a picture that is so far behind, and
    /// should be at such a time, is to be cut to it.
    pub fn step(
        &mut self,
        now: LocalTime,
        demand: &Demand,
        must_snap: impl FnOnce(Millis, DataTime) -> bool,
    ) -> Step {
        let (elapsed, unsteered) = (self.playhead.elapsed(now), self.shown_by(now));
        let target = self.target(now, demand.delay);
        let ceiling = demand.runway.map(|runway| runway.newest + runway.extrapolation);
        let within_ceiling = |at: DataTime| at.min(ceiling.unwrap_or(DataTime::LATEST));
        let behind = target.map_or(0.0, |target| target - unsteered);
        let reachable = target.map_or(unsteered, |target| target.min(demand.known));

        let gain = reachable - unsteered.max(demand.still_until.unwrap_or(unsteered));

        let phase = std::mem::replace(&mut self.phase, Phase::Playing);
        let (reached, step) = if phase == Phase::Unstarted {
            (within_ceiling(target.unwrap_or(unsteered)), Step::Played)
        } else if elapsed > UNWATCHED {
            (within_ceiling(target.unwrap_or(unsteered)).max(self.shown()), Step::Leapt { behind: elapsed })
        } else if let Some(target) = target.filter(|&target| demand.still_until >= Some(target)) {
            (within_ceiling(target).max(self.shown()), Step::Played)
        } else if gain > LEAST_LEAP
            && (behind > MOST_BEHIND || must_snap(behind, reachable))
            && (target == Some(reachable) || !self.awaits_backlog(phase, now, demand.known))
        {
            (reachable, Step::Leapt { behind })
        } else {
            (self.play(now, demand, target, ceiling), Step::Played)
        };
        self.playhead.commit(now, reached);
        step
    }

    fn awaits_backlog(&mut self, phase: Phase, now: LocalTime, known: DataTime) -> bool {
        let (since, grew_at) = match phase {
            Phase::Behind { since, known: before, grew_at } => {
                (since, if known > before { now } else { grew_at })
            }
            Phase::Unstarted | Phase::Playing => (now, now),
        };
        let awaits = now - grew_at < BACKLOG_WAIT.0 && now - since < BACKLOG_WAIT.1;
        if awaits {
            self.phase = Phase::Behind { since, known, grew_at };
        }
        awaits
    }

    fn play(
        &mut self,
        now: LocalTime,
        demand: &Demand,
        target: Option<DataTime>,
        ceiling: Option<DataTime>,
    ) -> DataTime {
        // Lost time is made up unseen by cutting a standstill short.
        if let (Some(until), Some(target)) = (demand.still_until, target) {
            let until = until.min(ceiling.unwrap_or(until)).min(target - self.playhead.elapsed(now));
            self.playhead.seek(until.max(self.shown()));
        }
        let unsteered = self.shown_by(now);
        let toward = target.map(|target| steer(unsteered, target, demand.most_steering));
        let rate = match demand.runway {
            Some(Runway { newest, extrapolation }) if self.shown() > newest && extrapolation > 0.0 => {
                1.0 - BRAKING * ((unsteered - newest) / extrapolation).min(1.0)
            }
            _ => 1.0,
        };
        self.playhead.propose(now, &Drive { rate, toward, ceiling })
    }
}

/// Where to point a playhead that would be at `unsteered`, and should be at `target`.
#[inline]
pub(super) fn steer(unsteered: DataTime, target: DataTime, most: Millis) -> DataTime {
    let error = target - unsteered;
    unsteered + if error > 0.0 { (CATCH_UP * error).min(most) } else { error.max(-most) }
}
