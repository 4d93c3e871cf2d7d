//! The settings of remote players, checked once when they are built.

mod builder;
mod choices;
mod error;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use builder::ConfigBuilder;
pub use choices::{Delay, Facings, Preset, Spawn, Timestamps, V1Reading};
pub use error::ConfigError;
pub(crate) use error::check_range;

use crate::protocol::Limits;
use crate::time::Millis;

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

    /// The limits, for decoding messages within the same ones.
    pub fn limits(&self) -> &Limits {
        &self.0.limits
    }

    /// Becomes a clone of `other`, at no cost if it is one already.
    pub(crate) fn follow(&mut self, other: &Self) {
        if !Arc::ptr_eq(&self.0, &other.0) {
            *self = other.clone();
        }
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
    pub speed_px_per_second: f64,
    pub hard_snap_distance: f64,
    pub stale_threshold_ms: Millis,
    pub max_extrapolation_ms: Millis,
    pub snapshot_retention_ms: Millis,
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

impl Default for Settings {
    fn default() -> Self {
        Self {
            preset: Preset::Balanced,
            delay: Delay::Adaptive,
            min_delay_ms: 0.0,
            max_delay_ms: 2000.0,
            speed_px_per_second: 200.0,
            hard_snap_distance: 200.0,
            stale_threshold_ms: 500.0,
            max_extrapolation_ms: 150.0,
            snapshot_retention_ms: 600.0,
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
    /// The usual speed per millisecond. Every distance that is not a setting is a multiple of it,
    /// so that a world in metres behaves like one in pixels.
    pub fn speed(&self) -> f64 {
        self.speed_px_per_second / 1000.0
    }
}
