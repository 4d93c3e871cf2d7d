//! What a network does to packets in one direction.

use std::fmt;
use std::str::FromStr;

/// A kind of network. Parse one from its name, or take a constant.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Link {
    name: &'static str,
    pub(crate) base_ms: f64,
    /// The mean of an exponential queueing delay, which also reorders.
    pub(crate) jitter_ms: f64,
    /// The long-run share of packets lost.
    pub(crate) loss: f64,
    /// The radio holds everything, and then lets go.
    pub(crate) stalls_per_min: f64,
    pub(crate) stall_ms: (f64, f64),
    pub(crate) on_loss: OnLoss,
    /// Extra delay during every other 20 s.
    pub(crate) detour_ms: f64,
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
    pub const MOBILE: Self =
        Self { stalls_per_min: 4.0, stall_ms: (150.0, 400.0), ..Self::new("mobile", 60.0, 25.0, 0.03) };
    /// 140 ms, 50 ms of jitter and 10% loss.
    pub const AWFUL: Self = Self::new("awful", 140.0, 50.0, 0.10);
    /// 30 ms, and 150 ms more during every other 20 s.
    pub const REROUTE: Self = Self { detour_ms: 150.0, ..Self::new("reroute", 30.0, 6.0, 0.005) };
    /// 40 ms, where each of the 1% lost is resent and holds up what follows.
    pub const TCP: Self = Self { on_loss: OnLoss::Resend, ..Self::new("tcp", 40.0, 12.0, 0.01) };

    /// Every named link.
    pub const PRESETS: &[Self] =
        &[Self::FIBRE, Self::WIFI, Self::MOBILE, Self::AWFUL, Self::REROUTE, Self::TCP];

    const fn new(name: &'static str, base_ms: f64, jitter_ms: f64, loss: f64) -> Self {
        Self {
            name,
            base_ms,
            jitter_ms,
            loss,
            stalls_per_min: 0.0,
            stall_ms: (0.0, 0.0),
            on_loss: OnLoss::Drop,
            detour_ms: 0.0,
        }
    }

    /// The name that it is parsed from.
    pub fn name(&self) -> &str {
        self.name
    }
}

/// Says what it does, for people.
impl fmt::Display for Link {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(
            formatter,
            "{} ms each way, {} ms jitter, {}% loss",
            self.base_ms,
            self.jitter_ms,
            self.loss * 100.0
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
