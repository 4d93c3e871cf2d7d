//! The settings that are a choice among a few.

use serde::{Deserialize, Serialize};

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

/// How far the picture stays behind the newest data that could have arrived.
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

/// What to make of a V2 message's `t`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Timestamps {
    /// Use it while it keeps step with `seq` and the durations.
    Auto,
    /// Always use it.
    Trust,
    /// Never use it.
    Ignore,
}

/// What the points of a V1 message are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum V1Reading {
    /// One point, or several that come as a steady stream, are positions. Others are orders.
    Auto,
    /// Places to walk to.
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
    /// The first message after [`join`](crate::RemotePlayers::join).
    OnJoin,
}
