//! One player, seen from above: feet that follow the facing, and shoulders that follow the aim.

use std::f32::consts::TAU;

use egui::{Color32, Painter, Pos2, Shape, Stroke, Vec2};
use sync_core::LocalTime;

use crate::session::avatar::Appearance;
use crate::session::shot::MUZZLE;
use crate::ui::theme;

/// In px of the arena.
pub const RADIUS: f32 = 16.0 * SIZE;
/// The shapes below are scaled by this factor.
const SIZE: f32 = 1.25;
const STEPS_PER_SECOND: f64 = 2.6;
const STEEL: Color32 = theme::hex(0xaeb8cc);
const DARK: Color32 = theme::hex(0x0b0e15);

pub struct Sprite {
    centre: Pos2,
    scale: f32,
    facing: Vec2,
    aim: Vec2,
    is_armed: bool,
    /// From -1 to 1: how far ahead the right foot is.
    swing: f32,
}

impl Sprite {
    pub fn new(centre: Pos2, scale: f32, appearance: Appearance, now: LocalTime) -> Self {
        let phase = (now.as_millis() / 1000.0 * STEPS_PER_SECOND).fract() as f32;
        Self {
            centre,
            scale: scale * SIZE,
            facing: Vec2::angled(appearance.facing as f32),
            aim: Vec2::angled(appearance.aim.unwrap_or(appearance.facing) as f32),
            is_armed: appearance.aim.is_some(),
            swing: appearance.stride as f32 * (phase * TAU).sin(),
        }
    }

    fn at(&self, forward: Vec2, ahead: f32, right: f32) -> Pos2 {
        self.centre + (forward * ahead - forward.rot90() * right) * self.scale
    }

    fn oval(&self, forward: Vec2, [ahead, right]: [f32; 2], [length, width]: [f32; 2]) -> Vec<Pos2> {
        let corners = (0..20_u8).map(|corner| Vec2::angled(f32::from(corner) / 20.0 * TAU));
        corners.map(|corner| self.at(forward, ahead + corner.x * length, right + corner.y * width)).collect()
    }

    fn shoulders(&self) -> Vec<Pos2> {
        let sway = Vec2::angled(self.aim.angle() + 0.12 * self.swing);
        self.oval(sway, [-1.0, 0.0], [9.5, RADIUS])
    }

    pub fn draw(&self, painter: &Painter, colour: Color32) {
        let edge = Stroke::new(self.scale.min(1.0) * 0.8, DARK);
        let fill = |points, colour: Color32| painter.add(Shape::convex_polygon(points, colour, edge));
        let shade = colour.lerp_to_gamma(DARK, 0.42);
        painter.circle_filled(
            self.centre + Vec2::new(1.0, 3.0) * self.scale,
            17.0 * self.scale,
            Color32::from_black_alpha(70),
        );
        for side in [-1.0, 1.0] {
            fill(self.oval(self.facing, [3.0 + 12.0 * self.swing * side, 6.5 * side], [7.0, 4.2]), shade);
        }
        let arrow =
            [(26.0, 0.0), (21.0, 4.0), (21.0, -4.0)].map(|(ahead, right)| self.at(self.facing, ahead, right));
        painter.add(Shape::convex_polygon(arrow.into(), colour.gamma_multiply(0.55), Stroke::NONE));

        if self.is_armed {
            for (side, grip) in [(-1.0, 20.0), (1.0, 13.0)] {
                let arm = [self.at(self.aim, 1.0, 12.0 * side), self.at(self.aim, grip, 1.5 * side)];
                painter.line_segment(arm, Stroke::new(5.5 * self.scale, colour.lerp_to_gamma(DARK, 0.2)));
            }
            for (end, width) in [(MUZZLE as f32 / SIZE, 2.6), (23.0, 4.8)] {
                let gun = [self.at(self.aim, 6.0, 0.0), self.at(self.aim, end, 0.0)];
                painter.line_segment(gun, Stroke::new(width * self.scale, STEEL));
            }
        }
        fill(self.shoulders(), colour);
        fill(self.oval(self.aim, [5.0, 0.0], [6.5, 5.8]), shade);
        let cap = self.oval(self.aim, [0.0, 0.0], [7.2, 7.2]);
        painter.add(Shape::convex_polygon(
            cap,
            colour.lerp_to_gamma(Color32::WHITE, 0.45),
            Stroke::new(self.scale, shade),
        ));
    }

    /// Draws a transparent outline, which hides nothing.
    pub fn outline(&self, painter: &Painter, colour: Color32) {
        let stroke = Stroke::new(1.0, colour.gamma_multiply(0.55));
        painter.add(Shape::convex_polygon(self.shoulders(), colour.gamma_multiply(0.07), stroke));
        painter.circle_stroke(self.at(self.aim, 0.5, 0.0), 7.0 * self.scale, stroke);
        if self.is_armed {
            painter.line_segment(
                [self.at(self.aim, 9.0, 0.0), self.at(self.aim, MUZZLE as f32 / SIZE, 0.0)],
                stroke,
            );
        }
    }
}
