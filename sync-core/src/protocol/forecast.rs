//! How a sender expects its player to go on, and the path that came before a message.

use super::{Channels, Limits, MessageError, Point, Pose};
use crate::anchor::{Difference, Vec2};
use crate::time::Millis;

/// A forecast and its delay may be at most this long. It is two heartbeats at the lowest send rate.
const MAX_FORECAST_MS: Millis = 3000.0;

/// The motion after a message's last point. The sender reports at once if the player leaves it.
/// Rates are per second.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Forecast {
    /// How long it holds if no other message comes.
    pub duration: Millis,
    /// How long the sender has lately had to wait before it could report a change.
    pub delay: Millis,
    pub velocity: Vec2,
    pub acceleration: Vec2,
    /// How fast the angle and each of the values change.
    pub channel_rates: <Channels as Difference>::Offset,
}

impl Forecast {
    /// Where a player who was at `last` is expected to be `elapsed` later.
    pub fn pose_after(&self, last: &Pose, elapsed: Millis) -> Pose {
        let seconds = elapsed / 1000.0;
        Pose {
            position: last.position + (self.velocity + self.acceleration * (seconds / 2.0)) * seconds,
            channels: last.channels.plus(&self.channel_rates, seconds),
        }
    }

    pub fn moves(&self) -> bool {
        self.velocity != Vec2::ZERO || self.acceleration != Vec2::ZERO
    }

    pub fn changes_channels(&self) -> bool {
        self.channel_rates != Default::default()
    }

    pub(super) fn check(&self, limits: &Limits) -> Result<(), MessageError> {
        for (field, got) in [("forecast.durationMs", self.duration), ("forecast.delayMs", self.delay)] {
            if !(0.0..=MAX_FORECAST_MS).contains(&got) {
                return Err(MessageError::WrongType { field, expected: "from 0 to 3000" });
            }
        }
        let Self { velocity, acceleration, channel_rates: (angle_rate, value_rates), .. } = *self;
        let mut rates = [velocity.x, velocity.y, acceleration.x, acceleration.y, angle_rate]
            .into_iter()
            .chain(value_rates);
        rates.try_for_each(|rate| limits.check_coordinate("forecast", rate))
    }
}

/// A history holds positions from before a message's start, so its offsets are negative.
pub(super) fn check_history(history: &[Point], limits: &Limits) -> Result<(), MessageError> {
    let is_in_order = history.array_windows().all(|[from, to]| from.offset < to.offset);
    if !is_in_order || history.iter().any(|point| !(-limits.max_duration_ms..0.0).contains(&point.offset)) {
        let expected = "a list of points whose `offsetMs` is below 0, and rising";
        return Err(MessageError::WrongType { field: "history", expected });
    }
    history.iter().try_for_each(|point| point.pose.check(limits))
}
