//! Finds a system font for characters that the built-in font lacks.

use std::collections::BTreeSet;
use std::thread::{self, JoinHandle};

use ab_glyph::{Font, FontRef};
use egui::epaint::text::{FontInsert, FontPriority, InsertFontFamily};
use egui::{Context, FontData, FontFamily};

use super::{text, theme};

/// No font is read until such a character is drawn, and the search runs on another thread.
#[derive(Default)]
pub struct Fallbacks {
    seen: BTreeSet<char>,
    missing: Vec<char>,
    search: Option<JoinHandle<Vec<(String, FontData)>>>,
}

impl Fallbacks {
    /// Call it after a frame has been drawn. Returns whether a font is still being loaded.
    pub fn update(&mut self, context: &Context) -> bool {
        let mut new = Vec::new();
        text::each_drawn(context, |text, _| {
            new.extend(
                text.chars().filter(|&character| !character.is_ascii() && self.seen.insert(character)),
            );
        });
        self.missing.extend(
            new.into_iter()
                .filter(|&character| !context.fonts(|fonts| fonts.has_glyph(&theme::BODY, character))),
        );

        if let Some(search) = self.search.take_if(|search| search.is_finished()) {
            for (name, data) in search.join().unwrap_or_default() {
                let families = [FontFamily::Proportional, FontFamily::Monospace]
                    .map(|family| InsertFontFamily { family, priority: FontPriority::Lowest });
                context.add_font(FontInsert::new(&name, data, families.into()));
            }
            return true;
        }
        if self.search.is_none() && !self.missing.is_empty() {
            let missing = std::mem::take(&mut self.missing);
            self.search = thread::Builder::new().name("fonts".into()).spawn(|| fonts_for(missing)).ok();
        }
        self.search.is_some()
    }
}

fn fonts_for(mut missing: Vec<char>) -> Vec<(String, FontData)> {
    let mut system = fontdb::Database::new();
    system.load_system_fonts();
    let mut faces = Vec::from_iter(system.faces());
    faces.sort_by_key(|face| {
        let is_serif = ["Serif", "Song", "Ming"].iter().any(|kind| face.post_script_name.contains(kind));
        (
            face.style != fontdb::Style::Normal,
            face.weight.0.abs_diff(400),
            is_serif,
            face.monospaced,
            face.post_script_name.len(),
        )
    });
    let mut found = Vec::new();
    for face in faces {
        if missing.is_empty() {
            break;
        }
        system.with_face_data(face.id, |bytes, index| {
            // egui panics on a font that this cannot read, and cannot draw one made of bitmaps.
            let Ok(font) = FontRef::try_from_slice_and_index(bytes, index) else { return };
            let has = |character: &mut char| {
                font.glyph_id(*character).0 != 0 && font.outline(font.glyph_id(*character)).is_some()
            };
            if missing.extract_if(.., has).count() > 0 {
                found.push((
                    face.post_script_name.clone(),
                    FontData { index, ..FontData::from_owned(bytes.to_vec()) },
                ));
            }
        });
    }
    found
}
