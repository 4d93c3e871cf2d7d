//! Draws the lines of longitude and latitude, and the scale bar.

use egui::{Align2, FontId, Painter, Rect, Stroke, pos2, vec2};
use sync_core::acmi::Units;

use super::camera::View;
use crate::replay::geo::{Projection, wrapped};
use crate::ui::{text, theme};

/// In points.
const MIN_SPACING: f64 = 90.0;
const MAX_BAR_LENGTH: f64 = 130.0;

/// Rounds down to 1, 2 or 5 times a power of ten.
pub fn round_below(value: f64) -> f64 {
    let power = 10_f64.powf(value.log10().floor());
    [5.0, 2.0].into_iter().map(|lead| lead * power).find(|&step| step <= value).unwrap_or(power)
}

fn degrees(value: f64, step: f64, signs: [&str; 2]) -> String {
    let decimals = (-step.log10().floor()).max(0.0) as usize;
    let sign = if value.abs() < step / 2.0 { "" } else { signs[usize::from(value < 0.0)] };
    format!("{:.decimals$}°{sign}", value.abs())
}

/// Returns the rectangles that its numbers cover.
pub fn lines(painter: &Painter, view: View, projection: Projection) -> Vec<Rect> {
    let (rect, mut covered) = (view.rect, Vec::new());
    let degrees_at = |point| projection.to_degrees(view.to_map(point));
    let ((west, north), (east, south)) = (degrees_at(rect.min), degrees_at(rect.max));
    let (stroke, font) = (Stroke::new(1.0, theme::GRID), FontId::proportional(10.5));
    let colour = theme::FAINT.gamma_multiply(0.7);
    let ticks = |from: f64, to: f64, points: f32| {
        let step = round_below(2.5 * MIN_SPACING * (to - from) / f64::from(points));
        let ticks = (0..60).map(move |index| ((from / step).ceil() + f64::from(index)) * step);
        ticks.take_while(move |&tick| tick < to).map(move |tick| (tick, step))
    };
    for (lon, step) in ticks(west, east, rect.width()) {
        let x = rect.left() + rect.width() * ((lon - west) / (east - west)) as f32;
        painter.vline(x, rect.y_range(), stroke);
        if (rect.left() + 180.0..rect.right() - 70.0).contains(&x) {
            let label = degrees(wrapped(lon), step, [" E", " W"]);
            let corner = pos2(x + 4.0, rect.bottom() - 3.0);
            covered.push(painter.text(corner, Align2::LEFT_BOTTOM, label, font.clone(), colour));
        }
    }
    for (lat, step) in ticks(south, north, rect.height()) {
        let y = view.to_screen(projection.to_map(west, lat)).y;
        painter.hline(rect.x_range(), y, stroke);
        if (rect.top() + 60.0..rect.bottom() - 40.0).contains(&y) {
            let label = degrees(lat, step, [" N", " S"]);
            let corner = pos2(rect.right() - 5.0, y - 2.0);
            covered.push(painter.text(corner, Align2::RIGHT_BOTTOM, label, font.clone(), colour));
        }
    }
    covered
}

/// Returns the rectangle that it covers.
pub fn scale_bar(painter: &Painter, view: View, units: Units) -> Rect {
    let longest = MAX_BAR_LENGTH * view.metres_per_point();
    let (per_metre, symbol) = match units {
        Units::Aviation if units.distance(longest) >= 1.0 => (units.distance(1.0), "nm"),
        Units::Aviation if longest >= 1.0 => (units.altitude(1.0), "ft"),
        _ if longest >= 1000.0 => (0.001, "km"),
        _ if longest >= 1.0 => (1.0, "m"),
        _ => (100.0, "cm"),
    };
    let length = round_below(longest * per_metre);
    let metres = length / per_metre;
    let left = view.rect.left_bottom() + vec2(14.0, -14.0);
    let right = left + vec2((metres / view.metres_per_point()) as f32, 0.0);
    let tick = vec2(0.0, -5.0);
    painter.line(vec![left + tick, left, right, right + tick], Stroke::new(1.3, theme::TEXT));
    let label = format!("{} {symbol}", text::grouped(length));
    painter.text(
        left.lerp(right, 0.5) + vec2(0.0, -4.0),
        Align2::CENTER_BOTTOM,
        label,
        theme::SMALL,
        theme::TEXT,
    );
    Rect::from_min_max(left + vec2(0.0, -20.0), right)
}
