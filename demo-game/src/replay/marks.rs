//! The objects of one frame, ready for a map.

use std::collections::HashMap;

use sync_core::acmi::{Frame, Object};
use sync_core::{DataTime, Vec2};

use super::geo::{Projection, metres_per_unit};
use super::kind::Kind;
use super::trails::{Point, Trails};

/// Over a shorter time, rounding in the recording would make a speed jitter.
const LEAST_BASE_MS: f64 = 400.0;
/// In m/s. Slower than this, a course is noise.
const LEAST_SPEED: f64 = 0.3;

#[derive(Clone, Copy, Debug)]
pub struct Mark {
    pub life: u64,
    /// Among the frame's objects.
    pub index: usize,
    pub kind: Kind,
    /// `None` until it has a position.
    pub point: Option<Point>,
    /// Radians clockwise from north: as recorded, or else the way that it moves.
    pub heading: Option<f64>,
    /// Over the ground, in m/s.
    pub speed: Option<f64>,
}

pub fn number(object: &Object, key: &str) -> Option<f64> {
    object.properties.get(key)?.parse().ok().filter(|number: &f64| number.is_finite())
}

/// In order of importance, and then of age.
pub fn of_frame(frame: Frame<'_>, trails: &Trails, projection: Projection) -> Vec<Mark> {
    let mut kinds = HashMap::new();
    let mut marks = Vec::from_iter(frame.objects().iter().enumerate().map(|(index, object)| {
        let tags = object.properties.get("Type").unwrap_or_default();
        let point = object.transform.map(|transform| Point::new(frame.at(), &transform, projection));
        let velocity = point.and_then(|point| velocity(object.life, point.place, frame.at(), trails));
        let recorded = object.transform.and_then(|transform| transform.yaw.or(transform.heading));
        let course = velocity.filter(|way| way.length() > LEAST_SPEED).map(|way| way.x.atan2(-way.y));
        Mark {
            life: object.life,
            index,
            kind: *kinds.entry(tags).or_insert_with(|| Kind::of(tags)),
            point,
            heading: recorded.or_else(|| number(object, "HDG")).map(f64::to_radians).or(course),
            speed: velocity.map(|way| way.length()),
        }
    }));
    marks.sort_by_key(|mark| mark.kind);
    marks
}

fn velocity(life: u64, place: Vec2, now: DataTime, trails: &Trails) -> Option<Vec2> {
    let was = trails.before(life, now).find(|point| now - point.at >= LEAST_BASE_MS)?;
    Some((place - was.place) * (metres_per_unit(place) * 1000.0 / (now - was.at)))
}
