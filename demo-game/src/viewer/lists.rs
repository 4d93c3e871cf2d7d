//! The list of objects, and the log.

use egui::{Align2, Color32, FontId, Key, Pos2, Rect, Response, ScrollArea, Sense, TextEdit, Ui, vec2};
use sync_core::acmi::{Evidence, Kind};

use super::camera::{Camera, Mode};
use super::symbols::{Symbol, category_colour, colour_of};
use super::{map, units};
use crate::replay::Replay;
use crate::replay::kind::name_of;
use crate::replay::markers::Marker;
use crate::ui::{input, text, theme, widgets};

const ROW: f32 = 23.0;
/// With more units than this the list is not sorted by name, because it is rebuilt in every frame.
const MAX_SORTED: usize = 1000;
const SEARCHED_KEYS: [&str; 9] =
    ["CallSign", "Pilot", "Label", "Name", "Type", "Color", "Coalition", "Group", "Squawk"];

fn row(ui: &mut Ui, is_chosen: bool) -> (Rect, Response) {
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), ROW), Sense::CLICK);
    if is_chosen || response.hovered() {
        ui.painter().rect_filled(rect, 4, if is_chosen { theme::CHOSEN } else { theme::CONTROL });
    }
    (rect.shrink2(vec2(6.0, 0.0)), response)
}

/// One line that ends in `…` where it would pass `right`. Returns where it ends, and whether it was cut.
fn cell(ui: &Ui, left: Pos2, right: f32, text: String, font: FontId, colour: Color32) -> (f32, bool) {
    let mut job = egui::text::LayoutJob::simple_singleline(text, font, colour);
    job.wrap = egui::text::TextWrapping::truncate_at_width(right - left.x);
    let galley = ui.fonts(|fonts| fonts.layout_job(job));
    let outcome = (left.x + galley.size().x, galley.elided);
    ui.painter().galley(left - vec2(0.0, galley.size().y / 2.0), galley, colour);
    outcome
}

#[derive(Default)]
pub struct ObjectList {
    search: String,
}

impl ObjectList {
    fn matches(&self, replay: &Replay) -> Vec<Marker> {
        let words = Vec::from_iter(self.search.split_whitespace().map(str::to_lowercase));
        let is_match = |marker: &&Marker| {
            let object = replay.object(marker);
            let values = SEARCHED_KEYS.iter().filter_map(|key| object.properties.get(key));
            let all = format!("{} {:?} {:x}", Vec::from_iter(values).join(" "), marker.kind, object.id);
            let all = all.to_lowercase();
            words.iter().all(|word| all.contains(word))
        };
        let mut markers = Vec::from_iter(
            replay.markers.iter().filter(|marker| words.is_empty() || is_match(marker)).copied(),
        );
        let units = markers.partition_point(|marker| marker.kind.is_unit());
        if units <= MAX_SORTED {
            markers[..units]
                .sort_by_cached_key(|marker| (marker.kind, name_of(replay.object(marker)).to_lowercase()));
        }
        markers
    }

    pub fn select_next(&self, replay: &mut Replay) {
        let (markers, life) = (self.matches(replay), replay.selected().map(|marker| marker.life));
        let next = markers.iter().skip_while(|marker| Some(marker.life) != life).nth(1);
        replay.select(next.or(markers.first()).map(|marker| marker.life));
    }

    pub fn show(&mut self, ui: &mut Ui, replay: &mut Replay, camera: &mut Camera) {
        let wants_focus = input::typed(ui.ctx(), "/");
        let field = TextEdit::singleline(&mut self.search).hint_text("Search (/)").margin(vec2(8.0, 4.0));
        let field = ui.add(field.desired_width(f32::INFINITY).char_limit(100));
        if wants_focus {
            field.request_focus();
        }
        let markers = self.matches(replay);
        if field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter)) {
            replay.select(markers.first().map(|marker| marker.life));
        }
        let all = units::count(replay.markers.len(), "object");
        widgets::note(
            ui,
            if self.search.trim().is_empty() { all } else { format!("{} of {all}", markers.len()) },
        );
        let selected = replay.selected().map(|marker| marker.life);
        ui.spacing_mut().item_spacing.y = 0.0;
        ScrollArea::vertical().id_salt("objects").auto_shrink(false).show_rows(
            ui,
            ROW,
            markers.len(),
            |ui, rows| {
                for marker in &markers[rows] {
                    let (rect, response) = row(ui, selected == Some(marker.life));
                    object_row(ui, rect, replay, marker);
                    map::pick(&response, replay, Some(marker.life));
                    if response.double_clicked() {
                        camera.set_mode(Mode::Follow);
                    }
                }
            },
        );
    }
}

fn object_row(ui: &Ui, rect: Rect, replay: &Replay, marker: &Marker) {
    let object = replay.object(marker);
    let colour = colour_of(marker.side);
    Symbol { kind: marker.kind, colour, heading: None, size: 0.78 }
        .draw(ui.painter(), rect.left_center() + vec2(7.0, 0.0));
    let altitude = match marker.point {
        None => "no position".into(),
        Some(point) if point.altitude == 0.0 || matches!(marker.kind, Kind::Ship | Kind::Bullseye) => {
            String::new()
        }
        Some(point) => units::altitude(replay.units, point.altitude.into()),
    };
    let right =
        ui.painter().text(rect.right_center(), Align2::RIGHT_CENTER, altitude, theme::SMALL, theme::FAINT);
    let (name, right) = (name_of(object), right.left() - 6.0);
    let model =
        object.properties.get("Name").map(|model| text::one_line(model, 32)).filter(|model| *model != name);
    let colour = if marker.kind.is_unit() { theme::BRIGHT } else { theme::FAINT };
    let (end, _) = cell(ui, rect.left_center() + vec2(22.0, 0.0), right, name, theme::BODY, colour);
    if let Some(model) = model.filter(|_| right - end > 44.0) {
        cell(ui, egui::pos2(end + 7.0, rect.center().y + 0.5), right, model, theme::SMALL, theme::FAINT);
    }
}

/// It scrolls by itself when the playhead reaches another line, unless the pointer is over it.
#[derive(Default)]
pub struct EventLog {
    passed: Option<usize>,
}

impl EventLog {
    pub fn show(&mut self, ui: &mut Ui, replay: &mut Replay) {
        heading(ui, replay);
        let (log, timeline) = (replay.debrief.log(), replay.player.timeline());
        if log.is_empty() {
            widgets::note(ui, "Nothing to report.");
            return;
        }
        let now = replay.frame().at();
        let passed = log.partition_point(|entry| entry.at <= now);
        let mut area = ScrollArea::vertical().id_salt("log").auto_shrink(false).min_scrolled_height(ROW);
        if self.passed.replace(passed) != Some(passed)
            && !ui.rect_contains_pointer(ui.available_rect_before_wrap())
        {
            let top = (passed + 2).min(log.len()) as f32 * ROW - ui.available_height();
            area = area.vertical_scroll_offset((top / ROW).ceil().max(0.0) * ROW);
        }
        let stamp = |at| units::stamp(timeline, at);
        let indent = 6.2
            * stamp(timeline.end())
                .len()
                .max(units::duration((timeline.end() - timeline.start()) / 1000.0).len())
                as f32;
        let mut clicked = None;
        ui.spacing_mut().item_spacing.y = 0.0;
        area.show_rows(ui, ROW, log.len(), |ui, rows| {
            for (index, entry) in rows.clone().zip(&log[rows]) {
                let (rect, response) = row(ui, false);
                let colour = if index + 1 == passed { theme::BRIGHT } else { theme::TEXT };
                let strength = if index < passed { 1.0 } else { 0.55 };
                let at = |x: f32| rect.left_center() + vec2(x, 0.0);
                ui.painter().text(
                    at(indent),
                    Align2::RIGHT_CENTER,
                    stamp(entry.at),
                    theme::SMALL,
                    theme::FAINT,
                );
                let mark = category_colour(entry.kind).gamma_multiply(strength);
                draw_mark(ui, at(indent + 9.0), mark, entry.evidence);
                let (text, colour) = (entry.text.clone(), colour.gamma_multiply(strength));
                let (_, is_cut) = cell(ui, at(indent + 18.0), rect.right(), text, theme::BODY, colour);
                if if is_cut { response.on_hover_text(&entry.text) } else { response }.clicked() {
                    clicked = Some((entry.at, [0, 1].map(|nth| entry.participants.get(nth)?.life)));
                }
            }
            // This lets the list scroll to a whole line at its end.
            ui.add_space(ROW);
        });
        if let Some((at, [first, second])) = clicked {
            replay.seek(at);
            if first.and_then(|life| replay.marker(life)).is_some() {
                replay.select(first);
                replay.measure_to(second);
            }
        }
    }
}

fn draw_mark(ui: &Ui, at: Pos2, colour: Color32, evidence: Evidence) {
    match evidence {
        Evidence::Inferred => ui.painter().circle_stroke(at, 2.8, (1.2, colour)),
        _ => ui.painter().circle_filled(at, 3.0, colour),
    };
}

/// The heading above the log. It also explains the hollow marks.
fn heading(ui: &mut Ui, replay: &Replay) {
    ui.add_space(-7.0);
    widgets::heading(ui, "Log");
    if replay.debrief.log().iter().any(|entry| entry.evidence == Evidence::Inferred) {
        let hint = "The recording does not state it. It is concluded from where a weapon appears and ends.";
        let corner = ui.cursor().right_top() - vec2(6.0, ui.spacing().item_spacing.y);
        let note = ui.painter().text(corner, Align2::RIGHT_BOTTOM, "inferred", theme::SMALL, theme::FAINT);
        ui.interact(note, ui.id().with("legend"), Sense::hover()).on_hover_text(hint);
        draw_mark(ui, note.left_center() - vec2(7.0, 0.0), theme::FAINT, Evidence::Inferred);
    }
}
