//! Trails, and ribbons that show bank.

use egui::{Color32, Mesh, Painter, Pos2, Stroke};
use sync_core::acmi::Kind;

use super::camera::View;
use crate::replay::Replay;
use crate::replay::trails::Point;
use crate::ui::theme;

/// Only the most important objects get a trail.
pub const MAX_TRAILS: usize = 400;
/// Half of a level ribbon, in points.
const HALF_WIDTH: f32 = 7.0;
/// Points nearer to each other than this on the screen add nothing.
const MIN_STEP: f32 = 3.0;

#[derive(Clone, Copy)]
struct Vertex {
    at: Pos2,
    /// From 1 at the object to 0 at the trail's end.
    opacity: f32,
    roll: Option<f32>,
}

pub struct Track(Vec<Vertex>);

/// How far back a trail reaches. Short-lived objects and people on foot get shorter ones.
pub fn length_ms(replay: &Replay, kind: Kind) -> f64 {
    let chosen = 1000.0 * replay.trail_seconds;
    match kind {
        Kind::Shell | Kind::Decoy | Kind::Debris => chosen.min(1200.0),
        Kind::Person => chosen / 10.0,
        _ => chosen,
    }
}

impl Track {
    /// The trail begins at `head`, or at the last known position of an object that is gone.
    pub fn new(replay: &Replay, view: View, life: u64, kind: Kind, head: Option<Point>) -> Self {
        let (now, length) = (replay.frame().at(), length_ms(replay, kind));
        let mut vertices = Vec::<Vertex>::new();
        for point in head.iter().chain(replay.trails.before(life, now)).filter(|_| length > 0.0) {
            let opacity = 1.0 - ((now - point.at) / length) as f32;
            let vertex = Vertex { at: view.to_screen(point.position), opacity, roll: point.roll };
            match vertices.last() {
                Some(&last) if opacity <= 0.0 => {
                    let at = last.at.lerp(vertex.at, last.opacity / (last.opacity - opacity));
                    vertices.push(Vertex { at, opacity: 0.0, ..vertex });
                    break;
                }
                None if opacity <= 0.0 => break,
                Some(last) if last.at.distance(vertex.at) < MIN_STEP => {}
                _ => vertices.push(vertex),
            }
        }
        Self(vertices)
    }

    pub fn has_bank(&self) -> bool {
        self.0.first().is_some_and(|vertex| vertex.roll.is_some())
    }

    /// Draws a line that fades toward its end.
    pub fn line(&self, painter: &Painter, width: f32, colour: Color32) {
        stroke(painter, self.0.iter().map(|vertex| (vertex.at, vertex.opacity)), width, colour);
    }

    /// Draws the area that the wings sweep, seen from above. It narrows with bank, and the high wing is
    /// brighter.
    pub fn ribbon(&self, painter: &Painter, colour: Color32) {
        let (vertices, mut mesh) = (&self.0, Mesh::default());
        let mut edges = [Vec::new(), Vec::new()];
        for (index, vertex) in vertices.iter().enumerate() {
            let ahead =
                vertices[index.saturating_sub(1)].at - vertices[(index + 1).min(vertices.len() - 1)].at;
            let (sine, cosine) = vertex.roll.unwrap_or_default().to_radians().sin_cos();
            let opacity = vertex.opacity.powf(1.5);
            let left = ahead.normalized().rot90() * HALF_WIDTH * (0.25 + 0.75 * cosine.abs());
            for (edge, side) in edges.iter_mut().zip([1.0, -1.0]) {
                let (tip, height) = (vertex.at + left * side, sine * side);
                mesh.colored_vertex(tip, colour.gamma_multiply(opacity * (0.3 + 0.24 * height)));
                edge.push((tip, opacity * (0.55 + 0.45 * height)));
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

/// Draws a line whose opacity varies, as segments of about equal opacity.
fn stroke(painter: &Painter, points: impl Iterator<Item = (Pos2, f32)>, width: f32, colour: Color32) {
    let (mut segment, mut segment_opacity, mut points) = (Vec::new(), None, points.peekable());
    while let Some((at, opacity)) = points.next() {
        segment.push(at);
        let began = *segment_opacity.get_or_insert(opacity);
        if (opacity - began).abs() > 0.06 || points.peek().is_none() {
            let stroke = Stroke::new(width, colour.gamma_multiply((began + opacity) / 2.0));
            painter.line(std::mem::replace(&mut segment, vec![at]), stroke);
            segment_opacity = Some(opacity);
        }
    }
}

pub fn smoke(colour: Color32) -> Color32 {
    colour.lerp_to_gamma(theme::BRIGHT, 0.65).gamma_multiply(0.8)
}

/// Draws the selected object's full path faintly.
pub fn route(painter: &Painter, view: View, replay: &Replay) {
    let Some(selection) = &replay.selection else { return };
    let mut route =
        Vec::from_iter(selection.profile.points.iter().map(|point| view.to_screen(point.position)));
    route.dedup_by(|next, kept| next.distance(*kept) < 3.0);
    painter.line(route, Stroke::new(1.0, theme::BRIGHT.gamma_multiply(0.16)));
}
