//! What each frame needs to know about a sender.

use super::arrival::{Activity, Arrival, MAX_SILENCE_MS, Previous};
use super::speed::{MAX_SPEED_FACTOR, TOP_SPEED_DECAY};
use super::ticks::Tick;
use crate::config::{Delay, Settings, Silence};
use crate::motion::path::Ending;
use crate::motion::stats::{MessageKind, SenderProfile, TimeSource};
use crate::motion::timeline::Timeline;
use crate::protocol::SeqOrder;
use crate::time::{DataTime, LocalTime, Millis, PlayoutClock, SendInterval};

/// A planned path cannot underrun, so it is steered too gently to be seen
/// (`a_late_plan_is_walked_from_its_beginning`).
const PLANNED_STEERING: f64 = 0.01;
/// Catching up and correcting together add at most this share to a player's speed. Twice the speed
/// is seen as a jump (`emit/keys/starlink-isl`).
const MAX_EXTRA_SPEED: f64 = 0.8;
/// An emitter that falls silent has said this often that its player stands: the stop, and two repeats.
const STOP_REPORTS: u8 = 3;
/// A sender that reports its stops, and is silent for this long, has frozen or lost its link
/// (`holds_through_a_long_stall_of_a_sender_that_reports_its_stops`).
const MAX_STALL_MS: Millis = 4500.0;
/// A sender that has streamed this lately may do so again at any moment, so its planned paths keep the
/// stream's delay. That is for `a_plan_between_streams_keeps_their_delay`.
const STREAM_MEMORY_MS: Millis = 5000.0;

/// What the playhead has to wait for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Buffering {
    /// Waypoints and planned paths without `t` start when they arrive.
    None,
    /// Planned paths with `t` wait for the usual lateness.
    Lateness,
    /// A stream waits as long as its sender does before it reports a change, and for so many margins.
    Stream { wait: Millis, margins: f64 },
}

impl Buffering {
    #[inline]
    pub fn delay(self, playout: &PlayoutClock, settings: &Settings) -> Option<Millis> {
        let adaptive = match (self, settings.delay) {
            (Self::None, _) => return None,
            (_, Delay::Fixed(millis)) => return Some(millis),
            (Self::Lateness, _) => playout.lateness.typical(),
            (Self::Stream { wait, margins }, _) => {
                playout.adaptive_delay(wait, margins, settings.preset.delay_policy())
            }
        };
        Some(adaptive.max(settings.min_delay_ms).min(settings.max_delay_ms))
    }
}

#[derive(Clone, Copy, Debug)]
pub(in crate::motion) struct Sender {
    pub kind: MessageKind,
    pub time_source: TimeSource,
    pub(super) buffering: Buffering,
    pub(super) silence: Silence,
    /// Messages in a row that ended at rest.
    resting_reports: u8,
    pub interval: Millis,
    /// The highest speed that the player has lately kept up, per millisecond.
    pub top_speed: f64,
    /// The newest moment that the sender is known to have lived through.
    pub newest: DataTime,
    /// How far past that its forecast reaches.
    pub forecast_ms: Millis,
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
            forecast_ms: 0.0,
            heard_at: now,
            last_streamed: None,
        }
    }

    /// Takes in the message that has just been placed.
    pub(super) fn note(&mut self, arrival: &Arrival, message: &Previous) {
        let has_streamed = self.last_streamed.is_some_and(|at| arrival.now - at < STREAM_MEMORY_MS);
        (self.kind, self.time_source) = (message.kind, message.time_source);
        self.forecast_ms = arrival.forecast().map_or(0.0, |forecast| forecast.duration);
        self.buffering = match (arrival.forecast(), message.time_source, self.buffering) {
            (Some(forecast), ..) => Buffering::Stream { wait: forecast.delay, margins: 1.0 },
            // Without extrapolation every underrun shows, so the margin is doubled (`change/keys/tcp`).
            _ if message.kind.is_stream() && self.silence == Silence::Stop => {
                Buffering::Stream { wait: self.interval, margins: 2.0 }
            }
            _ if message.kind.is_stream() => Buffering::Stream { wait: self.interval, margins: 1.0 },
            (_, TimeSource::Timestamp, stream @ Buffering::Stream { .. }) if has_streamed => stream,
            (_, TimeSource::Timestamp, _) => Buffering::Lateness,
            _ => Buffering::None,
        };
        let rests = message.kind.is_stream() && message.activity != Activity::Moving;
        self.resting_reports = if rests { self.resting_reports.saturating_add(1) } else { 0 };
        self.newest = if message.kind.is_stream() { message.end } else { message.start };
    }

    /// Takes in a snapshot in which the entity stands, or which leaves it out.
    #[inline]
    pub fn note_snapshot(&mut self, tick: &Tick) {
        (self.kind, self.time_source, self.silence) = (MessageKind::Snapshots, tick.source, tick.silence);
        self.buffering = Buffering::Stream { wait: tick.interval, margins: 1.0 };
        (self.interval, self.newest, self.forecast_ms, self.resting_reports) =
            (tick.interval, tick.at, 0.0, 1);
    }

    /// Takes in that the entity moved in that snapshot, and gives how it goes on. `speed` is the lower of
    /// its last two, since a single step may be a respawn.
    #[inline]
    pub fn note_snapshot_motion(&mut self, speed: f64, settings: &Settings) -> Ending<'static> {
        (self.resting_reports, self.top_speed) = (0, speed.max(self.top_speed * TOP_SPEED_DECAY));
        match self.silence {
            Silence::Stop => Ending::Rest,
            _ => Ending::Extrapolate(MAX_SPEED_FACTOR * self.top_speed.max(settings.speed())),
        }
    }

    /// How much longer than usual it was silent before `arrival`. A sender that restarts counts as stale.
    pub(super) fn overdue(&self, arrival: &Arrival) -> Millis {
        let overdue = arrival.now - self.heard_at - self.interval;
        if arrival.order == SeqOrder::Restarted { overdue.max(MAX_STALL_MS) } else { overdue }
    }

    pub fn is_silent(&self, now: LocalTime) -> bool {
        now - self.heard_at > MAX_SILENCE_MS + self.interval.max(self.forecast_ms)
    }

    /// Whether an extrapolated player is to go back to the last known point.
    pub fn is_given_up(&self, now: LocalTime) -> bool {
        self.is_silent(now) && (self.silence != Silence::Stall || now - self.heard_at > MAX_STALL_MS)
    }

    pub fn is_at_rest(&self) -> bool {
        self.resting_reports > 0
    }

    /// Whether it goes on sending at a steady rate while the player stands.
    pub fn reports_at_rest(&self) -> bool {
        self.resting_reports > STOP_REPORTS && self.forecast_ms == 0.0
    }

    /// How far the playhead stays behind the newest data that could have arrived.
    pub fn delay(&self, playout: &PlayoutClock, settings: &Settings) -> Option<Millis> {
        self.buffering.delay(playout, settings)
    }

    /// By what share the playhead may be steered, while a correction moves the player at this speed.
    pub fn max_steering(&self, correction_speed: f64, settings: &Settings) -> f64 {
        match self.buffering {
            Buffering::Lateness => PLANNED_STEERING,
            _ if correction_speed == 0.0 => MAX_EXTRA_SPEED,
            _ => (MAX_EXTRA_SPEED - correction_speed / settings.speed_for(self.top_speed))
                .max(PLANNED_STEERING),
        }
    }

    /// The moment that would be shown at `now`, had there been frames all along.
    pub fn present(&self, now: LocalTime, timeline: &Timeline, settings: &Settings) -> DataTime {
        let target = timeline.playout.target(now, self.delay(&timeline.playout, settings));
        target.map_or(timeline.shown_by(now), |target| target.min(self.newest).max(timeline.shown()))
    }

    pub fn profile(&self, timeline: &Timeline) -> SenderProfile {
        let Self { kind, time_source, silence, interval: interval_ms, .. } = *self;
        let (ms_per_t, top_speed) = (timeline.sender_clock.rate(), self.top_speed * 1000.0);
        SenderProfile { kind, time_source, ms_per_t, interval_ms, silence, top_speed }
    }
}
