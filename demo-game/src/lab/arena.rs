//! Draws the whole arena as the user sees it, and reads the user's input in it.

use egui::{Align2, Color32, Context, CursorIcon, Key, Rect, Sense, Stroke, Ui, vec2};
use sync_core::Vec2;
use sync_lab::Walker;

use super::canvas::{Canvas, MARGIN, Overlays, STATES};
use super::sprite;
use crate::session::comparison::Method;
use crate::session::crowd::Crowd;
use crate::session::settings::Mover;
use crate::session::{Input, RemotePlayer, Session, USER, USER_NAME, describe};
use crate::ui::{input, text, theme, widgets};

const PALETTE: [u32; 7] = [0x5ec8f2, 0xf2a65e, 0x9be07a, 0xf27e9d, 0xb79cf5, 0xe8d96a, 0x7d9bff];
const CROWD: Color32 = theme::hex(0x5a6f9c);

fn colour_of(remote: &RemotePlayer) -> Color32 {
    theme::hex(PALETTE[remote.colour_index % PALETTE.len()])
}

/// The size of the arena with its margin, in px.
pub fn size() -> egui::Vec2 {
    <[f32; 2]>::from(Walker::ARENA + Vec2::new(MARGIN, MARGIN) * 2.0).into()
}

pub fn show(ui: &mut Ui, rect: Rect, session: &Session, subject: usize, overlays: Overlays) -> Input {
    let scale = (rect.size() / size()).min_elem().max(0.01);
    let rect = Rect::from_center_size(rect.center(), size() * scale);
    let canvas = Canvas::new(ui.painter_at(rect), Walker::ARENA / 2.0, scale, session.now, overlays);
    canvas.floor();
    if let Some(crowd) = &session.crowd {
        draw_crowd(&canvas, crowd);
    }
    draw_others(&canvas, session, subject);
    draw_user(&canvas, session, subject);
    draw_badges(&canvas, rect.shrink(6.0), session, overlays);

    let response =
        ui.interact(rect, ui.id().with("arena"), Sense::CLICK).on_hover_cursor(CursorIcon::Crosshair);
    let pointer = response.hover_pos().map(|point| canvas.to_arena(point));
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

fn draw_crowd(canvas: &Canvas, crowd: &Crowd) {
    for (shade, &(position, state)) in [0.55, 0.75, 1.0].into_iter().cycle().zip(&crowd.drawn) {
        let colour = canvas.state_colour(Some(state)).unwrap_or(CROWD).gamma_multiply(shade);
        canvas.painter.circle_filled(canvas.to_screen(position), 4.5 * canvas.scale, colour);
    }
}

fn draw_others(canvas: &Canvas, session: &Session, subject: usize) {
    let appearances =
        || session.others().filter_map(|(id, remote)| Some((id, remote, remote.avatar.appearance()?)));
    for (id, remote, appearance) in appearances() {
        canvas.trail(&remote.avatar, colour_of(remote));
        canvas.plan(|| session.players().inspect(id), appearance.position, colour_of(remote));
    }
    for (id, remote, appearance) in appearances() {
        let is_subject = session.actors[subject].client.id() == Some(id);
        if is_subject {
            let centre = canvas.to_screen(appearance.position);
            canvas.painter.circle_filled(centre, 42.0 * canvas.scale, theme::ACCENT.gamma_multiply(0.13));
        }
        canvas.player(&remote.avatar, colour_of(remote));
        canvas.name(appearance.position, &remote.name, colour_of(remote));
    }
}

fn draw_user(canvas: &Canvas, session: &Session, subject: usize) {
    let user = &session.actors[USER];
    if let Some(to) = user.destination() {
        canvas.painter.circle_stroke(canvas.to_screen(to), 4.0, Stroke::new(1.2, theme::BRIGHT));
    }
    let mirrored = &user.comparison.rendering(Method::Sdk).avatar;
    // Without prediction, the user already sees themselves as others do.
    let is_mirrored = subject == USER && session.settings().mover != Mover::Server;
    if let Some(appearance) = mirrored.appearance().filter(|_| is_mirrored) {
        canvas.trail(mirrored, theme::ACCENT);
        canvas.player(mirrored, theme::ACCENT);
        let below = canvas.to_screen(appearance.position) + vec2(0.0, 27.0 * canvas.scale);
        canvas.painter.text(below, Align2::CENTER_TOP, "as others see you", theme::SMALL, theme::ACCENT);
    }
    canvas.player(session.user(), theme::hex(0xdfe5f0));
    if let Some(drawn) = session.user().appearance() {
        canvas.name(drawn.position, USER_NAME, theme::BRIGHT);
    }
    if let Some(on_server) = user.server_moved().and_then(|user| user.on_server.appearance()) {
        canvas.ghost(on_server, theme::WARNING);
        let radius = (sprite::RADIUS + 5.0) * canvas.scale;
        canvas.painter.circle_stroke(canvas.to_screen(on_server.position), radius, (1.2, theme::WARNING));
    }
}

fn draw_badges(canvas: &Canvas, rect: Rect, session: &Session, overlays: Overlays) {
    let painter = &canvas.painter;
    if let Some(crowd) = &session.crowd {
        let players = text::grouped(crowd.drawn.len() as f64);
        let text = format!("{players} more players, advanced in {:.0} µs a frame", crowd.advance_micros);
        widgets::badge(painter, rect.left_top(), Align2::LEFT_TOP, text, theme::BRIGHT);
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
    } else if let Some(user) = session.actors[USER].server_moved() {
        let response = session.response.last_ms.map_or("–".into(), text::grouped);
        let mut text = format!("Key to motion: {response} ms");
        if session.settings().mover == Mover::ServerWithPrediction {
            let separator = if rect.width() > 260.0 { ". " } else { "\n" };
            text += &format!("{separator}Corrections: {}", user.stats().corrections);
        }
        widgets::badge(painter, corner, Align2::LEFT_BOTTOM, text, theme::BRIGHT);
    } else if session.actors[USER].position() == Walker::ARENA / 2.0 {
        widgets::badge(
            painter,
            corner,
            Align2::LEFT_BOTTOM,
            "WASD or a click to move, Space to fire",
            theme::FAINT,
        );
    }
}
