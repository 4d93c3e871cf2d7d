//! The window, and the loop that runs in it.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::rc::Rc;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::anyhow;
use macroquad::input::{get_dropped_files, is_quit_requested, prevent_quit};
use macroquad::window::{Conf, next_frame, screen_dpi_scale, screen_height, screen_width};

use crate::app::App;
use crate::args::Args;
use crate::ui::fonts::Fallbacks;
use crate::ui::{text, theme};
use crate::{display, screenshot};

const MIN_FRAME_TIME: Duration = Duration::from_millis(4);
const MIN_LAYOUT_SIZE: (f32, f32) = (800.0, 500.0);
const SCREENSHOT_SECONDS: f64 = 3.0;
const PAUSED_SCREENSHOT_SECONDS: f64 = 0.5;

pub fn run(args: Args) -> anyhow::Result<()> {
    let conf = Conf {
        window_title: "Motion Sync".into(),
        window_width: args.size.0.into(),
        window_height: args.size.1.into(),
        high_dpi: true,
        ..Conf::default()
    };
    let outcome = Rc::new(Cell::new(Ok(())));
    let report = outcome.clone();
    // macroquad panics if the display is missing or has no OpenGL. Panic messages are hidden until the
    // window is open, and printed as usual after that.
    let usual_hook = panic::take_hook();
    panic::set_hook(Box::new(|_| {}));
    let game = async move {
        panic::set_hook(usual_hook);
        report.set(play(&args).await);
    };
    panic::catch_unwind(AssertUnwindSafe(|| macroquad::Window::from_config(conf, game))).map_err(
        |cause| {
            let cause =
                cause.downcast_ref::<String>().map(String::as_str).or(cause.downcast_ref::<&str>().copied());
            anyhow!(
                "cannot show a window on this display: {}\n{}",
                cause.unwrap_or_default(),
                display::WITHOUT_A_WINDOW
            )
        },
    )?;
    outcome.replace(Ok(()))
}

async fn play(args: &Args) -> anyhow::Result<()> {
    // Handling the quit request here drops the session, which tells the other players at once.
    prevent_quit();
    egui_macroquad::cfg(theme::install);
    // The first frame can take seconds to compile shaders. Draw it before any player moves, or they would
    // jump.
    egui_macroquad::ui(|context| _ = egui::CentralPanel::default().show(context, |ui| ui.label("…")));
    egui_macroquad::draw();
    next_frame().await;
    let wait = if args.at.is_some() { PAUSED_SCREENSHOT_SECONDS } else { SCREENSHOT_SECONDS };
    let seconds = args.seconds.or(args.screenshot.as_ref().map(|_| wait));
    let (mut app, mut fonts, opened) = (App::new(args), Fallbacks::default(), Instant::now());
    loop {
        let began = Instant::now();
        get_dropped_files()
            .into_iter()
            .filter_map(|file| file.path)
            .take(1)
            .for_each(|file| app.replay(file, args.encoding));
        let (mut outcome, mut is_settled) = (Ok(()), false);
        egui_macroquad::ui(|context| {
            context.set_pixels_per_point(screen_dpi_scale() * zoom());
            outcome = app.frame(context);
            is_settled = !fonts.update(context) && !app.is_loading();
            if args.print_text {
                text::print(context);
            }
        });
        egui_macroquad::draw();
        outcome?;
        let is_time = seconds.is_some_and(|seconds| opened.elapsed().as_secs_f64() >= seconds);
        if (is_time && is_settled) || app.should_quit() || is_quit_requested() {
            break;
        }
        next_frame().await;
        // Without this, a display with no vertical sync would take a whole core.
        thread::sleep(MIN_FRAME_TIME.saturating_sub(began.elapsed()));
    }
    args.screenshot.as_deref().map_or(Ok(()), screenshot::save)?;
    app.outcome()
}

/// Shrinks everything when the window is smaller than the layout needs.
fn zoom() -> f32 {
    let fit = (screen_width() / MIN_LAYOUT_SIZE.0).min(screen_height() / MIN_LAYOUT_SIZE.1);
    ((fit * 20.0).floor() / 20.0).clamp(0.5, 1.0)
}
