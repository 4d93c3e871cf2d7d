//! The timeline, and the buttons that play it.

use egui::{
    Align2, Button, CursorIcon, FontId, Key, Rect, Response, RichText, Sense, Shape, Stroke, Ui, pos2, vec2,
};
use sync_core::DataTime;
use sync_core::acmi::{LiveState, LogEntry, LogKind, Speed, Timeline};

use super::symbols::category_colour;
use super::units;
use crate::replay::Replay;
use crate::ui::widgets::{self, chip};
use crate::ui::{input, text, theme};

const SKIP_MS: f64 = 5000.0;
const SPEEDS: [f64; 5] = [0.25, 1.0, 4.0, 16.0, 64.0];
/// In seconds, between the numbers under the timeline.
const TICKS: [f64; 13] = [1.0, 2.0, 5.0, 10.0, 15.0, 30.0, 60.0, 120.0, 300.0, 600.0, 900.0, 1800.0, 3600.0];
/// A live timeline begins this long, so that the first seconds do not race across it.
const MIN_LIVE_SPAN_MS: f64 = 30_000.0;
const LIVE: egui::Color32 = theme::hex(0xc9372f);

#[derive(Clone, Copy)]
enum Icon {
    Back,
    Play,
    Pause,
    Forward,
}

pub fn show(ui: &mut Ui, replay: &mut Replay, clip: Option<[DataTime; 2]>) {
    scrubber(ui, replay, clip);
    ui.horizontal(|ui| {
        buttons(ui, replay);
        episodes(ui, replay);
        clock(ui, replay);
        widgets::from_the_right(ui, |ui| {
            live_button(ui, replay);
            speeds(ui, replay);
        });
    });
}

/// Handles the playback keys, which also work while the panels are hidden.
pub fn keys(context: &egui::Context, replay: &mut Replay) {
    let (timeline, presses) = (replay.player.timeline(), |key| input::presses(context, key));
    let (start, end) = (timeline.start(), timeline.end());
    let skips = presses(Key::ArrowRight) as f64 - presses(Key::ArrowLeft) as f64;
    let far = if context.input(|input| input.modifiers.shift) { 12.0 } else { 1.0 };
    let skipped = replay.frame().at() + skips * far * SKIP_MS;
    let seeks = [(skips != 0.0, skipped), (presses(Key::Home) > 0, start), (presses(Key::End) > 0, end)];
    seeks.into_iter().filter(|&(is_asked, _)| is_asked).for_each(|(_, to)| replay.seek(to));
    (0..presses(Key::Comma)).for_each(|_| replay.step(false));
    (0..presses(Key::Period)).for_each(|_| replay.step(true));
    (0..presses(Key::PageUp)).for_each(|_| replay.step_episode(false));
    (0..presses(Key::PageDown)).for_each(|_| replay.step_episode(true));
    (0..presses(Key::ArrowUp)).for_each(|_| replay.player.set_speed(replay.player.speed().faster()));
    (0..presses(Key::ArrowDown)).for_each(|_| replay.player.set_speed(replay.player.speed().slower()));
    if input::tapped(context, Key::Space) {
        replay.toggle_playing();
    }
    if input::tapped(context, Key::L) {
        replay.go_live();
    }
}

fn icon_button(ui: &mut Ui, icon: Icon, hint: &str) -> bool {
    let is_main = matches!(icon, Icon::Play | Icon::Pause);
    let response = ui.add_sized([if is_main { 44.0 } else { 30.0 }, 24.0], chip("", is_main));
    let (painter, at) = (ui.painter(), response.rect.center());
    let bar = |x: f32, width: f32| {
        _ = painter.rect_filled(
            Rect::from_center_size(at + vec2(x, 0.0), vec2(width, 10.0)),
            0,
            theme::BRIGHT,
        )
    };
    let arrow = |base: f32, tip: f32| {
        let corners =
            [(base, -5.5), (tip, 0.0), (base, 5.5)].map(|(x, y)| at + vec2(x, y * (tip - base).signum()));
        painter.add(Shape::convex_polygon(corners.into(), theme::BRIGHT, Stroke::NONE));
    };
    match icon {
        Icon::Play => arrow(-4.0, 6.0),
        Icon::Pause => [-3.0, 3.0].into_iter().for_each(|x| bar(x, 3.0)),
        Icon::Back | Icon::Forward => {
            let sign = if matches!(icon, Icon::Back) { -1.0 } else { 1.0 };
            arrow(-4.5 * sign, 3.0 * sign);
            bar(4.0 * sign, 2.0);
        }
    }
    response.on_hover_text(hint).clicked()
}

fn buttons(ui: &mut Ui, replay: &mut Replay) {
    if icon_button(ui, Icon::Back, "A frame back (,)") {
        replay.step(false);
    }
    let (icon, hint) =
        if replay.player.is_paused() { (Icon::Play, "Play (Space)") } else { (Icon::Pause, "Pause (Space)") };
    if icon_button(ui, icon, hint) {
        replay.toggle_playing();
    }
    if icon_button(ui, Icon::Forward, "A frame on (.)") {
        replay.step(true);
    }
}

fn episodes(ui: &mut Ui, replay: &mut Replay) {
    let timeline = replay.player.timeline();
    let (number, count) = (timeline.episode_at(replay.frame().at()).number, timeline.episodes().len());
    if count == 1 {
        return;
    }
    ui.add_space(6.0);
    if ui.button("‹").on_hover_text("The previous episode (Page Up)").clicked() {
        replay.step_episode(false);
    }
    ui.label(format!("Episode {number}/{count}"));
    if ui.button("›").on_hover_text("The next episode (Page Down)").clicked() {
        replay.step_episode(true);
    }
}

fn clock(ui: &mut Ui, replay: &Replay) {
    let (timeline, at) = (replay.player.timeline(), replay.frame().at());
    let episode = timeline.episode_at(at);
    let since = |time: DataTime| (time - units::origin(&episode)) / 1000.0;
    ui.add_space(6.0);
    let shown = ui.label(RichText::new(units::with_tenths(since(at))).size(16.0).color(theme::BRIGHT));
    shown.on_hover_text(format!("{:.2} s as the recording counts, and as --at takes it", at.as_secs()));
    ui.colored_label(theme::FAINT, format!("of {}", units::duration(since(episode.end))));
    let reference = episode.reference_time.filter(|_| ui.available_width() > 560.0);
    if let Some(time) = reference.and_then(|reference| units::time_of_day(reference, episode.source_time(at)))
    {
        ui.add_space(10.0);
        ui.colored_label(theme::FAINT, time);
    }
}

fn speeds(ui: &mut Ui, replay: &mut Replay) {
    let is_following = replay.player.live().is_some_and(|live| live.state() == LiveState::Following);
    let current = replay.player.speed().get();
    ui.spacing_mut().item_spacing.x = 3.0;
    ui.add_enabled_ui(!is_following, |ui| {
        for offered in SPEEDS.into_iter().rev() {
            // The keys also reach the speeds between the buttons. Such a speed replaces the label of the
            // next button up.
            let speed = if current == offered / 2.0 { current } else { offered };
            let button = ui.add(chip(&format!("{speed}×"), speed == current));
            let button = button.on_hover_text("Up and Down double and halve it");
            if button.on_disabled_hover_text("Live goes at its own pace. Go back in time first.").clicked() {
                replay.player.set_speed(Speed::new(offered).unwrap_or_default());
            }
        }
    });
}

fn live_button(ui: &mut Ui, replay: &mut Replay) {
    let Some(live) = replay.player.live() else { return };
    let is_following = live.state() == LiveState::Following && replay.connection_problem().is_none();
    let lag = match live.lag().as_secs_f64() {
        seconds @ ..60.0 => format!("{seconds:.1} s behind"),
        seconds => format!("{} behind", units::duration(seconds)),
    };
    let (rect, _) = ui.allocate_exact_size(vec2(82.0, 22.0), Sense::hover());
    ui.painter().text(rect.left_center(), Align2::LEFT_CENTER, lag, theme::BODY, theme::FAINT);
    let button = Button::new(RichText::new("LIVE").extra_letter_spacing(1.0).color(theme::BRIGHT));
    if ui
        .add(if is_following { button.fill(LIVE) } else { button })
        .on_hover_text("Follow the source (L)")
        .clicked()
    {
        replay.go_live();
    }
    ui.add_space(10.0);
}

/// Converts between times and positions on the timeline.
struct Ruler {
    rail: Rect,
    start: DataTime,
    millis: f64,
}

impl Ruler {
    fn x(&self, at: DataTime) -> f32 {
        self.rail.left() + self.rail.width() * ((at - self.start) / self.millis).clamp(0.0, 1.0) as f32
    }

    fn time(&self, x: f32) -> DataTime {
        self.start + self.millis * f64::from((x - self.rail.left()) / self.rail.width())
    }

    /// Labels the times, or the episodes if there are several, because each of those has its own clock.
    fn labels(&self, ui: &Ui, timeline: &Timeline) {
        if timeline.episodes().len() == 1 {
            return self.times(ui, units::origin(&timeline.episode_at(self.start)));
        }
        let mut free_from = f32::MIN;
        for episode in timeline.episodes().filter(|episode| episode.end > self.start) {
            let x = self.x(episode.start);
            if (free_from..self.rail.right() - 60.0).contains(&x) {
                self.label(ui, x, format!("Episode {}", episode.number));
                free_from = x + 90.0;
            }
        }
    }

    fn label(&self, ui: &Ui, x: f32, text: String) {
        let top = self.rail.bottom() + 3.0;
        ui.painter().vline(x, top..=top + 10.0, Stroke::new(1.0, theme::HOVER));
        ui.painter().text(
            pos2(x + 4.0, top),
            Align2::LEFT_TOP,
            text,
            FontId::proportional(10.5),
            theme::FAINT,
        );
    }

    fn times(&self, ui: &Ui, origin: DataTime) {
        let min_span = self.millis / 1000.0 * 70.0 / f64::from(self.rail.width());
        let step = 1000.0
            * TICKS.into_iter().find(|&step| step >= min_span).unwrap_or((min_span / 3600.0).ceil() * 3600.0);
        let first = ((self.start - origin) / step - 0.01).ceil();
        for since in (0..200).map(|tick| (first + f64::from(tick)) * step) {
            let x = self.x(origin + since);
            if x > self.rail.right() - 36.0 {
                break;
            }
            self.label(ui, x, units::duration(since / 1000.0));
        }
    }

    /// Returns the most important entry in every few points of the width.
    fn ticks<'a>(&self, log: &'a [LogEntry]) -> Vec<&'a LogEntry> {
        let columns = log.chunk_by(|a, b| (self.x(a.at) / 3.0) as i32 == (self.x(b.at) / 3.0) as i32);
        columns.filter_map(|column| column.iter().rev().max_by_key(|entry| entry.kind)).collect()
    }
}

fn scrubber(ui: &mut Ui, replay: &mut Replay, clip: Option<[DataTime; 2]>) {
    let (rect, response) =
        ui.allocate_exact_size(vec2(ui.available_width(), 36.0), Sense::CLICK | Sense::DRAG);
    let timeline = replay.player.timeline();
    let min_span = if replay.player.live().is_some() { MIN_LIVE_SPAN_MS } else { 1.0 };
    let rail = Rect::from_x_y_ranges(rect.x_range().shrink(6.0), rect.top() + 14.0..=rect.top() + 19.0);
    let ruler =
        Ruler { rail, start: timeline.start(), millis: (timeline.end() - timeline.start()).max(min_span) };
    let (painter, shown) = (ui.painter(), ruler.x(replay.frame().at()));
    painter.rect_filled(rail, 3, theme::CONTROL);
    painter.rect_filled(rail.with_max_x(ruler.x(timeline.end())), 3, theme::HOVER);
    painter.rect_filled(rail.with_max_x(shown), 3, theme::ACCENT.lerp_to_gamma(theme::CHOSEN, 0.35));
    if let Some([from, to]) = clip {
        let marked = Rect::from_x_y_ranges(ruler.x(from)..=ruler.x(to), rail.y_range().expand(2.0));
        painter.rect_stroke(marked, 2, Stroke::new(1.0, theme::BRIGHT), egui::StrokeKind::Outside);
    }
    ruler.labels(ui, timeline);
    let ticks = ruler.ticks(replay.debrief.log());
    for entry in &ticks {
        let height = if entry.kind >= LogKind::Episode { 11.0 } else { 6.0 };
        let span = rail.top() - 3.0 - height..=rail.top() - 3.0;
        painter.vline(ruler.x(entry.at), span, Stroke::new(2.0, category_colour(entry.kind)));
    }
    painter.circle(pos2(shown, rail.center().y), 6.0, theme::BRIGHT, Stroke::new(2.0, theme::PANEL));

    let Some(pointer) = response.interact_pointer_pos().or(response.hover_pos()) else { return };
    let off = |entry: &LogEntry| (ruler.x(entry.at) - pointer.x).abs();
    let near =
        ticks.into_iter().filter(|entry| off(entry) < 4.0 && pointer.y < rail.top() && !response.dragged());
    let entry = near.min_by(|a, b| off(a).total_cmp(&off(b)));
    let time = entry.map_or(ruler.time(pointer.x), |entry| entry.at);
    hint(ui, &response, pointer.x, units::clock(timeline, time), entry);
    if response.is_pointer_button_down_on() || response.clicked() {
        replay.seek(time);
    }
}

fn hint(ui: &Ui, response: &Response, x: f32, seconds: f64, entry: Option<&LogEntry>) {
    ui.ctx().set_cursor_icon(CursorIcon::PointingHand);
    let entry_text = entry.map(|entry| format!("   {}", text::one_line(&entry.text, 60))).unwrap_or_default();
    let painter = ui.ctx().layer_painter(egui::LayerId::new(egui::Order::Tooltip, response.id));
    let anchor = if x < response.rect.center().x { Align2::LEFT_BOTTOM } else { Align2::RIGHT_BOTTOM };
    let at = pos2(response.rect.x_range().clamp(x), response.rect.top() - 2.0);
    widgets::badge(&painter, at, anchor, units::with_tenths(seconds) + &entry_text, theme::BRIGHT);
}
