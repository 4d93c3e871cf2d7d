//! Fitting the arena into the window.

use macroquad::math::{Rect, Vec2 as Pixel};
use macroquad::window::{screen_height, screen_width};
use sync_core::Vec2;
use sync_lab::Walker;

use crate::panel;

/// The floor reaches this far past the walls, so that a player against one still stands on it.
const APRON: f32 = 28.0;
const GUTTER: f32 = 16.0;

pub struct View {
    pub floor: Rect,
    /// Pixels per unit of the arena.
    pub scale: f32,
}

impl View {
    /// As large as fits beside the panel.
    pub fn fit() -> Self {
        let room = Pixel::new(screen_width() - panel::WIDTH, screen_height());
        let size = Pixel::from(<[f32; 2]>::from(Walker::ARENA)) + 2.0 * APRON;
        let scale = ((room - 2.0 * GUTTER) / size).min_element().max(0.05);
        let corner = (room - size * scale) / 2.0;
        Self { floor: Rect::new(panel::WIDTH + corner.x, corner.y, size.x * scale, size.y * scale), scale }
    }

    pub fn to_screen(&self, point: Vec2) -> Pixel {
        self.floor.point() + (Pixel::from(<[f32; 2]>::from(point)) + APRON) * self.scale
    }

    /// `None` off the floor, as over the panel.
    pub fn to_arena(&self, pixel: Pixel) -> Option<Vec2> {
        self.floor
            .contains(pixel)
            .then(|| ((pixel - self.floor.point()) / self.scale - APRON).to_array().into())
    }
}
