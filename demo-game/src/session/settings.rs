//! Everything that the lab's controls set, and its export as a config file.

use sync_core::{Config, ConfigError, EmitterConfig, Pacing, Version};
use sync_lab::Link;

/// Who moves the user's player.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mover {
    Client,
    /// The user is drawn from the server's movements, like everybody else.
    Server,
    ServerWithPrediction,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    pub link: Link,
    pub send_hz: f64,
    pub pacing: Pacing,
    pub version: Version,
    pub sdk: Config,
    pub mover: Mover,
}

impl Settings {
    pub fn new(link: Link) -> Self {
        Self {
            link,
            send_hz: 10.0,
            pacing: Pacing::Forecast,
            version: Version::V2,
            sdk: Config::default(),
            mover: Mover::Client,
        }
    }

    pub fn emitter(&self, version: Version) -> Result<EmitterConfig, ConfigError> {
        EmitterConfig::builder().send_hz(self.send_hz).pacing(self.pacing).version(version).build()
    }

    /// TOML that loads as a [`Config`]: the preset, and whatever is not at its default.
    pub fn config_file(&self) -> anyhow::Result<String> {
        let defaults = toml::Table::try_from(Config::default())?;
        let forecasts = (self.pacing, self.version) == (Pacing::Forecast, Version::V2);
        let pacing = if forecasts { "forecasts" } else { "steady pacing" };
        let mut file = format!(
            "# Motion Sync settings. What is not here is at its default.\n\
             # Tuned for {:?} at {} Hz with {pacing}, on a link with\n# {}.\n",
            self.version, self.send_hz, self.link
        );
        for (key, value) in toml::Table::try_from(&self.sdk)? {
            if key == "preset" || defaults.get(&key) != Some(&value) {
                file += &format!("{key} = {value}\n");
            }
        }
        Ok(file)
    }
}

#[cfg(test)]
mod tests {
    use sync_core::{Delay, Facings};

    use super::*;

    #[test]
    fn the_senders_start_on_the_sdks_defaults() {
        let settings = Settings::new(Link::MOBILE);
        assert_eq!(settings.emitter(settings.version), Ok(EmitterConfig::default()));
        let steady = Settings { pacing: Pacing::Steady, ..settings }.emitter(Version::V2);
        assert_eq!(steady, EmitterConfig::builder().pacing(Pacing::Steady).build());
    }

    #[test]
    fn the_config_file_loads_as_what_the_lab_runs() {
        let tuned =
            Config::builder().delay(Delay::Fixed(90.0)).facings(Facings::Eight).speed_px_per_second(200.0);
        for sdk in [Config::default(), tuned.build().unwrap()] {
            let file = Settings { sdk: sdk.clone(), ..Settings::new(Link::TCP) }.config_file().unwrap();
            assert_eq!(toml::from_str::<Config>(&file).unwrap(), sdk, "{file}");
            assert!(!file.contains("limits"), "{file}");
        }
    }
}
