//! Reading the settings back.

use std::ops::Range;

use super::{
    Config, DEFAULT_SNAP_DISTANCE, DEFAULT_SPEED, Delay, Facings, Preset, Silence, Spawn, Timestamps,
    V1Reading,
};
use crate::protocol::Limits;

macro_rules! getters {
    ($($(#[$doc:meta])* $name:ident: $kind:ty $(=> $read:expr)?;)*) => {$(
        #[doc = concat!("See [`ConfigBuilder::", stringify!($name), "`](crate::ConfigBuilder::", stringify!($name), ").")]
        $(#[$doc])*
        pub fn $name(&self) -> $kind {
            let $name = &self.0.$name;
            $(let $name = &$read;)?
            $name.clone()
        }
    )*};
}

impl Config {
    getters! {
        preset: Preset;
        delay: Delay;
        min_delay_ms: f64;
        max_delay_ms: f64;
        /// If it was not set, this is the default for a player who has shown no higher speed.
        speed_px_per_second: f64 => speed_px_per_second.unwrap_or(DEFAULT_SPEED);
        /// If it was not set, this is the default for a player who has shown no higher speed.
        hard_snap_distance: f64 => hard_snap_distance.unwrap_or(DEFAULT_SNAP_DISTANCE);
        teleport_distance: Option<f64>;
        stale_threshold_ms: f64;
        max_extrapolation_ms: f64;
        silence: Silence;
        snapshot_retention_ms: f64;
        timestamps: Timestamps;
        v1_reading: V1Reading;
        wrap_x: Option<Range<f64>> => wrap_x.map(|[start, end]| start..end);
        wrap_y: Option<Range<f64>> => wrap_y.map(|[start, end]| start..end);
        shared_timeline: Option<&str> => shared_timeline.as_deref();
        facings: Facings;
        direction_bias: [f64; 2];
        turn_switch_threshold: f64;
        animation_mix_duration: f64;
        stop_animation_grace_ms: f64;
        spawn: Spawn;
        expire_after_ms: Option<f64>;
        rejoin_guard_ms: f64;
        local_id: Option<&str> => local_id.as_deref();
        game: Option<&str> => game.as_deref();
    }

    /// The limits, for decoding messages within the same ones.
    pub fn limits(&self) -> &Limits {
        &self.0.limits
    }
}
