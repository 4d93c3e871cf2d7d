//! The replay viewer's screen.

mod camera;
mod clip;
mod details;
mod effects;
mod extent;
mod graticule;
mod labels;
mod lists;
mod map;
mod notices;
mod symbols;
mod tracks;
mod transport;
mod units;
mod view;

use egui::{CentralPanel, Context, Frame, Key};
use sync_core::DataTime;
use sync_core::acmi::Encoding;

use crate::replay::opening::{Opening, Source};
use crate::ui::help::Keys;
use crate::ui::{input, theme};
use notices::{Choice, OpenDialog};
use view::ReplayView;

pub const KEYS: &[Keys] = &[
    (
        "Time",
        &[
            ("Space", "Play or pause"),
            ("Left, Right", "5 s back or on; a minute with Shift"),
            ("Comma, period", "A frame back or on"),
            ("Up, Down", "Faster, slower"),
            ("Home, End", "The start, the end"),
            ("Page Up, Down", "The previous episode, the next"),
            ("L", "Go live"),
            ("[, ], C", "Start a clip, end it, save it"),
        ],
    ),
    (
        "Objects",
        &[
            ("Click", "Select"),
            ("Right click", "Measure the range to it"),
            ("N", "Select the next"),
            ("/", "Search"),
            ("O", "Open a file or a URL"),
        ],
    ),
    (
        "The map",
        &[
            ("Drag", "Pan"),
            ("Wheel, +, -", "Zoom"),
            ("F", "Fit all in view"),
            ("G", "Follow the selected object"),
            ("T", "The length of trails"),
            ("B", "Ribbons that show bank"),
            ("A", "Labels"),
            ("U", "Metric or aviation units"),
        ],
    ),
];

enum State {
    /// It has never been shown.
    Unused,
    Opening(Opening),
    Open(Box<ReplayView>),
    Failed(String),
    Cancelled,
}

pub struct ViewerScreen {
    state: State,
    /// The time at which to show the file that is being opened, paused.
    at: Option<DataTime>,
    dialog: OpenDialog,
}

impl ViewerScreen {
    /// `encoding` is what the Open dialog offers first.
    pub fn new(encoding: Encoding) -> Self {
        Self { state: State::Unused, at: None, dialog: OpenDialog::new(encoding) }
    }

    pub fn open(&mut self, source: Source, at: Option<DataTime>) {
        self.at = at;
        self.state =
            Opening::start(source).map_or_else(|error| State::Failed(format!("{error:#}")), State::Opening);
    }

    /// Call it in every frame, even while hidden, so that a live source does not fall behind.
    pub fn update(&mut self) {
        if let State::Opening(opening) = &mut self.state {
            match opening.poll() {
                Some(Ok(replay)) => self.state = State::Open(ReplayView::new(replay, self.at).into()),
                Some(Err(error)) => self.state = State::Failed(format!("{error:#}")),
                None => {}
            }
        }
        if let State::Open(view) = &mut self.state {
            view.replay.update();
        }
    }

    /// Pauses a file while the viewer is hidden.
    pub fn hide(&mut self) {
        if let State::Open(view) = &mut self.state
            && view.replay.player.live().is_none()
        {
            view.replay.player.pause();
        }
    }

    pub fn is_loading(&self) -> bool {
        match &self.state {
            State::Opening(_) => true,
            State::Open(view) => !view.replay.is_loaded,
            State::Unused | State::Failed(_) | State::Cancelled => false,
        }
    }

    /// Why nothing is shown, or why a live source has been lost.
    pub fn failure(&self) -> Option<String> {
        match &self.state {
            State::Failed(error) => Some(error.clone()),
            State::Open(view) if view.replay.player.timeline().frame_count() == 0 => {
                view.replay.connection_problem()
            }
            _ => None,
        }
    }

    /// Shows what is open, at the right of the top bar.
    pub fn status(&mut self, ui: &mut egui::Ui) {
        if ui.button("Open…").on_hover_text("A file or a live source (O). Or drop a file here.").clicked() {
            self.dialog.open();
        }
        if let State::Open(view) = &mut self.state {
            view.clip.show(ui, &view.replay);
            notices::status(ui, &view.replay);
        }
    }

    pub fn show(&mut self, context: &Context, has_panels: bool) {
        if let State::Unused = self.state {
            self.open(Source::Generated, None);
        }
        let backdrop = CentralPanel::default().frame(Frame::NONE.fill(theme::BACKDROP));
        let choice = match &mut self.state {
            State::Open(view) => {
                view.show(context, has_panels);
                None
            }
            State::Opening(opening) => backdrop.show(context, |ui| notices::loading(ui, opening)).inner,
            State::Failed(error) => backdrop.show(context, |ui| notices::empty_state(ui, Some(error))).inner,
            State::Unused | State::Cancelled => {
                backdrop.show(context, |ui| notices::empty_state(ui, None)).inner
            }
        };
        let asked = input::tapped(context, Key::O).then_some(Choice::Browse);
        match self.dialog.show(context).or(choice).or(asked) {
            Some(Choice::Open(source)) => self.open(source, None),
            Some(Choice::Browse) => self.dialog.open(),
            Some(Choice::Cancel) => self.state = State::Cancelled,
            None => {}
        }
    }
}
