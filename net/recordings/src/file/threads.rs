//! The three threads that open a file, and the buffers that they pass to each other and reuse.

use std::sync::mpsc::{self, Receiver, Sender, SyncSender};
use std::thread::{self, ScopedJoinHandle};

use sync_core::acmi::{self, Loader, Options, Parser, Recording, Records};

use super::OpenError;
use super::chunks::{Chunk, TextSender};

const CHUNKS_AHEAD: usize = 4;

pub(super) fn run(
    options: &Options,
    mut loader: Loader,
    unpack: impl FnOnce(&mut TextSender) -> Result<(), OpenError> + Send,
) -> Result<Recording, OpenError> {
    let ((chunks, to_parse), (give_back, used_buffers)) = (mpsc::sync_channel(CHUNKS_AHEAD), mpsc::channel());
    let ((parsed, to_load), (loaded, reusable)) = (mpsc::sync_channel(CHUNKS_AHEAD), mpsc::channel());
    let warnings = thread::scope(|scope| {
        let unpacking = thread::Builder::new().spawn_scoped(scope, move || {
            let mut deliver =
                |chunk| chunks.send(chunk).ok().map(|()| used_buffers.try_recv().unwrap_or_default());
            let mut sender = TextSender::new(&mut deliver);
            unpack(&mut sender).map(|()| sender.warnings)
        })?;
        let parsing = thread::Builder::new().spawn_scoped(scope, move || {
            parse(Parser::new(options), to_parse, &give_back, &parsed, &reusable)
        })?;
        let loading = to_load
            .into_iter()
            .try_for_each(|records: Records| loader.push(&records).map(|()| _ = loaded.send(records)));
        // When a stage fails, the later ones run out of input, so the earliest error is the cause.
        let (unpacking, parsing) = (join(unpacking), join(parsing));
        let warnings = unpacking?;
        parsing.and(loading)?;
        Ok::<_, OpenError>(warnings)
    })?;
    let mut recording = loader.finish()?;
    recording.warnings.splice(0..0, warnings);
    Ok(recording)
}

fn join<T>(thread: ScopedJoinHandle<'_, T>) -> T {
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

fn parse(
    mut parser: Parser,
    chunks: Receiver<Chunk>,
    give_back: &Sender<Vec<u8>>,
    parsed: &SyncSender<Records>,
    reusable: &Receiver<Records>,
) -> Result<(), acmi::Error> {
    let mut finish: fn(Parser, &mut Records) -> Result<(), acmi::Error> = Parser::finish;
    for chunk in chunks {
        let Chunk::Text(buffer) = chunk else {
            finish = Parser::finish_cut;
            continue;
        };
        let mut records = reusable.try_recv().unwrap_or_default();
        records.clear();
        parser.feed(&buffer, &mut records)?;
        _ = give_back.send(buffer);
        if parsed.send(records).is_err() {
            return Ok(());
        }
    }
    let mut records = Records::default();
    finish(parser, &mut records).map(|()| _ = parsed.send(records))
}
