//! The panel's sliders and switches.

use egui::{CollapsingHeader, RichText, Ui};
use sync_core::{Config, ConfigBuilder, Delay, Facings, Pacing, Preset, Timestamps, V1Reading, Version};
use sync_lab::Link;

use super::canvas::Overlays;
use crate::session::settings::Settings;
use crate::ui::theme;
use crate::ui::widgets::{Scale, chip, from_the_right, heading, labelled, segments, slider, spread};

/// The fixed delay starts here when it is switched on.
const INITIAL_FIXED_DELAY_MS: f64 = 150.0;

pub fn link(ui: &mut Ui, link: &mut Link) {
    heading(ui, "Your link, each way");
    for row in Link::PRESETS.chunks(3) {
        let buttons = spread(ui, row.iter().map(|preset| chip(preset.name(), preset == link)));
        for (button, &preset) in buttons.into_iter().zip(row) {
            if button.on_hover_text(preset.to_string()).clicked() {
                *link = preset;
            }
        }
    }
    let mut tune = |label, hint, scale, get: fn(&Link) -> f64, set: fn(Link, f64) -> Link| {
        let mut value = get(link);
        if slider(ui, label, hint, &mut value, scale) {
            *link = set(*link, value);
        }
    };
    let hint = "The least time that a packet takes.";
    tune("Latency", hint, Scale(0.0..=500.0, 5.0, " ms"), Link::latency_ms, Link::with_latency_ms);
    let hint = "The mean of a random delay on top, which also reorders.";
    tune("Jitter", hint, Scale(0.0..=150.0, 1.0, " ms"), Link::jitter_ms, Link::with_jitter_ms);
    let hint = "The share of packets lost, in short bursts.";
    let with_percent = |link: Link, percent: f64| link.with_loss(percent / 100.0);
    tune("Loss", hint, Scale(0.0..=30.0, 0.5, "%"), |link| link.loss() * 100.0, with_percent);
    let hint = "How often the link holds everything for a moment.";
    tune("Stalls", hint, Scale(0.0..=30.0, 1.0, "/min"), Link::stalls_per_min, Link::with_stalls_per_min);
}

/// `sent_per_second` is measured on the compared player.
pub fn senders(ui: &mut Ui, settings: &mut Settings, sent_per_second: f64) {
    heading(ui, "Senders");
    let hint = "A forecasting sender says how the player will go on, and sends as soon as they do otherwise. \
        A steady one sends on a timer. V1 is always steady.";
    labelled(ui, "Pacing", hint, |ui| {
        segments(ui, &mut settings.pacing, &[(Pacing::Steady, "steady"), (Pacing::Forecast, "forecast")]);
    });
    slider(
        ui,
        "Send rate",
        "Messages a second from each moving player. A forecasting sender keeps to it on average.",
        &mut settings.send_hz,
        Scale(2.0..=60.0, 1.0, " Hz"),
    );
    labelled(
        ui,
        "Protocol",
        "V1 is one untimed position a message. V2 is a timed path with a sequence number.",
        |ui| {
            segments(ui, &mut settings.version, &[(Version::V1, "V1"), (Version::V2, "V2")]);
        },
    );
    labelled(ui, "Sending", "What the compared player really sends, over the last 4 s.", |ui| {
        from_the_right(ui, |ui| {
            ui.colored_label(theme::BRIGHT, format!("{sent_per_second:.1} messages a second"))
        });
    });
}

/// The getter and the setter of one SDK setting, and its name.
struct Setting<T>(fn(&Config) -> T, fn(ConfigBuilder, T) -> ConfigBuilder, &'static str);

macro_rules! setting {
    ($name:ident) => {
        Setting(Config::$name, ConfigBuilder::$name, stringify!($name))
    };
}

impl<T: Copy + PartialEq> Setting<T> {
    /// Only a changed value is set, because some settings adapt by themselves until they are. A value
    /// that the SDK rejects, such as a minimum above the maximum, leaves the control where it was.
    fn edit(&self, sdk: &mut Config, control: impl FnOnce(&mut T)) {
        let Self(get, set, _) = self;
        let mut value = get(sdk);
        control(&mut value);
        if value != get(sdk)
            && let Ok(changed) = set(sdk.to_builder(), value).build()
        {
            *sdk = changed;
        }
    }

    fn choice(&self, ui: &mut Ui, sdk: &mut Config, label: &str, options: &[(T, &str)]) {
        self.edit(sdk, |value| labelled(ui, label, self.2, |ui| segments(ui, value, options)));
    }
}

impl Setting<f64> {
    fn slider(&self, ui: &mut Ui, sdk: &mut Config, label: &str, hint: &str, scale: Scale) {
        self.edit(sdk, |value| _ = slider(ui, label, &format!("{}\n{hint}", self.2), value, scale));
    }
}

fn millis(max: f64, step: f64) -> Scale {
    Scale(0.0..=max, step, " ms")
}

pub fn sdk(ui: &mut Ui, sdk: &mut Config) {
    heading(ui, "Motion Sync");
    let presets =
        [(Preset::Responsive, "responsive"), (Preset::Balanced, "balanced"), (Preset::Smooth, "smooth")];
    let is_adaptive = sdk.delay() == Delay::Adaptive;
    ui.add_enabled_ui(is_adaptive, |ui| setting!(preset).edit(sdk, |preset| segments(ui, preset, &presets)));
    let fixed = if is_adaptive { Delay::Fixed(INITIAL_FIXED_DELAY_MS) } else { sdk.delay() };
    setting!(delay).choice(ui, sdk, "Delay", &[(Delay::Adaptive, "adaptive"), (fixed, "fixed")]);
    setting!(delay).edit(sdk, |delay| {
        if let Delay::Fixed(value) = delay {
            slider(ui, "Fixed at", "delay\nIt includes the sender's interval.", value, millis(600.0, 10.0));
        }
    });
    if sdk.delay() == Delay::Adaptive {
        let hint = "Two send intervals cover one lost message.";
        setting!(min_delay_ms).slider(ui, sdk, "At least", hint, millis(600.0, 10.0));
    }
    let hint = "How long a player is extrapolated after a buffer underrun.";
    setting!(max_extrapolation_ms).slider(ui, sdk, "Extrapolate", hint, millis(600.0, 10.0));
    let hint = "A player who is drawn this far off snaps, if their data is stale too.";
    setting!(hard_snap_distance).slider(ui, sdk, "Snap beyond", hint, Scale(0.0..=800.0, 10.0, " px"));
    CollapsingHeader::new(RichText::new("More settings").color(theme::FAINT))
        .show_unindented(ui, |ui| advanced(ui, sdk));
}

fn advanced(ui: &mut Ui, sdk: &mut Config) {
    for (label, setting, scale) in [
        ("Stale after", setting!(stale_threshold_ms), millis(4000.0, 50.0)),
        ("Max delay", setting!(max_delay_ms), millis(2000.0, 20.0)),
        ("Top speed", setting!(speed_px_per_second), Scale(20.0..=600.0, 10.0, " px/s")),
        ("Keep points", setting!(snapshot_retention_ms), millis(2000.0, 50.0)),
        ("Stop grace", setting!(stop_animation_grace_ms), millis(500.0, 10.0)),
        ("Walk blend", setting!(animation_mix_duration), Scale(0.0..=1.0, 0.05, " s")),
        ("Turn margin", setting!(turn_switch_threshold), Scale(0.0..=1.0, 0.05, "")),
    ] {
        setting.edit(sdk, |value| _ = slider(ui, label, setting.2, value, scale));
    }
    let options = [(Facings::Two, "2"), (Facings::Four, "4"), (Facings::Eight, "8")];
    setting!(facings).choice(ui, sdk, "Facings", &options);
    let options = [(Timestamps::Auto, "auto"), (Timestamps::Trust, "trust"), (Timestamps::Ignore, "ignore")];
    setting!(timestamps).choice(ui, sdk, "Timestamps", &options);
    let options = [(V1Reading::Auto, "auto"), (V1Reading::Orders, "paths"), (V1Reading::Positions, "stream")];
    setting!(v1_reading).choice(ui, sdk, "V1 points", &options);
    if ui.add_enabled(*sdk != Config::default(), chip("Back to the defaults", false)).clicked() {
        *sdk = Config::default();
    }
}

pub fn overlays(ui: &mut Ui, overlays: &mut Overlays) {
    heading(ui, "Overlays");
    let Overlays { trails, anchors, path, state, snaps } = overlays;
    let mut switches = [
        (trails, "trail", "One dot a frame, so even spacing is smooth motion"),
        (anchors, "anchors", "The points received: solid until they have been shown"),
        (path, "path", "The path that is scheduled"),
        (state, "state", "Idle, on a path, interpolating or extrapolating, by colour"),
        (snaps, "snaps", "Each time that a player is moved at once, and why"),
    ];
    for row in switches.chunks_mut(3) {
        let buttons = spread(ui, row.iter().map(|(is_on, text, _)| chip(text, **is_on)));
        for (button, (is_on, _, hint)) in buttons.into_iter().zip(row) {
            **is_on ^= button.on_hover_text(*hint).clicked();
        }
    }
}
