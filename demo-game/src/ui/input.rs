//! Reads the keyboard and the mouse wheel in the same way on every system.

use egui::{Context, Event, Key};

/// egui-macroquad divides the wheel by 90, which suits Windows, where a notch is 120. On X11 it is 1.
pub const WHEEL_LINES: f32 = if cfg!(any(windows, target_os = "macos")) { 1.0 } else { 90.0 };

/// Shortcuts are off while a text field has the keyboard or a dialog is open.
fn is_listening(context: &Context) -> bool {
    !context.wants_keyboard_input() && context.memory(|memory| memory.top_modal_layer().is_none())
}

/// True once for each press, however long the key is held.
pub fn tapped(context: &Context, wanted: Key) -> bool {
    let is_tap = |event: &Event| {
        matches!(event, Event::Key { key, pressed: true, repeat: false, modifiers, .. }
            if *key == wanted && !modifiers.command && !modifiers.alt)
    };
    is_listening(context) && context.input(|input| input.events.iter().any(is_tap))
}

/// How many times the key was pressed or repeated in this frame.
pub fn presses(context: &Context, key: Key) -> usize {
    if is_listening(context) { context.input(|input| input.num_presses(key)) } else { 0 }
}

/// A press that ended within the frame counts too.
pub fn held(context: &Context, key: Key) -> bool {
    is_listening(context) && context.input(|input| input.key_down(key) || input.key_pressed(key))
}

/// Tests for a typed character, which is on a different key in each keyboard layout.
pub fn typed(context: &Context, character: &str) -> bool {
    let is_sign = |event: &Event| matches!(event, Event::Text(text) if text == character);
    !context.wants_keyboard_input() && context.input(|input| input.events.iter().any(is_sign))
}
