//! Trails, and ribbons that show bank.

use egui::{Color32, Mesh, Painter, Pos2, Stroke};

use super::camera::View;
use crate::replay::Replay;
use crate::replay::kind::Kind;
use crate::replay::trails::Point;
use crate::ui::theme;

/// Only the most important objects get one.
pub const MOST_TRAILS: usize = 400;
/// Half of a level ribbon, in points.
const WING: f32 = 7.0;
/// Points nearer to each other than this on the screen add nothing.
const LEAST_STEP: f32 = 3.0;

#[derive(Clone, Copy)]
struct Knot {
    at: Pos2,
    /// From 1 at the object to 0 at the trail's end.
    strength: f32,
    roll: Option<f32>,
}

pub struct Track(Vec<Knot>);

/// How far back a trail reaches. What is fast and short-lived, or runs about on foot, leaves less.
pub fn length_ms(replay: &Replay, kind: Kind) -> f64 {
    let chosen = 1000.0 * replay.trail_seconds;
    match kind {
        Kind::Shell | Kind::Decoy | Kind::Debris => chosen.min(1200.0),
        Kind::Person => chosen / 10.0,
        _ => chosen,
    }
}

impl Track {
    /// It begins at `head`, or where the object was last if it is gone.
    pub fn new(replay: &Replay, view: View, life: u64, kind: Kind, head: Option<Point>) -> Self {
        let (now, length) = (replay.frame().at(), length_ms(replay, kind));
        let mut knots = Vec::<Knot>::new();
        for point in head.iter().chain(replay.trails.before(life, now)).filter(|_| length > 0.0) {
            let strength = 1.0 - ((now - point.at) / length) as f32;
            let knot = Knot { at: view.to_screen(point.place), strength, roll: point.roll };
            match knots.last() {
                Some(&last) if strength <= 0.0 => {
                    let at = last.at.lerp(knot.at, last.strength / (last.strength - strength));
                    knots.push(Knot { at, strength: 0.0, ..knot });
                    break;
                }
                None if strength <= 0.0 => break,
                Some(last) if last.at.distance(knot.at) < LEAST_STEP => {}
                _ => knots.push(knot),
            }
        }
        Self(knots)
    }

    pub fn has_bank(&self) -> bool {
        self.0.first().is_some_and(|knot| knot.roll.is_some())
    }

    /// In a few stretches, each fainter than the one before.
    pub fn line(&self, painter: &Painter, width: f32, colour: Color32) {
        stroke(painter, self.0.iter().map(|knot| (knot.at, knot.strength)), width, colour);
    }

    /// What the wings sweep out, seen from above: it narrows as they bank, and the high wing is bright.
    pub fn ribbon(&self, painter: &Painter, colour: Color32) {
        let (knots, mut mesh) = (&self.0, Mesh::default());
        let mut edges = [Vec::new(), Vec::new()];
        for (index, knot) in knots.iter().enumerate() {
            let ahead = knots[index.saturating_sub(1)].at - knots[(index + 1).min(knots.len() - 1)].at;
            let (sine, cosine) = knot.roll.unwrap_or_default().to_radians().sin_cos();
            let strength = knot.strength.powf(1.5);
            let left = ahead.normalized().rot90() * WING * (0.25 + 0.75 * cosine.abs());
            for (edge, side) in edges.iter_mut().zip([1.0, -1.0]) {
                let (tip, height) = (knot.at + left * side, sine * side);
                mesh.colored_vertex(tip, colour.gamma_multiply(strength * (0.3 + 0.24 * height)));
                edge.push((tip, strength * (0.55 + 0.45 * height)));
            }
            if let Some(first) = (2 * index as u32).checked_sub(2) {
                mesh.add_triangle(first, first + 1, first + 2);
                mesh.add_triangle(first + 1, first + 2, first + 3);
            }
        }
        painter.add(mesh);
        edges.into_iter().for_each(|edge| stroke(painter, edge.into_iter(), 1.1, colour));
    }
}

/// A line whose strength changes along it, in runs of about equal strength.
fn stroke(painter: &Painter, points: impl Iterator<Item = (Pos2, f32)>, width: f32, colour: Color32) {
    let (mut run, mut strength_of_run, mut points) = (Vec::new(), None, points.peekable());
    while let Some((at, strength)) = points.next() {
        run.push(at);
        let began = *strength_of_run.get_or_insert(strength);
        if (strength - began).abs() > 0.06 || points.peek().is_none() {
            let stroke = Stroke::new(width, colour.gamma_multiply((began + strength) / 2.0));
            painter.line(std::mem::replace(&mut run, vec![at]), stroke);
            strength_of_run = Some(strength);
        }
    }
}

pub fn smoke(colour: Color32) -> Color32 {
    colour.lerp_to_gamma(theme::BRIGHT, 0.65).gamma_multiply(0.8)
}

/// The selected object's whole way, faintly.
pub fn route(painter: &Painter, view: View, replay: &Replay) {
    let Some(selection) = &replay.selection else { return };
    let mut route = Vec::from_iter(selection.profile.points.iter().map(|point| view.to_screen(point.place)));
    route.dedup_by(|next, kept| next.distance(*kept) < 3.0);
    painter.line(route, Stroke::new(1.0, theme::BRIGHT.gamma_multiply(0.16)));
}
