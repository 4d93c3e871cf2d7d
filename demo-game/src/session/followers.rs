//! What games do without the SDK: draw the newest packet, or buffer packets for a fixed time.

use std::collections::VecDeque;

use sync_core::{LocalTime, Movement, Pose, Vec2, Version};
use sync_lab::Walker;

use super::truth::along;

pub const BUFFER_MS: f64 = 150.0;
const MOST_GUESS_MS: f64 = 150.0;
const KEPT_MS: f64 = 600.0;
const STALE_MS: f64 = 500.0;
const SNAP_PX: f64 = 200.0;

/// The usual buffer: points timed by their arrival, shown a fixed time later, with a capped guess
/// when they run out. It is `tests/yardstick/peers/fixed_delay.py`, which the figures compare with.
#[derive(Default)]
pub struct FixedBuffer {
    points: VecDeque<(LocalTime, Vec2)>,
    aims: VecDeque<(LocalTime, Option<f64>)>,
    seq: Option<u32>,
    drawn: Option<Vec2>,
    /// A V1 order ends where it ends.
    ends_at: Option<LocalTime>,
}

impl FixedBuffer {
    pub fn hear(&mut self, movement: &Movement, at: LocalTime) {
        let Some(last) = movement.points().last().map(|point| point.pose()) else { return };
        if movement.seq().zip(self.seq).is_some_and(|(seq, newest)| seq <= newest) {
            return;
        }
        self.seq = movement.seq();
        self.aims.push_back((at, last.angle()));
        self.ends_at = None;
        let is_stale = self.points.back().is_none_or(|&(newest, _)| at - newest > STALE_MS);
        let places = movement.points().iter().map(|point| (point.offset_ms(), point.pose().position()));
        match self.drawn.filter(|drawn| !is_stale || drawn.distance(last.position()) <= SNAP_PX) {
            None => {
                self.points = [(at, last.position())].into();
                self.drawn = Some(last.position());
            }
            Some(drawn) if movement.version() == Version::V1 && places.len() > 1 => {
                let mut end = (at, drawn);
                self.points = [end].into();
                for (_, place) in places {
                    end = (end.0 + end.1.distance(place) / Walker::SPEED * 1000.0, place);
                    self.points.push_back(end);
                }
                self.ends_at = Some(end.0);
            }
            Some(_) => {
                self.points.retain(|&(time, _)| time < at);
                let is_lone = places.len() == 1;
                self.points
                    .extend(places.map(|(offset, place)| (if is_lone { at } else { at + offset }, place)));
            }
        }
    }

    pub fn advance(&mut self, now: LocalTime) -> Option<Pose> {
        let shown = now - BUFFER_MS;
        while self.points.len() > 2 && shown - self.points[1].0 > KEPT_MS {
            self.points.pop_front();
        }
        while self.aims.get(1).is_some_and(|&(at, _)| at <= shown) {
            self.aims.pop_front();
        }
        let mut newest = self.points.iter().rev();
        self.drawn = match (newest.next(), newest.next(), self.ends_at) {
            (Some(&(end, to)), Some(&(start, from)), None) if shown > end && end - start >= 10.0 => {
                Some(to + (to - from) * ((shown - end).min(MOST_GUESS_MS) / (end - start)))
            }
            _ => along(&self.points, shown),
        };
        Some(
            self.aims
                .front()
                .and_then(|&(_, aim)| aim)
                .into_iter()
                .fold(self.drawn?.into(), Pose::with_angle),
        )
    }
}
