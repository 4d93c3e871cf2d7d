//! Normalizes the spelling of the keys in a settings file.

use anyhow::{anyhow, bail};
use serde::de::DeserializeOwned;
use sync_core::Limits;
use toml::{Table, Value};

pub(crate) const LIMITS: &str = "limits";

/// `choices` lists the keys whose values are enum names. Those values may be in any letter case too.
pub(crate) fn settings_from<T: DeserializeOwned>(
    table: Table,
    keys: &[&str],
    choices: &[&str],
) -> anyhow::Result<T> {
    let mut table = with_known_keys(table, keys)?;
    if let Some(Value::Table(limits)) = table.get_mut(LIMITS) {
        let defaults = Table::try_from(Limits::default())?;
        *limits =
            with_known_keys(std::mem::take(limits), &Vec::from_iter(defaults.keys().map(String::as_str)))?;
    }
    for (_, value) in table.iter_mut().filter(|(key, _)| choices.contains(&key.as_str())) {
        match value {
            Value::String(word) => word.make_ascii_lowercase(),
            Value::Table(one) => {
                *one = one.iter().map(|(word, it)| (word.to_ascii_lowercase(), it.clone())).collect()
            }
            _ => {}
        }
    }
    table.try_into().map_err(|error| anyhow!("{}", error.to_string().trim().replace('\n', " ")))
}

/// Renames each key to its known spelling, ignoring letter case, dashes and underscores.
fn with_known_keys(table: Table, known: &[&str]) -> anyhow::Result<Table> {
    let mut normalized = Table::new();
    for (written, value) in table {
        let similarity = |known: &str| strsim::jaro_winkler(&letters(&written), &letters(known));
        let nearest = *known.iter().max_by(|a, b| similarity(a).total_cmp(&similarity(b))).unwrap_or(&"");
        if letters(nearest) != letters(&written) {
            bail!("unknown key `{written}`; the nearest known one is `{nearest}`");
        }
        if normalized.insert(nearest.to_owned(), value).is_some() {
            bail!("`{nearest}` is given twice");
        }
    }
    Ok(normalized)
}

/// Reduces a key to what all of its spellings have in common.
pub(crate) fn letters(key: &str) -> String {
    key[..key.floor_char_boundary(64)].to_ascii_lowercase().replace(['-', '_'], "")
}
