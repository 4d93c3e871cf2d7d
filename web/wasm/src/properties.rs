//! A relay's properties cross as one list, in which each key is followed by its value. `null` removes a key.

use sync_core::wire::{PropertyChanges, PropertyValue};
use wasm_bindgen::JsValue;

pub fn to_pairs<'a>(entries: impl Iterator<Item = (&'a str, Option<&'a PropertyValue>)>) -> Vec<JsValue> {
    let to_js = |value: Option<&PropertyValue>| match value {
        Some(PropertyValue::Text(text)) => JsValue::from_str(text),
        Some(&PropertyValue::Number(number)) => JsValue::from_f64(number),
        Some(&PropertyValue::Bool(value)) => JsValue::from_bool(value),
        _ => JsValue::NULL,
    };
    entries.flat_map(|(key, value)| [JsValue::from_str(key), to_js(value)]).collect()
}

/// `../src/relay/properties.ts` has checked the types.
pub fn from_pairs(pairs: &[JsValue]) -> PropertyChanges {
    pairs.as_chunks().0.iter().fold(PropertyChanges::default(), |changes, [key, value]| {
        let key = key.as_string().unwrap_or_default();
        let text = value.as_string().map(PropertyValue::Text);
        match text.or(value.as_f64().map(Into::into)).or(value.as_bool().map(Into::into)) {
            Some(value) => changes.set(key, value),
            None => changes.remove(key),
        }
    })
}
