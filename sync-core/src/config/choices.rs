//! The settings that are a choice among a few.

use serde::{Deserialize, Serialize};

use crate::time::DelayPolicy;

/// The trade between lag and smoothness that the adaptive delay makes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Preset {
    /// The least lag: more late data is bridged by extrapolating.
    Responsive,
    /// The default.
    Balanced,
    /// Waits out most lost packets too.
    Smooth,
}

impl Preset {
    #[inline]
    pub(crate) fn delay_policy(self) -> DelayPolicy {
        match self {
            Self::Responsive => DelayPolicy { coverage: 0.6, headroom: 3.0 },
            Self::Balanced => DelayPolicy { coverage: 0.92, headroom: 10.0 },
            Self::Smooth => DelayPolicy { coverage: 0.97, headroom: 60.0 },
        }
    }
}

/// How far what is drawn stays behind the newest data that could have arrived.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Delay {
    /// As much as each player's send rate and link need.
    Adaptive,
    /// This many milliseconds.
    Fixed(f64),
}

impl Delay {
    /// The usual fixed delay, 150 ms, which suits 10 Hz on a good link.
    pub const FIXED: Self = Self::Fixed(150.0);
}

/// How to treat a V2 message's `t`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Timestamps {
    /// Use it unless it is inconsistent with `seq`, the durations and the positions.
    Auto,
    /// Always use it.
    Trust,
    /// Never use it.
    Ignore,
}

/// What it means when a stream falls silent while its player is moving.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Silence {
    /// For messages, it is learned from how the sender's players stop. For `set` and `snapshot` it is `Stop`.
    Auto,
    /// The link has stalled, because the sender reports its stops. The player is extrapolated.
    Stall,
    /// The player has stopped, because the sender sends only on change. Nothing is extrapolated.
    Stop,
}

impl Silence {
    /// This setting, or `default` if it leaves the question open.
    pub(crate) fn or(self, default: Self) -> Self {
        if self == Self::Auto { default } else { self }
    }
}

/// What the points of a V1 message are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum V1Reading {
    /// One point, or several that come as a steady stream, are positions. Others are waypoints.
    Auto,
    /// Waypoints to walk through.
    Orders,
    /// Places where the player has been.
    Positions,
}

/// How many ways a sprite can face.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Facings {
    /// Left and right.
    Two,
    /// Also up and down.
    Four,
    /// Also the diagonals.
    Eight,
}

/// What makes a player appear.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Spawn {
    /// Any message about them.
    OnFirstMessage,
    /// The first message after [`join`](crate::RemotePlayers::join). A snapshot needs no join.
    OnJoin,
}
