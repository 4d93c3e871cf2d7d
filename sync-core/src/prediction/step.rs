//! What the game supplies: its rules of movement, and the data that they work on.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::PredictionConfig;
use crate::protocol::Pose;
use crate::time::LocalTime;

/// The game's rules for moving one player. The client and the server run the same code.
///
/// `self` is what the rules need besides the player, usually the level. One value can serve all players.
pub trait Step {
    /// Everything about the player that a step reads and changes: position, velocity, timers.
    type State: Payload;
    /// What the player asks for in one step. The default value is the neutral input, with no key held.
    type Input: Payload + Clone + Default;

    /// Moves `state` on by one fixed step. The same state and input must always give the same result.
    ///
    /// A cheater can send any value of the input's type, so clamp its numbers here.
    fn step(&mut self, state: &mut Self::State, input: &Self::Input, tick: &mut Tick);

    /// What is drawn of a state, and what other players are sent.
    fn pose(state: &Self::State) -> Pose;
}

/// A state or an input, which travels as MessagePack. Every type with serde's `Serialize` and `Deserialize`
/// is one, so there is nothing to implement.
///
/// Structs are written with their field names, so that JavaScript reads them as objects.
pub trait Payload: Sized {
    /// Writes one MessagePack value, or says why it cannot. The npm package has its own implementation.
    #[doc(hidden)]
    fn pack(&self) -> Result<Vec<u8>, String>;

    /// Reads one well-formed MessagePack value, or says why it is not of this type.
    #[doc(hidden)]
    fn unpack(bytes: &[u8]) -> Result<Self, String>;
}

impl<T: Serialize + DeserializeOwned> Payload for T {
    fn pack(&self) -> Result<Vec<u8>, String> {
        rmp_serde::to_vec_named(self).map_err(|error| error.to_string())
    }

    fn unpack(bytes: &[u8]) -> Result<Self, String> {
        rmp_serde::from_slice(bytes).map_err(|error| error.to_string())
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Run {
    Prediction,
    Replay,
    Server(LocalTime),
}

/// How a player got from one step's position to the next.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Travel {
    Continuous,
    Teleport,
}

/// Whether the server lets a player's inputs count.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Control {
    Free,
    Stopped,
}

/// What a step is told about itself.
#[derive(Debug)]
pub struct Tick {
    dt_secs: f64,
    run: Run,
    is_neutral: bool,
    travel: Travel,
}

impl Tick {
    /// Runs one step. Without an input, it runs the neutral one.
    pub(super) fn run<S: Step>(
        game: &mut S,
        state: &mut S::State,
        input: Option<&S::Input>,
        run: Run,
        config: &PredictionConfig,
    ) -> Travel {
        let dt_secs = 1.0 / f64::from(config.step_hz);
        let mut tick = Self { dt_secs, run, is_neutral: input.is_none(), travel: Travel::Continuous };
        match input {
            Some(input) => game.step(state, input, &mut tick),
            None => game.step(state, &S::Input::default(), &mut tick),
        }
        tick.travel
    }

    /// The length of every step, in seconds.
    pub fn dt_secs(&self) -> f64 {
        self.dt_secs
    }

    /// Whether the client has run this input before. Play sounds and effects only when it has not.
    pub fn is_replay(&self) -> bool {
        self.run == Run::Replay
    }

    /// Whether the input is the neutral one, because the player is silent or stopped. A step that copies
    /// an aim from the input can then keep the old aim.
    pub fn is_neutral(&self) -> bool {
        self.is_neutral
    }

    /// On the server, this step's time in the movements that others are sent. `None` on the client.
    ///
    /// It is near the server's clock, but evenly spaced however the inputs arrive.
    pub fn server_time(&self) -> Option<LocalTime> {
        if let Run::Server(time) = self.run { Some(time) } else { None }
    }

    /// Says that this step put the player somewhere else, as a portal does, so that nobody sees them slide.
    pub fn teleport(&mut self) {
        self.travel = Travel::Teleport;
    }
}
