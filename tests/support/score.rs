//! What a watching player would notice, scored as `yardstick/score.py` does, at any top speed.

use sync_core::Vec2;

use crate::truth::Truth;

const WARM_UP_MS: f64 = 5000.0;
const WINDOW_MS: f64 = 500.0;
const SLACK_MS: i32 = 60;

#[derive(Clone, Copy, Debug, Default)]
pub struct Score {
    pub lag_ms: f64,
    pub judder_pct: f64,
    pub jumps_per_min: f64,
    /// The 99th percentile, scaled to a top speed of 200 px/s.
    pub error_px: f64,
}

impl Score {
    pub fn mean(scores: &[Self]) -> Self {
        let mean = |part: fn(&Self) -> f64| scores.iter().map(part).sum::<f64>() / scores.len() as f64;
        Self {
            lag_ms: mean(|score| score.lag_ms),
            judder_pct: mean(|score| score.judder_pct),
            jumps_per_min: mean(|score| score.jumps_per_min),
            error_px: mean(|score| score.error_px),
        }
    }

    /// `drawn` is each frame's time and position.
    pub fn of(drawn: &[(f64, Vec2)], truth: &Truth) -> Self {
        let drawn = &drawn[drawn.partition_point(|frame| frame.0 < WARM_UP_MS)..];
        let (lags, speed) = (fit_lags(drawn, truth), truth.top_speed / 1000.0);
        let (mut squares, mut jumps, mut errors) = (0.0, 0.0, Vec::new());
        for &[(before, from), (now, to)] in drawn.array_windows() {
            let (shown, elapsed) = (now - lag_at(&lags, now), now - before);
            let velocity = (to - from) / elapsed;
            // A velocity is right if the player had it nearby in time, over a frame or over a tick.
            let misses = (-SLACK_MS..=SLACK_MS).step_by(5).flat_map(|slack| {
                let middle = shown - elapsed / 2.0 + f64::from(slack);
                [elapsed, 100.0].map(|span| {
                    velocity.distance((truth.at(middle + span / 2.0) - truth.at(middle - span / 2.0)) / span)
                })
            });
            squares += misses.fold(f64::INFINITY, f64::min).powi(2);
            jumps += f64::from(u8::from(velocity.length() > 2.0 * speed));
            errors.push(to.distance(truth.at(shown)));
        }
        errors.sort_by(f64::total_cmp);
        Self {
            lag_ms: lags.iter().map(|lag| lag.1).sum::<f64>() / lags.len() as f64,
            judder_pct: (squares / errors.len() as f64).sqrt() / speed * 100.0,
            jumps_per_min: jumps / (drawn[drawn.len() - 1].0 - drawn[0].0) * 60_000.0,
            error_px: errors[errors.len() * 99 / 100] * 200.0 / truth.top_speed,
        }
    }
}

/// The middle and the lag of each window in which the player moved.
fn fit_lags(drawn: &[(f64, Vec2)], truth: &Truth) -> Vec<(f64, f64)> {
    let (mut lags, speed) = (Vec::<(f64, f64)>::new(), truth.top_speed / 1000.0);
    for window in drawn.chunk_by(|a, b| (a.0 / WINDOW_MS).floor() == (b.0 / WINDOW_MS).floor()) {
        let frames = Vec::from_iter(window.iter().step_by((window.len() / 15).max(1)));
        if frames.array_windows().map(|[a, b]| a.1.distance(b.1)).sum::<f64>() < 0.4 * speed * WINDOW_MS {
            continue;
        }
        let cost = |lag: f64| {
            let distance: f64 = frames.iter().map(|(time, place)| place.distance(truth.at(time - lag))).sum();
            // A retraced stretch fits twice: prefer the nearer lag.
            distance / frames.len() as f64
                + lags.last().map_or(0.0, |last| 0.025 * speed * (lag - last.1).abs())
        };
        let best = |from: f64, step: f64, count: u8| {
            let costs = (0..=count).map(|index| from + f64::from(index) * step).map(|lag| (lag, cost(lag)));
            costs.min_by(|a, b| a.1.total_cmp(&b.1)).unwrap().0
        };
        let lag = best(best(-100.0, 20.0, 80) - 20.0, 2.0, 20);
        lags.push((((window[0].0 / WINDOW_MS).floor() + 0.5) * WINDOW_MS, lag));
    }
    lags
}

fn lag_at(lags: &[(f64, f64)], time: f64) -> f64 {
    let next = lags.partition_point(|lag| lag.0 <= time).clamp(1, lags.len() - 1);
    let ((start, from), (end, to)) = (lags[next - 1], lags[next]);
    from + (to - from) * ((time - start) / (end - start)).clamp(0.0, 1.0)
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;
    use crate::truth::Motion;

    fn score(shown_at: impl Fn(f64) -> f64) -> Score {
        let truth = Truth::new(Motion::Keys, 50.0, 60_000.0, &mut SeedableRng::seed_from_u64(1));
        let frames = (0..3600).map(|frame| f64::from(frame) * 1000.0 / 60.0);
        Score::of(&Vec::from_iter(frames.map(|time| (time, truth.at(shown_at(time))))), &truth)
    }

    #[test]
    fn a_perfect_replay_has_only_lag_and_raw_positions_jump() {
        let perfect = score(|time| time - 130.0);
        assert!(
            (perfect.lag_ms - 130.0).abs() < 1.0 && perfect.judder_pct < 0.1 && perfect.error_px < 0.1,
            "{perfect:?}"
        );
        let raw = score(|time| (time / 100.0).floor() * 100.0);
        assert!(raw.judder_pct > 100.0 && raw.jumps_per_min > 300.0, "{raw:?}");
    }
}
