//! The flags and the file that choose a configuration.

use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use serde_json::{Map, Value};
use sync_core::{Config, Delay, Preset};

use crate::{keys, text};

const CHOICES: [&str; 7] = ["preset", "delay", "silence", "timestamps", "v1_reading", "facings", "spawn"];

#[derive(clap::Args)]
#[group(skip)]
pub(super) struct Args {
    /// Settings as TOML or JSON. The flags below override them
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// The trade between lag and smoothness [default: balanced]
    #[arg(long, ignore_case = true, conflicts_with = "delay")]
    preset: Option<PresetName>,
    /// A fixed delay in place of the adaptive one
    #[arg(long, value_name = "MS", value_parser = fixed_delay, allow_negative_numbers = true)]
    delay: Option<Delay>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum PresetName {
    Responsive,
    Balanced,
    Smooth,
}

fn fixed_delay(millis: &str) -> anyhow::Result<Delay> {
    let delay = Delay::Fixed(millis.parse()?);
    Config::builder().delay(delay).build()?;
    Ok(delay)
}

impl Args {
    pub(super) fn config(&self) -> anyhow::Result<Config> {
        let mut builder = match &self.config {
            Some(path) => load(path).with_context(|| format!("cannot use {}", path.display()))?.to_builder(),
            None => Config::builder(),
        };
        if let Some(name) = self.preset {
            builder = builder.delay(Delay::Adaptive).preset(match name {
                PresetName::Responsive => Preset::Responsive,
                PresetName::Balanced => Preset::Balanced,
                PresetName::Smooth => Preset::Smooth,
            });
        }
        Ok(self.delay.into_iter().fold(builder, |builder, delay| builder.delay(delay)).build()?)
    }
}

fn load(path: &Path) -> anyhow::Result<Config> {
    let text = text::read_settings(path)?;
    // These two are left out of a saved configuration until they are set.
    let every_setting = Config::builder().speed_px_per_second(1.0).hard_snap_distance(1.0).build()?;
    let defaults: Map<String, Value> = serde_json::from_value(serde_json::to_value(every_setting)?)?;
    let table = if text.trim_start().starts_with(['{', '/']) {
        let mut object: Map<String, Value> = serde_json::from_str(&text)?;
        // TOML has no null, so a setting that may be none is left out.
        let may_be_none = |key: &str| {
            defaults.iter().any(|(known, it)| it.is_null() && keys::letters(known) == keys::letters(key))
        };
        object.retain(|key, value| !(value.is_null() && may_be_none(key)));
        if let Some((key, _)) = object.iter().find(|(_, value)| value.is_null()) {
            bail!("`{key}` is not a setting that may be null");
        }
        serde_json::from_value(object.into())?
    } else {
        text::from_toml(&text)?
    };
    keys::settings_from(table, &Vec::from_iter(defaults.keys().map(String::as_str)), &CHOICES)
}
