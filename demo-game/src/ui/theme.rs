//! Colours, type and spacing.

use egui::{Color32, Context, CornerRadius, FontId, Frame, Margin, Stroke, TextStyle, vec2};

pub const fn hex(rgb: u32) -> Color32 {
    Color32::from_rgb((rgb >> 16) as u8, (rgb >> 8) as u8, rgb as u8)
}

pub const BACKDROP: Color32 = hex(0x0a0d13);
pub const PANEL: Color32 = hex(0x121620);
pub const CARD: Color32 = hex(0x161b27);
pub const FLOOR: Color32 = hex(0x10151f);
pub const GRID: Color32 = hex(0x1b2231);
pub const EDGE: Color32 = hex(0x252d3f);
pub const CONTROL: Color32 = hex(0x222a3b);
pub const HOVER: Color32 = hex(0x303a51);
pub const BRIGHT: Color32 = hex(0xf4f7fc);
pub const TEXT: Color32 = hex(0xd0d7e5);
pub const FAINT: Color32 = hex(0x909bb1);
pub const ACCENT: Color32 = hex(0x4fe0b5);
pub const CHOSEN: Color32 = hex(0x1b4a45);
pub const WARNING: Color32 = hex(0xf5c451);
pub const FLASH: Color32 = hex(0xfff1b8);
pub const BAD: Color32 = hex(0xff7d73);

pub const GAP: f32 = 8.0;
pub const ROUND: u8 = 7;
pub const SMALL: FontId = FontId::proportional(11.5);
pub const BODY: FontId = FontId::proportional(13.0);
pub const TITLE: FontId = FontId::proportional(15.0);

pub fn install(context: &Context) {
    context.set_theme(egui::Theme::Dark);
    context.options_mut(|options| {
        options.zoom_with_keyboard = false;
        options.line_scroll_speed *= super::input::WHEEL_LINES;
    });
    context.style_mut(|style| {
        style.text_styles.extend([
            (TextStyle::Small, SMALL),
            (TextStyle::Body, BODY),
            (TextStyle::Button, BODY),
            (TextStyle::Heading, FontId::proportional(17.0)),
            (TextStyle::Monospace, FontId::monospace(12.0)),
        ]);
        style.interaction.selectable_labels = false;
        let spacing = &mut style.spacing;
        (spacing.item_spacing, spacing.button_padding) = (vec2(6.0, 5.0), vec2(9.0, 3.0));
        (spacing.interact_size, spacing.slider_rail_height) = (vec2(24.0, 22.0), 4.0);
        spacing.scroll.dormant_handle_opacity = 0.35;
        spacing.scroll.floating_width = 3.0;
        spacing.scroll.bar_width = 7.0;
        spacing.tooltip_width = 300.0;
        spacing.menu_margin = Margin::same(8);

        let visuals = &mut style.visuals;
        (visuals.panel_fill, visuals.window_fill, visuals.extreme_bg_color) = (PANEL, CARD, BACKDROP);
        (visuals.window_stroke, visuals.window_corner_radius) = (Stroke::new(1.0, HOVER), ROUND.into());
        (visuals.selection.bg_fill, visuals.selection.stroke) = (CHOSEN, Stroke::new(1.0, ACCENT));
        let widgets = &mut visuals.widgets;
        for (state, fill, text) in [
            (&mut widgets.noninteractive, PANEL, TEXT),
            (&mut widgets.inactive, CONTROL, TEXT),
            (&mut widgets.hovered, HOVER, BRIGHT),
            (&mut widgets.active, HOVER, BRIGHT),
            (&mut widgets.open, HOVER, BRIGHT),
        ] {
            (state.bg_fill, state.weak_bg_fill, state.fg_stroke) = (fill, fill, Stroke::new(1.0, text));
            (state.bg_stroke, state.expansion, state.corner_radius) =
                (Stroke::NONE, 0.0, CornerRadius::same(5));
        }
        widgets.noninteractive.bg_stroke = Stroke::new(1.0, EDGE);
    });
}

pub fn panel() -> Frame {
    Frame::NONE.fill(PANEL).inner_margin(Margin::symmetric(12, 8))
}

pub fn dialog() -> Frame {
    Frame::NONE.fill(CARD).stroke(Stroke::new(1.0, HOVER)).corner_radius(ROUND).inner_margin(18)
}
