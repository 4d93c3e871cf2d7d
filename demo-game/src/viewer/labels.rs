//! Finding each label a place where it covers nothing.

use std::collections::HashMap;

use egui::{Align2, Pos2, Rect, Vec2, vec2};

/// Which corner of the label goes where, from its symbol. The outer ones are joined to it by a line.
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
/// A label moves only to where it has this much room to spare, or it would flit to and fro.
const SPARE: f32 = 6.0;

pub struct Placed {
    pub rect: Rect,
    /// Where a line from the symbol should end.
    pub leader: Option<Pos2>,
}

/// Labels keep their places from frame to frame. One that has no room is left out.
#[derive(Default)]
pub struct Labels {
    before: HashMap<u64, usize>,
    slots: HashMap<u64, usize>,
    taken: Vec<Rect>,
}

impl Labels {
    pub fn begin(&mut self, obstacles: impl Iterator<Item = Rect>) {
        self.before = std::mem::take(&mut self.slots);
        self.taken = obstacles.collect();
    }

    /// Give the more important first. A minor label stays next to its symbol, or goes.
    pub fn place(
        &mut self,
        life: u64,
        symbol: Pos2,
        size: Vec2,
        room: Rect,
        is_minor: bool,
    ) -> Option<Placed> {
        let rect_in = |slot: usize| SLOTS[slot].0.anchor_size(symbol + SLOTS[slot].1, size);
        let is_free = |slot: usize, spare: f32| {
            let rect = rect_in(slot);
            let blocks = |other: &Rect| {
                other.intersects(rect.expand(if other.center() == symbol { 0.0 } else { spare }))
            };
            room.contains_rect(rect) && !self.taken.iter().any(blocks)
        };
        let kept = self.before.get(&life).copied().filter(|&slot| is_free(slot, 0.0));
        let slot = match kept {
            Some(slot) if slot < NEAR_SLOTS => slot,
            Some(slot) => (0..NEAR_SLOTS).find(|&slot| is_free(slot, 2.0 * SPARE)).unwrap_or(slot),
            None => (0..if is_minor { NEAR_SLOTS } else { SLOTS.len() })
                .find(|&slot| is_free(slot, SPARE / 2.0))?,
        };
        self.slots.insert(life, slot);
        self.taken.push(rect_in(slot));
        Some(Placed { rect: rect_in(slot), leader: (slot >= NEAR_SLOTS).then_some(symbol + SLOTS[slot].1) })
    }
}

#[cfg(test)]
mod tests {
    use egui::pos2;

    use super::*;

    #[test]
    fn in_a_heap_some_are_left_out_and_the_rest_keep_apart_and_stay_put() {
        let (mut labels, room) = (Labels::default(), Rect::from_min_size(Pos2::ZERO, vec2(400.0, 300.0)));
        let mut frame = || {
            labels.begin(std::iter::empty());
            let place = |life: u8| {
                labels.place(life.into(), pos2(200.0 + f32::from(life), 150.0), vec2(70.0, 26.0), room, false)
            };
            Vec::from_iter((0..40).filter_map(place).map(|placed| placed.rect))
        };
        let first = frame();
        assert!((6..20).contains(&first.len()), "{}", first.len());
        assert!(first.iter().all(|a| first.iter().filter(|b| a.intersects(**b)).count() == 1));
        assert_eq!(frame(), first);
    }
}
