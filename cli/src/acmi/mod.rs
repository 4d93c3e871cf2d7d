//! `motionsync acmi`: recordings, from files and live.

mod events;
mod export;
mod file;
mod info;
mod record;
mod sample;
mod serve;
mod values;
mod virtual_time;

use clap::Subcommand;

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Summarize a recording
    Info(info::Args),
    /// Print every object at given times, as JSON Lines
    Sample(sample::Args),
    /// Print every spawn, removal and event, as JSON Lines
    Events(events::Args),
    /// Write positions and properties as CSV
    Export(export::Args),
    /// Stream a recording as if it were live
    Serve(serve::Args),
    /// Save a live source to a file
    Record(record::Args),
}

pub(crate) fn run(command: &Command) -> anyhow::Result<()> {
    match command {
        Command::Info(args) => info::run(args),
        Command::Sample(args) => sample::run(args),
        Command::Events(args) => events::run(args),
        Command::Export(args) => export::run(args),
        Command::Serve(args) => serve::run(args),
        Command::Record(args) => record::run(args),
    }
}
