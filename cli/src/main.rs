//! The `motionsync` command. Results go to standard output, and warnings to standard error.

mod acmi;
mod bots;
mod emit;
mod keys;
mod lines;
mod serve;
mod simulate;
mod system;
mod text;
mod token;
mod trace;

use std::io;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Smooth remote players for 2D multiplayer games.
#[derive(Parser)]
#[command(version, after_help = "Exit status: 1 for bad input, 2 for wrong arguments.")]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run a relay over QUIC, WebTransport and WebSocket
    Serve(Box<serve::Args>),
    /// Put a relay under load with bots, and print what reached them
    Bots(bots::Args),
    /// Print a join token for a relay that asks for them
    Token(token::Args),
    /// Watch bots over real QUIC on a simulated link, with no window, and print what was seen
    Simulate(simulate::Args),
    /// Play a JSON Lines trace of messages and frames, and print what would be drawn
    Trace(trace::Args),
    /// Turn JSON Lines of poses into the messages that an emitter would send
    Emit(emit::Args),
    /// Read, export, stream and record ACMI (Tacview) recordings
    #[command(subcommand)]
    Acmi(Box<acmi::Command>),
}

fn main() -> ExitCode {
    system::survive_file_size_limit();
    let result = match Cli::parse().command {
        Command::Serve(args) => serve::run(&args),
        Command::Bots(args) => bots::run(&args),
        Command::Token(args) => token::run(&args),
        Command::Simulate(args) => simulate::run(&args),
        Command::Trace(args) => trace::run(&args),
        Command::Emit(args) => emit::run(&args),
        Command::Acmi(command) => acmi::run(&command),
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
