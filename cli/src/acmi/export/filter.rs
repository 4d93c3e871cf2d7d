//! Which objects to export.

use anyhow::Context;
use sync_core::acmi::Object;

use crate::acmi::values;

#[derive(clap::Args)]
pub(super) struct Filter {
    /// Only objects with one of these ids
    #[arg(long = "id", value_name = "HEX,...", value_delimiter = ',', value_parser = values::id)]
    ids: Vec<u64>,
    /// Only objects of one of these types, such as Air+FixedWing or Missile
    #[arg(long = "type", value_name = "TAGS,...", value_delimiter = ',')]
    types: Vec<String>,
    /// Only objects that have this property, or this value of it, in either case. Repeat it to ask for more
    #[arg(long = "property", value_name = "KEY[=VALUE]", value_parser = property)]
    properties: Vec<(String, Option<String>)>,
}

fn property(text: &str) -> anyhow::Result<(String, Option<String>)> {
    let (key, value) = text.split_once('=').map_or((text, None), |(key, value)| (key, Some(value.trim())));
    let key = Some(key.trim()).filter(|key| !key.is_empty()).context("it has no key")?;
    Ok((key.to_owned(), value.map(str::to_lowercase)))
}

impl Filter {
    pub fn matches(&self, object: &Object) -> bool {
        let is_of_type = |tags: &String| tags.split('+').all(|tag| object.has_type(tag.trim()));
        let has = |(key, value): &(String, Option<String>)| {
            let mut own = object.properties.iter().filter(|(own, _)| own.eq_ignore_ascii_case(key));
            own.any(|(_, own)| value.as_ref().is_none_or(|value| own.to_lowercase() == *value))
        };
        (self.ids.is_empty() || self.ids.contains(&object.id))
            && (self.types.is_empty() || self.types.iter().any(is_of_type))
            && self.properties.iter().all(has)
    }
}
