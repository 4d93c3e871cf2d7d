//! Detects a fixed physics step from how a value changes each frame, and estimates when each step ran.
//!
//! The figures in the constants' comments are checked by `tests/behaviour/fixed_step.rs`.

use std::ops::RangeInclusive;

use crate::anchor::Vec2;
use crate::time::{DataTime, Millis};

/// Physics at 15 to 250 Hz. Anything slower is a game that really moves in hops.
const STEP_MS: RangeInclusive<Millis> = 4.0..=70.0;
/// A step is detected from this many consecutive changes.
const WINDOW: RangeInclusive<usize> = 4..=8;
/// Physics at 120 Hz on a 30 Hz display takes 4 steps a frame, and 5 when a frame is late.
const MAX_STEPS_PER_FRAME: u8 = 5;
/// A velocity that changes by a smaller fraction than this between two samples counts as smooth.
const SMOOTH: f64 = 0.03;
/// Another timing replaces the present one only if it makes the motion this many times smoother.
const MIN_IMPROVEMENT: f64 = 3.0;
/// The roughness that one more step per frame must remove. Mistaking 5 steps for 4 leaves 0.4.
const FINER_STEP_COST: f64 = 0.1;
/// A player who has not moved for this many steps has stopped. The half step allows for jitter.
const STOP_AFTER_STEPS: f64 = 1.5;
/// A recorded time is never moved by more than this many steps, which bounds the harm of a miscount.
const MAX_SHIFT_STEPS: f64 = 1.5;
/// Step times drift towards the recorded times at this pace, so an error of 10 ms changes the speed by 1%.
const DRIFT_MS: Millis = 1000.0;
/// The step's length is averaged over about this long.
const AVERAGE_MS: Millis = 10_000.0;

type PerChange = [f64; *WINDOW.end()];

/// What one frame showed.
#[derive(Clone, Copy, Debug)]
pub(super) enum Reading {
    /// A new value, and the time that it belongs to.
    Moved(DataTime),
    /// The same value, but only because the next step has not run yet.
    StepDueBy(DataTime),
    /// The same value, and a time for it that leaves room for a whole step before the next frame.
    Still(DataTime),
}

/// A frame in which the value changed.
#[derive(Clone, Copy, Debug)]
struct Change {
    delta: Vec2,
    frame_ms: Millis,
    /// The time for which the value stayed the same before this frame.
    held_ms: Millis,
    /// The duration that the change was given, or `None` if it began at rest or did not fit the steps.
    given_ms: Option<Millis>,
}

impl Change {
    fn elapsed(&self) -> Millis {
        self.held_ms + self.frame_ms
    }
}

/// A running average of the step's length.
#[derive(Clone, Copy, Debug)]
struct StepEstimate {
    total_ms: Millis,
    steps: f64,
}

impl StepEstimate {
    fn step_ms(self) -> Millis {
        self.total_ms / self.steps
    }

    fn add(&mut self, elapsed: Millis, steps: f64) {
        let kept = (AVERAGE_MS / self.total_ms).min(1.0);
        *self = Self { total_ms: self.total_ms * kept + elapsed, steps: self.steps * kept + steps };
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct StepClock {
    /// `None` while the game seems to move on every frame. Recorded times are then left as they are.
    estimate: Option<StepEstimate>,
    /// The newest changes, oldest first.
    changes: Vec<Change>,
    /// The recorded time of the last change.
    changed_at: DataTime,
    /// The last reading that had a time.
    last: Option<Reading>,
    /// The change per step in the last two frames that moved, oldest first.
    strides: [Vec2; 2],
}

impl StepClock {
    pub fn restart(&mut self, now: DataTime) {
        self.changes.clear();
        (self.changed_at, self.last) = (now, None);
    }

    /// How much longer a step is than a frame.
    pub fn lead(&self, frame_ms: Millis) -> Millis {
        self.estimate.map_or(0.0, |estimate| (estimate.step_ms() - frame_ms).max(0.0))
    }

    /// Reads a frame that ends at `now`, in which the value changed by `delta`.
    pub fn read(&mut self, now: DataTime, frame_ms: Millis, delta: Vec2) -> Reading {
        let stepped_at = if let Some(Reading::Moved(at)) = self.last { Some(at) } else { None };
        if delta == Vec2::ZERO {
            let due = self.estimate.map(|estimate| self.changed_at + STOP_AFTER_STEPS * estimate.step_ms());
            return match due.filter(|&due| now <= due && stepped_at.is_some()) {
                Some(due) => Reading::StepDueBy(due),
                None => *self.last.insert(Reading::Still(now - self.lead(frame_ms))),
            };
        }
        let by_steps = self.step_time(now, frame_ms, delta);
        let max_shift = self.estimate.map_or(0.0, |estimate| MAX_SHIFT_STEPS * estimate.step_ms());
        let at = by_steps.max(now - max_shift).min(now + max_shift);
        let held_ms = now - self.changed_at - frame_ms;
        if self.changes.len() == *WINDOW.end() {
            self.changes.remove(0);
        }
        let given_ms = stepped_at.filter(|_| at == by_steps).map(|before| at - before);
        self.changes.push(Change { delta, frame_ms, held_ms, given_ms });
        self.changed_at = now;
        if held_ms > *STEP_MS.end() {
            self.changes.clear();
        }
        self.review();
        *self.last.insert(Reading::Moved(at))
    }

    /// The time of the last step in a frame that moved by `delta`.
    fn step_time(&mut self, now: DataTime, frame_ms: Millis, delta: Vec2) -> DataTime {
        let Some(estimate) = &mut self.estimate else { return now };
        let step_ms = estimate.step_ms();
        let before = match self.last {
            Some(Reading::Moved(at) | Reading::Still(at)) => at,
            _ => now - frame_ms,
        };
        let frame_steps = frame_ms / step_ms;
        let by_time = ((now - before) / step_ms).round().min(frame_steps.ceil()).max(1.0);
        let steps = count_by_distance(self.strides, delta, frame_steps).unwrap_or(by_time);
        self.strides = [self.strides[1], delta / steps];
        if let Some(Reading::Moved(_)) = self.last {
            estimate.add(now - self.changed_at, steps);
        }

        let expected = before + steps * step_ms;
        expected + (now - expected) * (steps * step_ms / DRIFT_MS).min(1.0)
    }

    /// If the times that were given made the motion rough, looks for a timing that explains it better.
    fn review(&mut self) {
        let changes = &self.changes[..];
        if !WINDOW.contains(&changes.len()) {
            return;
        }
        let given = jolts(changes, |index| changes[index].given_ms);
        // One jolt is a real change of speed. A missed or doubled step makes two.
        if given.iter().filter(|&&jolt| jolt > SMOOTH).count() < 2 {
            return;
        }
        let max_roughness = given.iter().sum::<f64>() / MIN_IMPROVEMENT;
        let per_frame =
            jolts(changes, |index| Some(changes[index].frame_ms).filter(|_| changes[index].held_ms < 1e-3));
        if changes.len() == *WINDOW.end() && per_frame.iter().sum::<f64>() < max_roughness {
            self.estimate = None;
            return;
        }
        let Some((steps, stepped)) = smoothest_steps(changes) else { return };
        // A game that moves on every frame can match by chance, but some pair of frames gives it away.
        let is_chance =
            stepped.iter().zip(per_frame).any(|(&stepped, per_frame)| stepped > 10.0 * per_frame + 1e-4);
        if is_chance || stepped.iter().sum::<f64>() >= max_roughness {
            return;
        }
        let steps = &steps[..changes.len()];
        // The running average is the most exact, even if what it took for one step was several.
        let divided = self.estimate.map(|known| StepEstimate { steps: known.steps * steps[0], ..known });
        let total_ms = changes[1..].iter().map(Change::elapsed).sum();
        let fresh = StepEstimate { total_ms, steps: steps[1..].iter().sum() };
        let mut estimates = [self.estimate, divided, Some(fresh)].into_iter().flatten();
        if let Some(found) = estimates.find(|estimate| fits(estimate.step_ms(), changes, steps)) {
            self.estimate = Some(found);
            self.strides = [changes[changes.len() - 1].delta / steps[changes.len() - 1]; 2];
            self.changes.clear();
        }
    }
}

/// The steps in a frame, from its distance. The frame's length, `frame_steps`, only tells them to within one.
fn count_by_distance(strides: [Vec2; 2], delta: Vec2, frame_steps: f64) -> Option<f64> {
    // The speed stays the same through a turn, and the speed along one axis stays the same through a jump.
    let measures: [fn(Vec2) -> f64; 3] = [Vec2::length, |delta| delta.x, |delta| delta.y];
    let counts = measures.into_iter().filter_map(|measure| {
        let [older, stride] = strides.map(measure);
        let ratio = measure(delta) / stride;
        let (steps, doubt) = (ratio.round(), (ratio - ratio.round()).abs() + (older / stride - 1.0).abs());
        (steps >= 1.0 && (steps - frame_steps).abs() < 1.15 && doubt < 0.4).then_some((steps, doubt))
    });
    counts.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(steps, _)| steps)
}

/// How much the velocity differs between neighbouring changes, from 0 to 1, if they took these durations.
fn jolts(changes: &[Change], duration: impl Fn(usize) -> Option<f64>) -> PerChange {
    std::array::from_fn(|index| {
        if !(1..changes.len()).contains(&index) {
            return 0.0;
        }
        let [before, after] =
            [index - 1, index].map(|index| duration(index).map(|ms| changes[index].delta / ms));
        // `min` also turns the NaN of a frame that took no time into 1.
        before.zip(after).map_or(1.0, |(a, b)| (a.distance(b) / a.length().max(b.length())).min(1.0))
    })
}

/// The steps in each change that make the speed vary least, and the jolts that remain.
fn smoothest_steps(changes: &[Change]) -> Option<(PerChange, PerChange)> {
    let candidates = (1..=MAX_STEPS_PER_FRAME).map(|first| {
        let mut steps: PerChange = [first.into(); _];
        for (index, [before, after]) in changes.array_windows().enumerate() {
            steps[index + 1] = (steps[index] * after.delta.length() / before.delta.length()).round().max(1.0);
        }
        (steps, jolts(changes, |index| Some(steps[index])))
    });
    // Finer steps can always follow the motion a little better, so they must gain more than that.
    let cost =
        |(steps, jolts): &(PerChange, PerChange)| jolts.iter().sum::<f64>() + FINER_STEP_COST * steps[0];
    candidates.min_by(|a, b| cost(a).total_cmp(&cost(b)))
}

/// Whether evenly spaced steps of this length could have fallen in these frames.
fn fits(step_ms: Millis, changes: &[Change], steps: &[f64]) -> bool {
    let (mut error, mut earliest, mut latest) = (0.0, 0.0, 0.0);
    for (change, steps) in changes.iter().zip(steps).skip(1) {
        error += change.elapsed() - steps * step_ms;
        (earliest, latest) = (error.min(earliest), error.max(latest));
    }
    let never_stops = changes[1..].iter().all(|change| change.held_ms <= STOP_AFTER_STEPS * step_ms);
    STEP_MS.contains(&step_ms) && never_stops && latest - earliest <= 1.25 * step_ms
}
