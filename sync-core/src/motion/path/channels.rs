//! The extra channels of one player: aim, numbers and state.

use crate::anchor::{Anchor, Correction, Difference, Extrapolation, Span, Track};
use crate::protocol::{Channels, Forecast};
use crate::time::{DataTime, Millis};

/// A change that new data makes to an aim or a number is spread over this long
/// (`a_running_players_aim_is_not_jerked_by_late_data`).
const CORRECTION_MS: Millis = 200.0;

/// Kept apart from the positions, so that a player who has no channels does not pay for them.
#[derive(Clone, Debug, Default)]
pub(in crate::motion) struct ChannelTrack {
    pub track: Track<Channels>,
    /// Channels are extrapolated only by a forecast, and are otherwise held.
    pub extrapolation: Option<Extrapolation<Channels>>,
    pub drawn: Channels,
    pub correction: Correction<Channels>,
}

impl ChannelTrack {
    pub fn at(&self, at: DataTime) -> Channels {
        match (self.track.peek(at), &self.extrapolation) {
            (Span::After(last), Some(ahead)) => ahead.after(at - last.at),
            (span, _) => span.value(at).unwrap_or_default(),
        }
    }

    pub fn idle_until(&self, at: DataTime) -> DataTime {
        match self.track.peek(at) {
            Span::After(_) if self.extrapolation.is_some() => DataTime::EARLIEST,
            span => span.constant_until(),
        }
    }

    pub fn forecast(&mut self, forecast: &Forecast) {
        self.extrapolation = self.track.last().filter(|_| forecast.changes_channels()).map(|last| {
            let value = |at: Millis| last.value.plus(&forecast.channel_rates, at / 1000.0);
            let [before, last] =
                [-1.0, 0.0].map(|at| Anchor { at: DataTime::from_millis(at), value: value(at) });
            Extrapolation::linear(before, last, forecast.duration)
        });
    }

    pub fn push(&mut self, at: DataTime, channels: &Channels) {
        let complete = self.track.last().map_or(*channels, |last| channels.or(&last.value));
        self.track.push(at, complete);
    }

    /// Keeps what is drawn as it was, when the data at the shown moment was `before`.
    pub fn absorb(&mut self, before: Channels, shown: DataTime) {
        self.correction.absorb(before, self.at(shown), CORRECTION_MS);
    }

    pub fn draw(&mut self, at: DataTime, elapsed: Millis) {
        match self.track.span(at) {
            // This usual case avoids copying the channels more than once.
            Span::Between(from, to) => {
                self.drawn = from.value;
                self.drawn.blend_towards(&to.value, (at - from.at) / (to.at - from.at));
            }
            _ => self.drawn = self.at(at),
        }
        if self.correction.is_active() {
            self.correction.decay(elapsed);
            self.drawn = self.correction.apply(self.drawn);
        }
    }
}
