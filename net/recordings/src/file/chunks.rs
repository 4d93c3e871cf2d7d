//! Passes unpacked text to the parser, a chunk at a time.

use std::io::{self, Read};

use sync_core::acmi::{Loader, Options, Parser, Recording, Records, Warning};

use super::OpenError;

/// A chunk of this size stays in the CPU cache between the stages.
const CHUNK_BYTES: usize = 256 << 10;

pub(super) enum Chunk {
    Text(Vec<u8>),
    /// The rest of the text is lost.
    Truncated,
}

pub(super) struct TextSender<'a> {
    /// Returns a buffer to use again, or `None` if a later stage has failed.
    deliver: &'a mut dyn FnMut(Chunk) -> Option<Vec<u8>>,
    buffer: Vec<u8>,
    pub warnings: Vec<Warning>,
}

impl<'a> TextSender<'a> {
    pub fn new(deliver: &'a mut dyn FnMut(Chunk) -> Option<Vec<u8>>) -> Self {
        Self { deliver, buffer: Vec::new(), warnings: Vec::new() }
    }

    /// Reads and sends one chunk, including whatever was read before an error. Returns its length, which is
    /// 0 at the end, or when a later stage has failed.
    pub fn send_chunk(&mut self, text: &mut dyn Read) -> io::Result<usize> {
        let mut buffer = std::mem::take(&mut self.buffer);
        buffer.clear();
        buffer.reserve(CHUNK_BYTES);
        let outcome = text.take(CHUNK_BYTES as u64).read_to_end(&mut buffer);
        let Some(used) = (self.deliver)(Chunk::Text(buffer)) else { return Ok(0) };
        self.buffer = used;
        outcome
    }

    pub fn mark_truncated(&mut self) {
        (self.deliver)(Chunk::Truncated);
    }
}

/// Unpacks, parses and indexes each chunk in turn, on this thread.
pub(super) fn run(
    options: &Options,
    mut loader: Loader,
    unpack: impl FnOnce(&mut TextSender) -> Result<(), OpenError>,
) -> Result<Recording, OpenError> {
    let (mut parser, mut records, mut outcome) = (Parser::new(options), Records::default(), Ok(()));
    let mut finish: fn(Parser, &mut Records) -> _ = Parser::finish;
    let mut deliver = |chunk| {
        let Chunk::Text(buffer) = chunk else {
            finish = Parser::finish_cut;
            return None;
        };
        outcome = parser.feed(&buffer, &mut records).and_then(|()| loader.push(&records));
        records.clear();
        outcome.is_ok().then_some(buffer)
    };
    let mut sender = TextSender::new(&mut deliver);
    unpack(&mut sender)?;
    let warnings = sender.warnings;
    outcome?;
    finish(parser, &mut records)?;
    loader.push(&records)?;
    let mut recording = loader.finish()?;
    recording.warnings.splice(0..0, warnings);
    Ok(recording)
}
