//! Decides when an emitter sends: on a steady tick, or else at once when there is news, within a token bucket.

use super::EmitterConfig;
use crate::time::{DataTime, Millis};

/// A poll that comes this share of an interval early still counts, or a tick that jitters would skip a beat.
const EARLY_POLL: f64 = 0.25;
/// After a quiet spell, this many messages may be sent in a burst.
const MAX_TOKENS: f64 = 5.0;
/// News is repeated this long after it was sent, in case it is lost. At 60 frames a second, that is one
/// frame and three frames later.
const REPEATS_MS: [Millis; 2] = [12.0, 45.0];
/// A repeat leaves a token for the next news.
const REPEAT_TOKENS: f64 = 2.0;
/// A player who keeps to the forecast is reported every so many send intervals. At 1.5, a lost turn is
/// mended too late on `emit/keys/awful`, and at 1 no tokens are ever saved.
const HEARTBEAT_INTERVALS: f64 = 1.2;

#[derive(Clone, Debug)]
pub(super) struct Pacer {
    polled_at: DataTime,
    next_tick: DataTime,
    poll_gap: Millis,
    tokens: f64,
    sent_at: DataTime,
    news_at: DataTime,
}

impl Default for Pacer {
    fn default() -> Self {
        let [polled_at, next_tick, sent_at, news_at] = [DataTime::EARLIEST; 4];
        Self { polled_at, next_tick, poll_gap: f64::INFINITY, tokens: MAX_TOKENS, sent_at, news_at }
    }
}

impl Pacer {
    pub fn note_poll(&mut self, now: DataTime, interval: Millis) {
        self.poll_gap = now - std::mem::replace(&mut self.polled_at, now);
        self.tokens = (self.tokens + self.poll_gap / interval).min(MAX_TOKENS);
    }

    /// The time between the last two polls.
    pub fn poll_gap(&self) -> Option<Millis> {
        Some(self.poll_gap).filter(|gap| gap.is_finite())
    }

    /// Whether to send at `now`. With steady pacing, a yes uses up the tick.
    pub fn is_due(&mut self, now: DataTime, has_news: bool, config: &EmitterConfig) -> bool {
        let interval = config.interval();
        if config.forecasts() {
            let is_due =
                |after: &Millis| self.sent_at < self.news_at + *after && self.news_at + *after <= now;
            let is_repeat = self.tokens >= REPEAT_TOKENS && REPEATS_MS.iter().any(is_due);
            // It is sent now if the next poll would be too late for it.
            let is_heartbeat = (now + self.poll_gap - self.sent_at).round() > HEARTBEAT_INTERVALS * interval;
            return self.tokens >= 1.0 - EARLY_POLL && (has_news || is_repeat || is_heartbeat);
        }
        let is_due = now >= self.next_tick - EARLY_POLL * interval;
        if is_due {
            self.next_tick =
                if now - self.next_tick > interval / 2.0 { now } else { self.next_tick } + interval;
        }
        is_due
    }

    /// Notes that a message with a forecast was sent.
    pub fn spend(&mut self, has_news: bool) {
        // News that follows news at once only completes it, and is its first repeat.
        if has_news && self.polled_at - self.news_at > REPEATS_MS[1] {
            self.news_at = self.polled_at;
        }
        (self.tokens, self.sent_at) = ((self.tokens - 1.0).max(-1.0), self.polled_at);
    }
}
