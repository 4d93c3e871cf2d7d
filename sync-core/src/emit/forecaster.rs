//! Makes the forecast for each message, and watches how far the player strays from it.

use std::collections::VecDeque;

use super::EmitterConfig;
use crate::anchor::{Anchor, Difference, Vec2};
use crate::protocol::{Forecast, Point, Pose};
use crate::time::{DataTime, Millis, Window};

/// A forecast is fitted to at most this much of the newest motion.
const FIT_MS: Millis = 120.0;
/// Fewer samples than this may lie on a parabola by chance, as when the player turns back.
const MIN_FIT_SAMPLES: usize = 5;
/// This bounds the work for a game that records very often.
const MAX_FIT_SAMPLES: usize = 16;
/// A fit must pass every sample within this share of the tolerance.
const FIT_TOLERANCE: f64 = 0.2;
/// A forecast holds for this many send intervals, a little past the next heartbeat. A longer one hides a
/// lost heartbeat, but runs further after a lost turn (`emit/keys/tcp`).
const FORECAST_INTERVALS: f64 = 1.6;
/// The player has left the forecast when they are further from it than this much travel at their top
/// speed, and than the tolerance.
const SURPRISE_MS: Millis = 4.5;
/// The delay that watchers are told covers this share of the recent changes. It trades the lag of
/// `emit/haxball/fibre` against the judder of `emit/melee-fast/mobile`.
const DELAY_QUANTILE: f64 = 0.96;
/// Once changes wait for this share of an interval, the motion is too wild to forecast and uses up the
/// send rate. A parabola then only adds to the error after a lost message (`emit/melee-fast/mobile`).
const MAX_CURVE_WAIT: f64 = 0.8;
/// A few steps may be a hop, such as onto a ledge. Until a fit confirms them, their velocity is forecast
/// at no more than this many times the player's top speed (`emit/melee-fast/mobile`).
const MAX_SPEED_FACTOR: f64 = 1.5;
/// A channel may stray this many times its tolerance, because a mouse's aim is never steady.
const CHANNEL_SLACK: f64 = 3.0;
/// With each message, the top speed fades by this factor.
const TOP_SPEED_DECAY: f64 = 0.99;
/// Each message repeats the path of this many send intervals before it.
const HISTORY_INTERVALS: f64 = 4.0;

#[derive(Clone, Debug, Default)]
pub(super) struct Forecaster {
    /// The newest samples, oldest first.
    recent: VecDeque<Anchor<Pose>>,
    /// The positions of the last few messages.
    history: Vec<Anchor<Pose>>,
    /// The last forecast, and the pose that it starts from.
    sent: Option<(Anchor<Pose>, Forecast)>,
    /// The last moment at which the player kept to it, if they have left it since.
    failed_at: Option<DataTime>,
    /// How long each of the last changes waited to be reported.
    waits: Window<64>,
    /// Per millisecond.
    top_speed: f64,
}

impl Forecaster {
    /// Whether the player has left the forecast.
    pub fn has_news(&self) -> bool {
        self.sent.is_none() || self.failed_at.is_some()
    }

    /// Whether the last forecast was that nothing changes.
    pub fn expects_rest(&self) -> bool {
        self.sent.is_some_and(|(_, forecast)| !forecast.moves() && !forecast.changes_channels())
    }

    /// Continues from `sample`, which did not follow from the samples before it.
    pub fn restart(&mut self, sample: Anchor<Pose>) {
        self.recent.clear();
        self.recent.push_back(sample);
        self.history.clear();
    }

    /// Drops the forecast, so that the next sample is news.
    pub fn forget(&mut self) {
        (self.sent, self.failed_at) = (None, None);
    }

    pub fn observe(&mut self, sample: Anchor<Pose>, config: &EmitterConfig) {
        self.recent.pop_back_if(|last| last.at >= sample.at);
        if let Some((from, forecast)) = &self.sent
            && let expected = forecast.pose_after(&from.value, sample.at - from.at)
            && config.error(&expected, &sample.value, self.allowed_error(config) / CHANNEL_SLACK)
                > CHANNEL_SLACK
        {
            self.failed_at.get_or_insert(self.recent.back().unwrap_or(&sample).at);
        }
        self.recent.push_back(sample);
        while self.recent.len() > MAX_FIT_SAMPLES
            || (self.recent.len() > MIN_FIT_SAMPLES && sample.at - self.recent[0].at > FIT_MS)
        {
            self.recent.pop_front();
        }
    }

    fn allowed_error(&self, config: &EmitterConfig) -> f64 {
        config.tolerance.max(SURPRISE_MS * self.top_speed)
    }

    /// Gives the history and the forecast for a message of `points` from `start`. No change can be
    /// reported sooner than `min_wait` after it.
    pub fn describe(
        &mut self,
        start: DataTime,
        points: &[Point],
        min_wait: Millis,
        config: &EmitterConfig,
    ) -> (Vec<Point>, Forecast) {
        let anchor = |point: &Point| Anchor { at: start + point.offset, value: point.pose };
        let last = anchor(&points[points.len() - 1]);
        let mut forecast = if points.len() > 1 && points[points.len() - 2].pose != last.value {
            self.fit(config)
        } else {
            Forecast::default()
        };
        if let Some(failed_at) = self.failed_at.take() {
            self.waits.push(last.at - failed_at);
        }
        let (wait, interval) = (self.waits.quantile(DELAY_QUANTILE).unwrap_or_default(), config.interval());
        if wait >= MAX_CURVE_WAIT * interval {
            forecast.acceleration = Vec2::ZERO;
        }
        forecast.delay = wait.max(min_wait).min(interval).round();
        // Watchers are that much behind, so they reach the next heartbeat that much sooner.
        forecast.duration = (FORECAST_INTERVALS * interval - forecast.delay).round();
        self.top_speed = (self.top_speed * TOP_SPEED_DECAY).max(forecast.velocity.length() / 1000.0);
        self.sent = Some((last, forecast));

        let positions = points.iter().map(|point| anchor(&Point::new(point.offset, point.pose.position)));
        self.history.retain(|old| old.at < start && start - old.at <= HISTORY_INTERVALS * config.interval());
        let earlier = self.history.len();
        self.history.extend(positions);
        let kept = config.simplify(&self.history[..=earlier], self.allowed_error(config));
        let history = kept[..kept.len() - 1].iter().map(|old| Point::new(old.at - start, old.value));
        let has_moved = kept.iter().any(|old| old.value != kept[0].value);
        (history.filter(|_| has_moved).collect(), forecast)
    }

    /// Follows the longest run of the newest samples that lies on a line or a parabola, or else the last step.
    fn fit(&mut self, config: &EmitterConfig) -> Forecast {
        let samples = &*self.recent.make_contiguous();
        let [.., before, last] = samples else { return Forecast::default() };
        let step = velocity(before, last);
        let max_speed =
            if self.top_speed > 0.0 { MAX_SPEED_FACTOR * self.top_speed * 1000.0 } else { f64::MAX };
        let (velocity, acceleration) = (0..samples.len().saturating_sub(MIN_FIT_SAMPLES - 1))
            .filter(|_| step != Vec2::ZERO)
            .find_map(|from| fit_curve(&samples[from..], FIT_TOLERANCE * config.tolerance))
            .unwrap_or((step * (max_speed / step.length()).min(1.0), Vec2::ZERO));

        let (turn, changes) = last.value.channels.minus(&before.value.channels);
        let rate = |change: f64| shorten(change * 1000.0 / (last.at - before.at));
        let [velocity, acceleration] =
            [velocity, acceleration].map(|it| Vec2::new(shorten(it.x), shorten(it.y)));
        Forecast {
            velocity,
            acceleration,
            channel_rates: (rate(turn), changes.map(rate)),
            ..Forecast::default()
        }
    }
}

/// Per second.
fn velocity(from: &Anchor<Pose>, to: &Anchor<Pose>) -> Vec2 {
    (to.value.position - from.value.position) * (1000.0 / (to.at - from.at))
}

/// The velocity and the acceleration at the end of `run`, if a line or a parabola passes all of it.
fn fit_curve(run: &[Anchor<Pose>], tolerance: f64) -> Option<(Vec2, Vec2)> {
    let (first, middle, last) = (run.first()?, &run[run.len() / 2], run.last()?);
    let acceleration = (velocity(middle, last) - velocity(first, middle)) * (2000.0 / (last.at - first.at));
    let parabola = (velocity(middle, last) + acceleration * ((last.at - middle.at) / 2000.0), acceleration);
    [(velocity(first, last), Vec2::ZERO), parabola].into_iter().find(|&(velocity, acceleration)| {
        let forecast = Forecast { velocity, acceleration, ..Forecast::default() };
        let expected = |at: DataTime| forecast.pose_after(&last.value, at - last.at).position;
        run.iter().all(|sample| expected(sample.at).distance(sample.value.position) <= tolerance)
    })
}

/// Rounds to five digits, which keeps JSON short, and stays within the limit on a coordinate.
fn shorten(number: f64) -> f64 {
    let scale = 10_f64.powi(4 - number.abs().max(1e-3).log10().floor() as i32);
    ((number * scale).round() / scale).clamp(-1e9, 1e9)
}
