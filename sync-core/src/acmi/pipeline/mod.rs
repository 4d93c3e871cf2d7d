//! From a timeline and a playhead to objects and changes. `Playback` and `Live` each hold one.

mod budget;
mod cast;
mod scout;

pub(super) use budget::Budget;
use cast::Cast;
pub(super) use cast::{AsRecorded, Outlook};
use scout::{Happening, Scout};

use super::{Change, Frame, Object, Timeline, Warning};
use crate::time::{Drive, Millis, Playhead};
use crate::{DataTime, LocalTime};

/// The clock is read at the first frame after this many happenings.
const HAPPENINGS_PER_STEP: usize = 1024;

#[derive(Debug)]
pub(super) struct Pipeline<O> {
    pub timeline: Timeline,
    playhead: Playhead,
    footing: Footing,
    scout: Scout,
    cast: Cast<O>,
    /// How many frames have been consumed, and the time of the last.
    frames: u64,
    frame_at: DataTime,
    /// The time that the objects show, unless something at or before it has changed since.
    sampled: Option<DataTime>,
    revision: u64,
    /// What sampling took last time, and so is kept back from the budget.
    sampling_cost: Millis,
    changes: Vec<Change>,
    pub warnings: Vec<Warning>,
}

/// Whether the playhead knows the caller's clock.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Footing {
    Clocked,
    /// The time until the next `advance` does not count.
    Lifted,
}

enum Progress {
    Reached,
    StoppedAt(DataTime),
    /// A page could not be read, and the cursor has moved past it.
    Skipped,
}

impl<O: Outlook> Pipeline<O> {
    pub fn new(timeline: Timeline) -> Self {
        Self {
            playhead: Playhead::new(timeline.start(), LocalTime::default()),
            footing: Footing::Lifted,
            scout: Scout::default(),
            cast: Cast::default(),
            frames: 0,
            frame_at: timeline.start(),
            sampled: None,
            revision: 0,
            sampling_cost: 0.0,
            changes: Vec::new(),
            warnings: Vec::new(),
            timeline,
        }
    }

    pub fn shown(&self) -> DataTime {
        self.playhead.shown()
    }

    /// Whether the playhead has come to `at`, with nothing left to do there.
    pub fn has_shown(&self, at: DataTime) -> bool {
        self.shown() >= at && self.frames > 0 || self.timeline.newest().is_none()
    }

    pub fn frame(&self) -> Frame<'_> {
        Frame {
            at: self.shown(),
            index: self.frames.saturating_sub(1),
            revision: self.revision,
            objects: &self.cast.objects,
            changes: &self.changes,
            warnings: &self.warnings,
        }
    }

    /// Begins a call that returns a frame.
    pub fn forget_reported(&mut self) {
        self.changes.clear();
        self.warnings.clear();
    }

    pub fn restart_clock(&mut self) {
        self.footing = Footing::Lifted;
    }

    /// Puts the playhead on the first frame of a timeline that was empty until now.
    pub fn enter(&mut self) {
        if self.frames == 0 {
            self.playhead.seek(self.timeline.start());
        }
    }

    /// Moves the playhead as far along `drive` as the budget allows.
    pub fn advance(&mut self, drive: &Drive, budget: &mut Budget<'_>) {
        let now = budget.began;
        let mut goal = self.shown();
        if now.is_usable() {
            if std::mem::replace(&mut self.footing, Footing::Clocked) == Footing::Clocked {
                goal = self.playhead.propose(now, drive);
            }
            self.playhead.commit(now, self.shown());
        }
        let whole = self.timeline.options.frame_budget;
        let allowed = whole - self.sampling_cost.min(whole * 0.75);
        self.play(goal, || budget.has_room(allowed));
        if self.sampled != Some(self.shown()) {
            self.sample(self.timeline.end());
            self.sampling_cost = budget.lap();
        }
    }

    /// Plays to the next recorded frame.
    pub fn step_forward(&mut self) {
        self.forget_reported();
        self.play(self.timeline.frame_after(self.shown()).unwrap_or(self.shown()), || true);
        self.sample(DataTime::LATEST);
    }

    pub fn step_back(&mut self) {
        self.seek(self.timeline.frame_before(self.shown()).unwrap_or(self.shown()));
    }

    fn play(&mut self, goal: DataTime, has_room: impl FnMut() -> bool) {
        match self.work_toward(goal, has_room) {
            Progress::Reached => self.playhead.seek(goal),
            Progress::StoppedAt(at) => self.playhead.seek(at.max(self.shown())),
            Progress::Skipped => {}
        }
    }

    fn work_toward(&mut self, goal: DataTime, mut has_room: impl FnMut() -> bool) -> Progress {
        loop {
            let horizon = self.scout.horizon(&self.timeline.pages);
            if self.consume_some(|at| at <= goal && at < horizon) {
                // A paused picture needs no more, and must outlast the dropping of its page.
                let is_at_rest = self.sampled == Some(goal) && self.scout.now() > goal;
                if goal < horizon || is_at_rest {
                    return Progress::Reached;
                }
                if self.scout.now() <= self.shown() {
                    self.sampled = None;
                }
                if let Err(error) = self.scout.read_slice(&self.timeline.pages, &mut self.cast) {
                    let (pages, lost) = (&self.timeline.pages, self.scout.page());
                    if lost >= pages.first() {
                        self.warnings.push(Warning::HistoryLost(error.to_string()));
                    }
                    self.rebuild(goal, pages.first().max(lost + 1));
                    return Progress::Skipped;
                }
            }
            if !has_room() {
                return Progress::StoppedAt(self.frame_at);
            }
        }
    }

    /// Applies whole frames that are due. Returns whether there is none left.
    fn consume_some(&mut self, is_due: impl Fn(DataTime) -> bool) -> bool {
        for count in 0.. {
            match self.scout.happenings.front() {
                Some(&Happening::Frame(at)) if !is_due(at) => break,
                Some(Happening::Frame(_)) if count >= HAPPENINGS_PER_STEP => return false,
                _ => {}
            }
            let Some(happening) = self.scout.happenings.pop_front() else { break };
            self.apply(happening);
            self.sampled = None;
        }
        true
    }

    fn apply(&mut self, happening: Happening) {
        let at = self.frame_at;
        match happening {
            Happening::Frame(at) => (self.frames, self.frame_at) = (self.frames + 1, at),
            Happening::Spawn { id, life } => {
                self.cast.objects.push(Object::new(id, life, at));
                self.changes.push(Change::Spawned { at, id, life });
            }
            Happening::Set { life, key, value } => self.cast.set(life, &key, &value),
            Happening::Remove { life } => {
                let object = self.cast.remove(life, &self.timeline).map(Box::new);
                self.changes.extend(object.map(|object| Change::Removed { at, object }));
            }
            Happening::Event(event) => self.changes.push(Change::Event(*event)),
        }
    }

    /// With a `newest` of the end of time, no more anchors are expected, so nothing is guessed.
    fn sample(&mut self, newest: DataTime) {
        let exit_page = self.scout.exit_page(&self.timeline.pages);
        self.cast.sample(self.shown(), &self.timeline, exit_page, newest);
        (self.sampled, self.revision) = (Some(self.shown()), self.revision + 1);
    }

    pub fn seek(&mut self, to: DataTime) {
        self.forget_reported();
        if !to.as_millis().is_nan() {
            self.rebuild(to.min(self.timeline.end()), self.timeline.pages.first());
        }
        self.restart_clock();
    }

    /// Starts afresh at `to`, or at the first page from `earliest` that can be read, if that is later.
    fn rebuild(&mut self, mut to: DataTime, earliest: u64) {
        let (old, reported) = (std::mem::take(&mut self.cast), self.changes.len());
        let mut number = self.timeline.pages.holding(to).max(earliest);
        while let Err(error) = self.load(number, &mut to) {
            self.warnings.push(Warning::HistoryLost(error.to_string()));
            number = self.scout.page().max(number) + 1;
        }
        while !self.consume_some(|at| at <= to) {}
        self.playhead.seek(to);
        self.sample(DataTime::LATEST);
        self.changes.truncate(reported);
        self.cast.differences(old, &mut self.changes);
    }

    /// Scouts from the start of a page until `to` can be shown.
    fn load(&mut self, number: u64, to: &mut DataTime) -> Result<(), super::Error> {
        let pages = &self.timeline.pages;
        self.scout = Scout::default();
        let (mut scene, summary) =
            (pages.get(number)?.scene(), pages.summary(number).copied().unwrap_or_default());
        (self.frames, self.frame_at, *to) = (summary.frames, scene.now, to.max(summary.start));
        self.cast = Cast::of(&mut scene);
        self.scout = Scout::entering(number, scene);
        while self.scout.horizon(pages) <= *to {
            self.scout.read_slice(pages, &mut self.cast)?;
        }
        Ok(())
    }
}
