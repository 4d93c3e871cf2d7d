//! Choosing settings, and checking them.

use std::ops::Range;
use std::sync::Arc;

use serde::Deserialize;

use super::{
    Config, ConfigError, Delay, Facings, Preset, Settings, Silence, Spawn, Timestamps, V1Reading, check_range,
};
use crate::protocol::Limits;

/// Larger than any world or span of time, and small enough that products of two stay finite.
const HUGE: f64 = 1e15;
const TINY: f64 = 1e-9;

/// Settings that are not checked yet. "Px" stands for the game's own unit of length.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(transparent)]
#[must_use]
pub struct ConfigBuilder(pub(super) Settings);

macro_rules! setters {
    ($($(#[$doc:meta])* $name:ident: $kind:ty $(=> $stored:expr)?;)*) => {$(
        $(#[$doc])*
        pub fn $name(mut self, $name: $kind) -> Self {
            $(let $name = $stored;)?
            self.0.$name = $name;
            self
        }
    )*};
}

impl ConfigBuilder {
    setters! {
        /// The trade between lag and smoothness. [`Preset::Balanced`] by default.
        preset: Preset;
        /// [`Delay::Adaptive`] by default.
        delay: Delay;
        /// The lower bound of the adaptive delay. 0 by default.
        min_delay_ms: f64;
        /// The upper bound of the adaptive delay, the sender's interval included. 2,000 by default.
        max_delay_ms: f64;
        /// The players' top speed. V1 waypoints are walked at it, and corrections are scaled to it.
        /// By default it is 200, and corrections follow the speed that each player has shown.
        speed_px_per_second: f64 => Some(speed_px_per_second);
        /// A player who is drawn further than this from new data is drifting. By default it is one
        /// second of travel at the speed that the player has shown, and at least 200.
        hard_snap_distance: f64 => Some(hard_snap_distance);
        /// A longer step between two positions of a stream is a teleport, for a server that does not
        /// count its teleports. There is no such distance by default.
        teleport_distance: impl Into<Option<f64>> => teleport_distance.into();
        /// Data is stale after silence for this long beyond the sender's usual interval, or when the
        /// playhead is this far behind. Only a player who is both stale and drifting snaps. 500 by
        /// default.
        stale_threshold_ms: f64;
        /// How long a player is extrapolated when their buffer underruns. 150 by default.
        max_extrapolation_ms: f64;
        /// What it means when a moving player's stream falls silent. [`Silence::Auto`] by default.
        silence: Silence;
        /// How long points are kept after they were shown. 600 by default.
        snapshot_retention_ms: f64;
        /// How to treat `t`. [`Timestamps::Auto`] by default.
        timestamps: Timestamps;
        /// What V1 points are. [`V1Reading::Auto`] by default.
        v1_reading: V1Reading;
        /// Joins the two ends of this range of x. Each step is then taken the short way.
        wrap_x: impl Into<Option<Range<f64>>> => wrap_x.into().map(|range| [range.start, range.end]);
        /// Joins the two ends of this range of y. Each step is then taken the short way.
        wrap_y: impl Into<Option<Range<f64>>> => wrap_y.into().map(|range| [range.start, range.end]);
        /// Entities given the same name are shown at the same moment, so that a rider stays on its
        /// platform. Their `t` must come from one clock, and all wait for the latest of them.
        shared_timeline: Option<&str> => shared_timeline.map(str::to_owned);
        /// [`Facings::Four`] by default.
        facings: Facings;
        /// Favours horizontal and vertical facings, each by -1 to 1. `[0.2, 0.0]` makes a diagonal
        /// run face sideways. Zero by default.
        direction_bias: [f64; 2];
        /// How much better, as a cosine, another facing must fit before the player turns. 0.1 by
        /// default.
        turn_switch_threshold: f64;
        /// The seconds that [`Sample::blend_weight`](crate::Sample::blend_weight) takes from 0 to 1.
        /// 0.1 by default.
        animation_mix_duration: f64;
        /// How long a player still counts as moving after they stop. 100 by default.
        stop_animation_grace_ms: f64;
        /// [`Spawn::OnFirstMessage`] by default. It cannot be overridden for one entity.
        spawn: Spawn;
        /// A player who stands and has been silent this long leaves. Never by default, since our
        /// emitter says nothing about a standing player.
        expire_after_ms: impl Into<Option<f64>> => expire_after_ms.into();
        /// For this long after a leave, a late message does not bring a player back. A join, a `set` or a
        /// `snapshot` does. 10,000 by default. It cannot be overridden for one entity.
        rejoin_guard_ms: f64;
        /// Messages about this player are ignored. It cannot be overridden for one entity.
        local_id: Option<&str> => local_id.map(str::to_owned);
        /// Messages that name another game are ignored. It cannot be overridden for one entity.
        game: Option<&str> => game.map(str::to_owned);
        /// Bounds on input. They cannot be overridden for one entity.
        limits: Limits;
    }

    /// Checks the settings.
    pub fn build(self) -> Result<Config, ConfigError> {
        let settings = self.0;
        let fixed_delay = if let Delay::Fixed(millis) = settings.delay { millis } else { 0.0 };
        for (setting, got) in [
            ("delay", fixed_delay),
            ("min_delay_ms", settings.min_delay_ms),
            ("hard_snap_distance", settings.hard_snap_distance.unwrap_or_default()),
            ("stale_threshold_ms", settings.stale_threshold_ms),
            ("max_extrapolation_ms", settings.max_extrapolation_ms),
            ("snapshot_retention_ms", settings.snapshot_retention_ms),
            ("animation_mix_duration", settings.animation_mix_duration),
            ("stop_animation_grace_ms", settings.stop_animation_grace_ms),
            ("expire_after_ms", settings.expire_after_ms.unwrap_or_default()),
            ("rejoin_guard_ms", settings.rejoin_guard_ms),
            ("limits.max_duration_ms", settings.limits.max_duration_ms),
            ("limits.max_coordinate", settings.limits.max_coordinate),
        ] {
            check_range(setting, got, 0.0..=HUGE)?;
        }
        check_range("max_delay_ms", settings.max_delay_ms, settings.min_delay_ms..=HUGE)?;
        for (setting, got) in [
            ("speed_px_per_second", settings.speed_px_per_second),
            ("teleport_distance", settings.teleport_distance),
        ] {
            got.map_or(Ok(()), |got| check_range(setting, got, TINY..=HUGE))?;
        }
        check_range("turn_switch_threshold", settings.turn_switch_threshold, 0.0..=1.0)?;
        check_range("limits.max_anchors", settings.limits.max_anchors as f64, 2.0..=usize::MAX as f64)?;
        for bias in settings.direction_bias {
            check_range("direction_bias", bias, -1.0..=1.0)?;
        }
        for (setting, wrap) in
            [("the width of wrap_x", settings.wrap_x), ("the width of wrap_y", settings.wrap_y)]
        {
            wrap.map_or(Ok(()), |[start, end]| check_range(setting, end - start, TINY..=HUGE))?;
        }
        Ok(Config(Arc::new(settings)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bad_setting_is_named() {
        for (builder, name) in [
            (Config::builder().speed_px_per_second(0.0), "speed_px_per_second"),
            (Config::builder().delay(Delay::Fixed(f64::NAN)), "delay"),
            (Config::builder().min_delay_ms(300.0).max_delay_ms(200.0), "max_delay_ms"),
            (Config::builder().wrap_x(5.0..5.0), "wrap_x"),
            (Config::builder().direction_bias([0.0, 2.0]), "direction_bias"),
            (Config::builder().expire_after_ms(-1.0), "expire_after_ms"),
        ] {
            let error = builder.build().unwrap_err().to_string();
            assert!(error.contains(name), "{error}");
        }
        assert_eq!(Config::builder().build(), Ok(Config::default()));
    }
}
