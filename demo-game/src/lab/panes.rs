//! Shows the same player side by side, with the scores of each method.

use egui::{Align2, Color32, FontId, Rect, Sense, Ui, pos2, vec2};
use sync_core::{Config, LocalTime, Vec2, Version};

use super::canvas::{Canvas, Overlays};
use crate::session::comparison::{Comparison, Method, SCORED_MS};
use crate::session::settings::Settings;
use crate::session::{Session, buffer};
use crate::ui::{text, theme, widgets};

const HEADER: f32 = 30.0;
const FOOTER: f32 = 34.0;
/// A pane usually shows this many px of the arena along its shorter side.
const VIEW_PX: f32 = 230.0;
/// The camera keeps this many px between a player's centre and the edge of the pane.
const EDGE_PX: f64 = 32.0;
/// The camera closes most of its distance to the players in this long.
const FOLLOW_MS: f64 = 200.0;
/// It zooms out quickly, so that nobody leaves the view, and back in slowly, so that it does not pulse.
const ZOOM_OUT_MS: f64 = 60.0;
const ZOOM_IN_MS: f64 = 700.0;

pub fn colour_of(method: Method) -> Color32 {
    match method {
        Method::Raw => theme::BAD,
        Method::Buffer => theme::WARNING,
        Method::Sdk => theme::ACCENT,
    }
}

/// All three panes share one camera, so that it favours no method.
#[derive(Clone, Copy)]
struct Camera {
    at: LocalTime,
    centre: Vec2,
    /// Screen points for each px of the arena.
    scale: f64,
}

impl Camera {
    /// Moves on to `now`, keeping all of `players` inside a pane of `size`.
    fn follow(last: Option<Self>, players: &[Vec2], size: egui::Vec2, now: LocalTime) -> Self {
        let middle = |axis: fn(&Vec2) -> f64| {
            let values = || players.iter().map(axis);
            (values().fold(f64::MAX, f64::min) + values().fold(f64::MIN, f64::max)) / 2.0
        };
        let target = Vec2::new(middle(|player| player.x), middle(|player| player.y));
        let usual_scale = f64::from(size.min_elem().max(1.0) / VIEW_PX);
        let last = last.unwrap_or(Self { at: now, centre: target, scale: usual_scale });
        let remaining = |millis: f64| ((last.at - now) / millis).exp();
        let centre = target + (last.centre - target) * remaining(FOLLOW_MS);
        let fit = |side: f32, offset: f64| f64::from(side.max(1.0)) / 2.0 / (offset.abs() + EDGE_PX);
        let fits = players.iter().flat_map(|it| [fit(size.x, it.x - centre.x), fit(size.y, it.y - centre.y)]);
        let scale = fits.fold(usual_scale, f64::min);
        let zoom_ms = if scale < last.scale { ZOOM_OUT_MS } else { ZOOM_IN_MS };
        Self { at: now, centre, scale: scale + (last.scale - scale) * remaining(zoom_ms) }
    }
}

#[derive(Default)]
pub struct Panes {
    camera: Option<Camera>,
}

impl Panes {
    pub fn show(&mut self, ui: &mut Ui, rect: Rect, session: &Session, subject: usize, overlays: Overlays) {
        let (actor, settings) = (&session.actors[subject], session.settings());
        let width = (rect.width() + theme::GAP) / 3.0 - theme::GAP;
        let drawn = Method::ALL.map(|method| actor.comparison.rendering(method).avatar.appearance());
        let players = drawn.iter().flatten().map(|it| it.position).chain([actor.position()]);
        let size = vec2(width, rect.height() - HEADER - FOOTER);
        let camera = Camera::follow(self.camera, &Vec::from_iter(players), size, session.now);
        self.camera = Some(camera);
        for (index, method) in (0_u8..).zip(Method::ALL) {
            let corner = rect.min + vec2(f32::from(index) * (width + theme::GAP), 0.0);
            let card = Rect::from_min_size(corner.round(), vec2(width, rect.height()).round());
            let (avatar, colour) = (&actor.comparison.rendering(method).avatar, colour_of(method));
            widgets::card(ui, card);
            let (header, rest) = card.split_top_bottom_at_y(card.top() + HEADER);
            let (floor, footer) = rest.split_top_bottom_at_y(card.bottom() - FOOTER);
            title(ui, header.shrink2(vec2(12.0, 0.0)), method, settings, actor.version(settings.version));
            scores(ui, footer.shrink2(vec2(12.0, 0.0)), &actor.comparison, method, session.now);

            let painter = ui.painter_at(floor.shrink2(vec2(1.0, 0.0)));
            painter.rect_filled(floor, 0, theme::BACKDROP);
            let canvas = Canvas::new(painter, camera.centre, camera.scale as f32, session.now, overlays);
            canvas.floor();
            canvas.trail(avatar, colour);
            if let Some(truth) = actor.truth.appearance() {
                canvas.ghost(truth, theme::BRIGHT);
            }
            if let Some(drawn) = avatar.appearance().filter(|_| method == Method::Sdk) {
                let inspect = || session.players_seeing(subject).inspect(actor.client.id()?);
                canvas.plan(inspect, drawn.position, colour);
            }
            canvas.player(avatar, colour);
        }
    }
}

fn title(ui: &Ui, rect: Rect, method: Method, settings: &Settings, version: Version) {
    let clock = if version == Version::V1 { "arrival times" } else { "timestamps" };
    let (name, remark, hint) = match method {
        Method::Raw => (
            "Raw positions".into(),
            "newest packet",
            "The last point of the newest packet, with no smoothing.",
        ),
        Method::Buffer => (
            format!("Fixed {:.0} ms buffer", buffer::delay_ms(settings.send_hz)),
            clock,
            "Snapshot interpolation as good engines do it. Points are placed by the sender's timestamps, \
             shown two send intervals after they usually arrive, and extrapolated briefly when they run out.",
        ),
        Method::Sdk => (
            "Motion Sync".into(),
            if settings.sdk == Config::default() { "defaults" } else { "your settings" },
            "RemotePlayers, with the settings in the panel.",
        ),
    };
    let painter = ui.painter_at(rect);
    let name = painter.text(rect.left_center(), Align2::LEFT_CENTER, name, theme::TITLE, colour_of(method));
    if rect.right() - name.right() > 90.0 {
        painter.text(rect.right_center(), Align2::RIGHT_CENTER, remark, theme::SMALL, theme::FAINT);
    }
    ui.interact(rect, ui.id().with(("title", method as u8)), Sense::hover()).on_hover_text(hint);
}

fn scores(ui: &Ui, rect: Rect, comparison: &Comparison, method: Method, now: LocalTime) {
    let (painter, is_wide) = (ui.painter_at(rect), rect.width() > 270.0);
    let (score, outage_lag) = (comparison.rendering(method).score, comparison.outage_lag_ms(method, now));
    let jumps = score.map(|score| score.jumps as f64);
    let lag = (outage_lag.or(score.map(|score| score.lag_ms)), "ms lag", outage_lag.is_some());
    let judder = (score.map(|score| score.judder_pct), "% judder", false);
    let jumps = (jumps, if jumps == Some(1.0) { "jump" } else { "jumps" }, jumps > Some(0.0));
    let cells =
        if is_wide { &[(0.0, lag), (0.37, judder), (0.75, jumps)][..] } else { &[(0.0, lag), (0.56, jumps)] };
    for &(share, (value, unit, is_bad)) in cells {
        let value = painter.text(
            pos2(rect.left() + share * rect.width(), rect.center().y),
            Align2::LEFT_CENTER,
            value.map_or("–".into(), text::grouped),
            FontId::proportional(if is_wide { 19.0 } else { 15.0 }),
            if is_bad { theme::BAD } else { theme::BRIGHT },
        );
        let corner = value.right_bottom() + vec2(4.0, -1.5);
        painter.text(corner, Align2::LEFT_BOTTOM, unit, theme::SMALL, theme::FAINT);
    }
    ui.interact(rect, ui.id().with(("scores", method as u8)), Sense::hover()).on_hover_text(format!(
        "Measured against the truth over the last {} s. Lag is how far the drawn player trails it. Judder is \
         the error in the drawn velocity, as a share of top speed. A jump is a frame that moves over twice as \
         far as a player can run.",
        SCORED_MS / 1000.0
    ));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_frozen_player_stays_in_view_while_the_true_one_runs_away() {
        let (mut camera, size) = (None, vec2(325.0, 200.0));
        for millis in (0..180).map(|frame| f64::from(frame) * 1000.0 / 60.0) {
            let players = [Vec2::ZERO, Vec2::new(0.0, 0.2 * millis)];
            let next = *camera.insert(Camera::follow(camera, &players, size, LocalTime::from_millis(millis)));
            assert!(players.iter().all(|player| (player.y - next.centre.y).abs() * next.scale < 95.0));
        }
    }
}
