//! Draws the map, and handles the pointer over it.

use egui::{Align2, Color32, CursorIcon, FontId, Painter, Pos2, Rect, Response, Sense, Stroke, Ui, vec2};
use sync_core::acmi::{Kind, Units};

use super::camera::{Camera, Mode, View};
use super::labels::{LabelRequest, Labels};
use super::symbols::{Symbol, colour_of};
use super::tracks::{self, MAX_TRAILS, Track, smoke};
use super::{effects, extent, graticule, units};
use crate::replay::Replay;
use crate::replay::kind::{Prominence, name_of};
use crate::replay::markers::{Marker, number};
use crate::ui::{theme, widgets};

/// With more objects in view, symbols would only cover each other, so all are drawn as dots.
const MAX_SYMBOLS: usize = 1000;
/// Only the most important objects get a label.
const MAX_LABELS: usize = 120;
/// A click this many points from a symbol selects it.
const PICK_RADIUS: f32 = 14.0;

pub struct Map {
    pub camera: Camera,
    pub has_ribbons: bool,
    pub has_labels: bool,
    labels: Labels,
    is_framed: bool,
}

impl Default for Map {
    fn default() -> Self {
        Self {
            camera: Camera::default(),
            has_ribbons: true,
            has_labels: true,
            labels: Labels::default(),
            is_framed: false,
        }
    }
}

struct Drawn<'a> {
    marker: &'a Marker,
    at: Pos2,
    colour: Color32,
}

impl Map {
    /// No label is put over `toolbar`.
    pub fn show(&mut self, ui: &mut Ui, rect: Rect, toolbar: Rect, replay: &mut Replay) {
        let response = ui.interact(rect, ui.id().with("map"), Sense::CLICK | Sense::DRAG);
        self.camera.view.rect = rect;
        self.steer(ui, &response, replay);
        let (view, painter) = (self.camera.view, ui.painter_at(rect));
        painter.rect_filled(rect, 0, theme::BACKDROP);
        if replay.markers.iter().all(|marker| marker.point.is_none()) {
            painter.text(
                rect.center(),
                Align2::CENTER_CENTER,
                "Nothing has a position at this time",
                theme::BODY,
                theme::FAINT,
            );
            return;
        }
        let mut covered = graticule::lines(&painter, view, replay.projection());
        let placed = Vec::from_iter(replay.markers.iter().filter_map(|marker| {
            Some(Drawn { marker, at: view.to_screen(marker.point?.position), colour: colour_of(marker.side) })
        }));
        let in_view =
            Vec::from_iter(placed.iter().filter(|shown| rect.expand(PICK_RADIUS).contains(shown.at)));
        let hovered = response.hover_pos().filter(|_| !response.dragged()).and_then(|pointer| {
            let near = in_view.iter().filter(|shown| shown.at.distance(pointer) < PICK_RADIUS);
            let rank = |shown: &Drawn| {
                shown.at.distance(pointer) + PICK_RADIUS * f32::from(shown.marker.kind.is_clutter())
            };
            near.min_by(|a, b| rank(a).total_cmp(&rank(b))).map(|shown| shown.marker.life)
        });
        let selected = replay.selected().map(|marker| marker.life);

        tracks::route(&painter, view, replay);
        let is_crowded = in_view.partition_point(|shown| !shown.marker.kind.is_clutter()) > MAX_SYMBOLS;
        let off_view = placed.iter().filter(|shown| !rect.expand(PICK_RADIUS).contains(shown.at));
        for shown in in_view.iter().copied().chain(off_view).take(if is_crowded { 0 } else { MAX_TRAILS }) {
            self.draw_trail_and_range(&painter, view, replay, shown);
        }
        covered.extend(draw_range(&painter, view, replay));
        for shown in in_view.iter().rev() {
            if is_crowded {
                painter.circle_filled(shown.at, 1.6, shown.colour);
            } else {
                draw_symbol(&painter, shown);
            }
            if [selected, hovered, replay.other].contains(&Some(shown.marker.life)) {
                let strength = if selected == Some(shown.marker.life) { 0.9 } else { 0.35 };
                painter.circle_stroke(
                    shown.at,
                    PICK_RADIUS,
                    Stroke::new(1.2, theme::BRIGHT.gamma_multiply(strength)),
                );
            }
        }
        effects::draw(&painter, view, replay);
        covered.extend([toolbar, graticule::scale_bar(&painter, view, replay.units)]);
        let chosen = [selected, hovered, replay.other];
        let labelled = Vec::from_iter(
            in_view.into_iter().filter(|shown| !is_crowded || chosen.contains(&Some(shown.marker.life))),
        );
        self.draw_labels(&painter, replay, &labelled, chosen, covered);

        if hovered.is_some() {
            ui.ctx().set_cursor_icon(CursorIcon::PointingHand);
        }
        pick(&response, replay, hovered);
        if response.double_clicked() && hovered.is_some() {
            self.camera.set_mode(Mode::Follow);
        }
    }

    fn steer(&mut self, ui: &Ui, response: &Response, replay: &Replay) {
        if response.dragged() && response.drag_delta() != egui::Vec2::ZERO {
            self.camera.pan(response.drag_delta());
        }
        let (seconds, wheel) = ui.input(|input| (f64::from(input.unstable_dt), input.smooth_scroll_delta.y));
        if let Some(pointer) = response.hover_pos().filter(|_| wheel != 0.0) {
            self.camera.zoom(f64::from(wheel / 180.0).exp(), pointer);
        }
        match self.camera.mode {
            Mode::Fit => {
                extent::bounds(replay).into_iter().for_each(|bounds| self.camera.fit(bounds, seconds));
                // The first fit is repeated until the trails are loaded.
                self.is_framed |= replay.is_loaded && !replay.markers.is_empty();
                if !self.is_framed {
                    self.camera.skip_easing();
                }
            }
            Mode::Follow if replay.selection.is_none() => self.camera.set_mode(Mode::Free),
            Mode::Follow => {
                if let Some(Marker { life, point: Some(point), .. }) = replay.selected() {
                    self.camera.follow(*life, point.position, seconds);
                }
            }
            Mode::Free => {}
        }
    }

    fn draw_trail_and_range(&self, painter: &Painter, view: View, replay: &Replay, shown: &Drawn) {
        let (marker, object) = (shown.marker, replay.object(shown.marker));
        let range =
            number(object, "EngagementRange").filter(|_| number(object, "EngagementMode") != Some(0.0));
        let radius = range.map(|metres| (metres / view.metres_per_point()) as f32);
        if let Some(radius) = radius.filter(|radius| (PICK_RADIUS..5000.0).contains(radius)) {
            let edge = Stroke::new(1.0, shown.colour.gamma_multiply(0.25));
            painter.circle(shown.at, radius, shown.colour.gamma_multiply(0.03), edge);
        }
        let track = Track::new(replay, view, marker.life, marker.kind, marker.point);
        match marker.kind {
            kind if kind.flies() && self.has_ribbons && track.has_bank() => {
                track.ribbon(painter, shown.colour)
            }
            Kind::Missile | Kind::Bomb => track.line(painter, 1.2, smoke(shown.colour)),
            Kind::Decoy => track.line(painter, 1.0, theme::FLASH.gamma_multiply(0.4)),
            _ => track.line(painter, 1.4, shown.colour.gamma_multiply(0.75)),
        }
    }

    fn draw_labels(
        &mut self,
        painter: &Painter,
        replay: &Replay,
        in_view: &[&Drawn],
        chosen: [Option<u64>; 3],
        covered: Vec<Rect>,
    ) {
        let is_chosen = |shown: &Drawn| chosen.contains(&Some(shown.marker.life));
        let major = || in_view.iter().filter(|shown| !shown.marker.kind.is_clutter()).take(MAX_LABELS);
        let symbols = major().map(|shown| Rect::from_center_size(shown.at, vec2(18.0, 18.0)));
        self.labels.begin(painter.clip_rect().shrink(4.0), symbols.chain(covered));
        let others = major().filter(|shown| self.has_labels && !is_chosen(shown));
        for shown in in_view.iter().filter(|shown| is_chosen(shown)).chain(others) {
            let (marker, is_minor) = (shown.marker, !shown.marker.kind.is_unit() && !is_chosen(shown));
            let colour = shown.colour.lerp_to_gamma(theme::BRIGHT, 0.35);
            let (font, colour) =
                if is_minor { (theme::SMALL, colour.gamma_multiply(0.75)) } else { (theme::BODY, colour) };
            let name = painter.layout_no_wrap(name_of(replay.object(marker)), font, colour);
            let readout = Some(marker)
                .filter(|_| marker.kind.flies() || is_chosen(shown))
                .and_then(|marker| readout(marker, replay.units));
            let readout =
                readout.map(|text| painter.layout_no_wrap(text, FontId::proportional(10.5), theme::FAINT));
            let below = readout.as_ref().map_or(egui::Vec2::ZERO, |readout| readout.size());
            // The width changes in steps, or a label on the left would shake whenever its numbers change.
            let size = vec2(name.size().x.max((below.x / 12.0).ceil() * 12.0), name.size().y + below.y);
            let heading = marker.heading.filter(|_| marker.kind.flies()).map(|heading| heading as f32);
            let wanted = LabelRequest { life: marker.life, symbol: shown.at, size, heading, is_minor };
            let Some(placed) = self.labels.place(wanted) else { continue };
            if let Some(end) = placed.leader {
                let start = shown.at + (end - shown.at).normalized() * 11.0;
                painter.line_segment([start, end], Stroke::new(1.0, shown.colour.gamma_multiply(0.45)));
            }
            let side = ((shown.at.x - placed.rect.left()) / size.x).clamp(0.0, 1.0);
            let mut top = placed.rect.top();
            for galley in [name].into_iter().chain(readout) {
                let corner = egui::pos2(placed.rect.left() + side * (size.x - galley.size().x), top);
                let background = Rect::from_min_size(corner, galley.size()).expand2(vec2(2.0, 0.0));
                painter.rect_filled(background, 3, theme::BACKDROP.gamma_multiply(0.7));
                top += galley.size().y;
                painter.galley(corner, galley, colour);
            }
        }
    }
}

/// A click selects. A right click, or a click with Shift, measures from the selected object.
pub fn pick(response: &Response, replay: &mut Replay, life: Option<u64>) {
    let has_shift = response.ctx.input(|input| input.modifiers.shift);
    if replay.selection.is_some() && (response.secondary_clicked() || (response.clicked() && has_shift)) {
        replay.measure_to(life);
    } else if response.clicked() {
        replay.select(life);
    }
}

/// Draws a line between the two objects that are measured. Returns the area of its label.
fn draw_range(painter: &Painter, view: View, replay: &Replay) -> Option<Rect> {
    let separation = replay.separation?;
    let [from, to] = [replay.selected()?.point?, replay.marker(replay.other?)?.point?];
    let [from, to] = [from, to].map(|point| view.to_screen(point.position));
    painter.line_segment([from, to], Stroke::new(1.0, theme::ACCENT.gamma_multiply(0.7)));
    let text = format!(
        "{} · {}",
        units::direction(separation.bearing),
        units::distance(replay.units, separation.range)
    );
    // On a shorter line the label would cover the two symbols.
    (from.distance(to) > 130.0)
        .then(|| widgets::badge(painter, from.lerp(to, 0.5), Align2::CENTER_CENTER, text, theme::ACCENT))
}

fn draw_symbol(painter: &Painter, &Drawn { marker, at, colour }: &Drawn) {
    let (kind, heading) = (marker.kind, marker.heading.map(|heading| heading as f32));
    if kind.is_unit() {
        // A dark edge keeps apart those that overlap.
        Symbol { kind, colour: theme::BACKDROP, heading, size: 1.4 }.draw(painter, at);
    }
    Symbol { kind, colour, heading, size: 1.1 }.draw(painter, at);
}

/// Height and speed. A recording that gives no height reads as 0.
fn readout(marker: &Marker, shown: Units) -> Option<String> {
    let altitude = marker.point.map(|point| point.altitude.into()).filter(|&altitude| altitude != 0.0);
    let speed = marker.speed.filter(|&speed| speed > 0.2);
    let parts = [altitude.map(|it| units::altitude(shown, it)), speed.map(|it| units::speed(shown, it))];
    let parts = Vec::from_iter(parts.into_iter().flatten());
    (!parts.is_empty()).then(|| parts.join(" · "))
}
