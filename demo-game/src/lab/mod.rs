//! The latency lab's screen.

mod arena;
mod breakdown;
mod canvas;
mod controls;
mod panes;
mod plots;
mod sprite;

use std::path::PathBuf;
use std::time::Duration;

use egui::{
    CentralPanel, Context, Frame, Id, Key, Modal, Rect, RichText, ScrollArea, SidePanel, TopBottomPanel, Ui,
    vec2,
};
use sync_core::{Pacing, Version};
use sync_lab::{BotStyle, Fault};

use crate::args::Args;
use crate::save;
use crate::session::comparison::Method;
use crate::session::settings::{Mover, Settings};
use crate::session::{Input, Session, Status, USER, chosen_name};
use crate::ui::help::Keys;
use crate::ui::widgets::{self, chip};
use crate::ui::{input, theme, toast};
use canvas::Overlays;
use panes::Panes;

pub const KEYS: &[Keys] = &[
    (
        "Your player",
        &[
            ("WASD, arrows", "Run"),
            ("Click", "Walk there"),
            ("Right click", "Teleport there"),
            ("Pointer", "Aim"),
            ("Space", "Fire"),
            ("G", "Let the server move you"),
            ("I", "Prediction on or off"),
            ("B", "The server knocks you back"),
        ],
    ),
    (
        "Faults",
        &[
            ("L", "A lag spike"),
            ("O", "A 3 s outage"),
            ("T", "Teleport the compared player"),
            ("V", "V1 or V2"),
            ("F", "Steady or forecasting senders"),
        ],
    ),
    (
        "The lab",
        &[
            ("N", "Compare the next player"),
            ("M", "See yourself as others do"),
            ("C", "A crowd of 1,000"),
            ("E", "Enlarge the arena"),
            ("K", "Copy the settings"),
            ("R", "Save the session and replay it"),
        ],
    ),
];
const SPIKE: Fault = Fault::Stall(Duration::from_millis(600));
const OUTAGE: Fault = Fault::Outage(Duration::from_secs(3));
/// Buttons: the text, a hint, and the key that does the same.
const FAULT_BUTTONS: [(&str, &str, Key); 3] = [
    ("Lag spike", "Hold every packet for 600 ms", Key::L),
    ("3 s outage", "Lose every packet for 3 s", Key::O),
    ("Teleport", "Teleport the compared player", Key::T),
];
const EXPORT_BUTTONS: [(&str, &str, Key); 2] = [
    ("Copy settings", "As a config file that the SDK and `motionsync trace --config` load", Key::K),
    ("Save and replay", "Save this session as ACMI, and open it in the viewer", Key::R),
];
const BAR_HEIGHT: f32 = 30.0;
/// The first bot of each style can be compared.
const COMPARABLE_BOTS: [(BotStyle, &str, &str); 4] = [
    (BotStyle::Keyboard, "keys", "A bot that runs eight ways, with dead stops"),
    (BotStyle::Steering, "stick", "A bot that steers in curves"),
    (BotStyle::Clicking, "clicks", "A bot that sends a planned path for each click"),
    (BotStyle::V1, "old client", "A bot that always sends V1"),
];

pub struct LabScreen {
    session: Session,
    /// What the user did in the last frame that was shown.
    input: Input,
    /// The index of the actor that the panes compare.
    subject: usize,
    overlays: Overlays,
    panes: Panes,
    is_enlarged: bool,
    /// The config file that was copied, while its dialog is open.
    copied: Option<String>,
}

impl LabScreen {
    pub fn start(args: &Args) -> anyhow::Result<Self> {
        let session = Session::start(args)?;
        Ok(Self {
            subject: first_bot(&session),
            session,
            input: Input::default(),
            overlays: Overlays::default(),
            panes: Panes::default(),
            is_enlarged: false,
            copied: None,
        })
    }

    /// Call it in every frame, even while the lab is hidden.
    pub fn update(&mut self) -> anyhow::Result<()> {
        self.session.update(&std::mem::take(&mut self.input))?;
        self.session.actors[self.subject].comparison.update_scores(self.session.now);
        Ok(())
    }

    /// Whether the compared player is yet to be drawn, as on a slow link or a busy machine.
    pub fn is_loading(&self) -> bool {
        let comparison = &self.session.actors[self.subject].comparison;
        let is_missing = |method| comparison.rendering(method).avatar.appearance().is_none();
        self.failure().is_none() && Method::ALL.into_iter().any(is_missing)
    }

    pub fn failure(&self) -> Option<String> {
        match self.session.status() {
            Status::Reconnecting(reason) | Status::Lost(reason) => Some(reason.to_string()),
            Status::Connecting | Status::Connected => None,
        }
    }

    /// Shows the connection's status in the top bar.
    pub fn status(&self, ui: &mut Ui) {
        let id = self.session.actors[USER].client.id().unwrap_or_default();
        let (colour, text) = match self.session.status() {
            Status::Connecting => (theme::WARNING, "Connecting…".into()),
            Status::Connected => (theme::ACCENT, format!("On QUIC as {}", chosen_name(id))),
            Status::Reconnecting(reason) => (theme::WARNING, format!("Reconnecting: {reason}")),
            Status::Lost(reason) => (theme::BAD, format!("Disconnected: {reason}")),
        };
        ui.add_space(6.0);
        widgets::status(ui, colour, &text);
    }

    /// Returns a recording that the user has just saved, to be replayed.
    pub fn show(&mut self, context: &Context, has_panel: bool) -> anyhow::Result<Option<PathBuf>> {
        let (mut clicked, mut settings) = (None, self.session.settings().clone());
        if has_panel {
            let width = if context.screen_rect().width() < 1000.0 { 248.0 } else { 272.0 };
            let panel = SidePanel::left("lab").exact_width(width).resizable(false);
            let panel = panel.frame(Frame::NONE.fill(theme::PANEL));
            clicked = panel.show(context, |ui| self.panel(ui, &mut settings)).inner;
        }
        let frame = Frame::NONE.fill(theme::BACKDROP).inner_margin(theme::GAP);
        self.input =
            CentralPanel::default().frame(frame).show(context, |ui| self.views(ui, &mut clicked)).inner;

        let asked = |key| clicked == Some(key) || input::tapped(context, key);
        if asked(Key::V) {
            settings.version = if settings.version == Version::V1 { Version::V2 } else { Version::V1 };
        }
        if asked(Key::F) {
            settings.pacing =
                if settings.pacing == Pacing::Steady { Pacing::Forecast } else { Pacing::Steady };
        }
        if self.session.has_server() {
            settings.mover = match (settings.mover, asked(Key::G), asked(Key::I)) {
                (mover, false, false) => mover,
                (Mover::Client, ..) | (Mover::Server, false, _) => Mover::ServerWithPrediction,
                (_, true, _) => Mover::Client,
                (_, false, _) => Mover::Server,
            };
        }
        self.session.apply(settings)?;
        self.act(context, asked)?;
        self.show_copied(context);
        Ok(asked(Key::R).then(|| self.save_session(context)).flatten())
    }

    /// Returns the key that stands for the button that was clicked.
    fn panel(&mut self, ui: &mut Ui, settings: &mut Settings) -> Option<Key> {
        let export = TopBottomPanel::bottom("keep")
            .frame(theme::panel())
            .show_inside(ui, |ui| shortcuts(ui, &EXPORT_BUTTONS));
        let mut fault = None;
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            theme::panel().show(ui, |ui| {
                ui.add_space(-4.0);
                controls::link(ui, &mut settings.link);
                fault = shortcuts(ui, &FAULT_BUTTONS);
                let packets = &self.session.actors[self.subject].comparison.packets;
                controls::senders(ui, settings, packets.sent_per_second(self.session.now));
                controls::sdk(ui, &mut settings.sdk);
                controls::overlays(ui, &mut self.overlays);
            });
        });
        export.inner.or(fault)
    }

    fn save_session(&mut self, context: &Context) -> Option<PathBuf> {
        let saved = save::as_new_file("lab", "txt.acmi", self.session.recording().as_bytes());
        let path = saved.as_ref().ok().cloned();
        toast::tell(context, saved.map(|path| format!("Saved {}", path.display())));
        path
    }

    fn act(&mut self, context: &Context, asked: impl Fn(Key) -> bool) -> anyhow::Result<()> {
        let session = &mut self.session;
        for (key, fault) in [(Key::L, SPIKE), (Key::O, OUTAGE)] {
            if asked(key) {
                session.inject(fault);
            }
        }
        if asked(Key::T) {
            session.teleport(self.subject)?;
        }
        if asked(Key::B) {
            session.actors[USER].knock_back();
        }
        if asked(Key::C)
            && let Err(error) = session.toggle_crowd()
        {
            toast::tell(context, Err(error));
        }
        if asked(Key::N) {
            self.subject = (self.subject + 1) % session.actors.len().min(COMPARABLE_BOTS.len() + 1);
        }
        if asked(Key::M) {
            self.subject = if self.subject == USER { first_bot(session) } else { USER };
        }
        self.is_enlarged ^= asked(Key::E);
        if asked(Key::K) {
            context.copy_text(self.copied.insert(session.settings().config_file()?).clone());
        }
        Ok(())
    }

    fn views(&mut self, ui: &mut Ui, clicked: &mut Option<Key>) -> Input {
        let mut rest = ui.max_rect();
        let mut take = |height: f32| {
            let (taken, below) = rest.split_top_bottom_at_y((rest.top() + height).round());
            rest = below;
            taken
        };
        if !self.is_enlarged {
            self.subject_bar(widgets::line_in(ui, take(BAR_HEIGHT).translate(vec2(0.0, -3.0))));
            let height = (0.39 * ui.max_rect().height()).min(ui.max_rect().width() / 3.0 + 40.0);
            self.panes.show(ui, take(height), &self.session, self.subject, self.overlays);
            take(theme::GAP);
            breakdown::show(ui, take(breakdown::HEIGHT), &self.session, self.subject);
            take(theme::GAP);
        }
        let bar = take(BAR_HEIGHT).translate(vec2(0.0, -3.0));
        let has_server_bar = self.session.settings().mover != Mover::Client;
        let server_bar = take(if has_server_bar { BAR_HEIGHT } else { 0.0 }).translate(vec2(0.0, -3.0));
        let widest = (rest.height() + server_bar.height()) * arena::size().x / arena::size().y;
        let width = if self.is_enlarged { rest.width() } else { widest.min(0.64 * rest.width()).round() };
        let (floor, _) = rest.split_left_right_at_x(rest.left() + width);
        *clicked = clicked.or(self.arena_bar(widgets::line_in(ui, bar.with_max_x(floor.right()))));
        if has_server_bar {
            *clicked =
                clicked.or(self.server_bar(widgets::line_in(ui, server_bar.with_max_x(floor.right()))));
        }
        if !self.is_enlarged {
            let corner = egui::pos2(floor.right() + theme::GAP, bar.top() + 3.0);
            plots::show(ui, Rect::from_min_max(corner, rest.max), &self.session, self.subject);
        }
        arena::show(ui, floor, &self.session, self.subject, self.overlays)
    }

    fn subject_bar(&mut self, mut ui: Ui) {
        let session = &self.session;
        let is_wide = ui.available_width() > 760.0;
        ui.label(
            RichText::new(if is_wide { "One player, the same packets" } else { "Compare" })
                .color(theme::BRIGHT),
        );
        ui.add_space(4.0);
        let bots = COMPARABLE_BOTS.into_iter().filter_map(|(style, text, hint)| {
            Some((session.actors.iter().position(|actor| actor.style() == Some(style))?, text, hint))
        });
        let you =
            (USER, "See yourself as others do", "Your own player, after the trip to the relay and back");
        for (actor, text, hint) in bots.chain([you]) {
            if ui.add(chip(text, actor == self.subject)).on_hover_text(hint).clicked() {
                self.subject = actor;
            }
        }
        if ui.available_width() > 190.0 {
            widgets::from_the_right(&mut ui, |ui| widgets::note(ui, "The outline is where they truly are"));
        }
    }

    fn arena_bar(&self, mut ui: Ui) -> Option<Key> {
        if ui.available_width() > 380.0 {
            ui.label(RichText::new("The game").color(theme::BRIGHT));
        }
        let (has_crowd, mover) = (self.session.crowd.is_some(), self.session.settings().mover);
        let (crowd, server) = if ui.available_width() > 310.0 {
            ("Crowd of 1,000", "Server moves you")
        } else {
            ("Crowd", "Server")
        };
        let mut all = vec![
            ("Enlarge", self.is_enlarged, "Give the arena the whole window", Key::E),
            (crowd, has_crowd, "A thousand more players, on the same link", Key::C),
        ];
        if self.session.has_server() {
            let hint = "Send only inputs, and let the server work out where you are";
            all.push((server, mover != Mover::Client, hint, Key::G));
        }
        switches(&mut ui, &all)
    }

    fn server_bar(&self, mut ui: Ui) -> Option<Key> {
        if ui.available_width() > 380.0 {
            widgets::status(&mut ui, theme::WARNING, "The outline is where the server has you");
        }
        let is_predicted = self.session.settings().mover == Mover::ServerWithPrediction;
        let all = [
            ("Knock-back", false, "The server pushes you, which no client can predict", Key::B),
            ("Prediction", is_predicted, "Run each input at once, without waiting for the server", Key::I),
        ];
        switches(&mut ui, &all)
    }

    fn show_copied(&mut self, context: &Context) {
        let Some(file) = &self.copied else { return };
        let modal = Modal::new(Id::new("copied")).frame(theme::dialog()).show(context, |ui| {
            ui.set_width((context.screen_rect().width() - 70.0).min(560.0));
            ui.label(RichText::new("Copied to the clipboard").heading().color(theme::BRIGHT));
            widgets::note(ui, "Load it as a Config with serde, or pass it to motionsync trace --config.");
            ui.add_space(4.0);
            Frame::NONE.fill(theme::BACKDROP).corner_radius(5).inner_margin(10).show(ui, |ui| {
                ui.set_width(ui.available_width());
                ui.label(RichText::new(file.trim_end()).monospace());
            });
            ui.add_space(4.0);
            ui.horizontal(|ui| {
                let is_saved = ui.button("Save as a file").clicked();
                if is_saved {
                    let path = save::as_new_file("motionsync", "toml", file.as_bytes());
                    toast::tell(context, path.map(|path| format!("Saved {}", path.display())));
                }
                ui.button("Close").clicked() || is_saved
            })
            .inner
        });
        if modal.inner || modal.should_close() {
            self.copied = None;
        }
    }
}

/// Returns the user if there are no bots.
fn first_bot(session: &Session) -> usize {
    session.actors.iter().position(|actor| actor.style().is_some()).unwrap_or(USER)
}

/// A line of buttons that each stand for a key. Returns the key of the one that was clicked.
fn shortcuts(ui: &mut Ui, buttons: &[(&str, &str, Key)]) -> Option<Key> {
    let responses = widgets::spread(ui, buttons.iter().map(|(text, ..)| chip(text, false)));
    let clicked = responses.into_iter().zip(buttons).filter_map(|(response, &(_, hint, key))| {
        response.on_hover_text(format!("{hint} ({})", key.name())).clicked().then_some(key)
    });
    clicked.last()
}

/// Toggle buttons from the right: the text, whether it is on, a hint and a key. Returns the key of the one that
/// was clicked.
fn switches(ui: &mut Ui, switches: &[(&str, bool, &str, Key)]) -> Option<Key> {
    widgets::from_the_right(ui, |ui| {
        switches.iter().fold(None, |clicked, &(text, is_on, hint, key)| {
            let response = ui.add(chip(text, is_on)).on_hover_text(format!("{hint} ({})", key.name()));
            clicked.or(response.clicked().then_some(key))
        })
    })
}
