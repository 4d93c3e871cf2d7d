//! The window, and the loop that runs in it.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::rc::Rc;

use anyhow::{anyhow, bail};
use macroquad::input::{KeyCode, is_key_pressed, is_quit_requested, prevent_quit};
use macroquad::window::{Conf, next_frame};

use crate::arena::Arena;
use crate::args::Args;
use crate::input::Input;
use crate::session::{Session, Status};
use crate::view::View;
use crate::{display, panel, screenshot};

const SCREENSHOT_SECONDS: f64 = 3.0;

pub fn run(session: Session, args: Args) -> anyhow::Result<()> {
    let conf = Conf {
        window_title: "Motion Sync".into(),
        window_width: 1280,
        window_height: 720,
        sample_count: 4,
        ..Conf::default()
    };
    let outcome = Rc::new(Cell::new(Ok(())));
    let report = outcome.clone();
    // A display that is named but absent, or lacks OpenGL, is only found out by a panic. It is kept
    // quiet until the window is open, and our own are then printed as usual.
    let usual_hook = panic::take_hook();
    panic::set_hook(Box::new(|_| {}));
    let game = async move {
        panic::set_hook(usual_hook);
        report.set(play(session, &args).await);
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

async fn play(mut session: Session, args: &Args) -> anyhow::Result<()> {
    // Leaving by ourselves drops the session, which tells the others at once.
    prevent_quit();
    egui_macroquad::cfg(panel::set_style);
    let seconds = args.seconds.or(args.screenshot.as_ref().map(|_| SCREENSHOT_SECONDS));
    let (mut arena, opened) = (Arena::default(), session.now());
    loop {
        let view = View::fit();
        session.update(&Input::read(&view))?;
        arena.draw(&session, &view);
        egui_macroquad::ui(|context| panel::show(context, &mut session, &mut arena, &view));
        egui_macroquad::draw();
        let is_time = seconds.is_some_and(|seconds| session.now() - opened >= seconds * 1000.0);
        if is_time || is_quit_requested() || is_key_pressed(KeyCode::Escape) {
            break;
        }
        next_frame().await;
    }
    args.screenshot.as_deref().map_or(Ok(()), screenshot::save)?;
    match &session.status {
        Status::Lost(reason) => bail!("{reason}"),
        Status::Connecting | Status::Connected => Ok(()),
    }
}
