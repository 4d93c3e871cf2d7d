//! The extra channels of one player: aim, numbers and state.

use crate::anchor::{Correction, Track};
use crate::protocol::Channels;
use crate::time::{DataTime, Millis};

/// A change that new data makes to an aim or a number is spread over this long.
const CORRECTION_MS: Millis = 200.0;

/// Kept apart from the positions, so that a player who has no channels does not pay for them.
#[derive(Clone, Debug, Default)]
pub(in crate::motion) struct ChannelTrack {
    pub track: Track<Channels>,
    pub drawn: Channels,
    pub correction: Correction<Channels>,
}

impl ChannelTrack {
    pub fn at(&self, at: DataTime) -> Channels {
        self.track.peek(at).value(at).unwrap_or_default()
    }

    pub fn push(&mut self, at: DataTime, channels: &Channels) {
        let complete = self.track.last().map_or(*channels, |last| channels.or(&last.value));
        self.track.push(at, complete);
    }

    /// Keeps what is drawn as it was, when the data at the shown moment was `before`.
    pub fn absorb(&mut self, before: Channels, shown: DataTime) {
        self.correction.absorb(before, self.at(shown), CORRECTION_MS);
    }

    #[inline]
    pub fn draw(&mut self, at: DataTime, elapsed: Millis) {
        self.drawn = self.track.span(at).value(at).unwrap_or_default();
        if self.correction.is_active() {
            self.correction.decay(elapsed);
            self.drawn = self.correction.apply(self.drawn);
        }
    }
}
