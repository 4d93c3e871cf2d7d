//! Plays a finished recording.

use super::pipeline::{Budget, NoExtrapolation, Pipeline};
use super::{Frame, Speed, Timeline};
use crate::time::Drive;
use crate::{DataTime, LocalTime};

/// What a [`Playback`] is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PlaybackState {
    /// The shown time does not move.
    Paused,
    /// Shown time moves at the [`speed`](Playback::speed).
    Playing,
}

/// Plays a [`Timeline`]. It begins paused, at the start.
#[derive(Debug)]
pub struct Playback {
    pipeline: Pipeline<NoExtrapolation>,
    state: State,
    speed: Speed,
}

#[derive(Clone, Copy, Debug)]
enum State {
    Paused,
    PlayingUntil(DataTime),
}

impl Playback {
    /// There are no objects until the first `advance`, seek or step.
    pub fn new(timeline: Timeline) -> Self {
        Self { pipeline: Pipeline::new(timeline), state: State::Paused, speed: Speed::NORMAL }
    }

    /// Like `new`, but it has only the objects with these [`lives`](super::Object::life). A frame then
    /// costs nothing for the others. Every event is still reported.
    pub fn with_objects(timeline: Timeline, lives: impl IntoIterator<Item = u64>) -> Self {
        let mut playback = Self::new(timeline);
        playback.pipeline.choose(lives);
        playback
    }

    /// Call it once a frame. `clock` reads the caller's clock: first for the time of this frame, then
    /// to stop within the [`frame_budget`](super::Options::frame_budget). Shown time waits for work
    /// that is left over.
    pub fn advance(&mut self, mut clock: impl FnMut() -> LocalTime) -> Frame<'_> {
        let (rate, stop) = match self.state {
            State::Paused => (0.0, DataTime::LATEST),
            State::PlayingUntil(stop) => (self.speed.get(), stop),
        };
        self.pipeline.clear_reported();
        self.pipeline.advance(&Drive::play(rate, stop), &mut Budget::new(&mut clock));
        if self.pipeline.has_shown(stop) {
            self.pause();
        }
        self.frame()
    }

    /// What the last `advance`, seek or step returned.
    pub fn frame(&self) -> Frame<'_> {
        self.pipeline.frame()
    }

    /// Plays from the next `advance` on, and pauses at the end.
    pub fn play(&mut self) {
        self.play_until(DataTime::LATEST);
    }

    /// Plays, and pauses exactly at `stop`.
    pub fn play_until(&mut self, stop: DataTime) {
        if let State::Paused = self.state {
            self.pipeline.restart_clock();
        }
        self.state = State::PlayingUntil(stop.min(self.timeline().end()));
    }

    /// Stops shown time.
    pub fn pause(&mut self) {
        self.state = State::Paused;
    }

    /// Goes to the nearest time that the recording has. It fires no event, and neither pauses nor plays.
    pub fn seek(&mut self, to: DataTime) -> Frame<'_> {
        self.pipeline.seek(to);
        self.frame()
    }

    /// Plays to the next recorded frame, and pauses.
    pub fn step_forward(&mut self) -> Frame<'_> {
        self.pause();
        self.pipeline.step_forward();
        self.frame()
    }

    /// Seeks to the recorded frame before, and pauses.
    pub fn step_back(&mut self) -> Frame<'_> {
        self.pause();
        self.pipeline.step_back();
        self.frame()
    }

    /// Paused or playing.
    pub fn state(&self) -> PlaybackState {
        match self.state {
            State::Paused => PlaybackState::Paused,
            State::PlayingUntil(_) => PlaybackState::Playing,
        }
    }

    /// How fast it plays.
    pub fn speed(&self) -> Speed {
        self.speed
    }

    /// Takes effect at the next `advance`.
    pub fn set_speed(&mut self, speed: Speed) {
        self.speed = speed;
    }

    /// The timeline, which has the time span, the properties, the trails and the events.
    pub fn timeline(&self) -> &Timeline {
        &self.pipeline.timeline
    }
}
