//! `RemotePlayers`, for `../src/players.ts`.

use sync_core::{
    Change, Config, DataTime, Frame, IngestOptions, Limits, LocalTime, Message, MessageKind, Outcome,
    Projectile, RemotePlayers, Silence, SnapshotOptions, TimeSource,
};
use wasm_bindgen::prelude::*;

use crate::entities::{Data, DataList, Entities};
use crate::error::MotionSyncError;
use crate::pose::take;
use crate::settings::Settings;
use crate::table::Table;

#[wasm_bindgen]
extern "C" {
    /// Takes a frame's changes. It runs none of the game's code, so it cannot call back in.
    pub type ChangeSink;

    /// `row` is absent for a player who has already left again.
    #[wasm_bindgen(method)]
    fn joined(this: &ChangeSink, id: &str, row: Option<usize>);
    #[wasm_bindgen(method)]
    fn left(this: &ChangeSink, id: &str);
    #[wasm_bindgen(method)]
    fn cued(this: &ChangeSink, id: &str, cue: &JsValue, late_ms: f64);
    #[wasm_bindgen(method, js_name = gotData)]
    fn got_data(this: &ChangeSink, id: &str, data: &JsValue);
    #[wasm_bindgen(method, js_name = gotAnimation)]
    fn got_animation(this: &ChangeSink, id: &str, key: &str);
}

#[wasm_bindgen]
pub struct Players {
    players: RemotePlayers<JsValue, Data>,
    table: Table,
    /// These leave out the size limit, which JavaScript checks before it converts the message.
    decoding: Limits,
}

#[wasm_bindgen]
impl Players {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self {
            players: RemotePlayers::with_data(Config::default()),
            table: Table::default(),
            decoding: Limits::default(),
        }
    }

    pub fn set_config(&mut self, settings: Settings) -> Result<(), MotionSyncError> {
        self.players.set_config(settings.build()?);
        self.decoding = self.players.config().limits().clone().with_max_message_bytes(usize::MAX);
        Ok(())
    }

    pub fn set_config_for(&mut self, id: &str, settings: Option<Settings>) -> Result<(), MotionSyncError> {
        self.players.set_config_for(id, settings.map(Settings::build).transpose()?);
        Ok(())
    }

    pub fn max_message_bytes(&self) -> usize {
        self.players.config().limits().max_message_bytes()
    }

    pub fn ingest(&mut self, msgpack: &[u8], now: f64, allow_hard_snap: bool) -> Result<u8, MotionSyncError> {
        let message = Message::from_msgpack_within(msgpack, &self.decoding)?;
        let options = IngestOptions::default().allow_hard_snap(allow_hard_snap);
        Ok(code(self.players.ingest_with(&message, LocalTime::from_millis(now), options)?))
    }

    pub fn set(
        &mut self,
        text: &str,
        numbers: &[f64],
        data: &DataList,
        t: Option<f64>,
        now: f64,
    ) -> Result<u8, MotionSyncError> {
        let (id, state) = Entities::new(text, numbers, data).read()?;
        Ok(code(self.players.set(id, state, t.map(DataTime::from_millis), LocalTime::from_millis(now))?))
    }

    #[expect(clippy::too_many_arguments, reason = "an object would need a reader in WebAssembly")]
    pub fn snapshot(
        &mut self,
        count: usize,
        text: &str,
        numbers: &[f64],
        data: &DataList,
        t: Option<f64>,
        remove_missing: bool,
        group: &str,
        now: f64,
    ) -> Result<u8, MotionSyncError> {
        let options = SnapshotOptions::default().remove_missing(remove_missing).group(group);
        let options = t.map_or(options, |t| options.t(DataTime::from_millis(t)));
        let mut entities = Entities::new(text, numbers, data);
        // JavaScript has checked all that could make a read fail.
        let entities = (0..count).map(|_| entities.read().unwrap_throw());
        Ok(code(self.players.snapshot(entities, options, LocalTime::from_millis(now))?))
    }

    pub fn set_data(
        &mut self,
        id: &str,
        data: JsValue,
        t: Option<f64>,
        now: f64,
    ) -> Result<u8, MotionSyncError> {
        let t = t.map(DataTime::from_millis);
        Ok(code(self.players.set_data(id, Data(data), t, LocalTime::from_millis(now))?))
    }

    /// The numbers are the position, the velocity, the acceleration, the duration and `t`. NaN is absent.
    pub fn launch(
        &mut self,
        id: &str,
        mut numbers: &[f64],
        shooter: Option<String>,
        data: JsValue,
        now: f64,
    ) -> Result<u8, MotionSyncError> {
        let [x, y, vx, vy, ax, ay, duration_ms, t] = take(&mut numbers)?;
        let mut projectile = Projectile::new((x, y), (vx, vy)).with_acceleration((ax, ay));
        if !duration_ms.is_nan() {
            projectile = projectile.with_duration_ms(duration_ms);
        }
        if !t.is_nan() {
            projectile = projectile.with_t(DataTime::from_millis(t));
        }
        if let Some(shooter) = &shooter {
            projectile = projectile.by(shooter);
        }
        if !data.is_undefined() {
            projectile = projectile.with_data(Data(data));
        }
        Ok(code(self.players.launch(id, projectile, LocalTime::from_millis(now))?))
    }

    pub fn hit(&mut self, id: &str, x: f64, y: f64, now: f64) -> Result<u8, MotionSyncError> {
        Ok(code(self.players.hit(id, (x, y), LocalTime::from_millis(now))?))
    }

    /// Takes an x and a y for each player whom the core asks about, in the order of the table.
    /// It does nothing if a call since the last frame has removed one of the table's `rows`.
    pub fn constrain(&mut self, rows: usize, mut allowed: &[f64]) -> Option<usize> {
        if self.players.constrain(|sample| sample.position).samples().count() != rows {
            return None;
        }
        let frame = self.players.constrain(|sample| take(&mut allowed).map_or(sample.position, Into::into));
        self.table.fill(frame.samples());
        Some(self.table.numbers().len())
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

    pub fn join(&mut self, id: &str, now: f64) -> Result<(), MotionSyncError> {
        Ok(self.players.join(id, LocalTime::from_millis(now))?)
    }

    pub fn join_timeline(&mut self, id: &str, timeline: &str, now: f64) -> Result<(), MotionSyncError> {
        Ok(self.players.join_timeline(id, timeline, LocalTime::from_millis(now))?)
    }

    pub fn leave(&mut self, id: &str, now: f64) {
        self.players.leave(id, LocalTime::from_millis(now));
    }

    pub fn cue(&mut self, id: &str, cue: JsValue, t: Option<f64>, now: f64) -> Result<u8, MotionSyncError> {
        Ok(code(self.players.cue(id, cue, t.map(DataTime::from_millis), LocalTime::from_millis(now))?))
    }

    /// How many points have been shown, the correction, and the points. It is empty for an unknown id.
    pub fn inspect(&self, id: &str) -> Vec<f64> {
        let Some(found) = self.players.inspect(id) else { return Vec::new() };
        let mut numbers = vec![found.shown.len() as f64, found.correction.x, found.correction.y];
        for point in found.shown.iter().chain(&found.scheduled) {
            numbers.extend_from_slice(&[point.x, point.y]);
        }
        numbers
    }

    /// The fields of `SenderProfile`. The first three are indices into the lists in `../src/inspection.ts`.
    /// It is empty for a player who has sent nothing.
    pub fn sender(&self, id: &str) -> Vec<f64> {
        let Some(sender) = self.players.inspect(id).and_then(|found| found.sender) else { return Vec::new() };
        let kind = match sender.kind {
            MessageKind::StreamedPath => 0.0,
            MessageKind::Snapshots => 1.0,
            MessageKind::PlannedPath => 2.0,
            MessageKind::Waypoints => 3.0,
            _ => 4.0,
        };
        let time_source = match sender.time_source {
            TimeSource::Timestamp => 0.0,
            TimeSource::Sequence => 1.0,
            _ => 2.0,
        };
        let silence = match sender.silence {
            Silence::Stall => 1.0,
            Silence::Stop => 2.0,
            _ => 0.0,
        };
        vec![kind, time_source, silence, sender.ms_per_t, sender.interval_ms, sender.top_speed]
    }

    /// The statistics of one player or of all. It is empty for an unknown id.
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
fn report_changes(frame: &Frame<JsValue, Data>, sink: &ChangeSink) {
    let (mut ids, mut last_row) = (Vec::new(), 0);
    let mut cues = frame.cues();
    for change in frame.changes() {
        match change {
            Change::Joined { id } => {
                if ids.is_empty() {
                    ids.extend(frame.samples().map(|sample| sample.id));
                }
                // Newcomers come in the order of their rows, so one pass finds them all.
                let row = (last_row..ids.len()).chain(0..last_row).find(|&row| ids[row] == id);
                last_row = row.unwrap_or(last_row);
                sink.joined(id, row);
            }
            Change::Left { id } => sink.left(id),
            Change::Cue { id, cue } => sink.cued(id, cue, cues.next().map_or(0.0, |due| due.late_ms)),
            Change::Data { id, .. } => {
                frame.get(id).and_then(|it| it.data).into_iter().for_each(|data| sink.got_data(id, &data.0))
            }
            Change::Animation { id, .. } => frame
                .get(id)
                .and_then(|it| it.animation)
                .into_iter()
                .for_each(|key| sink.got_animation(id, key)),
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
