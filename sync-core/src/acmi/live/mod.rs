//! Following a recording that is still being made.

mod edge;
mod extrapolator;
mod intake;
mod sorter;
mod stream;
mod transcript;

use std::time::Duration;

use extrapolator::LiveExtrapolator;
use intake::Intake;
pub use transcript::Transcript;

use super::pipeline::{Budget, Pipeline};
use super::timeline::{Overflow, SharedPageStore};
use super::{Frame, Options, PageStore, Speed, Timeline};
use crate::time::{Drive, Millis};
use crate::{DataTime, LocalTime};

/// What a [`Live`] is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LiveState {
    /// Shown time keeps a little behind the newest data.
    Following,
    /// Shown time stands, and history goes on growing.
    Paused,
    /// Shown time moves through history at the [`speed`](Live::speed), until it catches up.
    Timeshift,
}

/// Follows a live source, and keeps its history. It begins following.
///
/// ```
/// use sync_core::LocalTime;
/// use sync_core::acmi::{Live, Options};
///
/// let (mut live, now) = (Live::new(&Options::default()), LocalTime::from_secs(0.0));
/// live.ingest(b"FileType=text/acmi/tacview\nFileVersion=2.2\n#60\na,T=1|2|100\n", now);
/// assert_eq!(live.advance(|| now).objects()[0].id, 0xa);
/// ```
#[derive(Debug)]
pub struct Live {
    pipeline: Pipeline<LiveExtrapolator>,
    intake: Intake,
    motion: Motion,
    speed: Speed,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Motion {
    /// Following, but with less data in hand than the delay asks for. Setting off now would stutter.
    Filling,
    Following,
    Paused,
    Timeshift,
}

impl Live {
    /// Drops the history that is past [`Options::memory_bytes`].
    pub fn new(options: &Options) -> Self {
        Self::on(options, Overflow::Drop)
    }

    /// Keeps that history in `store`. When the store is full, the oldest goes, with a warning.
    pub fn with_store(options: &Options, store: impl PageStore + 'static) -> Self {
        Self::on(options, Overflow::StoreNewest(SharedPageStore::new(store)))
    }

    fn on(options: &Options, overflow: Overflow) -> Self {
        Self {
            pipeline: Pipeline::new(Timeline::new(options, overflow)),
            intake: Intake::new(options),
            motion: Motion::Filling,
            speed: Speed::NORMAL,
        }
    }

    /// Takes the next bytes of the stream, in any pieces. `advance` reads them.
    pub fn ingest(&mut self, bytes: &[u8], now: LocalTime) {
        self.intake.push(bytes, now, &mut self.pipeline.timeline);
    }

    /// Says that the next bytes are from a new connection, which begins with a header and the whole
    /// state. Objects that it does not name are removed.
    pub fn reconnected(&mut self) {
        self.intake.reconnect();
    }

    /// Call it once a frame, as [`Playback::advance`](super::Playback::advance).
    pub fn advance(&mut self, mut clock: impl FnMut() -> LocalTime) -> Frame<'_> {
        let mut budget = Budget::new(&mut clock);
        let (now, allowed) = (budget.began, self.timeline().options.frame_budget / 2.0);
        self.pipeline.clear_reported();
        self.intake.process(now, &mut self.pipeline.timeline, || budget.has_time(allowed));
        self.pipeline.warnings.append(&mut self.intake.warnings);
        self.pipeline.enter();

        let drive = self.drive(now);
        self.pipeline.advance(&drive, &mut budget);
        match self.motion {
            Motion::Timeshift if self.behind() <= 0.0 => self.motion = Motion::Filling,
            Motion::Following if self.pipeline.shown() >= self.timeline().end() => {
                self.motion = Motion::Filling
            }
            _ => {}
        }
        self.frame()
    }

    fn drive(&mut self, now: LocalTime) -> Drive {
        let (newest, max_lag) = (self.timeline().end(), self.timeline().options.follow_within);
        let (playhead, edge) = (self.pipeline.playhead(), &mut self.intake.edge);
        if self.motion == Motion::Filling && edge.target(now).is_none_or(|target| target >= playhead.shown())
        {
            self.motion = Motion::Following;
        }
        match self.motion {
            Motion::Paused | Motion::Filling => Drive::PAUSED,
            Motion::Timeshift => Drive::play(self.speed.get(), newest - edge.delay()),
            // The pipeline plays its way through a skip, so no event is lost.
            Motion::Following => edge.drive(playhead, now, newest, max_lag),
        }
    }

    fn follow_within(&self) -> Millis {
        self.timeline().options.follow_within * self.intake.edge.pace()
    }

    /// How far shown time is from where following would have it.
    fn behind(&self) -> Millis {
        self.timeline().end() - self.intake.edge.delay() - self.pipeline.shown()
    }

    /// What the last `advance`, seek or step returned.
    pub fn frame(&self) -> Frame<'_> {
        self.pipeline.frame()
    }

    /// Stops shown time.
    pub fn pause(&mut self) {
        self.motion = Motion::Paused;
    }

    /// Ends a pause. Within [`Options::follow_within`] of the live edge it follows, and else it
    /// plays on in timeshift.
    pub fn resume(&mut self) {
        if self.motion == Motion::Paused {
            self.pipeline.restart_clock();
            self.motion =
                if self.behind() <= self.follow_within() { Motion::Filling } else { Motion::Timeshift };
        }
    }

    /// Goes to the nearest time that is still kept, and fires no event. Near the live edge it
    /// follows. Elsewhere it stays paused, or plays on in timeshift.
    pub fn seek(&mut self, to: DataTime) -> Frame<'_> {
        self.pipeline.seek(to);
        self.motion = match self.motion {
            _ if self.behind() <= self.follow_within() => Motion::Filling,
            Motion::Paused => Motion::Paused,
            _ => Motion::Timeshift,
        };
        self.frame()
    }

    /// Seeks to the live edge, and follows.
    pub fn go_live(&mut self) -> Frame<'_> {
        let live = self.timeline().end() - self.intake.edge.delay();
        self.seek(live.max(self.pipeline.shown()))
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

    /// Following, paused or in timeshift.
    pub fn state(&self) -> LiveState {
        match self.motion {
            Motion::Filling | Motion::Following => LiveState::Following,
            Motion::Paused => LiveState::Paused,
            Motion::Timeshift => LiveState::Timeshift,
        }
    }

    /// How far shown time is behind the newest frame.
    pub fn lag(&self) -> Duration {
        Duration::try_from_secs_f64((self.timeline().end() - self.pipeline.shown()) / 1000.0)
            .unwrap_or_default()
    }

    /// How many ingested bytes `advance` has yet to read.
    pub fn backlog(&self) -> usize {
        self.intake.waiting_bytes()
    }

    /// How fast timeshift plays.
    pub fn speed(&self) -> Speed {
        self.speed
    }

    /// Takes effect at the next `advance`. Following keeps to the source's own pace.
    pub fn set_speed(&mut self, speed: Speed) {
        self.speed = speed;
    }

    /// The history so far.
    pub fn timeline(&self) -> &Timeline {
        &self.pipeline.timeline
    }
}
