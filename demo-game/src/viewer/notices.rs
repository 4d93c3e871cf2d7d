//! What the viewer says in words: progress, warnings, errors, and the dialog that opens a source.

use egui::{
    Context, Id, Key, Label, Modal, ProgressBar, Rect, RichText, ScrollArea, TextEdit, TopBottomPanel, Ui,
    UiBuilder, vec2,
};

use super::units;
use crate::replay::Replay;
use crate::replay::opening::{Opening, Source, is_url};
use crate::ui::{text, theme, widgets};

const WARNING_STRIP: egui::Color32 = theme::hex(0x221e16);
const SOURCES: &str = "An ACMI file (text, zip or 7z), or a live source at quic://, ws:// or tcp://.";

pub enum Choice {
    Open(Source),
    Browse,
    Cancel,
}

fn card<T>(ui: &mut Ui, title: &str, contents: impl FnOnce(&mut Ui) -> T) -> T {
    let room = ui.max_rect();
    let size = vec2((room.width() - 40.0).min(500.0), 0.6 * room.height());
    let rect = Rect::from_min_size(room.center() - vec2(size.x / 2.0, 100.0), size);
    let card = theme::dialog().show(&mut ui.new_child(UiBuilder::new().max_rect(rect)), |ui| {
        ui.set_width(ui.available_width());
        ui.spacing_mut().item_spacing.y = 10.0;
        ui.add(Label::new(RichText::new(title).heading().color(theme::BRIGHT)).truncate());
        contents(ui)
    });
    card.inner
}

pub fn loading(ui: &mut Ui, opening: &Opening) -> Option<Choice> {
    card(ui, &format!("Opening {}", opening.name()), |ui| {
        let share = opening.progress();
        ui.add(ProgressBar::new(share).desired_height(6.0).fill(theme::ACCENT));
        let row = ui.horizontal(|ui| {
            ui.label(if share < 1.0 {
                format!("{:.0}% read", 100.0 * share)
            } else {
                "Listing the events".into()
            });
            widgets::from_the_right(ui, |ui| ui.button("Cancel").clicked().then_some(Choice::Cancel))
        });
        row.inner
    })
}

pub fn nothing(ui: &mut Ui, error: Option<&str>) -> Option<Choice> {
    card(ui, if error.is_some() { "That cannot be shown" } else { "Nothing is open" }, |ui| {
        error.inspect(|error| _ = ui.colored_label(theme::BAD, text::sentence(error)));
        widgets::note(ui, "Drop an ACMI file on this window, or:");
        let row = ui.horizontal(|ui| {
            let browse = ui.button("Open a file or a URL").clicked().then_some(Choice::Browse);
            generated_button(ui).or(browse)
        });
        row.inner
    })
}

fn generated_button(ui: &mut Ui) -> Option<Choice> {
    ui.button("Show the generated exercise").clicked().then_some(Choice::Open(Source::Generated))
}

pub fn status(ui: &mut Ui, replay: &Replay) {
    ui.add_space(6.0);
    let colour = if replay.player.trouble().is_some() { theme::WARNING } else { theme::ACCENT };
    widgets::status(ui, colour, &replay.name);
}

/// In strips above the map, where they cover nothing. Warnings stay until they are dismissed.
pub fn warnings(context: &Context, replay: &mut Replay) {
    let strip = |name| TopBottomPanel::top(name).frame(theme::panel().fill(WARNING_STRIP));
    if let Some(trouble) = replay.player.trouble() {
        strip("trouble").show(context, |ui| ui.colored_label(theme::WARNING, text::sentence(&trouble)));
    }
    if replay.warnings.is_empty() {
        return;
    }
    strip("warnings").show(context, |ui| {
        ui.horizontal_top(|ui| {
            ui.colored_label(theme::WARNING, units::count(replay.warnings.len(), "warning"));
            let list =
                ScrollArea::vertical().max_width(ui.available_width() - 76.0).auto_shrink([false, true]);
            let height = 20.0 * replay.warnings.len().clamp(2, 4) as f32;
            list.max_height(height).min_scrolled_height(height).show(ui, |ui| {
                ui.vertical(|ui| {
                    replay.warnings.iter().for_each(|warning| _ = ui.label(text::sentence(warning)))
                });
            });
            if ui.button("Dismiss").clicked() {
                replay.warnings.clear();
            }
        });
    });
}

#[derive(Default)]
pub struct OpenDialog {
    /// The path or the URL, and the password, while it is open.
    typed: Option<(String, String)>,
}

impl OpenDialog {
    pub fn open(&mut self) {
        self.typed = Some(Default::default());
    }

    pub fn show(&mut self, context: &Context) -> Option<Choice> {
        let (typed, password) = self.typed.as_mut()?;
        let modal = Modal::new(Id::new("open")).frame(theme::dialog()).show(context, |ui| {
            ui.set_width((context.screen_rect().width() - 70.0).min(520.0));
            ui.spacing_mut().item_spacing.y = 10.0;
            ui.label(RichText::new("Open a recording").heading().color(theme::BRIGHT));
            widgets::note(ui, SOURCES);
            let field = TextEdit::singleline(typed).hint_text("A path or a URL").margin(vec2(8.0, 5.0));
            let field = ui.add(field.desired_width(f32::INFINITY));
            if is_url(typed.trim()) {
                let field =
                    TextEdit::singleline(password).password(true).hint_text("The password, if it has one");
                ui.add(field.margin(vec2(8.0, 5.0)).desired_width(f32::INFINITY));
            }
            if ui.memory(|memory| memory.focused().is_none()) && !ui.input(|input| input.pointer.any_down()) {
                field.request_focus();
            }
            // A file manager puts quotes around a path that it copies.
            let name = typed.trim().trim_matches(['"', '\'']);
            let row = ui.horizontal(|ui| {
                let is_asked = ui.add_enabled(!name.is_empty(), widgets::chip("Open", true)).clicked()
                    || (ui.input(|input| input.key_pressed(Key::Enter)) && !name.is_empty());
                generated_button(ui)
                    .or(is_asked.then(|| Choice::Open(Source::named(name.as_ref(), password))))
            });
            row.inner
        });
        if modal.inner.is_some() || modal.should_close() {
            self.typed = None;
        }
        modal.inner
    }
}
