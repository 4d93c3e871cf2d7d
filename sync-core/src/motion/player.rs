//! One player's state, and how it makes a frame. `intake` has how it takes in a message.

use super::delay::Pace;
use super::frame::MotionState;
use super::picture::{Moment, Picture};
use super::route::{Ending, Route};
use super::sender::{Sender, Treatment};
use super::stats::Stats;
use super::timeline::{Demand, Runway, Step, Timeline};
use crate::config::Settings;
use crate::protocol::SeqGate;
use crate::time::{DataTime, LocalTime, Millis};

/// A stream that is silent for this long beyond its interval has stopped where it was last heard.
const GIVE_UP: Millis = 900.0;
/// A plan's playhead is steered as if it were never further off than this, which is 1% of speed.
const PLAN_STEERING: Millis = 10.0;

#[derive(Clone, Debug)]
pub(super) struct Player {
    pub route: Route,
    pub picture: Picture,
    pub stats: Stats,
    pub heard_at: LocalTime,
    pub sender: Sender,
    pub gate: SeqGate,
    pub teleports: Option<u32>,
}

impl Player {
    pub fn new(now: LocalTime, settings: &Settings) -> Self {
        Self {
            route: Route::default(),
            picture: Picture::new(settings),
            stats: Stats::default(),
            heard_at: now,
            sender: Sender::default(),
            gate: SeqGate::default(),
            teleports: None,
        }
    }

    /// Stops guessing: the player eases back to the last known point.
    pub fn give_up(&mut self, shown: DataTime) {
        let guessed = self.route.position(shown);
        self.route.ending = Ending::Rest;
        self.picture.correction.absorb(guessed, self.route.position(shown));
    }

    /// The first half of a frame, before the timeline moves.
    pub fn demand(&mut self, now: LocalTime, timeline: &Timeline, settings: &Settings) -> Demand {
        let (shown, pace) = (timeline.shown(), self.sender.pace());
        let (newest, is_silent) = (
            self.route.newest().map_or(shown, |newest| newest.at),
            now - self.heard_at > GIVE_UP + self.sender.interval(),
        );
        if is_silent && shown >= newest && self.route.ending != Ending::Rest {
            self.give_up(shown);
        }
        let extrapolation = match self.route.ending {
            Ending::Coast(coast) => Some(coast.for_at_most),
            // Alone, a standing player starts a late path late. Among others that would part them.
            Ending::Rest => {
                (settings.shared_timeline.is_some() && self.sender.reports_at_rest() && !is_silent)
                    .then_some(settings.max_extrapolation_ms)
            }
        };
        let runway = extrapolation.map(|extrapolation| Runway { newest, extrapolation });
        Demand {
            delay: timeline.delay(pace, settings),
            most_steering: self.most_steering(),
            runway,
            known: self.sender.known(),
            still_until: self.route.still_until(shown),
        }
    }

    /// Whether a picture that is `behind`, and should be showing `due`, is to be cut to it.
    pub fn must_snap(&self, behind: Millis, due: DataTime, settings: &Settings) -> bool {
        settings.demands_snap(behind, || self.picture.position.distance(self.route.position(due)))
    }

    pub fn moving_state(&self) -> MotionState {
        if self.sender.treatment() == Some(Treatment::Snapshots) {
            MotionState::Interpolating
        } else {
            MotionState::OnPath
        }
    }

    pub fn most_steering(&self) -> Millis {
        if self.sender.pace() == Pace::Planned { PLAN_STEERING } else { f64::INFINITY }
    }

    /// The second half of a frame.
    pub fn draw(&mut self, shown: DataTime, step: Step, elapsed: Millis, settings: &Settings) {
        let step = if self.sender.treatment() == Some(Treatment::CutScene) { Step::Played } else { step };
        let moment = Moment { shown, elapsed, moving: self.moving_state() };
        self.picture.draw(&mut self.route, moment, step, settings);
        if self.picture.state == MotionState::Extrapolating && step == Step::Played {
            self.stats.extrapolating_ms += elapsed;
        }
        self.stats.snaps += u64::from(self.picture.snapped.is_some());
    }

    /// Moves every time that it holds, for a change to another timeline.
    pub fn shift(&mut self, by: Millis) {
        self.route.shift(by);
        self.sender.shift(by);
        self.picture.shown = self.picture.shown + by;
    }

    /// Takes up new settings, whose world may wrap differently.
    pub fn reconfigure(&mut self, old: &Settings, new: &Settings) {
        let laps = old.fold(self.picture.position) - self.picture.position;
        if (old.wrap_x, old.wrap_y) != (new.wrap_x, new.wrap_y) {
            self.picture.position = self.picture.position + laps;
            self.route.positions.values_mut().for_each(|position| *position = *position + laps);
        }
        self.picture.animation.reconfigure(new);
    }
}
