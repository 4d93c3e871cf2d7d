//! The reasons why a message is rejected.

/// A message is malformed, or exceeds one of the [`Limits`](crate::Limits).
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the text of each error says what its fields are")]
pub enum MessageError {
    /// The bytes are not JSON or MessagePack, or use a MessagePack extension that is not supported.
    #[error("not valid {format}: {detail}")]
    Syntax { format: &'static str, detail: String },
    /// A required key is absent.
    #[error("`{field}` is missing")]
    MissingField { field: &'static str },
    /// A key holds the wrong kind of value.
    #[error("`{field}` must be {expected}")]
    WrongType { field: &'static str, expected: &'static str },
    /// A number is infinite, NaN, or larger than [`Limits::with_max_coordinate`](crate::Limits::with_max_coordinate).
    #[error("`{field}` is {got:e}, but must be finite and within ±{limit:e}")]
    OutOfRange { field: &'static str, got: f64, limit: f64 },
    /// The encoded message is too long.
    #[error("the message has {got} bytes, over the limit of {limit}")]
    TooManyBytes { got: usize, limit: usize },
    /// `moveList` is too long.
    #[error("`moveList` has {got} points, over the limit of {limit}")]
    TooManyPoints { got: usize, limit: usize },
    /// A point has too many `values`.
    #[error("a point has {got} `values`, over the limit of {limit}")]
    TooManyValues { got: usize, limit: usize },
    /// The path's duration is too long, or negative.
    #[error("the path lasts {got_ms} ms, but must last from 0 to {limit_ms} ms")]
    BadDuration { got_ms: f64, limit_ms: f64 },
    /// Lists and maps are nested too deeply.
    #[error("the message is nested deeper than the limit of {limit}")]
    TooDeep { limit: usize },
    /// `momoId` or `game` is too long.
    #[error("`{field}` has {got} bytes, over the limit of {limit}")]
    IdTooLong { field: &'static str, got: usize, limit: usize },
}
