//! The list of keys.

use egui::{Context, Grid, Id, Modal, RichText, ScrollArea};

use super::{theme, widgets};

/// A heading, and under it each key with what it does.
pub type Keys = (&'static str, &'static [(&'static str, &'static str)]);

const EVERYWHERE: Keys = (
    "Everywhere",
    &[
        ("1, 2", "Latency lab, replay viewer"),
        ("P", "Hide the panels"),
        ("?", "This list"),
        ("Esc", "Close a dialog, or ask to quit"),
    ],
);

/// Returns whether it was closed.
pub fn show(context: &Context, screen: &[Keys]) -> bool {
    let room = context.screen_rect().size();
    let groups = Vec::from_iter(screen.iter().chain([&EVERYWHERE]));
    let modal = Modal::new(Id::new("help")).frame(theme::dialog()).show(context, |ui| {
        ui.set_width((room.x - 70.0).min(660.0));
        ui.label(RichText::new("Keys").heading().color(theme::BRIGHT));
        ScrollArea::vertical().max_height(room.y - 100.0).min_scrolled_height(room.y - 100.0).show(
            ui,
            |ui| {
                ui.columns(2, |columns| {
                    for (ui, groups) in columns.iter_mut().zip(groups.chunks(groups.len().div_ceil(2))) {
                        for (title, keys) in groups {
                            widgets::heading(ui, title);
                            Grid::new(title).min_col_width(96.0).min_row_height(18.0).show(ui, |ui| {
                                for &(key, effect) in *keys {
                                    ui.colored_label(theme::ACCENT, key);
                                    ui.label(effect);
                                    ui.end_row();
                                }
                            });
                        }
                    }
                });
            },
        );
    });
    modal.should_close()
}
