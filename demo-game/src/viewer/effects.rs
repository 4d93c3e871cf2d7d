//! Rings and sparks for events and removals.

use std::f32::consts::TAU;

use egui::{Painter, Stroke};
use sync_core::acmi::LogKind;

use super::camera::View;
use super::symbols::{category_colour, colour_of};
use super::tracks::{Track, smoke};
use crate::replay::Replay;
use crate::ui::theme;

pub fn draw(painter: &Painter, view: View, replay: &Replay) {
    for (age, effect) in replay.effects.aged(replay.now) {
        let living = replay.frame().object(effect.life).and_then(|object| object.transform);
        let at = view
            .to_screen(living.map_or(effect.position, |transform| replay.projection().project(&transform)));
        let (spread, fade) = (1.0 - (1.0 - age).powi(3), 1.0 - age);
        let colour = effect.category.map_or(colour_of(effect.side), category_colour);
        let ring =
            |radius: f32| painter.circle_stroke(at, radius, Stroke::new(1.5, colour.gamma_multiply(fade)));
        match effect.category {
            None => {
                let faded = if effect.kind.is_unit() { colour } else { smoke(colour) }.gamma_multiply(fade);
                Track::new(replay, view, effect.life, effect.kind, None).line(painter, 1.2, faded);
                ring(3.0 + if effect.kind.is_unit() { 15.0 } else { 7.0 } * spread);
            }
            Some(LogKind::Kill) => {
                painter.circle_filled(at, 14.0 * fade, theme::FLASH.gamma_multiply(fade * fade));
                for direction in (0..10_u8).map(|spark| egui::Vec2::angled(f32::from(spark) * TAU / 10.0)) {
                    let spark =
                        [at + direction * (4.0 + 24.0 * spread), at + direction * (12.0 + 22.0 * spread)];
                    painter.line_segment(spark, Stroke::new(1.5, theme::WARNING.gamma_multiply(fade)));
                }
                ring(8.0 + 32.0 * spread);
            }
            Some(_) => _ = ring(10.0 + 14.0 * spread),
        }
    }
}
