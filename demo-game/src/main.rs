//! The demo: a latency lab and a replay viewer.
//!
//! `session` and `replay` call the SDK and draw nothing. `lab` and `viewer` draw them and read input.

mod app;
mod args;
mod display;
mod engagement;
mod lab;
mod replay;
mod save;
mod screenshot;
mod session;
mod ui;
mod viewer;
mod window;

use std::process::ExitCode;

use clap::Parser;

use args::Args;

fn main() -> ExitCode {
    let args = Args::parse();
    match display::check().and_then(|()| window::run(args)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
