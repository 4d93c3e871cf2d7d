//! What a fit shows: the units and their trails. Bullseyes can be hundreds of kilometres off.

use sync_core::Vec2;

use super::tracks::{self, MOST_TRAILS};
use crate::replay::Replay;
use crate::replay::geo::metres_per_unit;
use crate::replay::kind::Kind;

/// Two opposite corners, on the map.
pub fn bounds(replay: &Replay) -> Option<[Vec2; 2]> {
    let placed = || replay.marks.iter().filter_map(|mark| Some((mark, mark.point?)));
    let (first, head) = placed().next()?;
    let is_wanted = |kind: Kind| if first.kind.is_unit() { kind.is_unit() } else { kind == first.kind };
    let (now, mut bounds) = (replay.frame().at(), [head.place; 2]);
    for (rank, (mark, point)) in placed().take_while(|(mark, _)| is_wanted(mark.kind)).enumerate() {
        let length = if rank < MOST_TRAILS { 0.7 * tracks::length_ms(replay, mark.kind) } else { 0.0 };
        let trail = replay.trails.before(mark.life, now).take_while(|point| now - point.at < length);
        for Vec2 { x, y, .. } in trail.step_by(2).chain([&point]).map(|point| point.place) {
            let [least, most] = bounds;
            bounds = [Vec2::new(least.x.min(x), least.y.min(y)), Vec2::new(most.x.max(x), most.y.max(y))];
        }
    }
    let least_metres = if first.kind == Kind::Person || first.kind == Kind::Vehicle { 100.0 } else { 2000.0 };
    // Where points are far apart, the trail reaches further than any of those within it.
    let flown = first.speed.unwrap_or_default() * 0.5 * tracks::length_ms(replay, first.kind) / 1000.0;
    let (least, size) = (flown.max(least_metres) / metres_per_unit(head.place), bounds[1] - bounds[0]);
    let margin = Vec2::new((least - size.x).max(0.0), (least - size.y).max(0.0)) / 2.0;
    Some([bounds[0] - margin, bounds[1] + margin])
}
