//! How far behind the newest data to stay.

use crate::config::{Delay, Preset, Settings};
use crate::time::{Lateness, Millis};

/// Slowing down stretches extrapolation over this much more time than it covers.
const STRETCH: f64 = 4.0 / 3.0;

/// How a player's data comes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Pace {
    /// Orders without `t`: each starts when it comes.
    Free,
    /// Orders with `t`, which cannot run dry.
    Planned,
    Streamed {
        interval: Millis,
    },
}

/// What a preset stands for.
pub(super) struct Caution {
    /// The share of messages to wait for.
    pub coverage: f64,
    /// On top of that, for a frame's worth of unevenness at either end.
    headroom: Millis,
    /// The least margin on a link that has lately stalled for longer than extrapolation bridges.
    reserve: Millis,
}

impl Preset {
    pub(super) fn caution(self) -> Caution {
        match self {
            Self::Responsive => Caution { coverage: 0.6, headroom: 3.0, reserve: 0.0 },
            Self::Balanced => Caution { coverage: 0.92, headroom: 10.0, reserve: 65.0 },
            Self::Smooth => Caution { coverage: 0.97, headroom: 60.0, reserve: 120.0 },
        }
    }
}

impl Pace {
    /// `None` if there is no timeline to keep to.
    pub fn delay(self, lateness: &Lateness, settings: &Settings) -> Option<Millis> {
        let adaptive = match self {
            Self::Free => return None,
            Self::Planned => lateness.typical(),
            Self::Streamed { interval } => {
                let Caution { headroom, reserve, .. } = settings.preset.caution();
                let unbridged = lateness.worst() - STRETCH * settings.max_extrapolation_ms;
                interval + lateness.margin().max(unbridged.min(reserve)) + headroom
            }
        };
        Some(match settings.delay {
            Delay::Adaptive => adaptive.max(settings.min_delay_ms).min(settings.max_delay_ms),
            Delay::Fixed(millis) => millis,
        })
    }
}
