//! Learning whether a sender's silence is a stall or a stop.

use super::arrival::Arrival;
use crate::config::Silence;

/// It is above 0 for a sender that reports its stops, and below 0 for one that just falls silent.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct SilencePolicy(i8);

impl SilencePolicy {
    /// Two of these outweigh one stop whose reports were all lost.
    pub fn note_reported_stop(&mut self) {
        self.0 = (self.0.max(-2) + 1).min(2);
    }

    /// Learns what a silence turned out to be.
    pub fn note_finding(&mut self, finding: Silence) {
        self.0 = match (finding, self.0) {
            (Silence::Stop, 1..) => self.0 - 1,
            // If the next eight are all stalls, the player hardly ever stops (`change/quake/tcp`).
            (Silence::Stop, _) => -8,
            (Silence::Stall, ..0) => self.0 + 1,
            _ => self.0,
        };
    }

    pub fn learned(self) -> Silence {
        match self.0 {
            0 => Silence::Auto,
            1.. => Silence::Stall,
            _ => Silence::Stop,
        }
    }

    /// What silence after this message means. `of_others` is what the other senders have shown.
    pub fn after(self, arrival: &Arrival, of_others: Silence) -> Silence {
        match (arrival.settings.silence.or(arrival.context.default_silence), self.learned()) {
            // A sender that tells streams from planned paths also reports its stops.
            (Silence::Auto, _) if arrival.movement.planned.is_some() => Silence::Stall,
            (Silence::Auto, Silence::Auto) if arrival.is_single_point() && of_others == Silence::Stop => {
                Silence::Stop
            }
            (Silence::Auto, learned) => learned,
            (configured, _) => configured,
        }
    }
}
