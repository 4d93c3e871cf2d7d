//! Keys and clicks.

use macroquad::input::{KeyCode, MouseButton, is_key_down, is_mouse_button_pressed, mouse_position};
use sync_core::Vec2;

use crate::view::View;

pub struct Input {
    pub stick: Vec2,
    pub walk_to: Option<Vec2>,
    pub teleport_to: Option<Vec2>,
}

impl Input {
    pub fn read(view: &View) -> Self {
        let held = |keys: [KeyCode; 2]| f64::from(u8::from(keys.into_iter().any(is_key_down)));
        let clicked =
            |button| view.to_arena(mouse_position().into()).filter(|_| is_mouse_button_pressed(button));
        Self {
            stick: Vec2::new(
                held([KeyCode::Right, KeyCode::D]) - held([KeyCode::Left, KeyCode::A]),
                held([KeyCode::Down, KeyCode::S]) - held([KeyCode::Up, KeyCode::W]),
            ),
            walk_to: clicked(MouseButton::Left),
            teleport_to: clicked(MouseButton::Right),
        }
    }
}
