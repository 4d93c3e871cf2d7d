//! An entity's last movement, kept for those who have not received it.

use super::movement::Packed;
use super::transport::Channel;
use crate::anchor::Blend;
use crate::protocol::{Channels, Movement, Point, Pose};
use crate::time::{LocalTime, Millis};

/// A V1 path does not say how long it takes. After this long, a newcomer is sent only its end.
const V1_PATH_MS: Millis = 1000.0;
/// The usual time between two messages.
const SEND_INTERVAL_MS: Millis = 100.0;
/// Longer than the send interval with its jitter, and shorter than a watcher extrapolates.
const MIN_RESEND_WAIT_MS: Millis = 300.0;
const MAX_RESEND_WAIT_MS: Millis = 2000.0;
/// A slow sender's next message is about one duration away, so the wait is this many durations.
const RESEND_WAIT_DURATIONS: f64 = 1.5;

/// It has two uses. A newcomer is sent the entity's present state. And a movement that went as a datagram
/// is sent again reliably if no other follows, so that the final position always arrives.
#[derive(Debug, Default)]
pub struct LastMovement {
    last: Option<(Movement, LocalTime)>,
    resend_at: Option<LocalTime>,
}

impl LastMovement {
    /// Keeps a movement that was sent or received at `now`. Returns it with the angle, state and values
    /// that it left out filled in from earlier movements.
    pub fn replace(&mut self, mut movement: Movement, now: LocalTime) -> &Movement {
        let held = self.channels_before(&movement, now);
        if let Some(first) = movement.points.first_mut() {
            first.pose.channels = first.pose.channels.or(&held);
        }
        let forecast_ms = movement.forecast.as_ref().map_or(0.0, |forecast| forecast.duration);
        let wait = (RESEND_WAIT_DURATIONS * movement.duration)
            .max(forecast_ms)
            .clamp(MIN_RESEND_WAIT_MS, MAX_RESEND_WAIT_MS);
        self.resend_at = (Channel::for_movement(&movement) == Channel::Datagram).then_some(now + wait);
        &self.last.insert((movement, now)).0
    }

    fn channels_before(&self, next: &Movement, now: LocalTime) -> Channels {
        let Some((last, at)) = &self.last else { return Channels::NONE };
        // `next` cancels the rest of a planned path. The margin keeps jitter from cutting off its last point.
        let reached = match last.seq.is_some() && last.may_be_planned() {
            true => next.t.zip(last.t).map_or(now - *at, |(next, last)| next - last) + SEND_INTERVAL_MS,
            false => Millis::INFINITY,
        };
        pose_at(&last.points, reached).unwrap_or_default().channels
    }

    /// What remains at `now` of a planned path, or else the last pose. It has no forecast or history.
    ///
    /// Its `t` is brought up to date. Otherwise a receiver would take its age for network delay.
    pub fn as_of(&self, now: LocalTime) -> Option<Movement> {
        let (last, at) = self.last.as_ref()?;
        let (end, age) = (last.points.last()?.offset, (now - *at).max(0.0));
        let Some(seq) = last.seq else {
            return Some(if age < V1_PATH_MS {
                last.clone()
            } else {
                Movement::v1(pose_at(&last.points, end))
            });
        };
        let played = if last.may_be_planned() { age } else { end + age };
        // A standing entity's next movement may begin as much as one send interval ago.
        let elapsed = played.min(end).max(played - SEND_INTERVAL_MS);
        let here = pose_at(&last.points, elapsed).map(|pose| Point::new(0.0, pose));
        let ahead = last.points.iter().filter(|point| point.offset > elapsed);
        let ahead = ahead.map(|point| Point::new(point.offset - elapsed, point.pose));
        let rest = Movement::v2(seq, 0.0, here.into_iter().chain(ahead)).with_teleports(last.teleports);
        Some(Movement { t: last.t.map(|t| t + elapsed), planned: Some(elapsed < end), ..rest })
    }

    /// When to send it again reliably, if that is still to be done.
    pub fn resend_at(&self) -> Option<LocalTime> {
        self.resend_at
    }

    pub fn cancel_resend(&mut self) {
        self.resend_at = None;
    }

    /// The reliable copy, if one is still to be sent. It does not wait for `resend_at`.
    ///
    /// It has no forecast: nothing followed the movement, so its last point is the final position.
    pub fn take_resend(&mut self, step: f64) -> Option<Packed> {
        let (movement, _) = self.resend_at.take().and(self.last.as_ref())?;
        Some(Packed::new(&Movement { forecast: None, ..movement.clone() }, step).reliably())
    }
}

/// The pose at `offset`, with every channel that was set by then.
fn pose_at(points: &[Point], offset: Millis) -> Option<Pose> {
    let (&first, rest) = points.split_first()?;
    let mut from = first;
    for point in rest {
        let to = Pose { channels: point.pose.channels.or(&from.pose.channels), ..point.pose };
        if offset < from.offset {
            break;
        } else if offset < point.offset {
            return Some(from.pose.blend(&to, (offset - from.offset) / (point.offset - from.offset)));
        }
        from = Point::new(point.offset, to);
    }
    Some(from.pose)
}
