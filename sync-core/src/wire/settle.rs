//! Making sure that the resting place arrives.

use super::movement::Packed;
use super::transport::Channel;
use crate::protocol::Movement;
use crate::time::{LocalTime, Millis};

/// Longer than the usual interval with its jitter, and shorter than a watcher takes to give up.
const LEAST_WAIT: Millis = 300.0;
/// For a sender so slow that its next message is further off than that.
const WAIT_IN_DURATIONS: f64 = 1.5;
const MOST_WAIT: Millis = 2000.0;

/// Holds the newest movement that went as a datagram. If no newer one follows, it was the last word,
/// and is sent again reliably. This needs no help from the sender, and costs one who moves nothing.
#[derive(Clone, Debug, Default)]
pub(super) struct Settler(Option<(LocalTime, Packed)>);

impl Settler {
    pub fn sent(&mut self, movement: &Movement, packed: &Packed, now: LocalTime) {
        let due = now + (WAIT_IN_DURATIONS * movement.duration).clamp(LEAST_WAIT, MOST_WAIT);
        self.0 = (packed.channel == Channel::Datagram).then(|| (due, packed.clone().reliably()));
    }

    pub fn due(&self) -> Option<LocalTime> {
        self.0.as_ref().map(|(due, _)| *due)
    }

    pub fn take_if_due(&mut self, now: LocalTime) -> Option<Packed> {
        self.0.take_if(|(due, _)| *due <= now).map(|(_, packed)| packed)
    }

    pub fn take(&mut self) -> Option<Packed> {
        self.0.take().map(|(_, packed)| packed)
    }
}
