//! The recent trails of all objects, and the full path of the selected one.

use std::collections::{HashMap, VecDeque};

use sync_core::acmi::{Error, Object, Timeline, TrailPoint};
use sync_core::{DataTime, Vec2};

use super::geo::Projection;
use super::reader::{IncrementalReader, earlier, later};

/// This is enough for a smooth curve, and cheap enough for hundreds of trails.
const TRAIL_POINTS: f64 = 300.0;
const PROFILE_POINTS: usize = 2000;
/// This much is kept even when no trails are drawn, to compute speed and course from.
const MIN_KEPT_MS: f64 = 30_000.0;
/// Read ahead of the playhead, so that most frames need no query.
const READ_AHEAD_MS: f64 = 1000.0;

#[derive(Clone, Copy, Debug)]
pub struct Point {
    pub at: DataTime,
    pub position: Vec2,
    pub altitude: f32,
    /// In degrees.
    pub roll: Option<f32>,
}

impl Point {
    pub fn new(at: DataTime, transform: &sync_core::acmi::Transform, projection: Projection) -> Self {
        let roll = transform.roll.map(|roll| roll as f32);
        Self { at, position: projection.project(transform), altitude: transform.alt as f32, roll }
    }
}

pub struct Trails {
    by_life: HashMap<u64, VecDeque<Point>>,
    kept_ms: f64,
    oldest: DataTime,
    reader: IncrementalReader,
}

impl Default for Trails {
    fn default() -> Self {
        let zero = DataTime::default();
        Self { by_life: HashMap::new(), kept_ms: 0.0, oldest: zero, reader: IncrementalReader::from(zero) }
    }
}

impl Trails {
    /// Returns whether the `length_ms` before `now` are fully loaded.
    pub fn update(
        &mut self,
        timeline: &Timeline,
        now: DataTime,
        length_ms: f64,
        projection: Projection,
    ) -> Result<bool, Error> {
        let kept_ms = length_ms.max(MIN_KEPT_MS);
        let wanted = later(now - kept_ms, timeline.start());
        if kept_ms != self.kept_ms || wanted < self.oldest || wanted - self.reader.reached > kept_ms {
            // Load some more history, so that dragging backward does not reload in every frame.
            let oldest = later(wanted - kept_ms / 2.0, timeline.start());
            *self =
                Self { by_life: HashMap::new(), kept_ms, oldest, reader: IncrementalReader::from(oldest) };
        } else if wanted - self.oldest > kept_ms {
            self.oldest = wanted - kept_ms / 2.0;
            self.by_life.retain(|_, points| {
                points.drain(..points.partition_point(|point| point.at < self.oldest));
                !points.is_empty()
            });
        }
        if self.reader.reached < earlier(now, timeline.end()) {
            self.reader.read_toward(earlier(now + READ_AHEAD_MS, timeline.end()), |span| {
                for (life, recorded) in timeline.trails(span)? {
                    let points = self.by_life.entry(life).or_default();
                    for TrailPoint { at, transform, .. } in recorded {
                        if points.back().is_none_or(|last| at - last.at >= 0.99 * kept_ms / TRAIL_POINTS) {
                            points.push_back(Point::new(at, &transform, projection));
                        }
                    }
                }
                Ok(())
            })?;
        }
        Ok(self.reader.reached >= earlier(now, timeline.end()))
    }

    /// The recorded points before `now`, newest first.
    pub fn before(&self, life: u64, now: DataTime) -> impl Iterator<Item = &Point> {
        let points = self.by_life.get(&life).into_iter();
        points.flat_map(move |points| points.range(..points.partition_point(|point| point.at < now)).rev())
    }
}

/// One object's full path. It is downsampled as it grows.
pub struct Profile {
    pub points: Vec<Point>,
    life: u64,
    spacing_ms: f64,
    reader: IncrementalReader,
}

impl Profile {
    pub fn of(object: &Object) -> Self {
        Self {
            points: Vec::new(),
            life: object.life,
            spacing_ms: 0.0,
            reader: IncrementalReader::from(object.spawned),
        }
    }

    /// Returns whether everything before `until` is loaded.
    pub fn update(
        &mut self,
        timeline: &Timeline,
        until: DataTime,
        projection: Projection,
    ) -> Result<bool, Error> {
        self.reader.reached = later(self.reader.reached, timeline.start());
        self.reader.read_toward(until, |span| {
            for TrailPoint { at, transform, .. } in timeline.trail(self.life, span)? {
                if self.points.last().is_none_or(|last| at - last.at >= self.spacing_ms) {
                    self.points.push(Point::new(at, &transform, projection));
                }
                if self.points.len() > PROFILE_POINTS {
                    self.points = self.points.iter().copied().step_by(2).collect();
                    self.spacing_ms = (at - self.points[0].at) / self.points.len() as f64;
                }
            }
            Ok(())
        })
    }
}

#[cfg(test)]
mod tests {
    use sync_core::acmi::Recording;

    use super::*;

    /// One object that climbs a metre a second for an hour.
    fn climb() -> Timeline {
        let frames =
            (0..=36_000).map(|tenth| f64::from(tenth) / 10.0).map(|at| format!("#{at}\na,T=1|2|{at}\n"));
        let text = format!("FileType=text/acmi/tacview\nFileVersion=2.2\n{}", String::from_iter(frames));
        Recording::from_text(text.as_bytes()).unwrap().timeline
    }

    #[test]
    fn a_trail_is_whole_and_bounded_after_playing_and_after_seeking_either_way() {
        let (timeline, mut trails) = (climb(), Trails::default());
        for seconds in (100..400).chain([3000, 2990, 2900, 200, 3600]).map(f64::from) {
            let now = DataTime::from_secs(seconds);
            while !trails.update(&timeline, now, 60_000.0, Projection::default()).unwrap() {}
            let ages = Vec::from_iter(trails.before(0, now).map(|point| seconds - f64::from(point.altitude)));
            assert!(ages[0] > 0.0 && ages[0] < 0.5 && ages[ages.len() - 1] > 59.5, "at {seconds}");
            assert!(ages.array_windows().all(|[a, b]| (0.15..0.25).contains(&(b - a))) && ages.len() < 640);
        }
    }
}
