//! The two screens, and the bar that leads to them.

use egui::{Context, Key, RichText, TopBottomPanel, Ui};

use crate::lab::{self, LabScreen};
use crate::session::{Input, Session, Status, USER};
use crate::ui::widgets::{self, chip};
use crate::ui::{help, input, theme, toast};

pub struct App {
    pub session: Session,
    lab: LabScreen,
    input: Input,
    has_panels: bool,
    shows_help: bool,
}

impl App {
    pub fn new(session: Session) -> Self {
        let lab = LabScreen::new(&session);
        Self { session, lab, input: Input::default(), has_panels: true, shows_help: false }
    }

    pub fn frame(&mut self, context: &Context) -> anyhow::Result<()> {
        self.session.update(&std::mem::take(&mut self.input))?;
        TopBottomPanel::top("bar").frame(theme::panel()).show(context, |ui| ui.horizontal(|ui| self.bar(ui)));
        self.has_panels ^= input::tapped(context, Key::P);
        self.input = self.lab.show(context, &mut self.session, self.has_panels)?;
        self.shows_help ^= input::typed(context, "?");
        if self.shows_help {
            self.shows_help = !help::show(context, lab::KEYS);
        }
        toast::show(context);
        Ok(())
    }

    pub fn is_loading(&self) -> bool {
        false
    }

    pub fn outcome(&self) -> anyhow::Result<()> {
        match self.session.status() {
            Status::Lost(reason) => anyhow::bail!("{reason}"),
            Status::Connecting | Status::Connected => Ok(()),
        }
    }

    fn bar(&mut self, ui: &mut Ui) {
        ui.label(RichText::new("Motion Sync").heading().color(theme::BRIGHT));
        ui.add_space(12.0);
        ui.add(chip("Latency lab", true));
        widgets::from_the_right(ui, |ui| {
            self.shows_help |= ui.button("?  Keys").clicked();
            ui.add_space(6.0);
            match self.session.status() {
                Status::Connecting => widgets::status(ui, theme::WARNING, "Connecting…"),
                Status::Connected => {
                    let id = self.session.actors[USER].client.id().unwrap_or_default();
                    widgets::status(ui, theme::ACCENT, &format!("On QUIC as {id}"))
                }
                Status::Lost(reason) => widgets::status(ui, theme::BAD, &format!("Disconnected: {reason}")),
            };
        });
    }
}
