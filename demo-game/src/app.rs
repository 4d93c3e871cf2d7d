//! The two screens, and the top bar that switches between them.

use std::path::PathBuf;

use egui::{Context, Key, RichText, TopBottomPanel, Ui};
use sync_core::DataTime;
use sync_core::acmi::Encoding;

use crate::args::Args;
use crate::lab::{self, LabScreen};
use crate::replay::opening::Source;
use crate::ui::quit::{self, Quit};
use crate::ui::widgets::{self, chip};
use crate::ui::{help, input, theme, toast};
use crate::viewer::{self, ViewerScreen};

#[derive(Clone, Copy, PartialEq)]
enum Screen {
    Lab,
    Viewer,
}

pub struct App {
    args: Args,
    screen: Screen,
    /// The lab starts when it is first shown, and then keeps running behind the viewer.
    lab: Option<LabScreen>,
    viewer: ViewerScreen,
    has_panels: bool,
    shows_help: bool,
    quit: Quit,
}

impl App {
    pub fn new(args: &Args) -> Self {
        let mut app = Self {
            args: args.clone(),
            screen: Screen::Lab,
            lab: None,
            viewer: ViewerScreen::new(args.encoding),
            has_panels: true,
            shows_help: false,
            quit: Quit::NotAsked,
        };
        if let Some(name) = &args.replay {
            app.screen = Screen::Viewer;
            let source = name.as_deref().map_or(Source::Generated, |name| {
                Source::named(name, args.password.as_deref().unwrap_or_default(), args.encoding)
            });
            app.viewer.open(source, args.at.map(DataTime::from_secs));
        }
        app
    }

    pub fn replay(&mut self, path: PathBuf, encoding: Encoding) {
        self.screen = Screen::Viewer;
        self.viewer.open(Source::File { path, encoding }, None);
    }

    pub fn frame(&mut self, context: &Context) -> anyhow::Result<()> {
        TopBottomPanel::top("bar").frame(theme::panel()).show(context, |ui| ui.horizontal(|ui| self.bar(ui)));
        self.has_panels ^= input::tapped(context, Key::P);
        if self.lab.is_none() && self.screen == Screen::Lab {
            self.lab = Some(LabScreen::start(&self.args)?);
        }
        self.lab.as_mut().map_or(Ok(()), LabScreen::update)?;
        self.viewer.update();
        let keys = match self.lab.as_mut().filter(|_| self.screen == Screen::Lab) {
            Some(lab) => {
                self.viewer.hide();
                if let Some(saved) = lab.show(context, self.has_panels)? {
                    self.replay(saved, Encoding::default());
                }
                lab::KEYS
            }
            None => {
                self.viewer.show(context, self.has_panels);
                viewer::KEYS
            }
        };
        self.shows_help ^= input::typed(context, "?");
        if self.shows_help {
            self.shows_help = !help::show(context, keys);
        }
        self.quit = match self.quit {
            Quit::NotAsked if input::tapped(context, Key::Escape) => Quit::Asking,
            Quit::Asking => quit::ask(context),
            unchanged => unchanged,
        };
        toast::show(context);
        Ok(())
    }

    pub fn should_quit(&self) -> bool {
        self.quit == Quit::Confirmed
    }

    pub fn is_loading(&self) -> bool {
        match self.screen {
            Screen::Lab => {
                self.args.screenshot.is_some() && self.lab.as_ref().is_some_and(LabScreen::is_loading)
            }
            Screen::Viewer => self.viewer.is_loading(),
        }
    }

    /// Returns the error on the current screen, if any. It decides the exit status.
    pub fn outcome(&self) -> anyhow::Result<()> {
        let failure = match self.screen {
            Screen::Lab => self.lab.as_ref().and_then(LabScreen::failure),
            Screen::Viewer => self.viewer.failure(),
        };
        failure.map_or(Ok(()), |failure| Err(anyhow::anyhow!(failure)))
    }

    fn bar(&mut self, ui: &mut Ui) {
        ui.label(RichText::new("Motion Sync").heading().color(theme::BRIGHT));
        ui.add_space(12.0);
        for (screen, name, key) in
            [(Screen::Lab, "Latency lab", Key::Num1), (Screen::Viewer, "Replay viewer", Key::Num2)]
        {
            if ui.add(chip(name, self.screen == screen)).clicked() || input::tapped(ui.ctx(), key) {
                self.screen = screen;
            }
        }
        widgets::from_the_right(ui, |ui| {
            self.shows_help |= ui.button("?  Keys").clicked();
            match self.screen {
                Screen::Lab => self.lab.iter().for_each(|lab| lab.status(ui)),
                Screen::Viewer => self.viewer.status(ui),
            }
        });
    }
}
