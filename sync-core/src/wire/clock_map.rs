//! A client's movements, put in order and on the relay's clock.

use crate::protocol::{Movement, SeqGate, SeqOrder};
use crate::time::{DataTime, Lateness, LocalTime, Millis};

/// An offset this close to the best estimate is left alone, so that jitter never moves it.
const CLOSE_ENOUGH: Millis = 25.0;
/// A worse one is moved by this much at a time, which no watcher can see.
const SLEW: Millis = 0.25;
/// And no more often than this, however many entities the client has.
const SLEW_EVERY: Millis = 40.0;
/// One that is wrong by this much belongs to a clock that stepped.
const STEP: Millis = 1000.0;

/// Maps a client's `t` to the relay's clock. Its entities share one, and so stay in step.
#[derive(Debug)]
pub struct ClockMap {
    lateness: Lateness,
    /// And when it last changed.
    offset: Option<(Millis, LocalTime)>,
}

impl Default for ClockMap {
    fn default() -> Self {
        Self { lateness: Lateness::expecting(0.0), offset: None }
    }
}

impl ClockMap {
    /// `None` until a movement with a `t` has come.
    pub fn map(&self, t: DataTime) -> Option<DataTime> {
        self.offset.map(|(offset, _)| t + offset)
    }

    fn observe(&mut self, sent: DataTime, now: LocalTime) {
        self.lateness.observe(sent, now, 0.5);
        let best = self.lateness.edge(now).map_or(0.0, |edge| now.as_millis() - edge.as_millis());
        self.offset = match self.offset.map(|(offset, as_of)| (offset, best - offset, now - as_of)) {
            Some((offset, error, age)) if error.abs() <= STEP => {
                if error.abs() <= CLOSE_ENOUGH || age < SLEW_EVERY {
                    return;
                }
                Some((offset + SLEW * error.signum(), now))
            }
            _ => Some((best.round(), now)),
        };
    }
}

/// One entity's movements, as they come in.
#[derive(Debug, Default)]
pub struct Source {
    gate: SeqGate,
    last_t: Option<DataTime>,
}

impl Source {
    /// Whether it is news: neither stale nor empty. If so, `clock` puts it on the relay's.
    pub fn admit(&mut self, movement: &mut Movement, clock: Option<&mut ClockMap>, now: LocalTime) -> bool {
        if movement.points.is_empty() {
            return false;
        }
        let Some(order) = self.gate.admit(movement, now) else { return false };
        if let (Some(t), Some(clock)) = (movement.t, clock) {
            if self.last_t.replace(t).is_some_and(|last| t < last - STEP || order == SeqOrder::Restarted) {
                *clock = ClockMap::default();
            }
            clock.observe(if movement.may_be_planned() { t } else { t + movement.duration }, now);
            movement.t = clock.map(t);
        }
        true
    }
}
