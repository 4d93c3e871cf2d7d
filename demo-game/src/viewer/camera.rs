//! The map's camera.

use egui::{Pos2, Rect};
use sync_core::Vec2;

use crate::replay::geo::metres_per_unit;

/// The zoom limits, in map units for each screen point: from a few centimetres to the whole earth.
const ZOOMS: (f64, f64) = (0.02, 200_000.0);
/// The camera closes most of its distance to where it should be in this long.
const EASE_SECONDS: f64 = 0.25;
/// A new fit fills this share of the view.
const FILL: f64 = 0.88;
/// A fit is kept while it fills between these shares of the view.
const KEPT_FILL: (f64, f64) = (0.6, 1.0);
/// The space in points that is left for the buttons and the scale bar.
const MARGIN: f32 = 44.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mode {
    /// Keeps everybody in view.
    Fit,
    /// Keeps the selected object in the middle.
    Follow,
    Free,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    pub centre: Vec2,
    pub units_per_point: f64,
    pub rect: Rect,
}

impl View {
    /// Distant positions are pulled in along their bearing, so that they still fit an `f32`.
    pub fn to_screen(self, position: Vec2) -> Pos2 {
        let offset = (position - self.centre) / self.units_per_point;
        let offset = offset * (1e6 / offset.length()).min(1.0);
        self.rect.center() + <[f32; 2]>::from(offset).into()
    }

    pub fn to_map(self, point: Pos2) -> Vec2 {
        self.centre + Vec2::from(<[f32; 2]>::from(point - self.rect.center())) * self.units_per_point
    }

    pub fn metres_per_point(&self) -> f64 {
        self.units_per_point * metres_per_unit(self.centre)
    }

    /// The share of the view that reaches from its middle to the furthest corner of `bounds`.
    fn filled_by(&self, bounds: [Vec2; 2]) -> f64 {
        let half = Vec2::from(<[f32; 2]>::from(
            (self.rect.size() / 2.0 - egui::Vec2::splat(MARGIN)).max(egui::Vec2::splat(1.0)),
        ));
        let reach = bounds.map(|corner| (corner - self.centre) / self.units_per_point);
        reach.iter().map(|reach| (reach.x / half.x).abs().max((reach.y / half.y).abs())).fold(0.0, f64::max)
    }
}

pub struct Camera {
    pub mode: Mode,
    pub view: View,
    /// The view that a fit is moving toward. The first fit has none, and is applied at once.
    goal: Option<View>,
    /// The followed object's life, and its remaining offset from the centre.
    follow_offset: Option<(u64, Vec2)>,
}

impl Default for Camera {
    fn default() -> Self {
        let view = View { centre: Vec2::ZERO, units_per_point: 100.0, rect: Rect::ZERO };
        Self { mode: Mode::Fit, view, goal: None, follow_offset: None }
    }
}

impl Camera {
    pub fn set_mode(&mut self, mode: Mode) {
        (self.mode, self.follow_offset) = (mode, None);
        self.goal = self.goal.map(|goal| View { rect: Rect::ZERO, ..goal });
    }

    /// It moves only when `bounds` no longer suit the view, so that the map mostly stands still.
    pub fn fit(&mut self, bounds: [Vec2; 2], seconds: f64) {
        let mut fitted = View { centre: (bounds[0] + bounds[1]) / 2.0, ..self.view };
        fitted.units_per_point =
            (fitted.units_per_point * fitted.filled_by(bounds) / FILL).clamp(ZOOMS.0, ZOOMS.1);
        let suits = |goal: &View| {
            goal.rect == self.view.rect
                && goal.filled_by(bounds) < KEPT_FILL.1
                && fitted.units_per_point / goal.units_per_point * FILL > KEPT_FILL.0
        };
        let goal = self.goal.filter(suits).unwrap_or(fitted);
        let remaining = if self.goal.replace(goal).is_some() { (-seconds / EASE_SECONDS).exp() } else { 0.0 };
        self.view.centre = goal.centre + (self.view.centre - goal.centre) * remaining;
        self.view.units_per_point =
            goal.units_per_point * (self.view.units_per_point / goal.units_per_point).powf(remaining);
    }

    /// Makes the next fit apply at once, with no easing.
    pub fn skip_easing(&mut self) {
        self.goal = None;
    }

    /// Eases toward the object, and then stays locked to it at any speed.
    pub fn follow(&mut self, life: u64, position: Vec2, seconds: f64) {
        let follow_offset = self.follow_offset.filter(|&(followed, _)| followed == life);
        let follow_offset = follow_offset
            .map_or(self.view.centre - position, |(_, follow_offset)| follow_offset)
            * (-2.0 * seconds / EASE_SECONDS).exp();
        (self.follow_offset, self.view.centre) = (Some((life, follow_offset)), position + follow_offset);
    }

    pub fn pan(&mut self, points: egui::Vec2) {
        self.set_mode(Mode::Free);
        self.view.centre = self.view.to_map(self.view.rect.center() - points);
    }

    /// What is under `pivot` stays there, unless an object is followed.
    pub fn zoom(&mut self, factor: f64, pivot: Pos2) {
        let held = self.view.to_map(pivot);
        self.view.units_per_point = (self.view.units_per_point / factor).clamp(ZOOMS.0, ZOOMS.1);
        if self.mode != Mode::Follow {
            self.set_mode(Mode::Free);
            self.view.centre = self.view.centre + (held - self.view.to_map(pivot));
        }
    }
}

#[cfg(test)]
mod tests {
    use egui::{pos2, vec2};

    use super::*;

    #[test]
    fn a_fit_holds_still_until_it_must_move_and_a_zoom_keeps_its_pivot() {
        let mut camera = Camera::default();
        camera.view.rect = Rect::from_min_size(pos2(100.0, 50.0), vec2(800.0, 400.0));
        let bounds = |east: f64| [Vec2::new(east, 0.0), Vec2::new(east + 9000.0, 1000.0)];
        camera.fit(bounds(0.0), 0.0);
        let first = camera.view;
        camera.fit(bounds(300.0), 1.0);
        assert_eq!(camera.view, first);
        camera.fit(bounds(50_000.0), 5.0);
        assert!(
            bounds(50_000.0).iter().all(|&position| first.rect.contains(camera.view.to_screen(position)))
        );

        let held = camera.view.to_map(pos2(200.0, 100.0));
        camera.zoom(3.0, pos2(200.0, 100.0));
        assert!(camera.view.to_screen(held).distance(pos2(200.0, 100.0)) < 0.01 && camera.mode == Mode::Free);
    }
}
