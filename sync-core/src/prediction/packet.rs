//! The two packets. docs/prediction.md gives their layout.

use super::config::MAX_PENDING;
use super::step::Control;
use super::value::Value;
use super::{Payload, PredictionError};

/// Fits a datagram in every browser, with room for the transport's own header.
const MAX_PACKET_BYTES: usize = 980;
const MAX_INPUT_BYTES: usize = u8::MAX as usize;
const MAX_STATE_BYTES: usize = 960;
/// Neither MessagePack nor UTF-8 ever starts with 0xC1, so the packets can share a socket with messages.
const INPUTS_TAG: [u8; 2] = [0xc1, 1];
const STATE_TAG: [u8; 2] = [0xc1, 2];
/// Counts have 48 bits, so they never wrap around.
const COUNT_BYTES: usize = 6;

pub(super) fn pack_input(input: &impl Payload) -> Result<Vec<u8>, PredictionError> {
    let bytes = input.pack().map_err(|detail| PredictionError::BadInput { detail })?;
    check_size("input", &bytes, MAX_INPUT_BYTES)?;
    Ok(bytes)
}

pub(super) fn unpack_input<I: Payload>(bytes: &[u8]) -> Result<I, PredictionError> {
    Value::read(bytes)
        .and_then(
            |value| if value.is_finite() { I::unpack(bytes) } else { Err("a number is not finite".into()) },
        )
        .map_err(|detail| PredictionError::BadInput { detail })
}

pub(super) fn pack_state(state: &impl Payload) -> Result<Vec<u8>, PredictionError> {
    let bytes = state.pack().map_err(|detail| PredictionError::BadState { detail })?;
    check_size("state", &bytes, MAX_STATE_BYTES)?;
    Ok(bytes)
}

pub(super) fn unpack_state<S: Payload>(bytes: &[u8]) -> Result<S, PredictionError> {
    Value::read(bytes).and_then(|_| S::unpack(bytes)).map_err(|detail| PredictionError::BadState { detail })
}

/// Consecutive inputs from a client. A run of equal inputs is written once, with its length.
#[derive(Debug, Default)]
pub(super) struct InputPacket<'a> {
    /// The number of the first input.
    pub first: u64,
    pub runs: Vec<(u8, &'a [u8])>,
}

impl<'a> InputPacket<'a> {
    /// How many of `inputs`, from the start, fit one packet.
    pub fn capacity(inputs: impl Iterator<Item = &'a [u8]>) -> usize {
        let (mut packet, mut size) = (Self::default(), INPUTS_TAG.len() + COUNT_BYTES);
        let fits = |input: &&'a [u8]| {
            let runs = packet.runs.len();
            packet.push(input);
            size += (packet.runs.len() - runs) * (2 + input.len());
            size <= MAX_PACKET_BYTES
        };
        inputs.take_while(fits).count()
    }

    pub fn push(&mut self, input: &'a [u8]) {
        match self.runs.last_mut() {
            Some((count, last)) if *last == input && *count < u8::MAX => *count += 1,
            _ => self.runs.push((1, input)),
        }
    }

    pub fn write(&self) -> Vec<u8> {
        let mut bytes = [&INPUTS_TAG, &self.first.to_le_bytes()[..COUNT_BYTES]].concat();
        for &(count, input) in &self.runs {
            bytes.extend([count, input.len() as u8]);
            bytes.extend(input);
        }
        bytes
    }

    pub fn read(bytes: &'a [u8]) -> Result<Self, PredictionError> {
        let mut reader = Reader::new(bytes, INPUTS_TAG, "it is not a predictor's packet")?;
        let mut packet = Self { first: reader.uint(COUNT_BYTES)?, runs: Vec::new() };
        while !reader.0.is_empty() {
            let (count, length) = (reader.byte()?, reader.byte()?);
            packet.runs.push((count, reader.take(length.into())?));
        }
        let total: u64 = packet.runs.iter().map(|&(count, _)| u64::from(count)).sum();
        if total > MAX_PENDING as u64 {
            Err(PredictionError::Malformed { reason: "it has more inputs than a predictor keeps" })
        } else if (packet.first + total) >> (8 * COUNT_BYTES) > 0 {
            Err(PredictionError::Malformed { reason: "its input numbers are too large" })
        } else {
            Ok(packet)
        }
    }
}

/// What the server says along with a state.
#[derive(Clone, Copy, Debug)]
pub(super) struct StateHeader {
    /// The number of the first input that the state does not include.
    pub ack: u64,
    /// Rises with each packet.
    pub serial: u64,
    /// Rises with everything that a client cannot predict: edits, neutral steps and skipped inputs.
    pub disturbances: u16,
    pub teleports: u8,
    pub step_hz: u8,
    pub control: Control,
}

impl StateHeader {
    /// `ack` comes first, so that a server that has restarted counts again as soon as it has run an input.
    pub fn is_after(&self, other: &Self) -> bool {
        (self.ack, self.serial) > (other.ack, other.serial)
    }

    pub fn write(&self, state: &[u8]) -> Vec<u8> {
        [
            &STATE_TAG,
            &self.ack.to_le_bytes()[..COUNT_BYTES],
            &self.serial.to_le_bytes()[..COUNT_BYTES],
            &self.disturbances.to_le_bytes(),
            &[self.teleports, self.step_hz, u8::from(self.control == Control::Stopped)],
            state,
        ]
        .concat()
    }

    pub fn read(bytes: &[u8]) -> Result<(Self, &[u8]), PredictionError> {
        let mut reader = Reader::new(bytes, STATE_TAG, "it is not an authority's packet")?;
        let header = Self {
            ack: reader.uint(COUNT_BYTES)?,
            serial: reader.uint(COUNT_BYTES)?,
            disturbances: reader.uint(2)? as u16,
            teleports: reader.byte()?,
            step_hz: reader.byte()?,
            control: if reader.byte()? & 1 == 0 { Control::Free } else { Control::Stopped },
        };
        Ok((header, reader.0))
    }
}

fn check_size(what: &'static str, bytes: &[u8], limit: usize) -> Result<(), PredictionError> {
    match bytes.len() {
        got if got > limit => Err(PredictionError::TooManyBytes { what, got, limit }),
        _ => Ok(()),
    }
}

struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    fn new(bytes: &'a [u8], tag: [u8; 2], reason: &'static str) -> Result<Self, PredictionError> {
        check_size("packet", bytes, MAX_PACKET_BYTES)?;
        bytes.strip_prefix(&tag).map(Self).ok_or(PredictionError::Malformed { reason })
    }

    fn take(&mut self, length: usize) -> Result<&'a [u8], PredictionError> {
        self.0.split_off(..length).ok_or(PredictionError::Malformed { reason: "it ends too early" })
    }

    fn byte(&mut self) -> Result<u8, PredictionError> {
        Ok(self.take(1)?[0])
    }

    fn uint(&mut self, length: usize) -> Result<u64, PredictionError> {
        Ok(self.take(length)?.iter().rfold(0, |sum, &byte| sum << 8 | u64::from(byte)))
    }
}
