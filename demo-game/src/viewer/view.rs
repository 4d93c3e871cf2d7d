//! Lays out an open replay: the map, and the panels around it.

use egui::{CentralPanel, Context, Frame, Key, Rect, SidePanel, TopBottomPanel, Ui, vec2};
use sync_core::DataTime;
use sync_core::acmi::Units;

use super::camera::Mode;
use super::clip::Clip;
use super::lists::{EventLog, ObjectList};
use super::map::Map;
use super::{details, notices, transport};
use crate::replay::Replay;
use crate::ui::widgets::{self, chip};
use crate::ui::{input, theme};

const TRAILS: [(f64, &str); 5] = [
    (0.0, "No trails"),
    (10.0, "Trails 10 s"),
    (30.0, "Trails 30 s"),
    (120.0, "Trails 2 min"),
    (600.0, "Trails 10 min"),
];
/// In a narrower window, the three panels are tabs of one.
const WIDE: f32 = 1080.0;
const ZOOM_STEP: f64 = 1.5;

#[derive(Clone, Copy, PartialEq)]
enum Tab {
    Objects,
    Details,
    Log,
}

pub struct ReplayView {
    pub replay: Replay,
    pub clip: Clip,
    map: Map,
    objects: ObjectList,
    log: EventLog,
    tab: Tab,
}

impl ReplayView {
    /// A file plays from its start, or is paused at `at`.
    pub fn new(mut replay: Replay, at: Option<DataTime>) -> Self {
        let (start, end) = (replay.player.timeline().start(), replay.player.timeline().end());
        match at.filter(|_| replay.player.live().is_none()) {
            Some(at) if at < start || at > end => {
                let [at, start, end] = [at, start, end].map(DataTime::as_secs);
                replay
                    .warnings
                    .push(format!("--at {at} is outside the recording, which runs from {start} to {end} s"));
            }
            Some(_) => {}
            None => replay.player.play(),
        }
        at.into_iter().for_each(|at| replay.seek(at));
        Self {
            replay,
            clip: Clip::default(),
            map: Map::default(),
            objects: ObjectList::default(),
            log: EventLog::default(),
            tab: Tab::Objects,
        }
    }

    pub fn show(&mut self, context: &Context, has_panels: bool) {
        transport::keys(context, &mut self.replay);
        if has_panels {
            let bottom = TopBottomPanel::bottom("transport").exact_height(81.0).frame(theme::panel());
            let clip = self.clip.marked_span(&self.replay);
            bottom.show(context, |ui| transport::show(ui, &mut self.replay, clip));
            if context.screen_rect().width() < WIDE { self.tabs(context) } else { self.panels(context) }
        }
        notices::warnings(context, &mut self.replay);
        CentralPanel::default().frame(Frame::NONE).show(context, |ui| {
            let rect = ui.max_rect();
            let toolbar =
                Rect::from_min_size(rect.min + vec2(10.0, 10.0), vec2(rect.width().min(470.0) - 20.0, 22.0));
            self.map.show(ui, rect, toolbar, &mut self.replay);
            let clicked = self.toolbar(&mut widgets::line_in(ui, toolbar));
            self.act(|key| clicked == Some(key) || input::tapped(context, key));
        });
        for (character, factor) in [("+", ZOOM_STEP), ("=", ZOOM_STEP), ("-", 1.0 / ZOOM_STEP)] {
            if input::typed(context, character) {
                self.map.camera.zoom(factor, self.map.camera.view.rect.center());
            }
        }
    }

    fn panels(&mut self, context: &Context) {
        SidePanel::left("objects").exact_width(248.0).resizable(false).frame(theme::panel()).show(
            context,
            |ui| {
                self.objects.show(ui, &mut self.replay, &mut self.map.camera);
            },
        );
        let frame = Frame::NONE.fill(theme::PANEL);
        SidePanel::right("details").exact_width(284.0).resizable(false).frame(frame).show(context, |ui| {
            let height = (0.36 * ui.available_height()).round();
            TopBottomPanel::bottom("log").exact_height(height).frame(theme::panel()).show_inside(ui, |ui| {
                self.log.show(ui, &mut self.replay);
            });
            theme::panel().show(ui, |ui| details::show(ui, &mut self.replay));
        });
    }

    fn tabs(&mut self, context: &Context) {
        if input::typed(context, "/") {
            self.tab = Tab::Objects;
        }
        SidePanel::left("tabs").exact_width(272.0).resizable(false).frame(theme::panel()).show(
            context,
            |ui| {
                let tabs = [(Tab::Objects, "Objects"), (Tab::Details, "Details"), (Tab::Log, "Log")];
                widgets::segments(ui, &mut self.tab, &tabs);
                ui.add_space(2.0);
                match self.tab {
                    Tab::Objects => self.objects.show(ui, &mut self.replay, &mut self.map.camera),
                    Tab::Details => details::show(ui, &mut self.replay),
                    Tab::Log => self.log.show(ui, &mut self.replay),
                }
            },
        );
    }

    fn trail_choice(&self) -> usize {
        TRAILS.iter().position(|&(seconds, _)| seconds == self.replay.trail_seconds).unwrap_or_default()
    }

    /// Returns the key that stands for the button that was clicked.
    fn toolbar(&self, ui: &mut Ui) -> Option<Key> {
        ui.spacing_mut().item_spacing.x = 4.0;
        let (mode, trails) = (self.map.camera.mode, self.trail_choice());
        let buttons = [
            ("Fit", mode == Mode::Fit, "Keep all in view", Key::F),
            ("Follow", mode == Mode::Follow, "Keep the selected object in the middle", Key::G),
            ("Labels", self.map.has_labels, "Names, heights and speeds, where there is room", Key::A),
            (
                "Ribbons",
                self.map.has_ribbons,
                "A ribbon narrows with bank, and the high wing is bright",
                Key::B,
            ),
            (TRAILS[trails].1, trails > 0, "Click for the next length", Key::T),
            (
                if self.replay.units == Units::Aviation { "ft, nm, kt" } else { "m, km/h" },
                false,
                "Click for the other units",
                Key::U,
            ),
        ];
        let clicked = buttons.map(|(text, is_on, hint, key)| {
            ui.add(chip(text, is_on))
                .on_hover_text(format!("{hint} ({})", key.name()))
                .clicked()
                .then_some(key)
        });
        clicked.into_iter().flatten().next()
    }

    fn act(&mut self, asked: impl Fn(Key) -> bool) {
        if asked(Key::N) || (asked(Key::G) && self.replay.selection.is_none()) {
            self.objects.select_next(&mut self.replay);
        }
        let camera = &mut self.map.camera;
        if asked(Key::F) {
            camera.set_mode(Mode::Fit);
        }
        if asked(Key::G) {
            camera.set_mode(if camera.mode == Mode::Follow { Mode::Free } else { Mode::Follow });
        }
        if asked(Key::T) {
            self.replay.trail_seconds = TRAILS[(self.trail_choice() + 1) % TRAILS.len()].0;
        }
        if asked(Key::U) {
            self.replay.units =
                if self.replay.units == Units::Metric { Units::Aviation } else { Units::Metric };
        }
        self.map.has_labels ^= asked(Key::A);
        self.map.has_ribbons ^= asked(Key::B);
    }
}
