//! The client's side: runs inputs at once, and replays them when the server disagrees.

use std::collections::VecDeque;

use super::credit::max_silence_ms;
use super::packet::{InputPacket, StateHeader, pack_input, pack_state, unpack_input, unpack_state};
use super::smoother::Smoother;
use super::step::{Control, Run, Travel};
use super::value::Value;
use super::{Divergence, PredictionConfig, PredictionError, Step, Tick};
use crate::protocol::{Limits, Pose};
use crate::time::{LocalTime, Millis, SteadyClock};

/// The first frame is this far into a step. At 0, the frames of a display that runs at a multiple of the
/// step rate would fall on the steps' edges, and show a key press one frame later.
const START_PHASE: f64 = 0.25;
/// A client that waits for the server repeats its inputs this often.
const RESEND_MS: Millis = 100.0;
/// A smaller difference is rounding, as between two JavaScript engines' `Math.sin`. It is replayed, but
/// it is neither counted nor warned of.
const ROUNDING: f64 = 1e-6;
/// Each field is warned of once, up to this many.
const MAX_WARNINGS: usize = 16;

/// How a [`Predictor`] is doing.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct PredictorStats {
    /// How often the server's state has differed from the prediction.
    pub corrections: u64,
    /// The steps that were run again.
    pub replayed_steps: u64,
    /// The inputs that the server has not acknowledged. They last about one round trip.
    pub pending_inputs: usize,
    /// The distance between the drawn and the predicted position, while a correction is blended away.
    pub error: f64,
    /// Whether the player is held still, because the server has acknowledged nothing for two seconds.
    pub is_waiting: bool,
}

struct Pending<I> {
    input: I,
    packed_input: Vec<u8>,
    /// The state that the input is predicted to lead to.
    packed_state: Vec<u8>,
}

/// A state from the server.
struct Report<T> {
    header: StateHeader,
    state: T,
    packed: Vec<u8>,
}

/// The local player, on the client.
///
/// Call [`receive`](Self::receive) for each packet and [`advance`](Self::advance) on each frame, and then
/// send what [`poll`](Self::poll) gives.
pub struct Predictor<S: Step> {
    config: PredictionConfig,
    state: S::State,
    pending: VecDeque<Pending<S::Input>>,
    /// The number of the first pending input.
    first: u64,
    /// How many of this predictor's inputs the server has acknowledged.
    acknowledged: usize,
    /// How many of the newest pending inputs are to be sent.
    unsent: usize,
    sent_at: LocalTime,
    /// The report that the prediction starts from.
    base: Option<Report<S::State>>,
    /// The newest report since the last frame. Older ones are dropped, so a frame replays at most once.
    arrived: Option<Report<S::State>>,
    clock: SteadyClock,
    /// The time since the last step, in steps.
    phase: f64,
    smoother: Smoother,
    warnings: Vec<Divergence>,
    warnings_taken: usize,
    stats: PredictorStats,
}

impl<S: Step> Predictor<S> {
    /// Predicts from `state` until the server's first state arrives, and snaps to that one.
    pub fn new(state: S::State, config: PredictionConfig) -> Self {
        Self {
            config,
            smoother: Smoother::at(S::pose(&state)),
            state,
            pending: VecDeque::new(),
            first: 0,
            acknowledged: 0,
            unsent: 0,
            sent_at: LocalTime::default(),
            base: None,
            arrived: None,
            clock: SteadyClock::default(),
            phase: 1.0 + START_PHASE,
            warnings: Vec::new(),
            warnings_taken: 0,
            stats: PredictorStats::default(),
        }
    }

    /// Takes a packet from the player's [`Authority`](super::Authority). It takes effect in the next
    /// [`advance`](Self::advance). A packet that is older than one already taken is ignored.
    pub fn receive(&mut self, packet: &[u8]) -> Result<(), PredictionError> {
        let (header, packed) = StateHeader::read(packet)?;
        if header.step_hz != self.config.step_hz {
            return Err(PredictionError::StepRate { server: header.step_hz, client: self.config.step_hz });
        }
        if self.newest().is_none_or(|newest| header.is_after(&newest.header)) {
            let state = unpack_state(packed)?;
            S::pose(&state).check(&Limits::default())?;
            self.arrived = Some(Report { header, state, packed: packed.into() });
        }
        Ok(())
    }

    /// Runs the steps that are due at `now`, and returns the pose to draw. It calls `input` once for each
    /// step, which may be not at all.
    ///
    /// An error means that the game's own input or state cannot be sent.
    pub fn advance(
        &mut self,
        game: &mut S,
        now: LocalTime,
        mut input: impl FnMut() -> S::Input,
    ) -> Result<Pose, PredictionError> {
        let last = self.clock.last_tick();
        let now = self.clock.tick(now);
        let elapsed = now - last.unwrap_or(now);
        if let Some(report) = self.arrived.take() {
            self.reconcile(game, report)?;
        }
        self.smoother.decay(elapsed);

        // After a longer pause, the server has already filled the time with neutral steps.
        self.phase +=
            if elapsed > max_silence_ms(&self.config) { 1.0 } else { elapsed / self.config.step_ms() };
        let due = self.phase as usize;
        let steps = due.min(self.config.max_pending() - self.pending.len());
        self.phase = if steps < due { 1.0 } else { self.phase.fract() };
        for _ in 0..steps {
            self.predict(game, &input())?;
        }
        if now - self.sent_at >= RESEND_MS {
            self.unsent = self.unsent.max(1).min(self.pending.len());
        }
        if self.unsent > 0 {
            self.sent_at = now;
        }
        Ok(self.smoother.pose(self.share()))
    }

    /// The next packet for the server. Call it until it returns `None`.
    ///
    /// Each packet repeats the inputs that are not acknowledged, as far as they fit.
    pub fn poll(&mut self) -> Option<Vec<u8>> {
        if self.unsent == 0 {
            return None;
        }
        let inputs = |range| self.pending.range(range).map(|pending| &pending.packed_input[..]);
        let (count, sent) = (self.pending.len(), self.pending.len() - self.unsent);
        let end = sent + InputPacket::capacity(inputs(sent..count));
        let start = end - InputPacket::capacity(inputs(0..end).rev());
        let mut packet = InputPacket { first: self.first + start as u64, runs: Vec::new() };
        inputs(start..end).for_each(|input| packet.push(input));
        self.unsent = count - end;
        Some(packet.write())
    }

    /// The predicted state after the last step.
    pub fn state(&self) -> &S::State {
        &self.state
    }

    /// The newest state from the server. It is about one round trip behind the prediction.
    pub fn server_state(&self) -> Option<&S::State> {
        self.newest().map(|report| &report.state)
    }

    /// The next warning that the step is not deterministic. Log these in development builds.
    pub fn take_warning(&mut self) -> Option<Divergence> {
        let warning = self.warnings.get(self.warnings_taken)?;
        self.warnings_taken += 1;
        Some(warning.clone())
    }

    /// What has happened so far.
    pub fn stats(&self) -> PredictorStats {
        PredictorStats {
            pending_inputs: self.pending.len(),
            error: self.smoother.error(),
            is_waiting: self.pending.len() == self.config.max_pending(),
            ..self.stats
        }
    }

    fn newest(&self) -> Option<&Report<S::State>> {
        self.arrived.as_ref().or(self.base.as_ref())
    }

    fn share(&self) -> f64 {
        self.phase.min(1.0)
    }

    fn predict(&mut self, game: &mut S, input: &S::Input) -> Result<(), PredictionError> {
        let packed_input = pack_input(input)?;
        // The server runs what it decodes, so the client must too.
        let input = unpack_input(&packed_input)?;
        let is_free = self.base.as_ref().is_none_or(|base| base.header.control == Control::Free);
        let travel =
            Tick::run(game, &mut self.state, is_free.then_some(&input), Run::Prediction, &self.config);
        let pose = S::pose(&self.state);
        pose.check(&Limits::default())?;
        self.smoother.push(pose, travel);
        self.pending.push_back(Pending { input, packed_input, packed_state: pack_state(&self.state)? });
        self.unsent += 1;
        Ok(())
    }

    fn reconcile(&mut self, game: &mut S, report: Report<S::State>) -> Result<(), PredictionError> {
        let (header, base) = (report.header, self.base.take());
        // An `ack` beyond all that was sent is from before a page reload. The numbering goes on from there.
        let acknowledged = (header.ack - self.first).min(self.pending.len() as u64) as usize;
        let predicted = self.pending.drain(..acknowledged).next_back().map(|last| last.packed_state);
        self.first = header.ack;
        self.acknowledged = self.acknowledged.saturating_add(acknowledged);
        self.unsent = self.unsent.min(self.pending.len());

        // A `serial` that has not risen is from a new authority, as after a server's restart.
        let travel = match base.filter(|base| header.serial > base.header.serial) {
            Some(base) => {
                let agrees = self.compare(&predicted.unwrap_or(base.packed), &report, &base.header);
                if base.header.teleports != header.teleports {
                    Some(Travel::Teleport)
                } else {
                    (!agrees || base.header.control != header.control).then_some(Travel::Continuous)
                }
            }
            None => Some(Travel::Teleport),
        };
        let outcome = travel.map_or(Ok(()), |travel| self.replay(game, &report, travel));
        self.base = Some(report);
        outcome
    }

    /// Whether the prediction was exactly right. Counts a correction, and warns of one that has no cause.
    fn compare(&mut self, predicted: &[u8], report: &Report<S::State>, before: &StateHeader) -> bool {
        if predicted == report.packed {
            return true;
        }
        // The bytes also differ where a server in another language writes the same values in its own way.
        let (Ok(predicted), Ok(server)) = (Value::read(predicted), Value::read(&report.packed)) else {
            return false;
        };
        let Some(difference) = predicted.difference(&server, ROUNDING) else {
            return predicted.difference(&server, 0.0).is_none();
        };
        self.stats.corrections += 1;
        let field = format!("state{}", difference.field);
        // In the first second after a page reload, the old page's inputs may take the place of ours.
        let has_settled = self.acknowledged >= self.config.step_hz.into();
        if has_settled
            && report.header.disturbances == before.disturbances
            && self.warnings.len() < MAX_WARNINGS
            && self.warnings.iter().all(|warning| warning.field != field)
        {
            self.warnings.push(Divergence { field, ..difference });
        }
        false
    }

    fn replay(
        &mut self,
        game: &mut S,
        from: &Report<S::State>,
        travel: Travel,
    ) -> Result<(), PredictionError> {
        self.state = unpack_state(&from.packed)?;
        let mut replayed = Smoother::at(S::pose(&self.state));
        for pending in &mut self.pending {
            let input = (from.header.control == Control::Free).then_some(&pending.input);
            let travel = Tick::run(game, &mut self.state, input, Run::Replay, &self.config);
            replayed.push(S::pose(&self.state), travel);
            pending.packed_state = pack_state(&self.state)?;
            self.stats.replayed_steps += 1;
        }
        match travel {
            Travel::Teleport => self.smoother = replayed,
            Travel::Continuous => self.smoother.correct(&replayed, self.share(), self.config.correction_ms),
        }
        Ok(())
    }
}
