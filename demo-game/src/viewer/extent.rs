//! The bounds that a fit shows: the units and their trails. Bullseyes are left out, because they can be
//! hundreds of kilometres away.

use sync_core::Vec2;
use sync_core::acmi::Kind;

use super::tracks::{self, MAX_TRAILS};
use crate::replay::Replay;
use crate::replay::geo::metres_per_unit;

/// Two opposite corners, on the map.
pub fn bounds(replay: &Replay) -> Option<[Vec2; 2]> {
    let placed = || replay.markers.iter().filter_map(|marker| Some((marker, marker.point?)));
    let (first, head) = placed().next()?;
    let is_wanted = |kind: Kind| if first.kind.is_unit() { kind.is_unit() } else { kind == first.kind };
    let (now, mut bounds) = (replay.frame().at(), [head.position; 2]);
    for (rank, (marker, point)) in placed().take_while(|(marker, _)| is_wanted(marker.kind)).enumerate() {
        let length = if rank < MAX_TRAILS { 0.7 * tracks::length_ms(replay, marker.kind) } else { 0.0 };
        let trail = replay.trails.before(marker.life, now).take_while(|point| now - point.at < length);
        for Vec2 { x, y, .. } in trail.step_by(2).chain([&point]).map(|point| point.position) {
            let [min, max] = bounds;
            bounds = [Vec2::new(min.x.min(x), min.y.min(y)), Vec2::new(max.x.max(x), max.y.max(y))];
        }
    }
    let min_metres = if first.kind == Kind::Person || first.kind == Kind::Vehicle { 100.0 } else { 2000.0 };
    // When recorded points are far apart, the trail extends beyond the last point that is inside it.
    let flown = first.speed.unwrap_or_default() * 0.5 * tracks::length_ms(replay, first.kind) / 1000.0;
    let (min, size) = (flown.max(min_metres) / metres_per_unit(head.position), bounds[1] - bounds[0]);
    let margin = Vec2::new((min - size.x).max(0.0), (min - size.y).max(0.0)) / 2.0;
    Some([bounds[0] - margin, bounds[1] + margin])
}
