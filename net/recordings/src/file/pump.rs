//! The three threads that open a file, and the buffers that go round between them.

use std::io::{self, Read};
use std::sync::mpsc::{self, Receiver, Sender, SyncSender};
use std::thread::{self, ScopedJoinHandle};

use sync_core::acmi::{self, Loader, Options, Parser, Recording, Records, Warning};

use super::OpenError;

/// Small enough to stay in a core's cache on its way through.
const CHUNK_BYTES: usize = 256 << 10;
const CHUNKS_AHEAD: usize = 4;

enum Piece {
    /// A buffer, and how much of it is text.
    Text(Vec<u8>, usize),
    /// What follows the text so far is lost.
    Cut,
}

/// Where the text goes.
pub(super) struct Outlet {
    pieces: SyncSender<Piece>,
    spent: Receiver<Vec<u8>>,
    pub warnings: Vec<Warning>,
}

impl Outlet {
    /// Passes on one chunk, and all that was read before an error. Returns its length, which is 0 at
    /// the end, or when a later stage has failed.
    pub fn pass(&mut self, text: &mut dyn Read) -> io::Result<usize> {
        let (mut buffer, mut filled) = (self.spent.try_recv().unwrap_or_else(|_| vec![0; CHUNK_BYTES]), 0);
        let outcome = loop {
            match text.read(&mut buffer[filled..]) {
                Ok(count) if count == 0 || filled + count == CHUNK_BYTES => break Ok(filled + count),
                Ok(count) => filled += count,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => break Err(error),
            }
        };
        let filled = *outcome.as_ref().unwrap_or(&filled);
        if self.pieces.send(Piece::Text(buffer, filled)).is_err() { Ok(0) } else { outcome }
    }

    pub fn cut(&mut self) {
        _ = self.pieces.send(Piece::Cut);
    }
}

pub(super) fn run(
    options: &Options,
    mut loader: Loader,
    unpack: impl FnOnce(&mut Outlet) -> Result<(), OpenError> + Send,
) -> Result<Recording, OpenError> {
    let ((pieces, to_parse), (give_back, spent)) = (mpsc::sync_channel(CHUNKS_AHEAD), mpsc::channel());
    let ((parsed, to_load), (loaded, reusable)) = (mpsc::sync_channel(CHUNKS_AHEAD), mpsc::channel());
    let warnings = thread::scope(|scope| {
        let unpacking = thread::Builder::new().spawn_scoped(scope, move || {
            let mut outlet = Outlet { pieces, spent, warnings: Vec::new() };
            unpack(&mut outlet).map(|()| outlet.warnings)
        })?;
        let parsing = thread::Builder::new().spawn_scoped(scope, move || {
            parse(Parser::new(options), to_parse, &give_back, &parsed, &reusable)
        })?;
        let loading = to_load
            .into_iter()
            .try_for_each(|records: Records| loader.push(&records).map(|()| _ = loaded.send(records)));
        // A stage that fails starves the later ones, so the first error is the cause.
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
    pieces: Receiver<Piece>,
    give_back: &Sender<Vec<u8>>,
    parsed: &SyncSender<Records>,
    reusable: &Receiver<Records>,
) -> Result<(), acmi::Error> {
    let mut finish: fn(Parser, &mut Records) -> Result<(), acmi::Error> = Parser::finish;
    for piece in pieces {
        let Piece::Text(buffer, filled) = piece else {
            finish = Parser::finish_cut;
            continue;
        };
        let mut records = reusable.try_recv().unwrap_or_default();
        records.clear();
        parser.feed(&buffer[..filled], &mut records)?;
        _ = give_back.send(buffer);
        if parsed.send(records).is_err() {
            return Ok(());
        }
    }
    let mut records = Records::default();
    finish(parser, &mut records).map(|()| _ = parsed.send(records))
}
