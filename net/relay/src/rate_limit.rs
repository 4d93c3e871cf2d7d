//! Limits how fast a client may send.

use sync_core::LocalTime;
use sync_core::wire::Refusal;

use crate::context::{Context, Rejection};

/// A stalled link delivers everything at once when it recovers. A stall can last this long before the
/// connection times out.
const BURST_MS: f64 = 5000.0;

#[derive(Debug)]
pub(crate) struct TokenBucket {
    per_millisecond: f64,
    capacity: f64,
    tokens: f64,
    as_of: LocalTime,
    unbounded_until: LocalTime,
}

impl TokenBucket {
    /// It starts full, with what it earns in `burst_ms`.
    pub fn new(per_second: u32, burst_ms: f64, now: LocalTime) -> Self {
        let (per_millisecond, capacity) =
            (f64::from(per_second) / 1000.0, f64::from(per_second) * burst_ms / 1000.0);
        Self { per_millisecond, capacity, tokens: capacity, as_of: now, unbounded_until: now }
    }

    pub fn has(&mut self, amount: usize, now: LocalTime) -> bool {
        self.tokens += self.per_millisecond * (now - self.as_of).max(0.0);
        self.as_of = now;
        if now >= self.unbounded_until {
            self.tokens = self.tokens.min(self.capacity);
        }
        self.tokens >= amount as f64
    }

    /// It may go into debt.
    pub fn spend(&mut self, amount: usize) {
        self.tokens -= amount as f64;
    }

    pub fn try_spend(&mut self, amount: usize, now: LocalTime) -> bool {
        self.has(amount, now).then(|| self.spend(amount)).is_some()
    }
}

/// One client's limits on messages and bytes.
#[derive(Debug)]
pub(crate) struct RateLimits {
    messages: TokenBucket,
    bytes: TokenBucket,
}

impl RateLimits {
    pub fn new(Context { config, now, .. }: &Context) -> Self {
        Self {
            messages: TokenBucket::new(config.max_messages_per_second(), BURST_MS, *now),
            bytes: TokenBucket::new(config.max_bytes_per_second, BURST_MS, *now),
        }
    }

    pub fn count_bytes(&mut self, bytes: &[u8], context: &Context) -> Result<(), Rejection> {
        context.counters.bytes_received.add(bytes.len());
        // An empty chunk costs time too, so it counts as a byte.
        let is_allowed = self.bytes.try_spend(bytes.len().max(1), context.now);
        if is_allowed { Ok(()) } else { Err(flooding(context.config.max_bytes_per_second, "bytes")) }
    }

    pub fn count_message(&mut self, context: &Context) -> Result<(), Rejection> {
        let is_allowed = self.messages.try_spend(1, context.now);
        if is_allowed { Ok(()) } else { Err(flooding(context.config.max_messages_per_second(), "messages")) }
    }

    /// What a client sent within its limits while we did not read arrives at once when we read again, so it
    /// keeps all that it earned meanwhile.
    pub fn allow_for_pause(&mut self, now: LocalTime) {
        self.messages.unbounded_until = now + BURST_MS;
        self.bytes.unbounded_until = now + BURST_MS;
    }
}

fn flooding(limit: u32, unit: &str) -> Rejection {
    Rejection(Refusal::Flooding, format!("over {limit} {unit} a second"))
}
