//! The settings of remote players, checked once when they are built.

mod builder;
mod choices;
mod error;
mod getters;
mod wrap;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use builder::ConfigBuilder;
pub use choices::{Delay, Facings, Preset, Silence, Spawn, Timestamps, V1Reading};
pub use error::ConfigError;
pub(crate) use error::check_range;

use crate::protocol::Limits;
use crate::time::Millis;

const DEFAULT_SPEED: f64 = 200.0;
const DEFAULT_SNAP_DISTANCE: f64 = 200.0;

/// Checked settings for [`RemotePlayers`](crate::RemotePlayers). Cheap to clone.
///
/// With serde it is a map whose keys are the names of [`ConfigBuilder`]'s methods.
///
/// ```
/// use sync_core::{Config, Preset};
///
/// // A world in metres, where players run at 6 m/s.
/// let config = Config::builder().speed_px_per_second(6.0).hard_snap_distance(6.0).preset(Preset::Smooth).build()?;
/// # Ok::<(), sync_core::ConfigError>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(try_from = "ConfigBuilder")]
pub struct Config(Arc<Settings>);

impl Config {
    /// Starts from the defaults.
    pub fn builder() -> ConfigBuilder {
        ConfigBuilder::default()
    }

    /// Starts from these settings.
    pub fn to_builder(&self) -> ConfigBuilder {
        ConfigBuilder(self.settings().clone())
    }

    #[inline]
    pub(crate) fn settings(&self) -> &Settings {
        &self.0
    }
}

impl TryFrom<ConfigBuilder> for Config {
    type Error = ConfigError;

    fn try_from(builder: ConfigBuilder) -> Result<Self, ConfigError> {
        builder.build()
    }
}

impl Serialize for Config {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.settings().serialize(serializer)
    }
}

/// Each field is documented on the builder's method of the same name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Settings {
    pub preset: Preset,
    pub delay: Delay,
    pub min_delay_ms: Millis,
    pub max_delay_ms: Millis,
    #[serde(deserialize_with = "number", skip_serializing_if = "Option::is_none")]
    pub speed_px_per_second: Option<f64>,
    #[serde(deserialize_with = "number", skip_serializing_if = "Option::is_none")]
    pub hard_snap_distance: Option<f64>,
    pub teleport_distance: Option<f64>,
    pub stale_threshold_ms: Millis,
    pub max_extrapolation_ms: Millis,
    pub snapshot_retention_ms: Millis,
    pub silence: Silence,
    pub timestamps: Timestamps,
    pub v1_reading: V1Reading,
    pub wrap_x: Option<[f64; 2]>,
    pub wrap_y: Option<[f64; 2]>,
    pub shared_timeline: Option<String>,
    pub facings: Facings,
    pub direction_bias: [f64; 2],
    pub turn_switch_threshold: f64,
    pub animation_mix_duration: f64,
    pub stop_animation_grace_ms: Millis,
    pub spawn: Spawn,
    pub expire_after_ms: Option<Millis>,
    pub rejoin_guard_ms: Millis,
    pub local_id: Option<String>,
    pub game: Option<String>,
    pub limits: Limits,
}

/// These settings may be left out, but may not be null.
fn number<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Option<f64>, D::Error> {
    f64::deserialize(deserializer).map(Some)
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            preset: Preset::Balanced,
            delay: Delay::Adaptive,
            min_delay_ms: 0.0,
            max_delay_ms: 2000.0,
            speed_px_per_second: None,
            hard_snap_distance: None,
            teleport_distance: None,
            stale_threshold_ms: 500.0,
            max_extrapolation_ms: 150.0,
            snapshot_retention_ms: 600.0,
            silence: Silence::Auto,
            timestamps: Timestamps::Auto,
            v1_reading: V1Reading::Auto,
            wrap_x: None,
            wrap_y: None,
            shared_timeline: None,
            facings: Facings::Four,
            direction_bias: [0.0; 2],
            turn_switch_threshold: 0.1,
            animation_mix_duration: 0.1,
            stop_animation_grace_ms: 100.0,
            spawn: Spawn::OnFirstMessage,
            expire_after_ms: None,
            rejoin_guard_ms: 10_000.0,
            local_id: None,
            game: None,
            limits: Limits::default(),
        }
    }
}

impl Settings {
    /// The configured speed per millisecond. Every distance that is not a setting is a multiple of
    /// it, so that a world in metres behaves like one in pixels.
    #[inline]
    pub fn speed(&self) -> f64 {
        self.speed_px_per_second.unwrap_or(DEFAULT_SPEED) * 1e-3
    }

    /// The speed to judge a player by, who has shown `top_speed`. Both are per millisecond.
    pub fn speed_for(&self, top_speed: f64) -> f64 {
        if self.speed_px_per_second.is_some() { self.speed() } else { self.speed().max(top_speed) }
    }

    /// Both must hold: fresh data far away is a dash, and stale data nearby can be blended unnoticed.
    #[inline]
    pub fn should_snap(&self, overdue: Millis, top_speed: f64, drift: impl FnOnce() -> f64) -> bool {
        let one_second_of_travel = || (top_speed * 1000.0).max(DEFAULT_SNAP_DISTANCE);
        overdue > self.stale_threshold_ms
            && drift() > self.hard_snap_distance.unwrap_or_else(one_second_of_travel)
    }
}
