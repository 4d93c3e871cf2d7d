//! The relay's figures in Prometheus's text format.

use prometheus_client::encoding::text::encode;
use prometheus_client::metrics::counter::{ConstCounter, Counter};
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::ConstGauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;
use sync_core::wire::Refusal;

use super::shared::Shared;

/// A counter of the program's own.
pub(super) struct ExtraCounter {
    pub name: &'static str,
    pub help: &'static str,
    pub read: Box<dyn Fn() -> u64 + Send + Sync>,
}

pub(super) struct Metrics {
    pub tick_seconds: Histogram,
    extra: Vec<ExtraCounter>,
}

impl Metrics {
    pub fn new(extra: Vec<ExtraCounter>) -> Self {
        // The buckets run from 25 µs to 0.4 s.
        Self { tick_seconds: Histogram::new(exponential_buckets(25e-6, 4.0, 8)), extra }
    }
}

pub(super) fn render(shared: &Shared) -> String {
    let (stats, mut registry) = (shared.stats(), Registry::with_prefix("motionsync"));
    let [quic, tcp] = [&shared.quic_handshakes, &shared.tcp_handshakes].map(|handshakes| handshakes.counts());
    let mut gauges = vec![
        ("connections", "Connections, with those that have yet to say hello", stats.connections),
        ("players", "Clients that are in a room", stats.players),
        ("rooms", "Rooms", stats.rooms),
        ("entities", "Players and all other entities", stats.entities),
        ("queued_bytes", "Held back from senders, or waiting for slow watchers", stats.queued_bytes),
        ("pending_handshakes", "Handshakes under way", (quic.under_way + tcp.under_way) as u64),
    ];
    let mut counters = vec![
        ("joins", "Clients that joined a room", stats.joins),
        ("refusals", "Clients that the relay disconnected", stats.refusals),
        ("moves", "Movements forwarded to a room", stats.moves),
        ("refused_moves", "Movements that the hook refused", stats.refused_moves),
        ("game_messages", "Game messages from clients", stats.game_messages),
        ("received_bytes", "Payload received, on both channels", stats.bytes_received),
        ("sent_bytes", "Payload sent, on both channels", stats.bytes_sent),
        ("dropped_events", "Events dropped because too many were waiting", stats.dropped_events),
        ("handshakes", "Handshakes begun", quic.started + tcp.started),
        ("failed_handshakes", "Handshakes that failed or took too long", quic.failed + tcp.failed),
        ("evicted_handshakes", "Handshakes ended to make way for others", quic.evicted + tcp.evicted),
    ];
    if let Some(directory) = shared.cluster.as_ref().map(|cluster| &cluster.directory) {
        gauges.push(("directory_up", "1 while the cluster's directory answers", directory.is_up().into()));
        counters.push(("directory_calls", "Requests to the cluster's directory", directory.calls.get()));
    }
    counters.extend(shared.metrics.extra.iter().map(|extra| (extra.name, extra.help, (extra.read)())));
    for (name, help, value) in gauges {
        registry.register(name, help, ConstGauge::new(value.cast_signed()));
    }
    for (name, help, value) in counters {
        registry.register(name, help, ConstCounter::new(value));
    }

    let by_reason = Family::<[(&str, String); 1], Counter>::default();
    for (refusal, count) in Refusal::ALL.iter().zip(&shared.common.counters.refusals) {
        by_reason.get_or_create(&[("reason", format!("{refusal:?}"))]).inc_by(count.get());
    }
    registry.register("refusals_by_reason", "Clients that the relay disconnected", by_reason);
    registry.register(
        "tick_seconds",
        "The time that one room's tick takes",
        shared.metrics.tick_seconds.clone(),
    );

    let mut text = String::new();
    // Writing to a string cannot fail.
    _ = encode(&mut text, &registry);
    text
}
