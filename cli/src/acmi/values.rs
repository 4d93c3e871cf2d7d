//! Parses the values of flags.

use anyhow::{Context, ensure};
use sync_core::DataTime;
use sync_core::acmi::{self, Timeline};

use crate::text;

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
pub(super) enum Units {
    /// Metres, and metres a second
    #[default]
    Metric,
    /// Feet, nautical miles and knots
    Aviation,
}

impl Units {
    pub fn get(self) -> acmi::Units {
        match self {
            Self::Metric => acmi::Units::Metric,
            Self::Aviation => acmi::Units::Aviation,
        }
    }

    pub fn altitude_symbol(self) -> &'static str {
        match self {
            Self::Metric => "m",
            Self::Aviation => "ft",
        }
    }
}

pub(super) fn time(text: &str) -> anyhow::Result<DataTime> {
    let seconds = text.trim().parse().ok().filter(|seconds: &f64| seconds.is_finite());
    seconds.map(DataTime::from_secs).context("a time is a number of seconds")
}

pub(super) fn warn_if_outside(at: DataTime, timeline: &Timeline) {
    if at < timeline.start() || at > timeline.end() {
        let [at, start, end] = [at, timeline.start(), timeline.end()].map(DataTime::as_secs);
        text::warn(format_args!(
            "warning: {at} s is not within {start} to {end} s, so the nearer end is given"
        ));
    }
}

pub(super) fn span(text: &str) -> anyhow::Result<f64> {
    let seconds = time(text)?.as_secs();
    ensure!((0.001..=1e12).contains(&seconds), "it must be from 0.001 to 1e12 seconds");
    Ok(seconds)
}

pub(super) fn id(text: &str) -> anyhow::Result<u64> {
    u64::from_str_radix(text.trim().trim_start_matches("0x"), 16).context("an id is hexadecimal")
}
