//! Dropping the points that the others make unnecessary.

use std::f64::consts::TAU;

use super::EmitterConfig;
use crate::anchor::{Anchor, Span, short_way};
use crate::protocol::Pose;

impl EmitterConfig {
    /// How far `shown` is from `real`, as a multiple of what is tolerated.
    pub(super) fn error(&self, shown: &Pose, real: &Pose, position_tolerance: f64) -> f64 {
        let shape = |pose: &Pose| (pose.state(), pose.angle().is_some(), pose.values().len());
        if shape(shown) != shape(real) {
            return f64::INFINITY;
        }
        let turn = short_way(shown.angle().unwrap_or_default() - real.angle().unwrap_or_default(), TAU);
        let values =
            shown.values().iter().zip(real.values()).map(|(a, b)| (a - b).abs() / self.value_tolerance);
        // `max` passes over the NaN of no difference at no tolerance.
        values
            .chain([
                shown.position.distance(real.position) / position_tolerance,
                turn.abs() / self.angle_tolerance,
            ])
            .fold(0.0, f64::max)
    }

    /// Douglas-Peucker, with each point compared to the line at its own instant. The usual distance
    /// to the line would drop a stop in the middle of a straight run.
    pub(super) fn simplify<'a>(&self, samples: &'a [Anchor<Pose>], tolerance: f64) -> Vec<&'a Anchor<Pose>> {
        let mut kept = Vec::from_iter(samples.first());
        let mut from = 0;
        let mut ends = Vec::from_iter(samples.len().checked_sub(1).filter(|&last| last > 0));
        while let Some(&to) = ends.last() {
            let line = Span::Between(&samples[from], &samples[to]);
            let error = |index: usize| {
                let Anchor { at, value } = &samples[index];
                self.error(&line.value(*at).unwrap_or_default(), value, tolerance)
            };
            // Reversed, so that among equals the first wins: that is where a state changed.
            let worst =
                (from + 1..to).rev().map(|index| (index, error(index))).max_by(|a, b| a.1.total_cmp(&b.1));
            match worst {
                Some((index, error)) if error > 1.0 => ends.push(index),
                _ => {
                    kept.push(&samples[to]);
                    from = to;
                    ends.pop();
                }
            }
        }
        kept
    }
}
