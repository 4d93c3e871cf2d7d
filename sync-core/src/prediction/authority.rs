//! The server's side: runs one player's inputs, and reports the result.

use std::collections::VecDeque;

use super::broadcast::Broadcast;
use super::credit::Credit;
use super::packet::{InputPacket, StateHeader, pack_state, unpack_input};
use super::step::{Control, Run, Travel};
use super::{PredictionConfig, PredictionError, Step, Tick};
use crate::emit::EmitterConfig;
use crate::protocol::Movement;
use crate::time::{LocalTime, SteadyClock};

/// Twice the highest step rate. Decoding is the work that a client can cause, so a packet with several new
/// inputs counts as several.
const MAX_PACKETS_PER_SECOND: u32 = 480;
/// Over what a reliable transport delivers at once after a stall of two minutes, at the highest step rate.
const MAX_PACKET_BURST: f64 = 2000.0;

/// What an [`Authority`] has done so far.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct AuthorityStats {
    /// The client's inputs that were run.
    pub inputs_run: u64,
    /// Inputs that came too late or too fast to be run. A client with a fast clock has many.
    pub inputs_dropped: u64,
    /// Steps that were run without an input, because the client was silent.
    pub neutral_steps: u64,
    /// The inputs that wait to be run.
    pub backlog: usize,
}

/// The true state of one player, on the server.
///
/// It runs each of the client's inputs at most once and in order, and never faster than real time allows.
/// Call [`receive`](Self::receive) for each packet and [`advance`](Self::advance) on each server tick.
/// Then send what [`poll`](Self::poll) gives to the player, and the [`movements`](Self::movements) to
/// everybody else.
pub struct Authority<S: Step> {
    config: PredictionConfig,
    state: S::State,
    header: StateHeader,
    /// Each input with its number.
    backlog: VecDeque<(u64, S::Input)>,
    clock: SteadyClock,
    credit: Credit,
    packets_allowed: f64,
    /// `None` if the state is to be sent at once.
    state_due: Option<LocalTime>,
    packet: Option<Vec<u8>>,
    broadcast: Broadcast,
    stats: AuthorityStats,
}

impl<S: Step> Authority<S> {
    /// A player who starts in `state`.
    pub fn new(state: S::State, config: PredictionConfig) -> Self {
        let (step_hz, control) = (config.step_hz, Control::Free);
        Self {
            state,
            header: StateHeader { ack: 0, serial: 0, disturbances: 0, teleports: 0, step_hz, control },
            backlog: VecDeque::new(),
            clock: SteadyClock::default(),
            credit: Credit::new(&config),
            packets_allowed: MAX_PACKET_BURST,
            state_due: None,
            packet: None,
            broadcast: Broadcast::default(),
            stats: AuthorityStats::default(),
            config,
        }
    }

    /// Replaces the settings of the emitter that makes the [`movements`](Self::movements).
    pub fn set_emitter_config(&mut self, config: EmitterConfig) {
        self.broadcast.emitter.set_config(config);
    }

    /// Takes a packet from the player's [`Predictor`](super::Predictor). Its inputs run in the next
    /// [`advance`](Self::advance), which may be called at once.
    ///
    /// An error means that the client is broken, cheats or runs another game, so a server may disconnect it.
    pub fn receive(&mut self, packet: &[u8]) -> Result<(), PredictionError> {
        if self.packets_allowed < 1.0 {
            return Err(PredictionError::Flooding { limit: MAX_PACKETS_PER_SECOND });
        }
        self.packets_allowed -= 1.0;
        let InputPacket { first: mut end, runs } = InputPacket::read(packet)?;
        let expected = self.backlog.back().map_or(self.header.ack, |(number, _)| number + 1);
        let mut news = Vec::new();
        for (count, bytes) in runs {
            let numbers = end.max(expected)..end + u64::from(count);
            end = numbers.end;
            if !numbers.is_empty() {
                self.packets_allowed -= f64::from(!news.is_empty());
                news.push((numbers, unpack_input::<S::Input>(bytes)?));
            }
        }
        for (numbers, input) in news {
            self.backlog.extend(numbers.map(|number| (number, input.clone())));
        }
        self.keep_newest(self.config.max_pending());
        Ok(())
    }

    /// Runs the inputs that have arrived, as far as the time up to `now` pays for them. If the client has
    /// been silent for long, it runs neutral inputs, so that the player does not hang in mid-air.
    ///
    /// An error means that the game's own state is too large, or that its pose is not valid. The steps
    /// have still been run.
    pub fn advance(&mut self, game: &mut S, now: LocalTime) -> Result<(), PredictionError> {
        let last = self.clock.last_tick();
        let now = self.clock.tick(now);
        let elapsed = now - last.unwrap_or(now);
        let earned = f64::from(MAX_PACKETS_PER_SECOND) * elapsed / 1000.0;
        self.packets_allowed = (self.packets_allowed + earned).min(MAX_PACKET_BURST);
        self.credit.earn(elapsed);
        // A backlog that is kept would delay every later input for good.
        if !self.credit.can_afford(self.backlog.len()) {
            self.keep_newest(1);
        }

        let mut outcome = Ok(());
        while let Some((number, input)) = self.backlog.pop_front_if(|_| self.credit.spend_on_input()) {
            if number != self.header.ack {
                self.disturb();
            }
            self.header.ack = number + 1;
            self.stats.inputs_run += 1;
            outcome = outcome.and(self.step(game, Some(&input), now));
        }
        while self.credit.spend_on_neutral() {
            self.disturb();
            self.stats.neutral_steps += 1;
            outcome = outcome.and(self.step(game, None, now));
        }
        outcome.and_then(|()| self.write_state(now))
    }

    /// The packet for the player's own client, if one is due.
    pub fn poll(&mut self) -> Option<Vec<u8>> {
        self.packet.take()
    }

    /// The movements that are due for the other players. Wrap each in a [`Message`](crate::Message).
    ///
    /// They are timed by the steps and not by the arrival of the inputs, so they show no uplink jitter.
    pub fn movements(&mut self) -> impl Iterator<Item = Movement> + '_ {
        std::iter::from_fn(|| self.broadcast.movements.pop_front())
    }

    /// The state after the last step.
    pub fn state(&self) -> &S::State {
        &self.state
    }

    /// Changes the state from outside the step, as a knock-back does. The client blends to the result.
    pub fn edit(&mut self, change: impl FnOnce(&mut S::State)) {
        change(&mut self.state);
        self.disturb();
        self.state_due = None;
    }

    /// Like [`edit`](Self::edit), but the player and those who watch snap to the result.
    pub fn teleport(&mut self, change: impl FnOnce(&mut S::State)) {
        self.edit(change);
        self.header.teleports = self.header.teleports.wrapping_add(1);
        self.broadcast.teleport();
    }

    /// Takes control from the player, as in a stun or a countdown. Both ends run the neutral input until
    /// [`resume`](Self::resume) is called.
    pub fn stop(&mut self) {
        self.set_control(Control::Stopped);
    }

    /// Gives control back after [`stop`](Self::stop).
    pub fn resume(&mut self) {
        self.set_control(Control::Free);
    }

    /// What has happened so far.
    pub fn stats(&self) -> AuthorityStats {
        AuthorityStats { backlog: self.backlog.len(), ..self.stats }
    }

    fn set_control(&mut self, control: Control) {
        if std::mem::replace(&mut self.header.control, control) != control {
            self.edit(|_| ());
        }
    }

    fn disturb(&mut self) {
        self.header.disturbances = self.header.disturbances.wrapping_add(1);
    }

    fn keep_newest(&mut self, count: usize) {
        let excess = self.backlog.len().saturating_sub(count);
        self.backlog.drain(..excess);
        self.stats.inputs_dropped += excess as u64;
    }

    fn step(
        &mut self,
        game: &mut S,
        input: Option<&S::Input>,
        now: LocalTime,
    ) -> Result<(), PredictionError> {
        let time = self.credit.step_time(now);
        let input = input.filter(|_| self.header.control == Control::Free);
        if Tick::run(game, &mut self.state, input, Run::Server(time), &self.config) == Travel::Teleport {
            self.broadcast.teleport();
        }
        Ok(self.broadcast.record(S::pose(&self.state), time, self.config.step_ms())?)
    }

    fn write_state(&mut self, now: LocalTime) -> Result<(), PredictionError> {
        let due = self.state_due.unwrap_or(now);
        if now >= due {
            self.state_due = Some((due + 1000.0 / self.config.state_hz).max(now));
            self.header.serial += 1;
            self.packet = Some(self.header.write(&pack_state(&self.state)?));
        }
        Ok(())
    }
}
