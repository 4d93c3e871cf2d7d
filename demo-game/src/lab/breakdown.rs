//! A stacked bar that splits Motion Sync's lag into its causes.

use egui::{Color32, Rect, RichText, Sense, Ui, vec2};
use sync_core::Version;

use crate::session::packets::Breakdown;
use crate::session::{Session, USER};
use crate::ui::{text, theme, widgets};

pub const HEIGHT: f32 = 30.0;
/// The bar's full length is a multiple of this, so that it seldom rescales.
const SCALE_STEP_MS: f64 = 400.0;
/// Each label has a fixed width, so that the bar does not shake when a number gains a digit.
const LABEL_WIDTH: f32 = 78.0;

const PARTS: [(&str, Color32, &str); 4] = [
    (
        "sender",
        theme::hex(0xb79cf5),
        "How long a change waits for the next message. Forecasts or a higher send rate cut it.",
    ),
    (
        "link",
        theme::hex(0x6aa8ff),
        "The median time on the simulated link. Your own player crosses it twice.",
    ),
    (
        "relay",
        theme::hex(0xf2a65e),
        "The median time through the relay, measured by a connection that has no simulated link. With \
         --connect, it includes the real network.",
    ),
    (
        "buffer",
        theme::ACCENT,
        "What Motion Sync holds back, so that late packets do not make the player stutter.",
    ),
];
const V1_NOTE: &str = "V1 has no timestamps, so it buffers more at first";
const V1_HINT: &str = "V1 has no timestamps or sequence numbers. Motion Sync infers from the arrivals \
    when each position was sent and whether one was lost, and buffers more than for V2 while it is unsure.";

pub fn show(ui: &mut Ui, rect: Rect, session: &Session, subject: usize) {
    let actor = &session.actors[subject];
    let parts = actor.comparison.breakdown(if subject == USER { 2.0 } else { 1.0 }, session.now);
    let parts = parts.map(|Breakdown { sender, link, relay, buffer }| [sender, link, relay, buffer]);
    widgets::card(ui, rect);
    let mut line = widgets::line_in(ui, rect.shrink2(vec2(12.0, 0.0)));
    let is_wide = rect.width() > 700.0;
    line.label(RichText::new(if is_wide { "Motion Sync's lag, ms" } else { "Lag, ms" }).color(theme::TEXT));
    widgets::from_the_right(&mut line, |ui| {
        if is_wide && actor.version(session.settings().version) == Version::V1 {
            let note = if rect.width() > 950.0 { V1_NOTE } else { "V1 buffers more at first" };
            widgets::note(ui, note).on_hover_text(V1_HINT);
        }
        for (index, (name, colour, hint)) in PARTS.into_iter().enumerate().rev() {
            let value = parts.map_or("–".into(), |parts| text::grouped(parts[index]));
            let (slot, _) = ui.allocate_exact_size(vec2(LABEL_WIDTH, HEIGHT), Sense::hover());
            let mut label = widgets::line_in(ui, slot);
            label.spacing_mut().item_spacing.x = 4.0;
            widgets::status(&mut label, colour, &format!("{value} {name}")).on_hover_text(hint);
        }
        let room = ui.available_rect_before_wrap().shrink2(vec2(6.0, 0.0));
        bar(ui, Rect::from_center_size(room.center(), vec2(room.width(), 10.0)), parts.unwrap_or_default());
    });
}

fn bar(ui: &Ui, rect: Rect, parts: [f64; 4]) {
    let full_ms = (parts.iter().sum::<f64>() / SCALE_STEP_MS).ceil().max(1.0) * SCALE_STEP_MS;
    ui.painter().rect_filled(rect, 2, theme::FLOOR);
    let mut left = rect.left();
    for (millis, (_, colour, _)) in parts.into_iter().zip(PARTS) {
        let right = left + rect.width() * (millis / full_ms) as f32;
        if right - left > 1.5 {
            ui.painter().rect_filled(rect.with_min_x(left).with_max_x(right - 1.0), 2, colour);
        }
        left = right;
    }
}
