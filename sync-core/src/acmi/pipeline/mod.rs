//! Turns a timeline and a playhead into objects and changes. `Playback` and `Live` each hold a pipeline.

mod budget;
mod read_ahead;
mod table;

use std::sync::Arc;

pub(super) use budget::Budget;
use read_ahead::{ReadAhead, Update};
use table::ObjectTable;
pub(super) use table::{Extrapolator, NoExtrapolation};

use super::{Change, Frame, Object, Timeline, Warning};
use crate::time::{Drive, Millis, Playhead};
use crate::{DataTime, LocalTime};

/// The clock is read at the first frame after this many updates.
const UPDATES_PER_STEP: usize = 1024;

#[derive(Debug)]
pub(super) struct Pipeline<O> {
    pub timeline: Timeline,
    playhead: Playhead,
    clock_state: ClockState,
    read_ahead: ReadAhead,
    table: ObjectTable<O>,
    /// How many frames have been consumed, and the time of the last.
    frames: u64,
    frame_at: DataTime,
    /// The time that the objects show, unless something at or before it has changed since.
    sampled: Option<DataTime>,
    revision: u64,
    /// How long sampling took last time. This much of the budget is reserved for it.
    sampling_cost: Millis,
    changes: Vec<Change>,
    pub warnings: Vec<Warning>,
}

/// Whether the playhead is in step with the caller's clock.
#[derive(Clone, Copy, Debug, PartialEq)]
enum ClockState {
    Running,
    /// The time until the next `advance` does not count.
    Stopped,
}

enum Progress {
    Reached,
    StoppedAt(DataTime),
    /// A page could not be read, and the cursor has moved past it.
    Skipped,
}

impl<O: Extrapolator> Pipeline<O> {
    pub fn new(timeline: Timeline) -> Self {
        Self {
            playhead: Playhead::new(timeline.start(), LocalTime::default()),
            clock_state: ClockState::Stopped,
            read_ahead: ReadAhead::default(),
            table: ObjectTable::default(),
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

    /// Leaves out all objects but these. Call it before anything is read.
    pub fn choose(&mut self, lives: impl IntoIterator<Item = u64>) {
        self.table.chosen = Some(Arc::new(lives.into_iter().collect()));
    }

    pub fn playhead(&self) -> &Playhead {
        &self.playhead
    }

    pub fn shown(&self) -> DataTime {
        self.playhead.shown()
    }

    /// Whether the playhead has reached `at`, with no work left there.
    pub fn has_shown(&self, at: DataTime) -> bool {
        self.shown() >= at && self.frames > 0 || self.timeline.newest().is_none()
    }

    pub fn frame(&self) -> Frame<'_> {
        Frame {
            at: self.shown(),
            index: self.frames.saturating_sub(1),
            revision: self.revision,
            objects: &self.table.objects,
            changes: &self.changes,
            warnings: &self.warnings,
        }
    }

    /// Clears the changes and warnings of the previous call.
    pub fn clear_reported(&mut self) {
        self.changes.clear();
        self.warnings.clear();
    }

    pub fn restart_clock(&mut self) {
        self.clock_state = ClockState::Stopped;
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
            if std::mem::replace(&mut self.clock_state, ClockState::Running) == ClockState::Running {
                goal = self.playhead.propose(now, drive);
            }
            self.playhead.commit(now, self.shown());
        }
        let whole = self.timeline.options.frame_budget;
        let allowed = whole - self.sampling_cost.min(whole * 0.75);
        self.play(goal, || budget.has_time(allowed));
        if self.sampled != Some(self.shown()) {
            self.sample(self.timeline.end());
            self.sampling_cost = budget.lap();
        }
    }

    /// Plays to the next recorded frame.
    pub fn step_forward(&mut self) {
        self.clear_reported();
        self.play(self.timeline.frame_after(self.shown()).unwrap_or(self.shown()), || true);
        self.sample(DataTime::LATEST);
    }

    pub fn step_back(&mut self) {
        self.seek(self.timeline.frame_before(self.shown()).unwrap_or(self.shown()));
    }

    fn play(&mut self, goal: DataTime, has_time: impl FnMut() -> bool) {
        match self.work_toward(goal, has_time) {
            Progress::Reached => self.playhead.seek(goal),
            Progress::StoppedAt(at) => self.playhead.seek(at.max(self.shown())),
            Progress::Skipped => {}
        }
    }

    fn work_toward(&mut self, goal: DataTime, mut has_time: impl FnMut() -> bool) -> Progress {
        loop {
            let horizon = self.read_ahead.horizon(&self.timeline.pages);
            if self.consume_some(|at| at <= goal && at < horizon) {
                // While paused, nothing more must be read, because the page may have been dropped.
                let is_at_rest = self.sampled == Some(goal) && self.read_ahead.now() > goal;
                if goal < horizon || is_at_rest {
                    return Progress::Reached;
                }
                if self.read_ahead.now() <= self.shown() {
                    self.sampled = None;
                }
                if let Err(error) = self.read_ahead.read_slice(&self.timeline.pages, &mut self.table) {
                    let (pages, lost) = (&self.timeline.pages, self.read_ahead.page());
                    if lost >= pages.first() {
                        self.warnings.push(Warning::HistoryLost(error.to_string()));
                    }
                    self.rebuild(goal, pages.first().max(lost + 1));
                    return Progress::Skipped;
                }
            }
            if !has_time() {
                return Progress::StoppedAt(self.frame_at);
            }
        }
    }

    /// Applies complete frames that are due. Returns whether all of them were applied.
    fn consume_some(&mut self, is_due: impl Fn(DataTime) -> bool) -> bool {
        for count in 0.. {
            match self.read_ahead.updates.front() {
                Some(&Update::Frame(at)) if !is_due(at) => break,
                Some(Update::Frame(_)) if count >= UPDATES_PER_STEP => return false,
                _ => {}
            }
            let Some(update) = self.read_ahead.updates.pop_front() else { break };
            self.apply(update);
            self.sampled = None;
        }
        true
    }

    fn apply(&mut self, update: Update) {
        let at = self.frame_at;
        match update {
            Update::Frame(at) => (self.frames, self.frame_at) = (self.frames + 1, at),
            Update::Spawn { id, life } => {
                self.table.objects.push(Object::new(id, life, at));
                self.changes.push(Change::Spawned { at, id, life });
            }
            Update::Set { life, key, value } => self.table.set(life, &key, &value),
            Update::Remove { life } => {
                let object = self.table.remove(life, &self.timeline).map(Box::new);
                self.changes.extend(object.map(|object| Change::Removed { at, object }));
            }
            Update::Event(event) => self.changes.push(Change::Event(*event)),
        }
    }

    /// If `newest` is `DataTime::LATEST`, no more anchors are expected, so nothing is extrapolated.
    fn sample(&mut self, newest: DataTime) {
        let last_read_page = self.read_ahead.last_read_page(&self.timeline.pages);
        self.table.sample(self.shown(), &self.timeline, last_read_page, newest);
        (self.sampled, self.revision) = (Some(self.shown()), self.revision + 1);
    }

    pub fn seek(&mut self, to: DataTime) {
        self.clear_reported();
        if !to.as_millis().is_nan() {
            self.rebuild(to.min(self.timeline.end()), self.timeline.pages.first());
        }
        self.restart_clock();
    }

    /// Rebuilds the state at `to`, or at the first readable page from `earliest` if that is later.
    fn rebuild(&mut self, mut to: DataTime, earliest: u64) {
        let (old, reported) = (std::mem::take(&mut self.table), self.changes.len());
        self.table.chosen.clone_from(&old.chosen);
        let mut number = self.timeline.pages.page_at(to).max(earliest);
        while let Err(error) = self.load(number, &mut to) {
            self.warnings.push(Warning::HistoryLost(error.to_string()));
            number = self.read_ahead.page().max(number) + 1;
        }
        while !self.consume_some(|at| at <= to) {}
        self.playhead.seek(to);
        self.sample(DataTime::LATEST);
        self.changes.truncate(reported);
        self.table.differences(old, &mut self.changes);
    }

    /// Reads from the start of a page until `to` can be shown.
    fn load(&mut self, number: u64, to: &mut DataTime) -> Result<(), super::Error> {
        let pages = &self.timeline.pages;
        self.read_ahead = ReadAhead::default();
        let (mut scene, summary) =
            (pages.get(number)?.scene(), pages.summary(number).copied().unwrap_or_default());
        (self.frames, self.frame_at, *to) = (summary.frames, scene.now, to.max(summary.start));
        self.table = ObjectTable::of(&mut scene, self.table.chosen.take());
        self.read_ahead = ReadAhead::at_page(number, scene);
        while self.read_ahead.horizon(pages) <= *to {
            self.read_ahead.read_slice(pages, &mut self.table)?;
        }
        Ok(())
    }
}
