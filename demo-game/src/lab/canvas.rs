//! Draws a part of the arena, with its players and overlays.

use egui::{Align2, Color32, Painter, Pos2, Rect, Shape, Stroke, StrokeKind, pos2, vec2};
use sync_core::{Inspection, LocalTime, MotionState, SnapReason, Vec2};
use sync_lab::Walker;

use super::sprite::{self, Sprite};
use crate::session::avatar::{Appearance, Avatar, SHOT_MS};
use crate::ui::theme::{self, FLASH};
use crate::ui::widgets;

/// In px.
const TILE: f64 = 50.0;
/// The floor extends this far past the walls, so that a player at a wall still stands on it.
pub const MARGIN: f64 = 25.0;
/// In px a millisecond.
const BULLET_SPEED: f64 = 0.55;
pub const STATES: [(MotionState, &str, Color32); 4] = [
    (MotionState::Idle, "idle", theme::hex(0x8b95a9)),
    (MotionState::OnPath, "on a path", theme::ACCENT),
    (MotionState::Interpolating, "interpolating", theme::hex(0x6aa8ff)),
    (MotionState::Extrapolating, "extrapolating", theme::hex(0xff6ad5)),
];

pub fn colour_of(state: MotionState) -> Color32 {
    STATES.iter().find(|(known, ..)| *known == state).map_or(theme::FAINT, |&(.., colour)| colour)
}

#[derive(Clone, Copy)]
pub struct Overlays {
    pub trails: bool,
    pub anchors: bool,
    pub path: bool,
    pub state: bool,
    pub snaps: bool,
}

impl Default for Overlays {
    fn default() -> Self {
        Self { trails: true, anchors: false, path: true, state: false, snaps: true }
    }
}

pub struct Canvas {
    pub painter: Painter,
    /// Points on the screen per px of the arena.
    pub scale: f32,
    origin: Pos2,
    now: LocalTime,
    overlays: Overlays,
}

fn to_egui(vector: Vec2) -> egui::Vec2 {
    <[f32; 2]>::from(vector).into()
}

impl Canvas {
    /// Fills the painter's clip rectangle, with `centre` in its middle.
    pub fn new(painter: Painter, centre: Vec2, scale: f32, now: LocalTime, overlays: Overlays) -> Self {
        Self { origin: painter.clip_rect().center() - to_egui(centre) * scale, painter, scale, now, overlays }
    }

    pub fn to_screen(&self, point: Vec2) -> Pos2 {
        self.origin + to_egui(point) * self.scale
    }

    pub fn to_arena(&self, point: Pos2) -> Vec2 {
        <[f32; 2]>::from((point - self.origin) / self.scale).into()
    }

    pub fn floor(&self) {
        let margin = Vec2::new(MARGIN, MARGIN);
        let floor = Rect::from_min_max(self.to_screen(margin * -1.0), self.to_screen(Walker::ARENA + margin));
        self.painter.rect(floor, 5, theme::FLOOR, Stroke::new(1.0, theme::EDGE), StrokeKind::Inside);
        let inside = floor.shrink(1.0).intersect(self.painter.clip_rect());
        let lines =
            |length: f64| (0..).map(|line| f64::from(line) * TILE).take_while(move |&at| at <= length);
        let stroke = Stroke::new(1.0, theme::GRID);
        for x in lines(Walker::ARENA.x) {
            self.painter.vline(self.to_screen(Vec2::new(x, 0.0)).x, inside.y_range(), stroke);
        }
        // The height is no whole number of tiles, so the rest is shared between top and bottom.
        for y in lines(Walker::ARENA.y).map(|y| y + Walker::ARENA.y % TILE / 2.0) {
            self.painter.hline(inside.x_range(), self.to_screen(Vec2::new(0.0, y)).y, stroke);
        }
    }

    pub fn state_colour(&self, state: Option<MotionState>) -> Option<Color32> {
        state.filter(|_| self.overlays.state).map(colour_of)
    }

    pub fn trail(&self, avatar: &Avatar, colour: Color32) {
        for (age, appearance) in avatar.trail.aged(self.now).filter(|_| self.overlays.trails) {
            let colour =
                self.state_colour(appearance.state).unwrap_or(colour).gamma_multiply(0.8 * (1.0 - age));
            self.painter.circle_filled(
                self.to_screen(appearance.position),
                (1.5 * self.scale).max(1.0),
                colour,
            );
        }
    }

    /// Draws the anchors and the scheduled path of a player who is drawn at `drawn`.
    pub fn plan(&self, inspect: impl FnOnce() -> Option<Inspection>, drawn: Vec2, colour: Color32) {
        let Some(plan) = (self.overlays.path || self.overlays.anchors).then(inspect).flatten() else {
            return;
        };
        if self.overlays.path {
            let ahead = [drawn].into_iter().chain(plan.scheduled.iter().copied());
            // A path from another program can be far longer than the screen, and every dash takes time to
            // draw.
            let near = self.painter.clip_rect().expand(2000.0);
            let points = Vec::from_iter(ahead.map(|point| near.clamp(self.to_screen(point))));
            self.painter.extend(Shape::dashed_line(
                &points,
                Stroke::new(1.2, colour.gamma_multiply(0.7)),
                4.0,
                3.0,
            ));
        }
        if self.overlays.anchors {
            let mark = |point: &Vec2| Rect::from_center_size(self.to_screen(*point), vec2(5.0, 5.0));
            for point in &plan.shown {
                self.painter.rect_stroke(mark(point), 0, Stroke::new(1.0, theme::FAINT), StrokeKind::Inside);
            }
            for point in &plan.scheduled {
                self.painter.rect_filled(mark(point), 0, theme::BRIGHT);
            }
        }
    }

    fn sprite(&self, appearance: Appearance) -> Sprite {
        Sprite::new(self.to_screen(appearance.position), self.scale, appearance, self.now)
    }

    pub fn ghost(&self, appearance: Appearance, colour: Color32) {
        self.sprite(appearance).outline(&self.painter, colour);
    }

    pub fn player(&self, avatar: &Avatar, colour: Color32) {
        let Some(appearance) = avatar.appearance() else { return };
        if let Some(colour) = self.state_colour(appearance.state) {
            self.painter.circle_stroke(
                self.to_screen(appearance.position),
                28.0 * self.scale,
                Stroke::new(1.5, colour),
            );
        }
        self.sprite(appearance).draw(&self.painter, colour);
        self.shots(avatar, colour);
        self.snaps(avatar);
    }

    pub fn name(&self, position: Vec2, name: &str, colour: Color32) {
        let above = self.to_screen(position) - vec2(0.0, (sprite::RADIUS + 7.0) * self.scale);
        let galley = self.painter.layout_no_wrap(name.to_owned(), theme::SMALL, colour);
        // A player at a wall keeps their whole name.
        let inside = self.painter.clip_rect().shrink(3.0);
        let corner = Align2::CENTER_BOTTOM.anchor_size(above, galley.size()).min;
        self.painter.galley(corner.min(inside.max - galley.size()).max(inside.min), galley, colour);
    }

    pub fn shots(&self, avatar: &Avatar, colour: Color32) {
        for (age, shot) in avatar.shots.aged(self.now) {
            let flown = f64::from(age) * f64::from(SHOT_MS) * BULLET_SPEED;
            let at = |distance: f64| self.to_screen(shot.from + shot.direction * distance.max(0.0));
            let fade = (4.0 * (1.0 - age)).min(1.0);
            let width = (2.4 * self.scale).max(1.4);
            self.painter.line_segment(
                [at(flown - 46.0), at(flown)],
                Stroke::new(width, colour.gamma_multiply(0.35 * fade)),
            );
            self.painter
                .line_segment([at(flown - 12.0), at(flown)], Stroke::new(width, FLASH.gamma_multiply(fade)));
            let flash = 1.0 - 6.0 * age;
            if flash > 0.0 {
                self.painter.circle_filled(at(2.0), 10.0 * self.scale * flash, FLASH.gamma_multiply(0.25));
                self.painter.circle_filled(at(2.0), 5.0 * self.scale * flash, FLASH);
            }
        }
    }

    fn snaps(&self, avatar: &Avatar) {
        for (age, snap) in avatar.snaps.aged(self.now).filter(|_| self.overlays.snaps) {
            let (label, colour) = match snap.reason {
                SnapReason::Teleport => ("teleport", theme::hex(0xb79cf5)),
                _ => ("snap", theme::BAD),
            };
            let colour = colour.gamma_multiply((2.0 * (1.0 - age)).min(1.0));
            let near = self.painter.clip_rect().expand(2000.0);
            let [from, to] = [snap.from, snap.to].map(|point| near.clamp(self.to_screen(point)));
            let stroke = Stroke::new(1.3, colour);
            self.painter.extend(Shape::dashed_line(&[from, to], stroke, 6.0, 5.0));
            self.painter.circle_stroke(from, 6.0 * self.scale, stroke);
            let radius = (26.0 + 14.0 * age.sqrt()) * self.scale;
            self.painter.circle_stroke(to, radius, stroke);
            widgets::badge(&self.painter, pos2(to.x, to.y + radius + 2.0), Align2::CENTER_TOP, label, colour);
        }
    }
}
