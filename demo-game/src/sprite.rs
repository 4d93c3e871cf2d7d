//! One player, seen from above.

use macroquad::color::{Color, WHITE};
use macroquad::math::Vec2 as Pixel;
use macroquad::shapes::draw_poly;

pub const RADIUS: f32 = 15.0;
const STEPS_PER_SECOND: f32 = 3.0;
const SHADOW: Color = Color::new(0.0, 0.0, 0.0, 0.3);
const PUPIL: Color = Color::from_hex(0x10141c);
const PALETTE: [u32; 7] = [0x5ec8f2, 0xf2a65e, 0x7fdc8f, 0xf27e9d, 0xb79cf5, 0xe8d96a, 0x62dcc8];

/// The number in an id tells players apart, and makes each the same colour in every window.
pub fn colour_of(id: &str) -> Color {
    let number: usize = id.rsplit('-').next().and_then(|number| number.parse().ok()).unwrap_or_default();
    Color::from_hex(PALETTE[number % PALETTE.len()])
}

pub fn disc(centre: Pixel, radius: f32, colour: Color) {
    draw_poly(centre.x, centre.y, 32, radius, 0.0, colour);
}

pub struct Sprite {
    pub centre: Pixel,
    /// A unit vector.
    pub facing: Pixel,
    /// How far the feet swing, from 0 to 1.
    pub stride: f32,
    pub colour: Color,
}

impl Sprite {
    pub fn draw(&self, scale: f32, seconds: f32) {
        let radius = RADIUS * scale;
        let at = |ahead: f32, aside: f32| {
            self.centre + (self.facing * ahead + self.facing.perp() * aside) * radius
        };
        let swing = self.stride * (seconds * STEPS_PER_SECOND * std::f32::consts::TAU).sin();
        let Color { r, g, b, .. } = self.colour;

        disc(self.centre + Pixel::new(0.0, 0.25 * radius), 1.05 * radius, SHADOW);
        for side in [-1.0, 1.0] {
            disc(
                at(0.85 * swing * side, 0.55 * side),
                0.38 * radius,
                Color::new(0.6 * r, 0.6 * g, 0.6 * b, 1.0),
            );
        }
        disc(self.centre, radius, self.colour);
        for side in [-1.0, 1.0] {
            disc(at(0.45, 0.36 * side), 0.28 * radius, WHITE);
            disc(at(0.55, 0.36 * side), 0.15 * radius, PUPIL);
        }
    }
}
