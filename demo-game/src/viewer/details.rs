//! The details panel for the selected object, or for the recording if nothing is selected.

use egui::{Label, Rect, RichText, ScrollArea, Sense, Ui, UiBuilder, vec2};
use egui_plot::{Line, Plot, PlotBounds, Points, VLine};
use sync_core::DataTime;
use sync_core::acmi::Properties;

use super::graticule::round_below;
use super::symbols::colour_of;
use super::units;
use crate::replay::geo::wrapped;
use crate::replay::kind::name_of;
use crate::replay::markers::Marker;
use crate::replay::trails::Point;
use crate::replay::{Replay, Selection};
use crate::ui::{text, theme, widgets};

const KEY_WIDTH: f32 = 82.0;
/// A value with more characters than this gets a smaller font.
const LONG_VALUE_CHARS: usize = 22;
const MAX_PROPERTIES: usize = 200;

pub fn show(ui: &mut Ui, replay: &mut Replay) {
    let mut seek = None;
    ScrollArea::vertical().id_salt("details").auto_shrink(false).show(ui, |ui| match &replay.selection {
        Some(selection) => seek = object(ui, replay, selection),
        None => recording(ui, replay),
    });
    seek.into_iter().for_each(|to| replay.seek(to));
}

fn title(ui: &mut Ui, text: String, colour: egui::Color32) {
    ui.add(Label::new(RichText::new(text).font(theme::TITLE).color(colour)).truncate());
}

/// A long value wraps, and a long key pushes it aside.
fn pair(ui: &mut Ui, key: &str, value: &str) {
    ui.spacing_mut().interact_size.y = 14.0;
    // Leave space for the scroll bar.
    let width = ui.available_width() - 6.0;
    ui.horizontal_top(|ui| {
        ui.set_max_width(width);
        let key = ui.painter().layout_no_wrap(text::one_line(key, 24), theme::SMALL, theme::FAINT);
        let (rect, _) = ui.allocate_exact_size(vec2(key.size().x.max(KEY_WIDTH), 14.0), Sense::hover());
        ui.painter().galley(rect.min + vec2(0.0, 1.5), key, theme::FAINT);
        // Smaller, so that a date and time stays on one line.
        let font = if value.chars().nth(LONG_VALUE_CHARS).is_some() { theme::SMALL } else { theme::BODY };
        ui.add(Label::new(RichText::new(text::one_line(value, 1000)).font(font)).wrap());
    });
}

fn properties(ui: &mut Ui, properties: &Properties) {
    let given = properties.iter().filter(|&(key, value)| !value.is_empty() && key != "Title");
    given.take(MAX_PROPERTIES).for_each(|(key, value)| pair(ui, key, value));
}

fn recording(ui: &mut Ui, replay: &Replay) {
    let timeline = replay.player.timeline();
    let name = timeline.properties().get("Title").filter(|title| !title.is_empty()).unwrap_or(&replay.name);
    ui.label(RichText::new(text::one_line(name, 200)).font(theme::TITLE).color(theme::BRIGHT));
    widgets::note(ui, "Click an object to see its details.");
    ui.add_space(2.0);
    pair(ui, "Objects", &text::grouped(timeline.object_count() as f64));
    pair(ui, "Frames", &text::grouped(timeline.frame_count() as f64));
    properties(ui, timeline.properties());
}

/// Returns a time that was clicked.
fn object(ui: &mut Ui, replay: &Replay, selection: &Selection) -> Option<DataTime> {
    let (object, marker) = (&selection.object, replay.selected());
    let colour = colour_of(object.color());
    ui.horizontal(|ui| {
        widgets::from_the_right(ui, |ui| {
            widgets::note(
                ui,
                if marker.is_some() { format!("id {:x}", object.id) } else { "not there now".into() },
            );
            ui.with_layout(egui::Layout::left_to_right(egui::Align::Center), |ui| {
                title(ui, name_of(object), colour)
            });
        });
    });
    range(ui, replay);
    let (rect, _) = ui.allocate_exact_size(vec2(ui.available_width() - 8.0, 96.0), Sense::hover());
    let seek = altitude_plot(ui, rect, replay, selection, colour);
    if let Some((transform, &Marker { heading, speed, .. })) = object.transform.zip(marker) {
        let side = |degrees: f64, sides: [&str; 2]| {
            format!("{:.4}° {}", degrees.abs(), sides[usize::from(degrees < 0.0)])
        };
        let whole = |degrees: f64| format!("{}°", text::grouped(wrapped(degrees)));
        let attitude = transform
            .roll
            .map(|roll| format!("{}, {}", whole(roll), whole(transform.pitch.unwrap_or_default())));
        for (key, value) in [
            ("Altitude", Some(units::altitude(replay.units, transform.alt))),
            ("Ground speed", speed.map(|speed| units::speed(replay.units, speed))),
            ("Heading", heading.map(|heading| units::direction(heading.to_degrees()))),
            ("Roll, pitch", attitude),
            (
                "Position",
                Some(format!(
                    "{}, {}",
                    side(transform.lat, ["N", "S"]),
                    side(wrapped(transform.lon), ["E", "W"])
                )),
            ),
            ("u, v", transform.u.zip(transform.v).map(|(u, v)| format!("{u:.1}, {v:.1}"))),
        ] {
            value.inspect(|value| pair(ui, key, value));
        }
        ui.separator();
    }
    properties(ui, &object.properties);
    seek
}

fn range(ui: &mut Ui, replay: &Replay) {
    let other = replay.other.and_then(|life| replay.frame().object(life));
    let Some((other, separation)) = other.zip(replay.separation) else {
        widgets::note(ui, "Right-click another object for its range.");
        return;
    };
    let range = units::distance(replay.units, separation.range);
    pair(ui, "Range", &format!("{range} to {}", name_of(other)));
    pair(ui, "Bearing", &units::direction(separation.bearing));
    pair(ui, "Closure", &units::speed(replay.units, separation.closure));
    ui.separator();
}

/// Plots the altitude over the object's whole life. Returns a time that was clicked.
fn altitude_plot(
    ui: &mut Ui,
    rect: Rect,
    replay: &Replay,
    selection: &Selection,
    colour: egui::Color32,
) -> Option<DataTime> {
    let (header, body) = rect.split_top_bottom_at_y(rect.top() + 16.0);
    let episode = replay.player.timeline().episode_of(selection.object.life);
    let (origin, now) = (units::origin(&episode), replay.frame().at());
    let seconds = |at: DataTime| (at - origin) / 1000.0;
    let plotted = |point: &Point| [seconds(point.at), replay.units.altitude(point.altitude.into())];
    let mut points = Vec::from_iter(selection.profile.points.iter().map(plotted));
    let here = replay.selected().and_then(|marker| marker.point.as_ref()).map(plotted);
    points.extend(here.filter(|here| points.last().is_none_or(|last| last[0] < here[0])));
    let (start, end) =
        points.first().zip(points.last()).map_or((0.0, 0.0), |(first, last)| (first[0], last[0]));
    let mut line = widgets::line_in(ui, header.translate(vec2(0.0, -2.0)));
    widgets::note(
        &mut line,
        format!(
            "Altitude in {}, {} to {}",
            units::altitude_symbol(replay.units),
            units::duration(start),
            units::duration(end)
        ),
    );

    let heights = points.iter().map(|point| point[1]);
    let (low, high) =
        (heights.clone().reduce(f64::min).unwrap_or_default(), heights.reduce(f64::max).unwrap_or_default());
    let step = round_below(((high - low) / 4.0).max(10.0));
    let (low, high) = (
        ((low / step).ceil() - 1.0).max(if low < 0.0 { f64::MIN } else { 0.0 }) * step,
        ((high / step).floor() + 1.0) * step,
    );
    let mut ui = ui.new_child(UiBuilder::new().max_rect(body));
    let plot = widgets::still_plot(&ui, Plot::new("altitude"), body, low..=high).show(&mut ui, |plot| {
        let pad = ((end - start) * 0.02).max(0.01);
        let floor = low - 0.03 * (high - low);
        plot.set_plot_bounds(PlotBounds::from_min_max([start - pad, floor], [end + pad, high]));
        plot.line(Line::new(points).width(1.5).color(colour).fill(floor as f32).fill_alpha(0.02));
        plot.vline(VLine::new(seconds(now)).color(theme::FAINT.gamma_multiply(0.6)));
        plot.points(Points::new(Vec::from_iter(here)).radius(3.0).color(theme::BRIGHT));
        plot.pointer_coordinate()
    });
    plot.inner.filter(|_| plot.response.clicked()).map(|point| origin + 1000.0 * point.x)
}
