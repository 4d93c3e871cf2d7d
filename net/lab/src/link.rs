//! What a network does to packets in one direction.

use std::fmt;
use std::str::FromStr;

/// A minute is longer than any connection survives.
const MAX_DELAY_MS: f64 = 60_000.0;
/// Bursts of loss need some packets between them.
const MAX_LOSS: f64 = 0.5;
const MAX_STALLS_PER_MIN: f64 = 600.0;

/// A kind of network. Parse one from its name, or take a constant, and change it if need be.
///
/// ```
/// let satellite = sync_lab::Link::WIFI.with_latency_ms(300.0).with_loss(0.02);
/// assert_eq!(satellite.name(), "custom");
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Link {
    name: &'static str,
    pub(crate) base_ms: f64,
    /// The mean of an exponential queueing delay, which also reorders.
    pub(crate) jitter_ms: f64,
    /// The long-run share of packets lost.
    pub(crate) loss: f64,
    /// During a stall the link holds every packet, and then delivers them all at once.
    pub(crate) stalls_per_min: f64,
    pub(crate) stall_ms: (f64, f64),
    pub(crate) on_loss: OnLoss,
    /// Extra delay during every other 20 s.
    pub(crate) detour_ms: f64,
    /// Everything is lost for this long at the end of every 15 s.
    pub(crate) dropout_ms: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum OnLoss {
    Drop,
    /// As in TCP: it comes late, and holds up all that follows.
    Resend,
}

impl Link {
    /// 10 ms, and next to no jitter.
    pub const FIBRE: Self = Self::new("fibre", 10.0, 1.0, 0.0);
    /// 25 ms, 10 ms of jitter, 1% loss, and four short stalls a minute.
    pub const WIFI: Self =
        Self { stalls_per_min: 4.0, stall_ms: (80.0, 220.0), ..Self::new("wifi", 25.0, 10.0, 0.01) };
    /// 60 ms, 25 ms of jitter, 3% loss, and four stalls a minute of up to 400 ms.
    pub const MOBILE: Self = Self { stalls_per_min: 4.0, ..Self::new("mobile", 60.0, 25.0, 0.03) };
    /// 140 ms, 50 ms of jitter and 10% loss.
    pub const AWFUL: Self = Self::new("awful", 140.0, 50.0, 0.10);
    /// 30 ms, and 150 ms more during every other 20 s.
    pub const REROUTE: Self = Self { detour_ms: 150.0, ..Self::new("reroute", 30.0, 6.0, 0.005) };
    /// 40 ms, where each of the 1% lost is resent and holds up what follows.
    pub const TCP: Self = Self { on_loss: OnLoss::Resend, ..Self::new("tcp", 40.0, 12.0, 0.01) };
    /// 30 ms and 6 ms of jitter, and everything is lost for 500 ms every 15 s, as at a satellite handover.
    pub const DROPOUTS: Self = Self { dropout_ms: 500.0, ..Self::new("dropouts", 30.0, 6.0, 0.0) };
    /// No delay and no loss, to see the lag that is not the network's.
    pub const PERFECT: Self = Self::new("perfect", 0.0, 0.0, 0.0);

    /// Every named link.
    pub const PRESETS: &[Self] = &[
        Self::FIBRE,
        Self::WIFI,
        Self::MOBILE,
        Self::AWFUL,
        Self::REROUTE,
        Self::TCP,
        Self::DROPOUTS,
        Self::PERFECT,
    ];

    const fn new(name: &'static str, base_ms: f64, jitter_ms: f64, loss: f64) -> Self {
        Self {
            name,
            base_ms,
            jitter_ms,
            loss,
            stalls_per_min: 0.0,
            stall_ms: (150.0, 400.0),
            on_loss: OnLoss::Drop,
            detour_ms: 0.0,
            dropout_ms: 0.0,
        }
    }

    /// The name that it is parsed from, or `custom` once it has been changed.
    pub fn name(&self) -> &str {
        self.name
    }

    /// The least time that a packet takes, one way.
    pub fn latency_ms(&self) -> f64 {
        self.base_ms
    }

    /// The mean of the exponential delay that comes on top.
    pub fn jitter_ms(&self) -> f64 {
        self.jitter_ms
    }

    /// The share of packets lost.
    pub fn loss(&self) -> f64 {
        self.loss
    }

    /// How often it holds everything for a moment.
    pub fn stalls_per_min(&self) -> f64 {
        self.stalls_per_min
    }

    /// With this latency, kept within 0 and a minute.
    #[must_use]
    pub fn with_latency_ms(self, millis: f64) -> Self {
        Self { name: "custom", base_ms: clamp(millis, MAX_DELAY_MS), ..self }
    }

    /// With this jitter, kept within 0 and a minute.
    #[must_use]
    pub fn with_jitter_ms(self, millis: f64) -> Self {
        Self { name: "custom", jitter_ms: clamp(millis, MAX_DELAY_MS), ..self }
    }

    /// With this share of packets lost, kept within 0 and 0.5.
    #[must_use]
    pub fn with_loss(self, share: f64) -> Self {
        Self { name: "custom", loss: clamp(share, MAX_LOSS), ..self }
    }

    /// With this many stalls a minute, kept within 0 and 600. On a link that had none, each takes
    /// 150 to 400 ms.
    #[must_use]
    pub fn with_stalls_per_min(self, stalls: f64) -> Self {
        Self { name: "custom", stalls_per_min: clamp(stalls, MAX_STALLS_PER_MIN), ..self }
    }
}

/// NaN becomes 0.
fn clamp(value: f64, max: f64) -> f64 {
    if value > 0.0 { value.min(max) } else { 0.0 }
}

/// A description for people to read.
impl fmt::Display for Link {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(
            formatter,
            "{} ms each way, {} ms jitter, {}% loss",
            self.base_ms,
            self.jitter_ms,
            (self.loss * 1e4).round() / 100.0
        )?;
        if self.on_loss == OnLoss::Resend {
            write!(formatter, ", resent in order")?;
        }
        if self.stalls_per_min > 0.0 {
            write!(formatter, ", stalls of up to {} ms", self.stall_ms.1)?;
        }
        if self.detour_ms > 0.0 {
            write!(formatter, ", {} ms more every other 20 s", self.detour_ms)?;
        }
        if self.dropout_ms > 0.0 {
            write!(formatter, ", everything lost for {} ms every 15 s", self.dropout_ms)?;
        }
        Ok(())
    }
}

/// Text is not the name of a [`Link`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the links are {}", Vec::from_iter(Link::PRESETS.iter().map(Link::name)).join(", "))]
#[non_exhaustive]
pub struct UnknownLink;

impl FromStr for Link {
    type Err = UnknownLink;

    fn from_str(name: &str) -> Result<Self, UnknownLink> {
        Self::PRESETS
            .iter()
            .find(|link| link.name.eq_ignore_ascii_case(name.trim()))
            .copied()
            .ok_or(UnknownLink)
    }
}
