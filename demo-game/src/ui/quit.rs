//! The dialog that asks before quitting.

use egui::{Context, Id, Key, Modal, RichText};

use super::{theme, widgets};

#[derive(Clone, Copy, PartialEq)]
pub enum Quit {
    NotAsked,
    Asking,
    Confirmed,
}

/// Shows the dialog for one frame, and returns the next state.
pub fn ask(context: &Context) -> Quit {
    let modal = Modal::new(Id::new("quit")).frame(theme::dialog()).show(context, |ui| {
        ui.set_width(280.0);
        ui.spacing_mut().item_spacing.y = 10.0;
        ui.label(RichText::new("Quit Motion Sync?").heading().color(theme::BRIGHT));
        widgets::note(ui, "Unsaved settings and recordings will be lost.");
        let buttons = [widgets::chip("Stay (Esc)", false), widgets::chip("Quit (Enter)", true)];
        let buttons = widgets::spread(ui, buttons.into_iter());
        (buttons[0].clicked(), buttons[1].clicked() || ui.input(|input| input.key_pressed(Key::Enter)))
    });
    match modal.inner {
        (_, true) => Quit::Confirmed,
        (stays, _) if stays || modal.should_close() => Quit::NotAsked,
        _ => Quit::Asking,
    }
}
