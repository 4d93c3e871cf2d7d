//! The extra channels of one player: aim, numbers and state.

use crate::anchor::{Blend, Track};
use crate::protocol::Channels;
use crate::time::{DataTime, Millis};

/// A change that new data makes to an aim or a number is spread over this long.
const FADE: Millis = 100.0;

/// Apart from the positions, so that a player who has none does not pay for them.
#[derive(Clone, Debug, Default)]
pub(super) struct Extras {
    pub track: Track<Channels>,
    pub drawn: Channels,
    fading_from: Channels,
    fade_left: Millis,
}

impl Extras {
    pub fn at(&self, at: DataTime) -> Channels {
        self.track.peek(at).value(at).unwrap_or_default()
    }

    pub fn push(&mut self, at: DataTime, channels: &Channels) {
        let complete = self.track.last().map_or(*channels, |last| channels.or(&last.value));
        self.track.push(at, complete);
    }

    pub fn start_fade(&mut self) {
        (self.fading_from, self.fade_left) = (self.drawn, FADE);
    }

    pub fn cut(&mut self) {
        self.fade_left = 0.0;
    }

    pub fn draw(&mut self, at: DataTime, elapsed: Millis) {
        let data = self.track.span(at).value(at).unwrap_or_default();
        self.fade_left = (self.fade_left - elapsed).max(0.0);
        self.drawn =
            if self.fade_left > 0.0 { data.blend(&self.fading_from, self.fade_left / FADE) } else { data };
    }
}
