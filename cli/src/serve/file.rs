//! The relay's TOML file.

use std::path::Path;

use anyhow::{anyhow, bail};
use clap::Args;
use sync_core::Limits;
use toml::{Table, Value};

use super::settings::Settings;
use crate::text;

const LIMITS: &str = "limits";
/// Their values are words of ours, and so may be in any letter case too.
const CHOICES: [&str; 2] = ["log_level", "log_format"];

/// The file's settings, with the flags' over them.
pub(super) fn under(flags: &Settings, path: &Path) -> anyhow::Result<Settings> {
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
    let keys = flags.get_arguments().map(|flag| flag.get_id().as_str()).chain([LIMITS]);
    let mut table = with_known_keys(text::from_toml(text)?, &Vec::from_iter(keys))?;
    if let Some(Value::Table(limits)) = table.get_mut(LIMITS) {
        let defaults = Table::try_from(Limits::default())?;
        *limits =
            with_known_keys(std::mem::take(limits), &Vec::from_iter(defaults.keys().map(String::as_str)))?;
    }
    for key in CHOICES {
        if let Some(Value::String(word)) = table.get_mut(key) {
            word.make_ascii_lowercase();
        }
    }
    table.try_into().map_err(|error| anyhow!("{}", error.to_string().trim().replace('\n', " ")))
}

/// Spells each key as we do, whatever its letter case and dashes.
fn with_known_keys(table: Table, known: &[&str]) -> anyhow::Result<Table> {
    let mut spelled = Table::new();
    for (written, value) in table {
        let key = written.to_ascii_lowercase().replace('-', "_");
        if !known.contains(&key.as_str()) {
            let likeness = |known: &str| strsim::jaro_winkler(&key[..key.floor_char_boundary(64)], known);
            let nearest = known.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b))).unwrap_or(&"");
            bail!("unknown key `{written}`; the nearest known one is `{nearest}`");
        }
        if spelled.insert(key.clone(), value).is_some() {
            bail!("`{key}` is given twice");
        }
    }
    Ok(spelled)
}
