//! The `motionsync` command. Results go to standard output, and warnings to standard error.

mod serve;
mod simulate;
mod text;
mod trace;

use std::io;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Smooth remote players for 2D multiplayer games.
#[derive(Parser)]
#[command(version, after_help = "Exit status: 1 for bad input, 2 for a wrong call.")]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run a relay over QUIC
    Serve(serve::Args),
    /// Watch bots over real QUIC on a simulated link, with no window, and print what was seen
    Simulate(simulate::Args),
    /// Play a JSON Lines trace of messages and frames, and print what would be drawn
    Trace(trace::Args),
}

fn main() -> ExitCode {
    let result = match Cli::parse().command {
        Command::Serve(args) => serve::run(&args),
        Command::Simulate(args) => simulate::run(&args),
        Command::Trace(args) => trace::run(&args),
    };
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) if is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            text::warn(format_args!("error: {error:#}"));
            ExitCode::FAILURE
        }
    }
}

fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}
