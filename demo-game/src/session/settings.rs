//! Everything that the lab's controls set, and its export as a config file.

use sync_core::{Config, ConfigError, Delay, EmitterConfig, Facings, Preset, Timestamps, V1Reading, Version};
use sync_lab::Link;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    pub link: Link,
    pub send_hz: f64,
    pub version: Version,
    pub sdk: Tuning,
}

/// The SDK settings whose effect is visible in the lab, under the SDK's names.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tuning {
    pub preset: Preset,
    pub delay: Delay,
    pub min_delay_ms: f64,
    pub max_delay_ms: f64,
    pub max_extrapolation_ms: f64,
    pub hard_snap_distance: f64,
    pub stale_threshold_ms: f64,
    pub speed_px_per_second: f64,
    pub snapshot_retention_ms: f64,
    pub timestamps: Timestamps,
    pub v1_reading: V1Reading,
    pub facings: Facings,
    pub turn_switch_threshold: f64,
    pub animation_mix_duration: f64,
    pub stop_animation_grace_ms: f64,
}

impl Default for Tuning {
    fn default() -> Self {
        Self {
            preset: Preset::Balanced,
            delay: Delay::Adaptive,
            min_delay_ms: 0.0,
            max_delay_ms: 2000.0,
            max_extrapolation_ms: 150.0,
            hard_snap_distance: 200.0,
            stale_threshold_ms: 500.0,
            speed_px_per_second: 200.0,
            snapshot_retention_ms: 600.0,
            timestamps: Timestamps::Auto,
            v1_reading: V1Reading::Auto,
            facings: Facings::Four,
            turn_switch_threshold: 0.1,
            animation_mix_duration: 0.1,
            stop_animation_grace_ms: 100.0,
        }
    }
}

impl Tuning {
    pub fn config(&self) -> Result<Config, ConfigError> {
        Config::builder()
            .preset(self.preset)
            .delay(self.delay)
            .min_delay_ms(self.min_delay_ms)
            .max_delay_ms(self.max_delay_ms.max(self.min_delay_ms))
            .max_extrapolation_ms(self.max_extrapolation_ms)
            .hard_snap_distance(self.hard_snap_distance)
            .stale_threshold_ms(self.stale_threshold_ms)
            .speed_px_per_second(self.speed_px_per_second)
            .snapshot_retention_ms(self.snapshot_retention_ms)
            .timestamps(self.timestamps)
            .v1_reading(self.v1_reading)
            .facings(self.facings)
            .turn_switch_threshold(self.turn_switch_threshold)
            .animation_mix_duration(self.animation_mix_duration)
            .stop_animation_grace_ms(self.stop_animation_grace_ms)
            .build()
    }
}

impl Settings {
    pub fn new(link: Link) -> Self {
        Self { link, send_hz: 10.0, version: Version::V2, sdk: Tuning::default() }
    }

    pub fn emitter(&self, version: Version) -> Result<EmitterConfig, ConfigError> {
        EmitterConfig::builder().send_hz(self.send_hz).version(version).build()
    }

    /// TOML that loads as a [`Config`]: the preset, and whatever is not at its default.
    pub fn config_file(&self) -> anyhow::Result<String> {
        let defaults = toml::Table::try_from(Config::default())?;
        let mut file = format!(
            "# Motion Sync settings. What is not here is at its default.\n\
             # Tuned for {:?} at {} Hz, on a link with\n# {}.\n",
            self.version, self.send_hz, self.link
        );
        for (key, value) in toml::Table::try_from(self.sdk.config()?)? {
            if key == "preset" || defaults.get(&key) != Some(&value) {
                file += &format!("{key} = {value}\n");
            }
        }
        Ok(file)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_lab_starts_on_the_sdks_defaults() {
        let settings = Settings::new(Link::MOBILE);
        assert_eq!(settings.sdk.config(), Ok(Config::default()));
        assert_eq!(settings.emitter(settings.version), Ok(EmitterConfig::default()));
    }

    #[test]
    fn the_config_file_loads_as_what_the_lab_runs() {
        let sdk = Tuning {
            delay: Delay::Fixed(90.0),
            min_delay_ms: 2500.0,
            facings: Facings::Eight,
            animation_mix_duration: 0.25,
            ..Tuning::default()
        };
        for sdk in [Tuning::default(), sdk] {
            let file = Settings { sdk, ..Settings::new(Link::TCP) }.config_file().unwrap();
            assert_eq!(toml::from_str::<Config>(&file).unwrap(), sdk.config().unwrap(), "{file}");
            assert!(!file.contains("limits"), "{file}");
        }
    }
}
