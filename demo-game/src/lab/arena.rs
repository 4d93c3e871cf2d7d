//! The whole arena as the user sees it, and their keys and clicks in it.

use egui::{Align2, Color32, Context, CursorIcon, Key, Rect, Sense, Stroke, Ui, vec2};
use sync_core::Vec2;
use sync_lab::Walker;

use super::stage::{APRON, Overlays, STATES, Stage};
use crate::session::comparison::Method;
use crate::session::crowd::Crowd;
use crate::session::{Input, Seen, Session, USER, USER_NAME, describe};
use crate::ui::{input, text, theme, widgets};

const PALETTE: [u32; 7] = [0x5ec8f2, 0xf2a65e, 0x9be07a, 0xf27e9d, 0xb79cf5, 0xe8d96a, 0x7d9bff];
const CROWD: Color32 = theme::hex(0x5a6f9c);

fn colour_of(seen: &Seen) -> Color32 {
    theme::hex(PALETTE[seen.seat % PALETTE.len()])
}

/// The arena with its apron, in px.
pub fn size() -> egui::Vec2 {
    <[f32; 2]>::from(Walker::ARENA + Vec2::new(APRON, APRON) * 2.0).into()
}

pub fn show(ui: &mut Ui, rect: Rect, session: &Session, subject: usize, overlays: Overlays) -> Input {
    let scale = (rect.size() / size()).min_elem().max(0.01);
    let rect = Rect::from_center_size(rect.center(), size() * scale);
    let stage = Stage::new(ui.painter_at(rect), Walker::ARENA / 2.0, scale, session.now, overlays);
    stage.floor();
    if let Some(crowd) = &session.crowd {
        draw_crowd(&stage, crowd);
    }
    draw_others(&stage, session, subject);
    draw_user(&stage, session, subject);
    draw_remarks(&stage, rect.shrink(6.0), session, overlays);

    let response =
        ui.interact(rect, ui.id().with("arena"), Sense::CLICK).on_hover_cursor(CursorIcon::Crosshair);
    let pointer = response.hover_pos().map(|point| stage.to_arena(point));
    let pressed = |button| pointer.filter(|_| ui.input(|input| input.pointer.button_pressed(button)));
    Input {
        stick: stick(ui.ctx()),
        aim_at: pointer,
        walk_to: pressed(egui::PointerButton::Primary),
        teleport_to: pressed(egui::PointerButton::Secondary),
        fires: input::held(ui.ctx(), Key::Space),
    }
}

fn stick(context: &Context) -> Vec2 {
    let held = |keys: [Key; 2]| f64::from(u8::from(keys.into_iter().any(|key| input::held(context, key))));
    Vec2::new(
        held([Key::ArrowRight, Key::D]) - held([Key::ArrowLeft, Key::A]),
        held([Key::ArrowDown, Key::S]) - held([Key::ArrowUp, Key::W]),
    )
}

fn draw_crowd(stage: &Stage, crowd: &Crowd) {
    for (shade, &(position, state)) in [0.55, 0.75, 1.0].into_iter().cycle().zip(&crowd.drawn) {
        let colour = stage.state_colour(Some(state)).unwrap_or(CROWD).gamma_multiply(shade);
        stage.painter.circle_filled(stage.to_screen(position), 4.5 * stage.scale, colour);
    }
}

fn draw_others(stage: &Stage, session: &Session, subject: usize) {
    let figures = || session.others().filter_map(|(id, seen)| Some((id, seen, seen.picture.figure()?)));
    for (id, seen, figure) in figures() {
        stage.trail(&seen.picture, colour_of(seen));
        stage.plan(|| session.players().inspect(id), figure.position, colour_of(seen));
    }
    for (id, seen, figure) in figures() {
        let is_subject = session.actors[subject].client.id() == Some(id);
        if is_subject {
            let centre = stage.to_screen(figure.position);
            stage.painter.circle_filled(centre, 42.0 * stage.scale, theme::ACCENT.gamma_multiply(0.13));
        }
        stage.player(&seen.picture, colour_of(seen));
        stage.name(figure.position, &seen.name, colour_of(seen));
    }
}

fn draw_user(stage: &Stage, session: &Session, subject: usize) {
    let user = &session.actors[USER];
    if let Some(to) = user.walker().destination() {
        stage.painter.circle_stroke(stage.to_screen(to), 4.0, Stroke::new(1.2, theme::BRIGHT));
    }
    let echo = &user.comparison.lane(Method::Sdk).picture;
    if let Some(figure) = echo.figure().filter(|_| subject == USER) {
        stage.trail(echo, theme::ACCENT);
        stage.player(echo, theme::ACCENT);
        let below = stage.to_screen(figure.position) + vec2(0.0, 27.0 * stage.scale);
        stage.painter.text(below, Align2::CENTER_TOP, "as others see you", theme::SMALL, theme::ACCENT);
    }
    stage.player(&user.truth, theme::hex(0xdfe5f0));
    stage.name(user.walker().position(), USER_NAME, theme::BRIGHT);
}

fn draw_remarks(stage: &Stage, rect: Rect, session: &Session, overlays: Overlays) {
    let painter = &stage.painter;
    if let Some(crowd) = &session.crowd {
        let players = text::grouped(crowd.drawn.len() as f64);
        let remark = format!("{players} more players, advanced in {:.0} µs a frame", crowd.advance_micros);
        widgets::badge(painter, rect.left_top(), Align2::LEFT_TOP, remark, theme::BRIGHT);
    }
    let mut corner = rect.right_top();
    for &(at, fault) in session.faults.iter().rev().take(2) {
        let (name, length) = describe(fault);
        let left = length.as_secs_f64() - (session.now - at) / 1000.0;
        if left > 0.0 {
            corner.y = widgets::badge(
                painter,
                corner,
                Align2::RIGHT_TOP,
                format!("{name}, {left:.1} s"),
                theme::BAD,
            )
            .bottom()
                + 3.0;
        }
    }
    let mut corner = rect.left_bottom();
    if overlays.state {
        for (_, name, colour) in STATES {
            corner.x = widgets::badge(painter, corner, Align2::LEFT_BOTTOM, name, colour).right() + 3.0;
        }
    } else if session.actors[USER].walker().position() == Walker::ARENA / 2.0 {
        widgets::badge(
            painter,
            corner,
            Align2::LEFT_BOTTOM,
            "WASD or a click to move, Space to fire",
            theme::FAINT,
        );
    }
}
