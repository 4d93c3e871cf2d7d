//! The demo: steer a player among others who arrive over real QUIC, on a link that you choose.

mod app;
mod args;
mod display;
mod lab;
mod save;
mod screenshot;
mod session;
mod ui;
mod window;

use std::process::ExitCode;

use clap::Parser;

use app::App;
use args::Args;
use session::Session;

fn main() -> ExitCode {
    let args = Args::parse();
    match display::check()
        .and_then(|()| Session::start(&args))
        .and_then(|session| window::run(App::new(session), args))
    {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
