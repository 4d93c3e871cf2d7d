//! `motionsync acmi`: recordings, from files and live.

mod episodes;
mod events;
mod export;
mod file;
mod info;
mod range;
mod record;
mod resample;
mod sample;
mod serve;
mod shots;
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
    /// List who shot whom
    Shots(shots::Args),
    /// Print the range, bearing and closure between two objects, as JSON Lines
    Range(range::Args),
    /// List the episodes, between which the clock restarts
    Episodes(episodes::Args),
    /// Write a span and a choice of objects as CSV or as ACMI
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
        Command::Shots(args) => shots::run(args),
        Command::Range(args) => range::run(args),
        Command::Episodes(args) => episodes::run(args),
        Command::Export(args) => export::run(args),
        Command::Serve(args) => serve::run(args),
        Command::Record(args) => record::run(args),
    }
}
