//! The same player side by side, with the scores of each method.

use egui::{Align2, Color32, FontId, Rect, Sense, Ui, pos2, vec2};
use sync_core::{LocalTime, Vec2};

use super::stage::{Overlays, Stage};
use crate::session::Session;
use crate::session::comparison::Method;
use crate::session::score::{SCORED_MS, Score};
use crate::session::settings::Tuning;
use crate::ui::{theme, widgets};

const HEADER: f32 = 30.0;
const FOOTER: f32 = 34.0;
/// How much of the arena's height a pane shows, in px.
const SIGHT: f32 = 230.0;
/// The camera closes most of its distance to the player in this long.
const FOLLOW_MS: f64 = 300.0;

pub fn colour_of(method: Method) -> Color32 {
    match method {
        Method::Raw => theme::BAD,
        Method::Fixed => theme::WARNING,
        Method::Sdk => theme::ACCENT,
    }
}

/// One camera for all three. It follows the truth alone, so that it favours no method.
#[derive(Default)]
pub struct Panes {
    camera: Option<(LocalTime, Vec2)>,
}

impl Panes {
    pub fn show(&mut self, ui: &mut Ui, rect: Rect, session: &Session, subject: usize, overlays: Overlays) {
        let actor = &session.actors[subject];
        let centre = self.follow(actor.walker().position(), session.now);
        let width = (rect.width() + theme::GAP) / 3.0 - theme::GAP;
        for (index, method) in (0_u8..).zip(Method::ALL) {
            let corner = rect.min + vec2(f32::from(index) * (width + theme::GAP), 0.0);
            let card = Rect::from_min_size(corner.round(), vec2(width, rect.height()).round());
            let (lane, colour) = (actor.comparison.lane(method), colour_of(method));
            widgets::card(ui, card);
            let (header, rest) = card.split_top_bottom_at_y(card.top() + HEADER);
            let (floor, footer) = rest.split_top_bottom_at_y(card.bottom() - FOOTER);
            title(ui, header.shrink2(vec2(12.0, 0.0)), method, session.settings().sdk == Tuning::default());
            scores(ui, footer.shrink2(vec2(12.0, 0.0)), &lane.score);

            let painter = ui.painter_at(floor.shrink2(vec2(1.0, 0.0)));
            painter.rect_filled(floor, 0, theme::BACKDROP);
            let stage =
                Stage::new(painter, centre, floor.size().min_elem().max(1.0) / SIGHT, session.now, overlays);
            stage.floor();
            stage.trail(&lane.picture, colour);
            if let Some(figure) = actor.truth.figure() {
                stage.ghost(figure, theme::BRIGHT);
            }
            if let Some(figure) = lane.picture.figure().filter(|_| method == Method::Sdk) {
                stage.plan(
                    || session.players_seeing(subject).inspect(actor.client.id()?),
                    figure.position,
                    colour,
                );
            }
            stage.player(&lane.picture, colour);
        }
    }

    fn follow(&mut self, target: Vec2, now: LocalTime) -> Vec2 {
        let (then, was) = self.camera.unwrap_or((now, target));
        self.camera.insert((now, target + (was - target) * ((then - now) / FOLLOW_MS).exp())).1
    }
}

fn title(ui: &Ui, rect: Rect, method: Method, is_default: bool) {
    let (name, remark, hint) = match method {
        Method::Raw => {
            ("Raw positions", "newest packet", "The last point of the newest packet, with no smoothing.")
        }
        Method::Fixed => (
            "Fixed 150 ms buffer",
            "the usual way",
            "Points timed by their arrival and shown 150 ms later, with a short guess when they run out.",
        ),
        Method::Sdk => (
            "Motion Sync",
            if is_default { "defaults" } else { "your settings" },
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

fn scores(ui: &Ui, rect: Rect, score: &Score) {
    let (painter, seconds, is_wide) = (ui.painter_at(rect), SCORED_MS / 1000, rect.width() > 230.0);
    let figure = FontId::proportional(if is_wide { 19.0 } else { 15.0 });
    let jumps = if score.jumps() == 1 { "jump" } else { "jumps" };
    let cells = [
        (score.lag_ms().map_or("–".into(), |lag| format!("{lag:.0}")), "ms lag".into(), theme::BRIGHT),
        (
            score.jumps().to_string(),
            if is_wide { format!("{jumps} in {seconds} s") } else { jumps.into() },
            if score.jumps() == 0 { theme::ACCENT } else { theme::BAD },
        ),
    ];
    for (x, (value, unit, colour)) in [rect.left(), rect.center().x + 4.0].into_iter().zip(cells) {
        let value =
            painter.text(pos2(x, rect.center().y), Align2::LEFT_CENTER, value, figure.clone(), colour);
        painter.text(
            value.right_bottom() + vec2(5.0, -1.5),
            Align2::LEFT_BOTTOM,
            unit,
            theme::SMALL,
            theme::FAINT,
        );
    }
    ui.interact(rect, ui.id().with(("scores", rect.left() as i32)), Sense::hover()).on_hover_text(format!(
        "Measured against the truth over the last {seconds} s. Lag is how far the picture trails it, with the \
         network. A jump is a frame that moves over twice as far as a player can run."
    ));
}
