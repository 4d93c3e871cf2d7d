//! Controls in the demo's own style.

use std::ops::RangeInclusive;

use egui::{
    Align, Align2, Button, Color32, FontId, Label, Layout, Painter, Pos2, Rect, Response, RichText, Sense,
    Slider, Stroke, StrokeKind, Ui, UiBuilder, vec2,
};

use egui_plot::Plot;

use super::{text, theme};

const ROW: f32 = 22.0;
const LABEL_WIDTH: f32 = 82.0;
const VALUE_WIDTH: f32 = 54.0;

pub fn heading(ui: &mut Ui, title: &str) {
    ui.add_space(7.0);
    ui.label(RichText::new(title.to_uppercase()).size(11.0).extra_letter_spacing(1.0).color(theme::FAINT));
}

pub fn note(ui: &mut Ui, text: impl Into<String>) -> Response {
    ui.label(RichText::new(text).font(theme::SMALL).color(theme::FAINT))
}

/// A toggle button.
pub fn chip(text: &str, is_on: bool) -> Button<'static> {
    let button = Button::new(RichText::new(text).color(if is_on { theme::BRIGHT } else { theme::TEXT }));
    let button = button.wrap_mode(egui::TextWrapMode::Extend);
    if is_on { button.fill(theme::CHOSEN) } else { button }
}

/// Lays out buttons so that they share the rest of the line equally.
pub fn spread<'a>(ui: &mut Ui, buttons: impl ExactSizeIterator<Item = Button<'a>>) -> Vec<Response> {
    let row = |ui: &mut Ui| {
        (ui.spacing_mut().item_spacing.x, ui.spacing_mut().button_padding.x) = (4.0, 0.0);
        let width = (ui.available_width() + 4.0) / buttons.len() as f32 - 4.0;
        buttons.map(|button| ui.add_sized([width.floor(), ROW], button)).collect()
    };
    ui.horizontal(row).inner
}

pub fn segments<T: PartialEq + Copy>(ui: &mut Ui, value: &mut T, options: &[(T, &str)]) {
    let buttons = spread(ui, options.iter().map(|(option, text)| chip(text, option == value)));
    if let Some(clicked) = buttons.iter().position(Response::clicked) {
        *value = options[clicked].0;
    }
}

pub fn labelled(ui: &mut Ui, label: &str, hint: &str, control: impl FnOnce(&mut Ui)) {
    ui.horizontal(|ui| {
        let (rect, response) = ui.allocate_exact_size(vec2(LABEL_WIDTH, ROW), Sense::hover());
        ui.painter().text(rect.left_center(), Align2::LEFT_CENTER, label, theme::BODY, theme::TEXT);
        response.on_hover_text(hint);
        control(ui);
    });
}

/// A slider's range, step and unit.
pub struct Scale(pub RangeInclusive<f64>, pub f64, pub &'static str);

pub fn slider(
    ui: &mut Ui,
    label: &str,
    hint: &str,
    value: &mut f64,
    Scale(range, step, unit): Scale,
) -> bool {
    let before = *value;
    labelled(ui, label, hint, |ui| {
        ui.spacing_mut().slider_width = ui.available_width() - VALUE_WIDTH - ui.spacing().item_spacing.x;
        (ui.spacing_mut().interact_size.y, ui.style_mut().text_styles) =
            (14.0, [(egui::TextStyle::Body, theme::SMALL)].into());
        ui.visuals_mut().selection.bg_fill = theme::ACCENT.lerp_to_gamma(theme::CHOSEN, 0.35);
        let slider =
            Slider::new(value, range).step_by(step).max_decimals(2).clamping(egui::SliderClamping::Edits);
        ui.add(slider.show_value(false).trailing_fill(true));
        let text = format!("{}{unit}", (*value * 100.0).round() / 100.0);
        ui.painter().text(
            ui.max_rect().right_center(),
            Align2::RIGHT_CENTER,
            text,
            theme::BODY,
            theme::BRIGHT,
        );
    });
    *value != before
}

pub fn card(ui: &Ui, rect: Rect) {
    ui.painter().rect(rect, theme::ROUND, theme::CARD, Stroke::new(1.0, theme::EDGE), StrokeKind::Inside);
}

/// A line of controls in `rect`, whatever else `ui` holds.
pub fn line_in(ui: &mut Ui, rect: Rect) -> Ui {
    let mut line = ui.new_child(UiBuilder::new().max_rect(rect).layout(Layout::left_to_right(Align::Center)));
    line.shrink_clip_rect(rect.expand(2.0));
    line
}

pub fn from_the_right<T>(ui: &mut Ui, controls: impl FnOnce(&mut Ui) -> T) -> T {
    ui.with_layout(Layout::right_to_left(Align::Center), controls).inner
}

/// A coloured dot and a label, in either layout direction.
pub fn status(ui: &mut Ui, colour: Color32, text: &str) -> Response {
    let dot = |ui: &mut Ui| {
        let (rect, _) = ui.allocate_exact_size(vec2(8.0, 8.0), Sense::hover());
        ui.painter().circle_filled(rect.center(), 3.5, colour);
    };
    let is_reversed = ui.layout().prefer_right_to_left();
    if !is_reversed {
        dot(ui);
    }
    let response = ui.add(Label::new(RichText::new(text).font(theme::SMALL).color(theme::FAINT)).truncate());
    if is_reversed {
        dot(ui);
    }
    response
}

/// Text on a dark background, so that it is readable over anything.
pub fn badge(painter: &Painter, at: Pos2, anchor: Align2, text: impl ToString, colour: Color32) -> Rect {
    let galley = painter.layout_no_wrap(text.to_string(), theme::SMALL, colour);
    let background = anchor.anchor_size(at, galley.size() + vec2(12.0, 6.0));
    painter.rect_filled(background, 4, theme::BACKDROP.gamma_multiply(0.85));
    painter.galley(background.min + vec2(6.0, 3.0), galley, colour);
    background
}

/// A plot that fills `rect` and takes no input, with the ends and the middle of `heights` marked.
pub fn still_plot<'a>(ui: &Ui, plot: Plot<'a>, rect: Rect, heights: RangeInclusive<f64>) -> Plot<'a> {
    let ends = [*heights.end(), (heights.start() + heights.end()) / 2.0, *heights.start()];
    let labels = ends.map(|height| {
        ui.painter().layout_no_wrap(text::grouped(height), FontId::proportional(10.5), theme::FAINT)
    });
    let gutter = labels.iter().map(|label| label.size().x).fold(24.0, f32::max) + 6.0;
    let area = rect.with_max_x(rect.right() - gutter);
    ui.painter().rect_filled(area, 3, theme::FLOOR);
    ui.painter().hline(area.x_range(), area.center().y, Stroke::new(1.0, theme::GRID));
    for (label, share) in
        labels.into_iter().zip([0.0, 0.5, 1.0]).filter(|&(_, share)| share != 0.5 || rect.height() > 50.0)
    {
        let corner = rect.right_top() + vec2(-label.size().x, share * (rect.height() - label.size().y));
        ui.painter().galley(corner, label, theme::FAINT);
    }
    let plot = plot.width(area.width().max(1.0)).height(area.height().max(1.0)).min_size(vec2(1.0, 1.0));
    let plot = plot.show_axes(false).show_grid(false).show_background(false).show_x(false).show_y(false);
    let plot = plot.allow_drag(false).allow_zoom(false).allow_scroll(false).allow_boxed_zoom(false);
    plot.allow_double_click_reset(false)
}
