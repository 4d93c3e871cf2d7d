//! What each frame needs to know about a sender.

use super::arrival::{Activity, Arrival, Attention, MAX_SILENCE_MS, Previous};
use crate::config::{Delay, Settings, Silence};
use crate::motion::stats::{MessageKind, SenderProfile, TimeSource};
use crate::motion::timeline::Timeline;
use crate::protocol::SeqOrder;
use crate::time::{DataTime, Lateness, LocalTime, Millis, PlayoutClock, SendInterval};

/// A planned path cannot underrun, so it is steered too gently to be seen (`plan/clicks/tcp`).
const PLANNED_STEERING: f64 = 0.01;
/// An emitter that falls silent has said this often that its player stands: the stop, and two repeats.
const STOP_REPORTS: u8 = 3;
/// A rewind stops at this share of the stale threshold, or it would cause a snap.
const MAX_REWIND: f64 = 0.8;

/// A sender that reports its stops, and is silent for this long, has frozen or lost its link
/// (`holds_through_a_long_stall_of_a_sender_that_reports_its_stops`).
const MAX_STALL_MS: Millis = 4500.0;
/// A sender that has streamed this lately may do so again at any moment, so its planned paths keep the
/// stream's delay. Without this, every change between keys and clicks would bend the speed.
const STREAM_MEMORY_MS: Millis = 5000.0;

/// What the senders so far have shown, which a new one is expected to be like.
#[derive(Clone, Copy, Debug)]
pub(in crate::motion) struct Priors {
    pub margin: Millis,
    pub(super) silence: Silence,
}

impl Default for Priors {
    fn default() -> Self {
        // This is about the jitter of home Wi-Fi.
        Self { margin: 30.0, silence: Silence::Auto }
    }
}

/// What the playhead has to wait for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Buffering {
    /// Orders without `t` start when they arrive.
    None,
    /// Planned paths with `t` wait for the usual lateness.
    Lateness,
    /// A stream waits for its next message too.
    Stream,
}

#[derive(Clone, Copy, Debug)]
pub(in crate::motion) struct Sender {
    pub kind: MessageKind,
    pub time_source: TimeSource,
    pub(super) buffering: Buffering,
    pub(super) silence: Silence,
    /// Messages in a row that ended at rest.
    pub(super) resting_reports: u8,
    pub interval: Millis,
    /// The highest speed that the player has lately kept up, per millisecond.
    pub top_speed: f64,
    /// The newest moment that the sender is known to have lived through.
    pub newest: DataTime,
    pub heard_at: LocalTime,
    pub(super) last_streamed: Option<LocalTime>,
}

impl Sender {
    pub fn new(now: LocalTime) -> Self {
        Self {
            kind: MessageKind::Waypoints,
            time_source: TimeSource::Arrival,
            buffering: Buffering::None,
            silence: Silence::Auto,
            resting_reports: 0,
            interval: SendInterval::default().get(),
            top_speed: 0.0,
            newest: DataTime::EARLIEST,
            heard_at: now,
            last_streamed: None,
        }
    }

    /// Takes in the message that has just been placed.
    pub(super) fn note(&mut self, message: &Previous) {
        let has_streamed = self.last_streamed.is_some_and(|at| message.arrived - at < STREAM_MEMORY_MS);
        (self.kind, self.time_source) = (message.kind, message.time_source);
        self.buffering = match message.time_source {
            _ if message.kind.is_stream() => Buffering::Stream,
            TimeSource::Timestamp if has_streamed => Buffering::Stream,
            TimeSource::Timestamp => Buffering::Lateness,
            _ => Buffering::None,
        };
        let rests = message.kind.is_stream() && message.activity != Activity::Moving;
        self.resting_reports = if rests { self.resting_reports.saturating_add(1) } else { 0 };
        self.newest = if message.kind.is_stream() { message.end } else { message.start };
    }

    pub(super) fn observe_lateness(&self, arrival: &Arrival, lateness: &mut Lateness, priors: &mut Priors) {
        match arrival.attention {
            _ if self.buffering == Buffering::None => {}
            Attention::Watched => {
                lateness.observe(self.newest, arrival.now, arrival.settings.preset.delay_policy().coverage)
            }
            Attention::Unwatched => _ = lateness.observe_floor(self.newest, arrival.now),
        }
        if lateness.is_settled() {
            priors.margin += (lateness.margin() - priors.margin) / 20.0;
        }
    }

    /// How much longer than usual it was silent before `arrival`. A sender that restarts counts as stale.
    pub(super) fn overdue(&self, arrival: &Arrival) -> Millis {
        let overdue = arrival.now - self.heard_at - self.interval;
        if arrival.order == SeqOrder::Restarted { overdue.max(MAX_STALL_MS) } else { overdue }
    }

    /// Whether an extrapolated player is to go back to the last known point.
    #[inline]
    pub fn is_given_up(&self, now: LocalTime) -> bool {
        self.is_silent(now) && (self.silence != Silence::Stall || now - self.heard_at > MAX_STALL_MS)
    }

    /// Whether its last message left the player standing.
    pub fn is_at_rest(&self) -> bool {
        self.resting_reports > 0
    }

    /// How far the playhead stays behind the newest data that could have arrived.
    #[inline]
    pub fn delay(&self, playout: &PlayoutClock, settings: &Settings) -> Option<Millis> {
        let adaptive = match (self.buffering, settings.delay) {
            (Buffering::None, _) => return None,
            (_, Delay::Fixed(millis)) => return Some(millis),
            (Buffering::Lateness, _) => playout.lateness.typical(),
            (Buffering::Stream, _) => {
                // Without extrapolation every underrun shows, so the margin is doubled (`change/keys/tcp`).
                let extra = if self.silence == Silence::Stop { playout.lateness.margin() } else { 0.0 };
                playout.adaptive_delay(self.interval, settings.preset.delay_policy()) + extra
            }
        };
        Some(adaptive.max(settings.min_delay_ms).min(settings.max_delay_ms))
    }

    #[inline]
    pub fn max_steering(&self) -> f64 {
        if self.buffering == Buffering::Lateness { PLANNED_STEERING } else { f64::INFINITY }
    }

    /// Whether it goes on sending while the player stands.
    #[inline]
    pub fn reports_at_rest(&self) -> bool {
        self.resting_reports > STOP_REPORTS
    }

    #[inline]
    pub fn is_silent(&self, now: LocalTime) -> bool {
        now - self.heard_at > MAX_SILENCE_MS + self.interval
    }

    /// A correction must not outrun a slow player, nor trail behind a fast one.
    pub fn correction_speed(&self, settings: &Settings) -> f64 {
        if self.top_speed > 0.0 {
            self.top_speed.min(settings.speed_for(self.top_speed))
        } else {
            settings.speed()
        }
    }

    /// The moment that would be shown at `now`, had there been frames all along.
    pub fn present(&self, now: LocalTime, timeline: &Timeline, settings: &Settings) -> DataTime {
        let target = timeline.playout.target(now, self.delay(&timeline.playout, settings));
        target.map_or(timeline.shown_by(now), |target| target.min(self.newest).max(timeline.shown()))
    }

    /// How far back the playhead may be rewound.
    pub fn oldest_fresh(&self, now: LocalTime, timeline: &Timeline, settings: &Settings) -> DataTime {
        let target = timeline.playout.target(now, self.delay(&timeline.playout, settings));
        let target = target.filter(|_| self.kind.is_stream()).unwrap_or(DataTime::EARLIEST);
        target - MAX_REWIND * settings.stale_threshold_ms
    }

    pub fn profile(&self, timeline: &Timeline) -> SenderProfile {
        SenderProfile {
            kind: self.kind,
            time_source: self.time_source,
            ms_per_t: timeline.sender_clock.rate(),
            interval_ms: self.interval,
            silence: self.silence,
            top_speed: self.top_speed * 1000.0,
        }
    }
}
