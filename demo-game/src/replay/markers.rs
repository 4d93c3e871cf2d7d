//! Prepares the objects of one frame for the map.

use std::collections::HashMap;

use sync_core::acmi::{Color, Frame, Kind, Object};
use sync_core::{DataTime, Vec2};

use super::geo::{Projection, metres_per_unit};
use super::trails::{Point, Trails};

/// A speed is measured over at least this long, or rounding in the recording would make it jitter.
const MIN_VELOCITY_SPAN_MS: f64 = 400.0;
/// Below this many m/s, the direction of travel is noise.
const MIN_SPEED: f64 = 0.3;

#[derive(Clone, Copy, Debug)]
pub struct Marker {
    pub life: u64,
    /// Its index among the frame's objects.
    pub index: usize,
    pub kind: Kind,
    pub side: Option<Color>,
    /// `None` until it has a position.
    pub point: Option<Point>,
    /// Radians clockwise from north: as recorded, or else the direction of travel.
    pub heading: Option<f64>,
    /// The ground speed in m/s.
    pub speed: Option<f64>,
}

pub fn number(object: &Object, key: &str) -> Option<f64> {
    object.properties.get(key)?.parse().ok().filter(|number: &f64| number.is_finite())
}

/// Returns the markers of the visible objects, in order of importance and then of age.
pub fn of_frame(frame: Frame<'_>, trails: &Trails, projection: Projection) -> Vec<Marker> {
    let (mut kinds, mut sides) = (HashMap::new(), HashMap::new());
    let visible = frame.objects().iter().enumerate().filter(|(_, object)| object.is_visible());
    let mut markers = Vec::from_iter(visible.map(|(index, object)| {
        let values = |keys: [&str; 2]| keys.map(|key| object.properties.get(key));
        let point = object.transform.map(|transform| Point::new(frame.at(), &transform, projection));
        let velocity = point.and_then(|point| velocity(object.life, point.position, frame.at(), trails));
        let recorded = object.transform.and_then(|transform| transform.yaw.or(transform.heading));
        let course = velocity
            .filter(|velocity| velocity.length() > MIN_SPEED)
            .map(|velocity| velocity.x.atan2(-velocity.y));
        Marker {
            life: object.life,
            index,
            kind: *kinds.entry(values(["Type", "Shape"])).or_insert_with(|| object.kind()),
            side: *sides.entry(values(["Color", "Coalition"])).or_insert_with(|| object.color()),
            point,
            heading: recorded.or_else(|| number(object, "HDG")).map(f64::to_radians).or(course),
            speed: velocity.map(|velocity| velocity.length()),
        }
    }));
    markers.sort_by_key(|marker| marker.kind);
    markers
}

fn velocity(life: u64, position: Vec2, now: DataTime, trails: &Trails) -> Option<Vec2> {
    let was = trails.before(life, now).find(|point| now - point.at >= MIN_VELOCITY_SPAN_MS)?;
    Some((position - was.position) * (metres_per_unit(position) * 1000.0 / (now - was.at)))
}
