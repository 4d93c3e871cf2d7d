//! `RemotePlayers`, for `../src/players.ts`.

use sync_core::{
    Change, Config, DataTime, Frame, IngestOptions, Limits, LocalTime, Message, Outcome, RemotePlayers,
};
use wasm_bindgen::prelude::*;

use crate::fault::Fault;
use crate::settings::Settings;
use crate::table::Table;

/// Past the last of the outcomes' codes.
const REFUSED: u8 = u8::MAX;

#[wasm_bindgen]
extern "C" {
    /// Takes a frame's changes. It runs none of the game's code, so it cannot call back in.
    pub type ChangeSink;

    /// `row` is absent for one who has already left again.
    #[wasm_bindgen(method)]
    fn joined(this: &ChangeSink, id: &str, row: Option<usize>);
    #[wasm_bindgen(method)]
    fn left(this: &ChangeSink, id: &str);
    #[wasm_bindgen(method)]
    fn cued(this: &ChangeSink, id: &str, cue: &JsValue);
}

#[wasm_bindgen]
pub struct Players {
    players: RemotePlayers<JsValue>,
    table: Table,
    inbox: Vec<u8>,
    /// With no limit on the size, which the caller checks in the form in which the message came.
    decoding: Limits,
    fault: Option<Fault>,
}

#[wasm_bindgen]
impl Players {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self {
            players: RemotePlayers::with_cues(Config::default()),
            table: Table::default(),
            inbox: Vec::new(),
            decoding: Limits::default(),
            fault: None,
        }
    }

    pub fn set_config(&mut self, settings: Settings) -> Result<(), Fault> {
        self.players.set_config(settings.build()?);
        self.decoding = self.players.config().limits().clone().with_max_message_bytes(usize::MAX);
        Ok(())
    }

    pub fn set_config_for(&mut self, id: &str, settings: Option<Settings>) -> Result<(), Fault> {
        self.players.set_config_for(id, settings.map(Settings::build).transpose()?);
        Ok(())
    }

    pub fn max_message_bytes(&self) -> usize {
        self.players.config().limits().max_message_bytes()
    }

    /// Where the caller is to put messages of up to `length` bytes.
    pub fn inbox(&mut self, length: usize) -> *mut u8 {
        self.inbox.resize(length, 0);
        self.inbox.as_mut_ptr()
    }

    /// Takes the first `length` bytes of the inbox. A `Result` would reach JavaScript as a new array
    /// for each message, so a fault is kept for `take_fault`, and `REFUSED` is given.
    pub fn ingest(&mut self, length: usize, now: f64, allow_hard_snap: bool) -> u8 {
        let options = IngestOptions::default().allow_hard_snap(allow_hard_snap);
        let fault = match &Message::from_msgpack_within(&self.inbox[..length], &self.decoding) {
            Ok(message) => match self.players.ingest_with(message, LocalTime::from_millis(now), options) {
                Ok(outcome) => return code(outcome),
                Err(error) => error,
            },
            Err(error) => error.clone().into(),
        };
        self.fault = Some(fault.into());
        REFUSED
    }

    pub fn take_fault(&mut self) -> Option<Fault> {
        self.fault.take()
    }

    /// Gives the length of the table.
    pub fn advance(&mut self, now: f64, sink: &ChangeSink) -> usize {
        let frame = self.players.advance(LocalTime::from_millis(now));
        self.table.fill(frame.samples());
        report_changes(&frame, sink);
        self.table.numbers().len()
    }

    pub fn table(&self) -> *const f64 {
        self.table.numbers().as_ptr()
    }

    pub fn join(&mut self, id: &str, now: f64) -> Result<(), Fault> {
        Ok(self.players.join(id, LocalTime::from_millis(now))?)
    }

    pub fn leave(&mut self, id: &str, now: f64) {
        self.players.leave(id, LocalTime::from_millis(now));
    }

    pub fn cue(&mut self, id: &str, cue: JsValue, t: Option<f64>, now: f64) -> Result<u8, Fault> {
        Ok(code(self.players.cue(id, cue, t.map(DataTime::from_millis), LocalTime::from_millis(now))?))
    }

    /// How many points have been shown, the correction, and the points. Empty for nobody.
    pub fn inspect(&self, id: &str) -> Vec<f64> {
        let Some(found) = self.players.inspect(id) else { return Vec::new() };
        let mut numbers = vec![found.shown.len() as f64, found.correction.x, found.correction.y];
        for point in found.shown.iter().chain(&found.scheduled) {
            numbers.extend_from_slice(&[point.x, point.y]);
        }
        numbers
    }

    /// Of one player or of all. Empty for nobody.
    pub fn stats(&self, id: Option<String>) -> Vec<f64> {
        let stats = id.map_or_else(|| Some(self.players.stats()), |id| self.players.stats_for(&id));
        stats.map_or_else(Vec::new, |stats| {
            vec![
                stats.delay_ms,
                stats.jitter_ms,
                stats.messages as f64,
                stats.lost_messages as f64,
                stats.stale_messages as f64,
                stats.loss(),
                stats.extrapolating_ms,
                stats.snaps as f64,
            ]
        })
    }
}

#[inline(never)]
fn report_changes(frame: &Frame<JsValue>, sink: &ChangeSink) {
    let (mut ids, mut last_row) = (Vec::new(), 0);
    for change in frame.changes() {
        match change {
            Change::Joined { id } => {
                if ids.is_empty() {
                    ids.extend(frame.samples().map(|sample| sample.id));
                }
                // Newcomers come in the order of their rows, so a crowd of them takes one pass.
                let row = (last_row..ids.len()).chain(0..last_row).find(|&row| ids[row] == id);
                last_row = row.unwrap_or(last_row);
                sink.joined(id, row);
            }
            Change::Left { id } => sink.left(id),
            Change::Cue { id, cue } => sink.cued(id, cue),
            _ => {}
        }
    }
}

/// An index into `OUTCOMES` in `../src/players.ts`.
fn code(outcome: Outcome) -> u8 {
    match outcome {
        Outcome::Accepted => 0,
        Outcome::Stale => 1,
        Outcome::Empty => 2,
        Outcome::LocalPlayer => 3,
        Outcome::OtherGame => 4,
        _ => 5,
    }
}
