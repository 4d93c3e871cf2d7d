//! The egui panel, and the names over the players.

use egui::{Align2, Color32, Context, FontId, Grid, LayerId, RichText, Ui};
use sync_core::Vec2;
use sync_lab::Link;

use crate::arena::Arena;
use crate::session::{Session, Status};
use crate::sprite;
use crate::view::View;

pub const WIDTH: f32 = 290.0;
const FILL: Color32 = Color32::from_rgb(0x14, 0x18, 0x22);
const TEXT: Color32 = Color32::from_rgb(0xc9, 0xd1, 0xe0);
const FAINT: Color32 = Color32::from_rgb(0x8b, 0x95, 0xa9);
const GOOD: Color32 = Color32::from_rgb(0x7f, 0xdc, 0x8f);
const BAD: Color32 = Color32::from_rgb(0xff, 0x8f, 0x85);

pub fn set_style(context: &Context) {
    context.set_theme(egui::Theme::Dark);
    context.style_mut(|style| {
        style.visuals.widgets.noninteractive.fg_stroke.color = TEXT;
        style.visuals.widgets.inactive.fg_stroke.color = TEXT;
        style.spacing.item_spacing = egui::vec2(8.0, 6.0);
        style.interaction.selectable_labels = false;
        style.text_styles.values_mut().for_each(|font| font.size *= 1.1);
    });
}

pub fn show(context: &Context, session: &mut Session, arena: &mut Arena, view: &View) {
    draw_names(context, session, view);
    let frame = egui::Frame::NONE.fill(FILL).inner_margin(16);
    egui::SidePanel::left("panel").exact_width(WIDTH).resizable(false).frame(frame).show(context, |ui| {
        egui::ScrollArea::vertical().show(ui, |ui| {
            ui.label(RichText::new("Motion Sync").heading().color(Color32::WHITE));
            show_status(ui, session);
            section(ui, "Your link");
            pick_link(ui, session);
            section(ui, "Other players");
            show_players(ui, session);
            section(ui, "Show");
            ui.checkbox(&mut arena.shows_packets, "Rings: the newest packet");
            ui.checkbox(&mut arena.shows_trails, "Trails: one dot a frame");
            section(ui, "Controls");
            ui.colored_label(FAINT, "Arrows or WASD to run\nClick to walk there\nRight click to teleport");
        });
    });
}

fn section(ui: &mut Ui, title: &str) {
    ui.add_space(4.0);
    ui.separator();
    ui.label(RichText::new(title).color(Color32::WHITE));
}

fn show_status(ui: &mut Ui, session: &Session) {
    match &session.status {
        Status::Connecting => ui.colored_label(FAINT, "Connecting…"),
        Status::Connected => {
            ui.colored_label(GOOD, format!("On QUIC as {}", session.my_id().unwrap_or_default()))
        }
        Status::Lost(reason) => ui.colored_label(BAD, format!("Disconnected: {reason}")),
    };
}

fn pick_link(ui: &mut Ui, session: &mut Session) {
    for row in Link::PRESETS.chunks(3) {
        ui.columns(3, |columns| {
            for (column, &link) in columns.iter_mut().zip(row) {
                let button = egui::Button::new(link.name()).selected(link == session.link());
                if column.add_sized([column.available_width(), 24.0], button).clicked() {
                    session.set_link(link);
                }
            }
        });
    }
    ui.colored_label(FAINT, session.link().to_string());
}

fn show_players(ui: &mut Ui, session: &Session) {
    if session.others().next().is_none() {
        ui.colored_label(FAINT, "Nobody else is here.");
        return;
    }
    Grid::new("players").min_col_width(50.0).max_col_width(84.0).show(ui, |ui| {
        for title in ["", "delay", "lost", "snaps"] {
            ui.colored_label(FAINT, title);
        }
        ui.end_row();
        for (player, _) in session.others() {
            let stats = session.players.stats_for(player.id).unwrap_or_default();
            ui.add(egui::Label::new(RichText::new(player.id).color(colour_of(player.id))).truncate());
            ui.label(format!("{:.0} ms", stats.delay_ms));
            ui.label(format!("{:.1}%", stats.loss() * 100.0));
            ui.label(stats.snaps.to_string());
            ui.end_row();
        }
    });
}

fn colour_of(id: &str) -> Color32 {
    let [red, green, blue, _] = sprite::colour_of(id).into();
    Color32::from_rgb(red, green, blue)
}

fn draw_names(context: &Context, session: &Session, view: &View) {
    let painter = context.layer_painter(LayerId::background());
    let name = |name: &str, position: Vec2, colour| {
        let at = view.to_screen(position);
        let above = egui::pos2(at.x, at.y - (sprite::RADIUS + 4.0) * view.scale);
        painter.text(above, Align2::CENTER_BOTTOM, name, FontId::proportional(13.0), colour);
    };
    session.others().for_each(|(player, _)| name(player.id, player.position, colour_of(player.id)));
    name("you", session.me.position(), Color32::WHITE);
}
