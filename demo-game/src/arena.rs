//! Drawing the floor and everyone on it.

use macroquad::color::Color;
use macroquad::math::Vec2 as Pixel;
use macroquad::shapes::{draw_line, draw_poly_lines, draw_rectangle};
use macroquad::window::clear_background;
use sync_core::Vec2;
use sync_lab::Walker;

use crate::session::{Other, Session};
use crate::sprite::{self, Sprite};
use crate::view::View;

const BACKGROUND: Color = Color::from_hex(0x0e1118);
const FLOOR: Color = Color::from_hex(0x181d29);
const GRID: Color = Color::from_hex(0x222939);
const ME: Color = Color::from_hex(0xdfe5f0);
const GRID_CELLS: (u8, u8) = (15, 10);

pub struct Arena {
    pub shows_trails: bool,
    pub shows_packets: bool,
    my_facing: Pixel,
}

impl Default for Arena {
    fn default() -> Self {
        Self { shows_trails: true, shows_packets: true, my_facing: Pixel::Y }
    }
}

fn direction(vector: Vec2) -> Option<Pixel> {
    Pixel::from(<[f32; 2]>::from(vector)).try_normalize()
}

fn ring(centre: Pixel, radius: f32, colour: Color) {
    draw_poly_lines(centre.x, centre.y, 32, radius, 0.0, 1.5, colour);
}

impl Arena {
    pub fn draw(&mut self, session: &Session, view: &View) {
        draw_floor(view);
        for (player, other) in session.others() {
            self.draw_marks(other, sprite::colour_of(player.id), view);
        }
        if let Some(to) = session.me.destination() {
            ring(view.to_screen(to), 6.0 * view.scale, ME);
        }

        let heading = direction(session.me.velocity());
        self.my_facing = heading.unwrap_or(self.my_facing);
        let stride = if heading.is_some() { 1.0 } else { 0.0 };
        let me = Sprite {
            centre: view.to_screen(session.me.position()),
            facing: self.my_facing,
            stride,
            colour: ME,
        };
        let others = session.others().map(|(player, _)| Sprite {
            centre: view.to_screen(player.position),
            facing: direction(player.facing.direction()).unwrap_or(Pixel::Y),
            stride: player.blend_weight as f32,
            colour: sprite::colour_of(player.id),
        });
        let seconds = (session.now().as_millis() / 1000.0 % 3600.0) as f32;
        others.chain([me]).for_each(|sprite| sprite.draw(view.scale, seconds));
    }

    /// A trail has one dot a frame, so even spacing is smooth motion.
    fn draw_marks(&self, other: &Other, colour: Color, view: &View) {
        for (index, &(_, point)) in other.trail.iter().enumerate().filter(|_| self.shows_trails) {
            let alpha = 0.7 * index as f32 / other.trail.len() as f32;
            sprite::disc(view.to_screen(point), 1.6 * view.scale, colour.with_alpha(alpha));
        }
        if let Some(point) = other.newest_packet.filter(|_| self.shows_packets) {
            ring(view.to_screen(point), sprite::RADIUS * view.scale, colour.with_alpha(0.5));
        }
    }
}

fn draw_floor(view: &View) {
    clear_background(BACKGROUND);
    draw_rectangle(view.floor.x, view.floor.y, view.floor.w, view.floor.h, FLOOR);
    let (near, far) = (view.to_screen(Vec2::ZERO), view.to_screen(Walker::ARENA));
    let lines = |cells: u8, from: f32, to: f32| {
        (0..=cells).map(move |line| (from + (to - from) * f32::from(line) / f32::from(cells)).round() + 0.5)
    };
    lines(GRID_CELLS.0, near.x, far.x).for_each(|x| draw_line(x, near.y, x, far.y, 1.0, GRID));
    lines(GRID_CELLS.1, near.y, far.y).for_each(|y| draw_line(near.x, y, far.x, y, 1.0, GRID));
}
