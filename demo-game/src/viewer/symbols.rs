//! A symbol for each kind of object, and the colours that recordings name.

use std::f32::consts::TAU;

use egui::{Color32, Painter, Pos2, Rect, Shape, Stroke, StrokeKind, Vec2, vec2};
use sync_core::acmi::{Color, Kind, LogKind};

use crate::ui::theme;

/// Convex pieces of the right half, as (right, ahead).
type Half = &'static [&'static [(f32, f32)]];
const PLANE: Half = &[
    &[(0.0, 11.0), (1.6, 5.0), (1.6, -7.5), (0.0, -8.0)],
    &[(0.0, 4.5), (8.5, -2.8), (8.5, -4.2), (0.0, -2.8)],
    &[(0.0, -4.5), (4.2, -8.0), (4.2, -9.2), (0.0, -8.2)],
];
const HELICOPTER: Half = &[
    &[(0.0, 6.0), (2.6, 3.5), (2.6, -2.0), (0.0, -4.5)],
    &[(0.0, 0.0), (0.8, 0.0), (0.8, -11.0), (0.0, -11.0)],
];
const SHIP: Half = &[&[(0.0, 10.0), (3.6, 3.5), (3.6, -6.5), (2.4, -9.0), (0.0, -9.0)]];
const MISSILE: Half =
    &[&[(0.0, 6.0), (1.1, 3.5), (1.1, -5.0), (0.0, -5.0)], &[(0.0, -1.5), (3.0, -6.0), (0.0, -5.0)]];
const VEHICLE: Half =
    &[&[(0.0, 4.5), (3.8, 4.5), (3.8, -5.0), (0.0, -5.0)], &[(0.0, 8.5), (0.8, 8.5), (0.8, 0.0), (0.0, 0.0)]];
const TRIANGLE: Half = &[&[(0.0, 6.5), (6.0, -4.5), (0.0, -4.5)]];
const DIAMOND: Half = &[&[(0.0, 5.5), (5.5, 0.0), (0.0, -5.5)]];
const CANOPY: Half = &[&[(0.0, 5.0), (3.0, 4.0), (5.0, 1.0), (0.0, 1.0)]];

pub fn colour_of(side: Option<Color>) -> Color32 {
    theme::hex(match side {
        Some(Color::Red) => 0xff7168,
        Some(Color::Orange) => 0xffa657,
        Some(Color::Yellow) => 0xf0dc62,
        Some(Color::Green) => 0x7fdc82,
        Some(Color::Cyan) => 0x5fdde6,
        Some(Color::Blue) => 0x62a8ff,
        Some(Color::Violet) => 0xc09bff,
        Some(Color::Grey) => 0x9aa5b8,
        _ => 0xc3ccdc,
    })
}

pub fn category_colour(category: LogKind) -> Color32 {
    match category {
        LogKind::Lifecycle => theme::hex(0x66728b),
        LogKind::Shot => theme::hex(0xffa657),
        LogKind::Episode => theme::ACCENT,
        LogKind::Bookmark => theme::WARNING,
        LogKind::Kill => theme::BAD,
        _ => theme::hex(0x6aa8ff),
    }
}

pub struct Symbol {
    pub kind: Kind,
    pub colour: Color32,
    /// Radians clockwise from north.
    pub heading: Option<f32>,
    pub size: f32,
}

impl Symbol {
    pub fn draw(&self, painter: &Painter, at: Pos2) {
        let &Self { kind, colour, heading, size } = self;
        let (ahead, north) = (Vec2::angled(heading.unwrap_or_default() - TAU / 4.0), vec2(0.0, -1.0));
        let stroke = Stroke::new(1.2, colour);
        let fill = |half: Half, ahead: Vec2| {
            for piece in half {
                let side = |sign: f32| {
                    piece
                        .iter()
                        .map(move |&(right, on)| at + (ahead * on - ahead.rot90() * right * sign) * size)
                };
                // The halves overlap by their edge, so that no seam shows between them.
                for points in [side(1.0).collect(), side(-1.0).rev().collect()] {
                    painter.add(Shape::convex_polygon(points, colour, Stroke::NONE));
                }
                let spine = [piece[0].1, piece[piece.len() - 1].1].map(|on| at + ahead * on * size * 0.94);
                painter.line_segment(spine, Stroke::new(1.0, colour));
            }
        };
        let line =
            |from: Vec2, to: Vec2| _ = painter.line_segment([at + from * size, at + to * size], stroke);
        let ring = |radius: f32| _ = painter.circle_stroke(at, radius * size, stroke);
        let dot = |radius: f32| _ = painter.circle_filled(at, radius * size, colour);
        let pointer = || heading.into_iter().for_each(|_| line(Vec2::ZERO, ahead * 11.0));
        match kind {
            Kind::Aircraft => fill(PLANE, ahead),
            Kind::Helicopter => {
                painter.circle_stroke(at, 7.5 * size, Stroke::new(1.0, colour.gamma_multiply(0.6)));
                fill(HELICOPTER, ahead);
            }
            Kind::Ship => fill(SHIP, ahead),
            Kind::AntiAircraft => fill(TRIANGLE, north),
            Kind::Vehicle => fill(VEHICLE, ahead),
            Kind::Person => {
                dot(4.2);
                pointer();
            }
            Kind::Missile | Kind::Bomb => fill(MISSILE, ahead),
            Kind::Building => {
                painter.rect_stroke(
                    Rect::from_center_size(at, Vec2::splat(9.0 * size)),
                    1,
                    stroke,
                    StrokeKind::Inside,
                );
            }
            Kind::Parachute => {
                fill(CANOPY, north);
                [-4.0, 4.0].into_iter().for_each(|x| line(vec2(x, -1.0), vec2(0.0, 5.0)));
            }
            Kind::Waypoint => {
                let corners = [(0.0, -5.5), (5.5, 0.0), (0.0, 5.5), (-5.5, 0.0)];
                painter.add(Shape::closed_line(
                    corners.map(|corner| at + Vec2::from(corner) * size).into(),
                    stroke,
                ));
            }
            Kind::Bullseye => {
                [3.5, 7.5].into_iter().for_each(ring);
                dot(1.0);
            }
            Kind::Decoy => {
                painter.circle_filled(at, 3.5 * size, theme::FLASH.gamma_multiply(0.16));
                painter.circle_filled(at, 1.3 * size, theme::FLASH);
            }
            Kind::Shell | Kind::Debris => _ = painter.circle_filled(at, 1.1, colour.gamma_multiply(0.5)),
            _ => {
                fill(DIAMOND, north);
                pointer();
            }
        }
    }
}
