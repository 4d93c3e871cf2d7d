//! Entities' states as `../src/entities.ts` writes them: one text, one list of numbers, and the data.

use sync_core::{EntityState, MessageError};
use wasm_bindgen::prelude::*;

use crate::pose::{read_pose, take};

#[wasm_bindgen(raw_module = "../data.js")]
extern "C" {
    #[wasm_bindgen(js_name = isSameData)]
    fn is_same_data(a: &JsValue, b: &JsValue) -> bool;
}

#[wasm_bindgen]
extern "C" {
    pub type DataList;

    #[wasm_bindgen(method, structural, indexing_getter)]
    fn get(this: &DataList, index: usize) -> JsValue;
}

/// A copy of the game's own value.
pub struct Data(pub JsValue);

impl PartialEq for Data {
    fn eq(&self, other: &Self) -> bool {
        is_same_data(&self.0, &other.0)
    }
}

pub struct Entities<'a> {
    text: &'a str,
    is_ascii: bool,
    numbers: &'a [f64],
    data: &'a DataList,
}

impl<'a> Entities<'a> {
    pub fn new(text: &'a str, numbers: &'a [f64], data: &'a DataList) -> Self {
        Self { text, is_ascii: text.is_ascii(), numbers, data }
    }

    /// Takes a string of this many UTF-16 units, and the separator after it.
    fn take_text(&mut self, units: usize) -> &'a str {
        let mut passed = 0;
        let is_past = |letter: char| {
            passed += letter.len_utf16();
            passed > units
        };
        let end = if self.is_ascii { units } else { self.text.find(is_past).unwrap_or_default() };
        let (taken, rest) = self.text.split_at_checked(end).unwrap_or_default();
        self.text = rest.get(1..).unwrap_or_default();
        taken
    }

    /// Each starts with the lengths of its id and its animation, the index of its data, and whether it
    /// teleports. What is absent is -1.
    pub fn read(&mut self) -> Result<(&'a str, EntityState<'a, Data>), MessageError> {
        let [id, animation, data, teleport] = take(&mut self.numbers)?;
        let id = self.take_text(id as usize);
        let mut state = EntityState::new(read_pose(&mut self.numbers)?).with_teleport(teleport > 0.0);
        if animation >= 0.0 {
            state = state.with_animation(self.take_text(animation as usize));
        }
        if data >= 0.0 {
            state = state.with_data(Data(self.data.get(data as usize)));
        }
        Ok((id, state))
    }
}
