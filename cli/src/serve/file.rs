//! The relay's TOML file.

use std::path::Path;

use clap::Args;
use toml::Table;

use super::settings::Settings;
use crate::{keys, text};

const CHOICES: [&str; 2] = ["log_level", "log_format"];

/// Reads the file's settings, and overrides them with the flags.
pub(super) fn merge(flags: &Settings, path: &Path) -> anyhow::Result<Settings> {
    let mut from_file = parse(&text::read_settings(path)?)?;
    let paths =
        [&mut from_file.cert, &mut from_file.key, &mut from_file.token_secret_file, &mut from_file.record];
    for named in paths.into_iter().flatten() {
        *named = path.with_file_name("").join(&named);
    }
    let mut merged = Table::try_from(from_file)?;
    merged.extend(Table::try_from(flags)?);
    let merged: Settings = merged.try_into()?;
    merged.config().build()?;
    Ok(merged)
}

fn parse(text: &str) -> anyhow::Result<Settings> {
    let flags = Settings::augment_args(clap::Command::new(""));
    let keys = flags.get_arguments().map(|flag| flag.get_id().as_str()).chain([keys::LIMITS]);
    keys::settings_from(text::from_toml(text)?, &Vec::from_iter(keys), &CHOICES)
}
