//! A short notification that disappears by itself.

use egui::{Align2, Area, Color32, Context, Id, Order, RichText, vec2};

use super::theme;

const SECONDS: f64 = 5.0;

#[derive(Clone)]
struct Toast {
    text: String,
    colour: Color32,
    since: f64,
}

pub fn tell(context: &Context, outcome: anyhow::Result<String>) {
    let (text, colour) = match outcome {
        Ok(text) => (text, theme::BRIGHT),
        Err(error) => (format!("{error:#}"), theme::BAD),
    };
    let toast = Toast { text, colour, since: context.input(|input| input.time) };
    context.data_mut(|data| data.insert_temp(Id::NULL, toast));
}

pub fn show(context: &Context) {
    let now = context.input(|input| input.time);
    let toast = context.data(|data| data.get_temp::<Toast>(Id::NULL));
    let Some(toast) = toast.filter(|toast| now - toast.since < SECONDS) else { return };
    let area = Area::new(Id::new(("toast", &toast.text))).order(Order::Tooltip).interactable(false);
    area.anchor(Align2::CENTER_BOTTOM, vec2(0.0, -120.0)).show(context, |ui| {
        ui.set_max_width(0.7 * context.screen_rect().width());
        let frame = theme::dialog().fill(theme::CONTROL).inner_margin(vec2(14.0, 9.0));
        frame.show(ui, |ui| ui.label(RichText::new(toast.text).color(toast.colour)));
    });
}
