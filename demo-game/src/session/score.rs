//! Lag and jumps, measured from what was drawn and what was true, as the yardstick does.

use sync_core::{LocalTime, Vec2};
use sync_lab::Walker;

use super::series::Series;
use super::truth::Truth;

/// Scores are of this many milliseconds.
pub const SCORED_MS: u32 = 10_000;
/// A lag is fitted to each stretch of this long.
const STRETCH_MS: f64 = 500.0;
/// Over less ground than this share of a full run, any lag fits.
const LEAST_MOVEMENT: f64 = 0.4;
const MOST_LAG_MS: u16 = 3000;
/// In px per ms: a retraced stretch fits twice, and the lag nearer to the last one is meant.
const CHANGE_COST: f64 = 0.005;
/// A frame that is this much faster than any player is a jump.
pub const JUMP_SPEED: f64 = 2.0 * Walker::SPEED;
/// A picture that has not followed a teleport by then never will.
const TELEPORT_GRACE_MS: f64 = 5000.0;

#[derive(Default)]
pub struct Score {
    /// The frames since the last fit.
    stretch: Vec<(LocalTime, Vec2)>,
    lags: Series<f64, SCORED_MS>,
    jumps: Series<(), SCORED_MS>,
    /// When each true teleport happened that the picture has yet to follow.
    teleports: Vec<LocalTime>,
}

impl Score {
    /// Returns the drawn speed in px/s.
    pub fn see(&mut self, now: LocalTime, drawn: Vec2, truth: &Truth) -> f64 {
        self.jumps.forget(now);
        self.teleports.retain(|&at| now - at < TELEPORT_GRACE_MS);
        let last = self.stretch.last().filter(|&&(at, _)| now > at);
        let speed = last.map_or(0.0, |&(at, was)| was.distance(drawn) / (now - at) * 1000.0);
        if speed > JUMP_SPEED && self.teleports.pop().is_none() {
            self.jumps.push(now, ());
        }
        self.stretch.push((now, drawn));
        if now - self.stretch[0].0 >= STRETCH_MS {
            if let Some(lag) = self.fit(truth) {
                self.lags.push(now, lag);
            }
            self.stretch.drain(..self.stretch.len() - 1);
        }
        speed
    }

    /// The one jump that follows a true teleport is no fault.
    pub fn excuse_teleport(&mut self, now: LocalTime) {
        self.teleports.push(now);
    }

    /// How far the picture trails the truth, with the network and the send interval. It is kept
    /// while the player stands, and is `None` until they have moved.
    pub fn lag_ms(&self) -> Option<f64> {
        let lags = self.lags.iter();
        self.lags.last().map(|_| lags.clone().map(|(_, lag)| lag).sum::<f64>() / lags.len() as f64)
    }

    pub fn jumps(&self) -> usize {
        self.jumps.iter().len()
    }

    fn fit(&self, truth: &Truth) -> Option<f64> {
        let frames = Vec::from_iter(self.stretch.iter().step_by((self.stretch.len() / 12).max(1)));
        let ground: f64 = frames.array_windows().map(|[a, b]| a.1.distance(b.1)).sum();
        let full_run = Walker::SPEED * (frames.last()?.0 - frames[0].0) / 1000.0;
        // Far more than a full run is a teleport or a snap, which tells nothing of lag.
        if !(LEAST_MOVEMENT..=2.5).contains(&(ground / full_run)) {
            return None;
        }
        let cost = |lag: f64| {
            let miss: f64 = frames.iter().map(|&&(at, drawn)| drawn.distance(truth.at(at - lag))).sum();
            miss / frames.len() as f64
                + self.lags.last().map_or(0.0, |(_, last)| CHANGE_COST * (lag - last).abs())
        };
        let best = |lags: &mut dyn Iterator<Item = f64>| {
            lags.map(|lag| (cost(lag), lag)).min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, lag)| lag)
        };
        let rough = best(&mut (0..=MOST_LAG_MS).step_by(20).map(f64::from))?;
        best(&mut (-10..=10).map(|step| (rough + f64::from(step)).max(0.0)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn circling(millis: f64) -> Vec2 {
        Vec2::new((millis / 1000.0).cos(), (millis / 1000.0).sin()) * Walker::SPEED
    }

    fn scored(score: &mut Score, frames: std::ops::Range<u32>, drawn: impl Fn(f64) -> Vec2) {
        let mut truth = Truth::default();
        for millis in (0..frames.end).map(|frame| f64::from(frame) * 16.0) {
            truth.record(LocalTime::from_millis(millis), circling(millis));
            if millis >= f64::from(frames.start) * 16.0 {
                score.see(LocalTime::from_millis(millis), drawn(millis), &truth);
            }
        }
    }

    #[test]
    fn a_known_lag_is_found_and_a_standing_player_has_none() {
        for lag in [0.0, 137.0, 1204.0] {
            let mut score = Score::default();
            scored(&mut score, 100..500, |millis| circling(millis - lag));
            assert!(
                (score.lag_ms().unwrap() - lag).abs() < 1.5 && score.jumps() == 0,
                "{:?}",
                score.lag_ms()
            );
        }
        let mut score = Score::default();
        scored(&mut score, 0..500, |_| Vec2::ZERO);
        assert_eq!(score.lag_ms(), None);
    }

    #[test]
    fn steps_at_ten_hertz_are_a_hundred_jumps_and_then_forgotten() {
        let mut score = Score::default();
        scored(&mut score, 0..1000, |millis| circling((millis / 100.0).floor() * 100.0));
        assert!((99..=101).contains(&score.jumps()) && (score.lag_ms().unwrap() - 50.0).abs() < 10.0);
        scored(&mut score, 1000..1700, circling);
        assert_eq!(score.jumps(), 0);
    }

    #[test]
    fn a_true_teleport_excuses_one_jump() {
        let mut score = Score::default();
        score.excuse_teleport(LocalTime::default());
        scored(&mut score, 0..150, |millis| Vec2::new((millis / 1000.0).floor() * 300.0, 0.0));
        assert_eq!(score.jumps(), 1);
    }
}
