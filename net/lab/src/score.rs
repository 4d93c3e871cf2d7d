//! Measures what a watching player would notice: lag, judder and jumps.
//!
//! This is the method of `tests/yardstick/score.py`, for any top speed.

use sync_core::{LocalTime, Vec2};

use crate::Trajectory;

/// A lag is fitted to each window of this length.
const WINDOW_MS: f64 = 500.0;
/// A window in which the player covers less than this share of a full run fits any lag, and is skipped.
const MIN_MOVEMENT: f64 = 0.4;
/// A player who is extrapolated or follows a planned path can be drawn early.
const MIN_LAG_MS: f64 = -100.0;
const MAX_LAG_MS: f64 = 3000.0;
/// A path that is retraced fits at two lags. This cost, in milliseconds of travel for each millisecond
/// of change, prefers the one that is nearer to the previous lag.
const LAG_CHANGE_COST: f64 = 0.025;
/// A drawn velocity counts as correct if the player had it within this time.
const VELOCITY_TOLERANCE_MS: i32 = 60;
/// A frame that moves faster than this many times the top speed is a jump.
const JUMP_FACTOR: f64 = 2.0;

/// How closely the drawn positions of a player follow the true ones.
///
/// ```
/// use sync_core::{LocalTime, Vec2};
/// use sync_lab::{Score, Trajectory};
///
/// let run = |lag_ms: f64| -> Trajectory {
///     let times = (0..300).map(|frame| f64::from(frame) * 16.0);
///     times.map(|ms| (LocalTime::from_millis(ms + lag_ms), Vec2::new(0.2 * ms, 0.0))).collect()
/// };
/// let score = Score::measure(&run(120.0), &run(0.0), 200.0).unwrap();
/// assert_eq!((score.lag_ms, score.jumps), (120.0, 0));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Score {
    /// The mean time by which the drawn position trails the true one, while the player moves.
    pub lag_ms: f64,
    /// The root mean square error of the drawn velocity, as a percentage of the top speed.
    pub judder_pct: f64,
    /// The frames that moved over twice as far as the top speed allows. Following a teleport is not one.
    pub jumps: usize,
    /// The 99th percentile of the distance from the true path, scaled to a top speed of 200 px/s.
    pub error_px: f64,
}

impl Score {
    /// Scores `drawn`, which has one position for each frame, against `truth` on the same clock.
    ///
    /// `top_speed` is in units a second. `truth` should begin 3 s earlier, which is the longest lag
    /// that is found. Returns `None` if the drawn player never moves enough to show a lag.
    pub fn measure(drawn: &Trajectory, truth: &Trajectory, top_speed: f64) -> Option<Self> {
        let scorer = Scorer { truth, speed: Some(top_speed / 1000.0).filter(|&speed| speed > 0.0)? };
        let frames = Vec::from_iter(drawn.iter());
        let teleports = scorer.followed_teleports(drawn);
        let lags = scorer.fit_lags(&frames, &teleports);
        let lag_ms = mean(lags.iter().map(|&(_, lag)| lag))?;

        let (mut velocity_errors, mut distances, mut jumps) = (Vec::new(), Vec::new(), 0);
        for step in Step::all(drawn).filter(|step| !teleports.contains(&step.end)) {
            let shown = step.end - lag_at(&lags, step.end);
            velocity_errors.push(scorer.velocity_error(&step, shown));
            distances.push(step.to.distance(scorer.true_position(shown)));
            jumps += usize::from(scorer.is_jump(&step));
        }
        distances.sort_by(f64::total_cmp);
        Some(Self {
            lag_ms,
            judder_pct: mean(velocity_errors.iter().map(|error| error * error))?.sqrt() / scorer.speed
                * 100.0,
            jumps,
            error_px: distances[distances.len() * 99 / 100] * 200.0 / top_speed,
        })
    }

    /// Combines the scores of several players or runs: the sum of the jumps, and the mean of the rest.
    pub fn combine(scores: &[Self]) -> Option<Self> {
        let mean_of = |part: fn(&Self) -> f64| mean(scores.iter().map(part));
        Some(Self {
            lag_ms: mean_of(|score| score.lag_ms)?,
            judder_pct: mean_of(|score| score.judder_pct)?,
            jumps: scores.iter().map(|score| score.jumps).sum(),
            error_px: mean_of(|score| score.error_px)?,
        })
    }
}

/// The movement between two consecutive points of a trajectory.
struct Step {
    end: LocalTime,
    duration_ms: f64,
    from: Vec2,
    to: Vec2,
}

impl Step {
    fn all(path: &Trajectory) -> impl Iterator<Item = Self> {
        let pairs = path.iter().zip(path.iter().skip(1));
        pairs.map(|((start, from), (end, to))| Self { end, duration_ms: end - start, from, to })
    }

    fn length(&self) -> f64 {
        self.from.distance(self.to)
    }
}

struct Scorer<'a> {
    truth: &'a Trajectory,
    /// The top speed in units a millisecond.
    speed: f64,
}

impl Scorer<'_> {
    fn true_position(&self, at: LocalTime) -> Vec2 {
        self.truth.position_at(at).unwrap_or_default()
    }

    fn is_jump(&self, step: &Step) -> bool {
        step.length() > JUMP_FACTOR * self.speed * step.duration_ms
    }

    /// For each jump in the truth, finds the first frame that covers at least half of its distance.
    fn followed_teleports(&self, drawn: &Trajectory) -> Vec<LocalTime> {
        let mut followed = Vec::new();
        for teleport in Step::all(self.truth).filter(|step| self.is_jump(step)) {
            let frame = Step::all(drawn).find(|step| {
                (0.0..=MAX_LAG_MS).contains(&(step.end - teleport.end))
                    && step.length() > teleport.length() / 2.0
                    && !followed.contains(&step.end)
            });
            followed.extend(frame.map(|step| step.end));
        }
        followed
    }

    /// Returns the middle and the lag of each window in which the player moved and did not teleport.
    fn fit_lags(&self, frames: &[(LocalTime, Vec2)], teleports: &[LocalTime]) -> Vec<(LocalTime, f64)> {
        let window_of = |at: LocalTime| (at.as_millis() / WINDOW_MS).floor();
        let mut lags = Vec::<(LocalTime, f64)>::new();
        for window in frames.chunk_by(|a, b| window_of(a.0) == window_of(b.0)) {
            let number = window_of(window[0].0);
            let samples = Vec::from_iter(window.iter().step_by((window.len() / 15).max(1)));
            let travelled: f64 = samples.array_windows().map(|[a, b]| a.1.distance(b.1)).sum();
            if travelled < MIN_MOVEMENT * self.speed * WINDOW_MS
                || teleports.iter().any(|&at| window_of(at) == number)
            {
                continue;
            }
            let previous = lags.last().map(|&(_, lag)| lag);
            let change_cost =
                |lag: f64| previous.map_or(0.0, |it| LAG_CHANGE_COST * self.speed * (lag - it).abs());
            let cost = |lag: f64| {
                let errors = samples.iter().map(|&&(at, drawn)| drawn.distance(self.true_position(at - lag)));
                errors.sum::<f64>() / samples.len() as f64 + change_cost(lag)
            };
            let best = |from: f64, to: f64, step: f64| {
                let candidates =
                    (0..).map(|index| from + f64::from(index) * step).take_while(|&lag| lag <= to);
                let pick = |best: (f64, f64), lag: f64| {
                    // Most candidates lose by their change alone, which saves reading the truth for them.
                    let cost = if change_cost(lag) < best.1 { cost(lag) } else { f64::INFINITY };
                    if cost < best.1 { (lag, cost) } else { best }
                };
                candidates.fold((from, f64::INFINITY), pick).0
            };
            let coarse = best(MIN_LAG_MS, MAX_LAG_MS, 20.0);
            let lag = best(coarse - 20.0, coarse + 20.0, 2.0);
            lags.push((LocalTime::from_millis((number + 0.5) * WINDOW_MS), lag));
        }
        lags
    }

    /// Compares with the true velocity near `shown`, over one frame and over a typical send interval.
    fn velocity_error(&self, step: &Step, shown: LocalTime) -> f64 {
        let velocity = (step.to - step.from) / step.duration_ms;
        let errors = (-VELOCITY_TOLERANCE_MS..=VELOCITY_TOLERANCE_MS).step_by(5).flat_map(|shift| {
            let middle = shown - step.duration_ms / 2.0 + f64::from(shift);
            [step.duration_ms, 100.0].map(|span| {
                let moved = self.true_position(middle + span / 2.0) - self.true_position(middle - span / 2.0);
                velocity.distance(moved / span)
            })
        });
        errors.fold(f64::INFINITY, f64::min)
    }
}

/// Interpolates between the fitted lags, of which there must be at least one.
fn lag_at(lags: &[(LocalTime, f64)], at: LocalTime) -> f64 {
    let next = lags.partition_point(|&(middle, _)| middle <= at);
    let ((start, from), (end, to)) = (lags[next.saturating_sub(1)], lags[next.min(lags.len() - 1)]);
    if end > start { from + (to - from) * ((at - start) / (end - start)) } else { from }
}

fn mean(values: impl ExactSizeIterator<Item = f64>) -> Option<f64> {
    let count = values.len();
    (count > 0).then(|| values.sum::<f64>() / count as f64)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Circles at 200 px/s.
    fn circling(millis: f64) -> Vec2 {
        Vec2::new((millis / 1000.0).cos(), (millis / 1000.0).sin()) * 200.0
    }

    /// Scores 10 s at 60 frames a second.
    fn score(truth: impl Fn(f64) -> Vec2, drawn: impl Fn(f64) -> Vec2) -> Option<Score> {
        let sample = |first_frame: i32, position: &dyn Fn(f64) -> Vec2| -> Trajectory {
            let times = (first_frame..=600).map(|frame| f64::from(frame) * 1000.0 / 60.0);
            times.map(|millis| (LocalTime::from_millis(millis), position(millis))).collect()
        };
        Score::measure(&sample(0, &drawn), &sample(-180, &truth), 200.0)
    }

    #[test]
    fn a_delayed_replay_has_only_lag() {
        for lag in [0.0, 138.0, 1204.0] {
            let score = score(circling, |millis| circling(millis - lag)).unwrap();
            assert_eq!((score.lag_ms, score.jumps), (lag, 0));
            assert!(score.judder_pct < 0.1 && score.error_px < 0.1, "{score:?}");
        }
    }

    #[test]
    fn ten_positions_a_second_are_a_hundred_jumps() {
        let score = score(circling, |millis| circling((millis / 100.0).floor() * 100.0)).unwrap();
        assert!(score.jumps == 100 && score.judder_pct > 100.0, "{score:?}");
        assert!((score.lag_ms - 50.0).abs() < 20.0, "{score:?}");
    }

    #[test]
    fn a_player_who_stands_has_no_score() {
        assert_eq!(score(circling, |_| Vec2::ZERO), None);
        assert_eq!(Score::measure(&Trajectory::default(), &Trajectory::default(), f64::NAN), None);
        assert_eq!(Score::combine(&[]), None);
    }

    #[test]
    fn a_true_teleport_excuses_one_jump() {
        let shifted = |millis: f64, since: f64| Vec2::new(if millis > since { 300.0 } else { 0.0 }, 0.0);
        let truth = |millis| circling(millis) + shifted(millis, 4000.0);
        let faithful = score(truth, |millis| truth(millis - 100.0)).unwrap();
        assert!(faithful.jumps == 0 && faithful.judder_pct < 1.0, "{faithful:?}");
        assert_eq!(score(truth, |millis| truth(millis - 100.0) + shifted(millis, 5000.0)).unwrap().jumps, 1);
    }
}
