//! The demo: steer a player among others who arrive over real QUIC, on a link that you choose.

mod arena;
mod args;
mod display;
mod input;
mod panel;
mod screenshot;
mod session;
mod sprite;
mod view;
mod window;

use std::process::ExitCode;

use clap::Parser;

use args::Args;
use session::Session;

fn main() -> ExitCode {
    let args = Args::parse();
    match display::check().and_then(|()| Session::start(&args)).and_then(|session| window::run(session, args))
    {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
