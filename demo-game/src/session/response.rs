//! Measures how long the user's own player takes to answer a key.

use sync_core::{LocalTime, Vec2};

/// A key that has moved nobody after this long was pressed against a wall.
const MAX_WAIT_MS: f64 = 3000.0;

#[derive(Clone, Copy, Default)]
enum Phase {
    #[default]
    Moving,
    Standing,
    Pressed(LocalTime),
}

#[derive(Default)]
pub struct ResponseTimer {
    /// From the last key press at rest to the first frame that showed it.
    pub last_ms: Option<f64>,
    phase: Phase,
    drawn: Vec2,
}

impl ResponseTimer {
    pub fn record(&mut self, stick: Vec2, drawn: Vec2, now: LocalTime) {
        let has_moved = std::mem::replace(&mut self.drawn, drawn).distance(drawn) > 0.05;
        if matches!(self.phase, Phase::Standing) && stick != Vec2::ZERO {
            self.phase = Phase::Pressed(now);
        }
        match self.phase {
            Phase::Pressed(at) if has_moved => (self.last_ms, self.phase) = (Some(now - at), Phase::Moving),
            Phase::Pressed(at) if now - at < MAX_WAIT_MS => {}
            _ if has_moved || stick != Vec2::ZERO => self.phase = Phase::Moving,
            _ => self.phase = Phase::Standing,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_times_a_press_at_rest_even_if_the_key_is_up_before_the_player_moves() {
        let mut timer = ResponseTimer::default();
        for frame in 0..60 {
            let stick = Vec2::new(f64::from((10..15).contains(&frame) || frame == 32), 0.0);
            let drawn = Vec2::new(f64::from(frame.clamp(29, 34)), 0.0);
            timer.record(stick, drawn, LocalTime::from_millis(f64::from(frame) * 10.0));
        }
        assert_eq!(timer.last_ms, Some(200.0));
    }
}
