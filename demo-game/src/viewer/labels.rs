//! Places labels so that they do not overlap.

use std::collections::HashMap;

use egui::{Align2, Pos2, Rect, Vec2, vec2};

/// The label's anchor and its offset from the symbol. The outer slots get a leader line.
const SLOTS: [(Align2, Vec2); 12] = [
    (Align2::LEFT_CENTER, vec2(15.0, 0.0)),
    (Align2::RIGHT_CENTER, vec2(-15.0, 0.0)),
    (Align2::CENTER_BOTTOM, vec2(0.0, -14.0)),
    (Align2::CENTER_TOP, vec2(0.0, 14.0)),
    (Align2::LEFT_BOTTOM, vec2(20.0, -20.0)),
    (Align2::LEFT_TOP, vec2(20.0, 20.0)),
    (Align2::RIGHT_BOTTOM, vec2(-20.0, -20.0)),
    (Align2::RIGHT_TOP, vec2(-20.0, 20.0)),
    (Align2::LEFT_BOTTOM, vec2(26.0, -52.0)),
    (Align2::LEFT_TOP, vec2(26.0, 52.0)),
    (Align2::RIGHT_BOTTOM, vec2(-26.0, -52.0)),
    (Align2::RIGHT_TOP, vec2(-26.0, 52.0)),
];
const NEAR_SLOTS: usize = 4;
/// A label only moves to a slot with this much clearance, or it would flicker between two.
const CLEARANCE: f32 = 3.0;

pub struct Placed {
    pub rect: Rect,
    /// Where a line from the symbol should end.
    pub leader: Option<Pos2>,
}

pub struct LabelRequest {
    pub life: u64,
    pub symbol: Pos2,
    pub size: Vec2,
    /// Radians clockwise from north. The label avoids the trail behind the object if it can.
    pub heading: Option<f32>,
    /// A minor label is hidden if it cannot be next to its symbol.
    pub is_minor: bool,
}

/// Labels keep their slots from frame to frame. A label that fits nowhere is hidden.
#[derive(Default)]
pub struct Labels {
    bounds: Option<Rect>,
    before: HashMap<u64, usize>,
    slots: HashMap<u64, usize>,
    covered: Vec<Rect>,
    labels: Vec<Rect>,
    leaders: Vec<Rect>,
}

impl Labels {
    pub fn begin(&mut self, bounds: Rect, covered: impl Iterator<Item = Rect>) {
        let (before, covered) = (std::mem::take(&mut self.slots), covered.collect());
        *self = Self { bounds: Some(bounds), before, covered, ..Self::default() };
    }

    /// Call it for the more important labels first.
    pub fn place(
        &mut self,
        LabelRequest { life, symbol, size, heading, is_minor }: LabelRequest,
    ) -> Option<Placed> {
        let rect_in = |slot: usize| SLOTS[slot].0.anchor_size(symbol + SLOTS[slot].1, size);
        let leader_of = |slot: usize| {
            let offset = SLOTS[slot].1;
            (slot >= NEAR_SLOTS).then(|| Rect::from_two_pos(symbol + 0.4 * offset, symbol + offset))
        };
        let is_free = |slot: usize, clearance: f32| {
            let rect = rect_in(slot);
            let mut others = self.covered.iter().chain(&self.labels).chain(&self.leaders);
            self.bounds.is_some_and(|bounds| bounds.contains_rect(rect))
                && !others.any(|other| {
                    other.intersects(rect.expand(if other.center() == symbol { 0.0 } else { clearance }))
                })
                && leader_of(slot)
                    .is_none_or(|leader| !self.labels.iter().any(|other| other.intersects(leader)))
        };
        let is_good = |&slot: &usize| {
            let behind = heading.map_or(Vec2::ZERO, |heading| vec2(-heading.sin(), heading.cos()));
            slot < NEAR_SLOTS && SLOTS[slot].1.normalized().dot(behind) < 0.8
        };
        let best = |clearance| (0..NEAR_SLOTS).filter(is_good).find(|&slot| is_free(slot, clearance));
        let any =
            || (0..if is_minor { NEAR_SLOTS } else { SLOTS.len() }).find(|&slot| is_free(slot, CLEARANCE));
        let slot = match self.before.get(&life).copied().filter(|&slot| is_free(slot, 0.0)) {
            Some(kept) if is_good(&kept) => kept,
            Some(kept) => best(4.0 * CLEARANCE).unwrap_or(kept),
            None => best(CLEARANCE).or_else(any)?,
        };
        self.slots.insert(life, slot);
        self.labels.push(rect_in(slot));
        self.leaders.extend(leader_of(slot));
        Some(Placed { rect: rect_in(slot), leader: leader_of(slot).map(|_| symbol + SLOTS[slot].1) })
    }
}

#[cfg(test)]
mod tests {
    use egui::pos2;

    use super::*;

    #[test]
    fn in_a_heap_some_are_left_out_and_the_rest_keep_apart_and_stay_put() {
        let (mut labels, bounds) = (Labels::default(), Rect::from_min_size(Pos2::ZERO, vec2(400.0, 300.0)));
        let mut frame = || {
            labels.begin(bounds, std::iter::empty());
            let place = |life: u8| {
                let (symbol, size) = (pos2(200.0 + f32::from(life), 150.0), vec2(70.0, 26.0));
                labels.place(LabelRequest {
                    life: life.into(),
                    symbol,
                    size,
                    heading: Some(life.into()),
                    is_minor: false,
                })
            };
            Vec::from_iter((0..40).filter_map(place).map(|placed| placed.rect))
        };
        let first = frame();
        assert!((4..20).contains(&first.len()), "{}", first.len());
        assert!(first.iter().all(|a| first.iter().filter(|b| a.intersects(**b)).count() == 1));
        assert_eq!(frame(), first);
    }
}
