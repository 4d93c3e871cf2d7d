//! Rolling plots of drawn speed, delay and packet transit times.

use egui::{Color32, Rect, RichText, Ui, UiBuilder, vec2};
use egui_plot::{Bar, BarChart, Line, MarkerShape, Plot, PlotBounds, PlotUi, Points, Polygon};
use sync_core::LocalTime;
use sync_lab::Walker;

use super::panes::colour_of;
use crate::session::comparison::{Comparison, Method, PLOTTED_MS};
use crate::session::series::Series;
use crate::session::{Session, describe};
use crate::ui::{theme, widgets};

const HEADER: f32 = 26.0;
const SECONDS: f64 = PLOTTED_MS as f64 / 1000.0;
const JITTER: Color32 = theme::hex(0xb79cf5);
const PACKET: Color32 = theme::hex(0x6aa8ff);

struct Chart<'a> {
    title: &'a str,
    hint: &'a str,
    legend: Vec<(Color32, String)>,
    top: f64,
}

pub fn show(ui: &mut Ui, rect: Rect, session: &Session, subject: usize) {
    let (comparison, now) = (&session.actors[subject].comparison, session.now);
    widgets::card(ui, rect);
    let rect = rect.shrink2(vec2(12.0, 4.0));
    let third = |index: f32| {
        Rect::from_min_size(
            rect.min + vec2(0.0, index * rect.height() / 3.0),
            vec2(rect.width(), rect.height() / 3.0 - 5.0),
        )
    };
    speed(ui, third(0.0), session, comparison, now);
    delay(ui, third(1.0), session, comparison, now);
    transit(ui, third(2.0), session, comparison, now);
}

fn points<T>(series: &Series<T, PLOTTED_MS>, now: LocalTime, height: impl Fn(&T) -> f64) -> Vec<[f64; 2]> {
    series.iter().map(|(at, value)| [(*at - now) / 1000.0, height(value)]).collect()
}

/// A round number with room above all the heights, so that the axis seldom changes.
fn top_for(points: &[[f64; 2]]) -> f64 {
    let highest = points.iter().map(|&[_, height]| height).fold(0.0, f64::max);
    (0..8).map(|step| 200.0 * 2_f64.powi(step)).find(|&top| top > 1.1 * highest).unwrap_or(highest)
}

fn speed(ui: &mut Ui, rect: Rect, session: &Session, comparison: &Comparison, now: LocalTime) {
    let top = 3.0 * Walker::SPEED;
    let chart = Chart {
        title: "Drawn speed, px/s",
        hint: "A player runs at 200. Above 400 is a jump.",
        legend: Method::ALL
            .map(colour_of)
            .into_iter()
            .zip(["raw", "fixed", "ours"].map(String::from))
            .collect(),
        top,
    };
    chart.show(ui, rect, session, |plot| {
        let speeds =
            |method| points(&comparison.rendering(method).speeds, now, |speed| speed.min(0.98 * top));
        // Raw alternates between standing and jumping, so as a line it would hide the others.
        plot.points(
            Points::new(speeds(Method::Raw)).radius(1.2).color(colour_of(Method::Raw).gamma_multiply(0.8)),
        );
        plot.line(
            Line::new(speeds(Method::Buffer))
                .width(1.0)
                .color(colour_of(Method::Buffer).gamma_multiply(0.55)),
        );
        plot.line(Line::new(speeds(Method::Sdk)).width(1.8).color(colour_of(Method::Sdk)));
    });
}

fn delay(ui: &mut Ui, rect: Rect, session: &Session, comparison: &Comparison, now: LocalTime) {
    let delays = points(&comparison.stats, now, |stats| stats.delay_ms);
    let stats = comparison.stats.last().map(|&(_, stats)| stats).unwrap_or_default();
    let chart = Chart {
        title: "Delay, ms",
        hint: "How far the SDK stays behind the newest data that could have come, and the jitter that it measures.",
        legend: vec![
            (theme::ACCENT, format!("{:.0} chosen", stats.delay_ms)),
            (JITTER, format!("{:.0} jitter", stats.jitter_ms)),
        ],
        top: top_for(&delays),
    };
    chart.show(ui, rect, session, |plot| {
        plot.line(Line::new(delays).width(1.8).color(theme::ACCENT).fill(0.0).fill_alpha(0.02));
        plot.line(Line::new(points(&comparison.stats, now, |stats| stats.jitter_ms)).color(JITTER));
    });
}

fn transit(ui: &mut Ui, rect: Rect, session: &Session, comparison: &Comparison, now: LocalTime) {
    let (packets, seconds) = (&comparison.packets, |sent: LocalTime| (sent - now) / 1000.0);
    let arrived =
        packets.recent(now).filter_map(|&(sent, packet)| Some([seconds(sent), packet.transit_ms()?]));
    let arrived = Vec::from_iter(arrived);
    let top = top_for(&arrived).min(1600.0);
    let lost = Vec::from_iter(packets.lost(now).map(|sent| [seconds(sent), 0.12 * top]));
    let chart = Chart {
        title: "Packet transit, ms",
        hint: "A bar for each packet at the time it was sent, as high as its trip took. A cross marks a lost \
               one. A player who stands sends nothing.",
        legend: vec![
            (PACKET, format!("{} arrived", arrived.len())),
            (theme::BAD, format!("{} lost", lost.len())),
        ],
        top,
    };
    chart.show(ui, rect, session, |plot| {
        let bar = |&[at, transit]: &[f64; 2]| {
            Bar::new(at, transit.clamp(0.03 * top, top)).width(0.035).fill(PACKET).stroke(egui::Stroke::NONE)
        };
        plot.bar_chart(BarChart::new(arrived.iter().map(bar).collect()));
        plot.points(Points::new(lost).shape(MarkerShape::Cross).radius(3.0).color(theme::BAD));
    });
}

impl Chart<'_> {
    fn show(self, ui: &mut Ui, rect: Rect, session: &Session, draw: impl FnOnce(&mut PlotUi)) {
        let (header, body) = rect.split_top_bottom_at_y(rect.top() + HEADER);
        let mut line = widgets::line_in(ui, header);
        line.label(RichText::new(self.title).color(theme::TEXT)).on_hover_text(self.hint);
        if line.available_width() > 150.0 {
            widgets::from_the_right(&mut line, |ui| {
                ui.spacing_mut().item_spacing.x = 4.0;
                for (colour, text) in self.legend.iter().rev() {
                    widgets::status(ui, *colour, text);
                    ui.add_space(4.0);
                }
            });
        }
        let mut ui = ui.new_child(UiBuilder::new().max_rect(body));
        let plot = widgets::still_plot(&ui, Plot::new(self.title), body, 0.0..=self.top);
        plot.show(&mut ui, |plot| {
            plot.set_plot_bounds(PlotBounds::from_min_max([-SECONDS, 0.0], [0.0, self.top]));
            for &(at, fault) in session.faults.iter() {
                let start = (at - session.now) / 1000.0;
                let end = start + describe(fault).1.as_secs_f64();
                let band = vec![[start, 0.0], [end, 0.0], [end, self.top], [start, self.top]];
                plot.polygon(
                    Polygon::new(band).fill_color(theme::BAD.gamma_multiply(0.12)).stroke((0.0, theme::BAD)),
                );
            }
            draw(plot);
        });
    }
}
