//! The panel's sliders and switches.

use egui::{CollapsingHeader, RichText, Ui};
use sync_core::{Delay, Facings, Preset, Timestamps, V1Reading, Version};
use sync_lab::Link;

use super::canvas::Overlays;
use crate::session::settings::{Settings, Tuning};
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
    slider(
        ui,
        "Send rate",
        "Messages a second from each moving player.",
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

pub fn sdk(ui: &mut Ui, sdk: &mut Tuning) {
    heading(ui, "Motion Sync");
    let presets =
        [(Preset::Responsive, "responsive"), (Preset::Balanced, "balanced"), (Preset::Smooth, "smooth")];
    ui.add_enabled_ui(sdk.delay == Delay::Adaptive, |ui| segments(ui, &mut sdk.preset, &presets));
    let fixed = if sdk.delay == Delay::Adaptive { Delay::Fixed(INITIAL_FIXED_DELAY_MS) } else { sdk.delay };
    labelled(ui, "Delay", "delay: as much as each sender needs, or the same for all.", |ui| {
        segments(ui, &mut sdk.delay, &[(Delay::Adaptive, "adaptive"), (fixed, "fixed")]);
    });
    let (label, hint, millis) = match &mut sdk.delay {
        Delay::Fixed(millis) => ("Fixed at", "delay: it includes the sender's interval.", millis),
        _ => ("At least", "min_delay_ms: two intervals wait out one lost message.", &mut sdk.min_delay_ms),
    };
    slider(ui, label, hint, millis, Scale(0.0..=600.0, 10.0, " ms"));
    let hint = "max_extrapolation_ms: how long a player is extrapolated after a buffer underrun.";
    slider(ui, "Extrapolate", hint, &mut sdk.max_extrapolation_ms, Scale(0.0..=600.0, 10.0, " ms"));
    let hint = "hard_snap_distance: a player who is drawn this far off snaps, if their data is stale too.";
    slider(ui, "Snap beyond", hint, &mut sdk.hard_snap_distance, Scale(0.0..=800.0, 10.0, " px"));
    CollapsingHeader::new(RichText::new("More settings").color(theme::FAINT))
        .show_unindented(ui, |ui| advanced(ui, sdk));
}

fn advanced(ui: &mut Ui, sdk: &mut Tuning) {
    for (label, hint, value, scale) in [
        ("Stale after", "stale_threshold_ms", &mut sdk.stale_threshold_ms, Scale(0.0..=4000.0, 50.0, " ms")),
        ("Max delay", "max_delay_ms", &mut sdk.max_delay_ms, Scale(0.0..=2000.0, 20.0, " ms")),
        (
            "Top speed",
            "speed_px_per_second",
            &mut sdk.speed_px_per_second,
            Scale(20.0..=600.0, 10.0, " px/s"),
        ),
        (
            "Keep points",
            "snapshot_retention_ms",
            &mut sdk.snapshot_retention_ms,
            Scale(0.0..=2000.0, 50.0, " ms"),
        ),
        (
            "Stop grace",
            "stop_animation_grace_ms",
            &mut sdk.stop_animation_grace_ms,
            Scale(0.0..=500.0, 10.0, " ms"),
        ),
        (
            "Walk blend",
            "animation_mix_duration",
            &mut sdk.animation_mix_duration,
            Scale(0.0..=1.0, 0.05, " s"),
        ),
        ("Turn margin", "turn_switch_threshold", &mut sdk.turn_switch_threshold, Scale(0.0..=1.0, 0.05, "")),
    ] {
        slider(ui, label, hint, value, scale);
    }
    labelled(ui, "Facings", "facings", |ui| {
        segments(ui, &mut sdk.facings, &[(Facings::Two, "2"), (Facings::Four, "4"), (Facings::Eight, "8")]);
    });
    labelled(ui, "Timestamps", "timestamps", |ui| {
        let options =
            [(Timestamps::Auto, "auto"), (Timestamps::Trust, "trust"), (Timestamps::Ignore, "ignore")];
        segments(ui, &mut sdk.timestamps, &options);
    });
    labelled(ui, "V1 points", "v1_reading", |ui| {
        let options =
            [(V1Reading::Auto, "auto"), (V1Reading::Orders, "paths"), (V1Reading::Positions, "stream")];
        segments(ui, &mut sdk.v1_reading, &options);
    });
    if ui.add_enabled(*sdk != Tuning::default(), chip("Back to the defaults", false)).clicked() {
        *sdk = Tuning::default();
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
