//! What can go wrong with a packet, an input, a state or a step.

use crate::protocol::MessageError;

/// A packet was refused and changed nothing, or the game's own input or state cannot be sent.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the text of each error says what its fields are")]
pub enum PredictionError {
    /// The bytes are not a packet from the other end.
    #[error("the packet is malformed: {reason}")]
    #[non_exhaustive]
    Malformed { reason: &'static str },
    /// A packet, or an encoded input or state, is too long.
    #[error("the {what} has {got} bytes, over the limit of {limit}")]
    #[non_exhaustive]
    TooManyBytes { what: &'static str, got: usize, limit: usize },
    /// A client sends far more packets or inputs than any predictor does.
    #[error("the client sends more than {limit} packets or inputs a second")]
    #[non_exhaustive]
    Flooding { limit: u32 },
    /// An input is not of the game's type, or holds a number that is not finite.
    #[error("the input is not valid: {}", detail.escape_debug())]
    #[non_exhaustive]
    BadInput { detail: String },
    /// A state is not of the game's type.
    #[error("the state is not valid: {}", detail.escape_debug())]
    #[non_exhaustive]
    BadState { detail: String },
    /// A state's pose is not finite, or is out of range.
    #[error("the state's pose is not valid: {0}")]
    BadPose(#[from] MessageError),
    /// The two ends have different settings.
    #[error("the server runs {server} steps a second, but this client runs {client}")]
    #[non_exhaustive]
    StepRate { server: u8, client: u8 },
}

/// A warning that the step is not deterministic: both ends ran the same inputs from the same state, and
/// got different results.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error(
    "the step is not deterministic: after the same inputs, `{field}` is {predicted} on the client and \
     {server} on the server. A step must depend only on its state, its input and a level that both ends share"
)]
#[non_exhaustive]
pub struct Divergence {
    /// The first field that differs, such as `state.velocity.x`.
    pub field: String,
    /// Its value on the client.
    pub predicted: String,
    /// Its value on the server.
    pub server: String,
}
