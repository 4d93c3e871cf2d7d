//! The menu that saves a part of the recording as an ACMI file.

use std::collections::HashSet;

use egui::Ui;
use sync_core::DataTime;

use super::units;
use crate::replay::Replay;
use crate::save;
use crate::ui::{input, toast, widgets};

#[derive(Default)]
pub struct Clip {
    /// An end that has not been marked is that end of the timeline.
    from: Option<DataTime>,
    to: Option<DataTime>,
    is_selection_only: bool,
}

impl Clip {
    /// This is `None` until an end has been marked.
    pub fn marked_span(&self, replay: &Replay) -> Option<[DataTime; 2]> {
        self.from.or(self.to).map(|_| self.span(replay))
    }

    fn span(&self, replay: &Replay) -> [DataTime; 2] {
        let timeline = replay.player.timeline();
        [self.from.unwrap_or(timeline.start()), self.to.unwrap_or(timeline.end())]
    }

    /// Shows the menu's button, and handles its keys.
    pub fn show(&mut self, ui: &mut Ui, replay: &Replay) {
        let mut clicked = [false; 3];
        ui.menu_button("Clip…", |ui| {
            let [from, to] = self.span(replay).map(|at| units::stamp(replay.player.timeline(), at));
            widgets::note(ui, format!("From {from} to {to}"));
            for (clicked, (text, key)) in clicked.iter_mut().zip([("Start here", "["), ("End here", "]")]) {
                *clicked = ui.add(egui::Button::new(text).shortcut_text(key)).clicked();
            }
            ui.add_enabled(
                replay.selection.is_some(),
                egui::Checkbox::new(&mut self.is_selection_only, "Only the selection and its shots"),
            );
            clicked[2] = ui.add(egui::Button::new("Save").shortcut_text("C")).clicked();
        });
        let now = replay.frame().at();
        if clicked[0] || input::typed(ui.ctx(), "[") {
            (self.from, self.to) = (Some(now), self.to.filter(|&to| to >= now));
        }
        if clicked[1] || input::typed(ui.ctx(), "]") {
            (self.from, self.to) = (self.from.filter(|&from| from <= now), Some(now));
        }
        if clicked[2] || input::tapped(ui.ctx(), egui::Key::C) {
            toast::tell(ui.ctx(), self.save(replay));
        }
    }

    fn save(&self, replay: &Replay) -> anyhow::Result<String> {
        let selected = replay.selection.as_ref().filter(|_| self.is_selection_only);
        let lives = selected.map(|selection| {
            let chosen = [Some(selection.object.life), replay.other];
            let shots = replay.debrief.shots().iter().filter(|shot| {
                shot.shooter.as_ref().is_some_and(|who| who.life.is_some() && chosen.contains(&who.life))
            });
            HashSet::<u64>::from_iter(shots.map(|shot| shot.weapon_life).chain(chosen).flatten())
        });
        let is_chosen = |life| lives.as_ref().is_none_or(|lives| lives.contains(&life));
        let [from, to] = self.span(replay);
        let path = save::write_new_file("clip", "txt.acmi", |file| {
            replay.player.timeline().write_clip(from..=to, |object| is_chosen(object.life), file).map(drop)
        })?;
        Ok(format!("Saved {}", path.display()))
    }
}
