//! Formats text, and lists the text that is on the screen.

use std::io::{self, Write};

use egui::{Context, LayerId, Pos2, Shape};

/// Calls `visit` with each string that has been drawn so far in this frame, and its centre.
pub fn each_drawn(context: &Context, mut visit: impl FnMut(&str, Pos2)) {
    let mut layers = context.memory(|memory| Vec::from_iter(memory.layer_ids()));
    layers.retain(|&layer| layer != LayerId::background());
    layers.insert(0, LayerId::background());
    context.graphics(|graphics| {
        for drawn in
            layers.iter().filter_map(|&layer| graphics.get(layer)).flat_map(|list| list.all_entries())
        {
            if let Shape::Text(text) = &drawn.shape {
                let middle = text.pos + text.galley.rect.center().to_vec2();
                if drawn.clip_rect.contains(middle) {
                    visit(text.galley.text(), middle);
                }
            }
        }
    });
}

/// Prints one line for the frame: each string as `x y text`, in pixels, with tabs between them.
pub fn print(context: &Context) {
    let (mut line, scale) = (String::new(), context.pixels_per_point());
    each_drawn(context, |text, at| {
        line += &format!("{:.0} {:.0} {}\t", at.x * scale, at.y * scale, one_line(text, 400))
    });
    // The reader may have closed the pipe.
    _ = writeln!(io::stdout(), "{line}");
}

/// Shortens untrusted text to one line of at most `max_chars` characters.
pub fn one_line(text: &str, max_chars: usize) -> String {
    let mut characters =
        text.trim().chars().map(|character| if character.is_control() { ' ' } else { character });
    let mut line = String::from_iter(characters.by_ref().take(max_chars));
    if characters.next().is_some() {
        line.push('…');
    }
    line
}

/// Capitalizes an SDK message, which begins in lower case.
pub fn sentence(message: &str) -> String {
    let mut line = one_line(message, 500);
    line.get_mut(..1).into_iter().for_each(str::make_ascii_uppercase);
    line
}

/// Formats a number with commas between thousands.
pub fn grouped(number: f64) -> String {
    let digits = format!("{:.0}", number.abs());
    let groups = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy);
    format!("{}{}", if number.round() < 0.0 { "−" } else { "" }, Vec::from_iter(groups).join(","))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_cut_between_characters_and_numbers_are_grouped() {
        assert_eq!([one_line(" 歼-20\n威龙 ", 6), one_line("Су-27", 5)], ["歼-20 威…", "Су-27"]);
        assert_eq!([-0.2, 999.6, -1234567.0].map(grouped), ["0", "1,000", "−1,234,567"]);
    }
}
