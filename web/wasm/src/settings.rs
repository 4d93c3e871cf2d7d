//! A `Config`, one setting at a time.

use sync_core::{
    Config, ConfigBuilder, Delay, Facings, Limits, Preset, Silence, Spawn, Timestamps, V1Reading,
};
use wasm_bindgen::prelude::*;

use crate::error::MotionSyncError;
use crate::limits::with_limit;

/// `../src/config.ts` has checked the names and the types. The ranges are checked by `build`.
#[wasm_bindgen]
#[derive(Default)]
pub struct Settings {
    builder: ConfigBuilder,
    limits: Limits,
}

#[wasm_bindgen]
impl Settings {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    /// A setting is `text`, or one number, or two.
    pub fn set(&mut self, name: &str, text: &str, number: f64, second: f64) {
        let builder = std::mem::take(&mut self.builder);
        self.builder = match (name, text) {
            ("preset", "responsive") => builder.preset(Preset::Responsive),
            ("preset", "smooth") => builder.preset(Preset::Smooth),
            ("delay", "") => builder.delay(Delay::Fixed(number)),
            ("silence", "stall") => builder.silence(Silence::Stall),
            ("silence", "stop") => builder.silence(Silence::Stop),
            ("timestamps", "trust") => builder.timestamps(Timestamps::Trust),
            ("timestamps", "ignore") => builder.timestamps(Timestamps::Ignore),
            ("v1Reading", "orders") => builder.v1_reading(V1Reading::Orders),
            ("v1Reading", "positions") => builder.v1_reading(V1Reading::Positions),
            ("facings", "two") => builder.facings(Facings::Two),
            ("facings", "eight") => builder.facings(Facings::Eight),
            ("spawn", "onJoin") => builder.spawn(Spawn::OnJoin),
            ("minDelayMs", _) => builder.min_delay_ms(number),
            ("maxDelayMs", _) => builder.max_delay_ms(number),
            ("speedPxPerSecond", _) => builder.speed_px_per_second(number),
            ("hardSnapDistance", _) => builder.hard_snap_distance(number),
            ("teleportDistance", _) => builder.teleport_distance(number),
            ("staleThresholdMs", _) => builder.stale_threshold_ms(number),
            ("maxExtrapolationMs", _) => builder.max_extrapolation_ms(number),
            ("snapshotRetentionMs", _) => builder.snapshot_retention_ms(number),
            ("turnSwitchThreshold", _) => builder.turn_switch_threshold(number),
            ("animationMixDuration", _) => builder.animation_mix_duration(number),
            ("stopAnimationGraceMs", _) => builder.stop_animation_grace_ms(number),
            ("expireAfterMs", _) => builder.expire_after_ms(number),
            ("rejoinGuardMs", _) => builder.rejoin_guard_ms(number),
            ("wrapX", _) => builder.wrap_x(number..second),
            ("wrapY", _) => builder.wrap_y(number..second),
            ("directionBias", _) => builder.direction_bias([number, second]),
            ("sharedTimeline", _) => builder.shared_timeline(Some(text)),
            ("localId", _) => builder.local_id(Some(text)),
            ("game", _) => builder.game(Some(text)),
            // A limit, or a choice that is the default.
            _ => builder,
        };
        self.limits = with_limit(self.limits.clone(), name, number);
    }
}

impl Settings {
    pub fn build(self) -> Result<Config, MotionSyncError> {
        Ok(self.builder.limits(self.limits).build()?)
    }
}
