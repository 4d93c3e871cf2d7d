//! Parses the values of flags.

use anyhow::{Context, ensure};
use sync_core::DataTime;

pub(super) fn time(text: &str) -> anyhow::Result<DataTime> {
    let seconds = text.trim().parse().ok().filter(|seconds: &f64| seconds.is_finite());
    seconds.map(DataTime::from_secs).context("a time is a number of seconds")
}

pub(super) fn span(text: &str) -> anyhow::Result<f64> {
    let seconds = time(text)?.as_secs();
    ensure!((0.001..=1e12).contains(&seconds), "it must be from 0.001 to 1e12 seconds");
    Ok(seconds)
}

pub(super) fn id(text: &str) -> anyhow::Result<u64> {
    u64::from_str_radix(text.trim().trim_start_matches("0x"), 16).context("an id is hexadecimal")
}
