//! The viewer's progress, warnings and errors, and the dialog that opens a source.

use egui::{
    Context, Id, Key, Label, Modal, ProgressBar, Rect, RichText, ScrollArea, TextEdit, TopBottomPanel, Ui,
    UiBuilder, vec2,
};
use sync_core::acmi::Encoding;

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
    let available = ui.max_rect();
    let size = vec2((available.width() - 40.0).min(500.0), 0.6 * available.height());
    let rect = Rect::from_min_size(available.center() - vec2(size.x / 2.0, 100.0), size);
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

pub fn empty_state(ui: &mut Ui, error: Option<&str>) -> Option<Choice> {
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
    let colour = if replay.connection_problem().is_some() { theme::WARNING } else { theme::ACCENT };
    widgets::status(ui, colour, &replay.name);
}

/// Shows warnings in strips above the map, where they cover nothing. They stay until they are dismissed.
pub fn warnings(context: &Context, replay: &mut Replay) {
    let strip = |name| TopBottomPanel::top(name).frame(theme::panel().fill(WARNING_STRIP));
    if let Some(connection_problem) = replay.connection_problem() {
        strip("trouble")
            .show(context, |ui| ui.colored_label(theme::WARNING, text::sentence(&connection_problem)));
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
struct Form {
    /// A path or a URL.
    name: String,
    password: String,
    encoding: String,
}

pub struct OpenDialog {
    /// This is `None` while the dialog is closed.
    form: Option<Form>,
    default_encoding: Encoding,
}

impl OpenDialog {
    pub fn new(default_encoding: Encoding) -> Self {
        Self { form: None, default_encoding }
    }

    pub fn open(&mut self) {
        self.form = Some(Form { encoding: self.default_encoding.to_string(), ..Form::default() });
    }

    pub fn show(&mut self, context: &Context) -> Option<Choice> {
        let form = self.form.as_mut()?;
        let modal = Modal::new(Id::new("open")).frame(theme::dialog()).show(context, |ui| {
            ui.set_width((context.screen_rect().width() - 70.0).min(520.0));
            ui.spacing_mut().item_spacing.y = 10.0;
            ui.label(RichText::new("Open a recording").heading().color(theme::BRIGHT));
            widgets::note(ui, SOURCES);
            let name_field = ui.add(text_field(&mut form.name).hint_text("A path or a URL"));
            if is_url(form.name.trim()) {
                ui.add(
                    text_field(&mut form.password).password(true).hint_text("The password, if it has one"),
                );
            }
            let hint = "For text that is not UTF-8 and has no byte order mark, such as windows-1251 or gbk.";
            widgets::labelled(ui, "Encoding", hint, |ui| _ = ui.add(text_field(&mut form.encoding)));
            let encoding = form.encoding.parse::<Encoding>();
            if let Err(error) = encoding {
                ui.colored_label(theme::BAD, text::sentence(&error.to_string()));
            }
            if ui.memory(|memory| memory.focused().is_none()) && !ui.input(|input| input.pointer.any_down()) {
                name_field.request_focus();
            }
            // A file manager puts quotes around a path that it copies.
            let name = form.name.trim().trim_matches(['"', '\'']);
            let source = encoding.ok().filter(|_| !name.is_empty());
            let source = source.map(|encoding| Source::named(name.as_ref(), &form.password, encoding));
            let row = ui.horizontal(|ui| {
                let is_confirmed = ui.add_enabled(source.is_some(), widgets::chip("Open", true)).clicked()
                    || ui.input(|input| input.key_pressed(Key::Enter));
                generated_button(ui).or(source.filter(|_| is_confirmed).map(Choice::Open))
            });
            row.inner
        });
        if modal.inner.is_some() || modal.should_close() {
            self.form = None;
        }
        modal.inner
    }
}

fn text_field(text: &mut String) -> TextEdit<'_> {
    TextEdit::singleline(text).margin(vec2(8.0, 5.0)).desired_width(f32::INFINITY)
}
