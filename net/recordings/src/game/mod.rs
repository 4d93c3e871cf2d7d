//! Records a 2D game as ACMI.

mod path;

use std::collections::{BTreeMap, BTreeSet};
use std::time::SystemTime;

use path::{Path, Step};
use sync_core::acmi::{Transform, Writer};
use sync_core::{DataTime, Movement, Pose, Vec2};

/// This is open sea on the equator, where degrees of longitude and latitude are equally long.
const REFERENCE_LONGITUDE: &str = "-30";
const METRES_PER_DEGREE: f64 = 111_320.0;
/// Lines are held back this long, because movements arrive late and frame times must increase.
const HOLD_BACK_MS: f64 = 1000.0;
/// A client's time that is further than this from its arrival is on the wrong clock. It is longer than a
/// connection outlives a stall.
const MAX_CLOCK_ERROR_MS: f64 = 15_000.0;
/// Cues for the future wait in memory, so any more than this are recorded as they arrive.
const MAX_FUTURE_CUES: usize = 256;
/// This is far more than any game sends, and far below the limit on a line.
const MAX_TEXT_CHARS: usize = 1 << 16;

/// Writes the players of a 2D game as ACMI.
///
/// Game x and y go into `u` and `v`. They are also mapped to longitude and latitude, a unit to a
/// metre and y to the south, so that other ACMI tools show the game as its screen does.
///
/// ```
/// use sync_core::{DataTime, Pose};
/// use sync_recordings::GameRecorder;
///
/// let mut recorder = GameRecorder::new("arena", std::time::SystemTime::now(), DataTime::from_secs(0.0));
/// recorder.pose("ada", &Pose::new(10.0, 20.0), DataTime::from_secs(0.5));
/// assert!(recorder.finish().contains("|0|10|20,Type="));
/// ```
#[derive(Debug)]
pub struct GameRecorder {
    writer: Writer,
    origin: DataTime,
    paths: BTreeMap<String, Path>,
    last_id: u64,
    /// The lines that no later movement can change, in order of arrival.
    final_lines: Vec<(DataTime, u64, Line)>,
    /// The times of the cues that came early.
    future_cues: Vec<DataTime>,
    /// The objects that the text has named and not yet removed.
    declared: BTreeSet<u64>,
    frame: Option<DataTime>,
}

#[derive(Debug)]
enum Line {
    Step(Step),
    Name(String),
    Message { player: String, text: String },
    Leave,
}

impl GameRecorder {
    /// `origin` is the moment on the game's clock that becomes time 0, and `started` is its date.
    pub fn new(title: &str, started: SystemTime, origin: DataTime) -> Self {
        let mut writer = Writer::new();
        let started = humantime::format_rfc3339_millis(started.max(SystemTime::UNIX_EPOCH)).to_string();
        for (key, value) in [
            ("ReferenceTime", started.as_str()),
            ("ReferenceLongitude", REFERENCE_LONGITUDE),
            ("ReferenceLatitude", "0"),
            ("DataRecorder", "Motion Sync"),
            ("Title", &truncated(title)),
        ] {
            _ = writer.set(0, key, value);
        }
        Self {
            writer,
            origin,
            paths: BTreeMap::new(),
            last_id: 0,
            final_lines: Vec::new(),
            future_cues: Vec::new(),
            declared: BTreeSet::new(),
            frame: None,
        }
    }

    /// Records where a player is. Each player's times must increase.
    pub fn pose(&mut self, player: &str, pose: &Pose, at: DataTime) {
        self.path(player).add(at, pose);
    }

    /// Records a movement as a server receives it. Its `t`, if it has one, must be on the same clock:
    /// one that is over 15 s off is ignored.
    pub fn movement(&mut self, player: &str, movement: &Movement, received: DataTime) {
        self.path(player).follow(movement, received);
    }

    /// Records something that a player said or did, as a `Message` event.
    pub fn message(&mut self, player: &str, text: &str, at: DataTime) {
        let id = self.path(player).id;
        self.final_lines.push((at, id, Line::Message { player: truncated(player), text: truncated(text) }));
    }

    /// Records a [`message`](Self::message) whose time `t` a client chose. It is recorded at `received`
    /// instead if the two are over 15 s apart, or if 256 cues are already waiting for their time.
    pub fn cue(&mut self, player: &str, text: &str, t: DataTime, received: DataTime) {
        self.future_cues.retain(|&at| at > received);
        let can_wait = t <= received || self.future_cues.len() < MAX_FUTURE_CUES;
        let at = if can_wait && (t - received).abs() <= MAX_CLOCK_ERROR_MS { t } else { received };
        self.future_cues.extend((at > received).then_some(at));
        self.message(player, text, if at < self.origin { self.origin } else { at });
    }

    /// Removes a player, just after any messages of theirs that still wait. If the player returns, they
    /// become a new object.
    pub fn leave(&mut self, player: &str, at: DataTime) {
        if let Some(mut path) = self.paths.remove(player) {
            let at = path.end(at);
            finalize(&mut self.final_lines, player, &mut path, at);
            let waiting = self.final_lines.iter_mut().filter(|(due, id, _)| *id == path.id && *due > at);
            waiting.for_each(|(due, ..)| *due = at);
            self.final_lines.push((at, path.id, Line::Leave));
        }
    }

    /// Returns the complete lines that are ready at `now`, which are those up to a second ago.
    pub fn take(&mut self, now: DataTime) -> String {
        self.write_until(now - HOLD_BACK_MS)
    }

    /// All the lines that are left.
    pub fn finish(mut self) -> String {
        self.write_until(DataTime::from_millis(f64::INFINITY))
    }

    fn path(&mut self, player: &str) -> &mut Path {
        self.paths.entry(player.to_owned()).or_insert_with(|| {
            self.last_id += 1;
            Path::new(self.last_id)
        })
    }

    fn write_until(&mut self, until: DataTime) -> String {
        self.paths.iter_mut().for_each(|(player, path)| finalize(&mut self.final_lines, player, path, until));
        self.final_lines.sort_by(|a, b| a.0.as_millis().total_cmp(&b.0.as_millis()));
        let ready = self.final_lines.partition_point(|&(at, ..)| at <= until);
        for (at, id, line) in self.final_lines.drain(..ready) {
            // A line that came too late keeps its true time. Readers sort such frames into place.
            let at = DataTime::from_secs(rounded((at - self.origin) / 1000.0, 1e5));
            if self.frame.replace(at) != Some(at) && self.writer.frame(at).is_err() {
                continue;
            }
            // This only fails for a number that is not finite, which is not worth recording.
            _ = match line {
                Line::Step(step) => step.write(id, &mut self.writer),
                Line::Message { player, text } => {
                    // A player who has not moved has no position, and so no type that a viewer would draw.
                    if self.declared.insert(id) {
                        _ = self.writer.set(id, "Name", &player);
                    }
                    self.writer.event("Message", &[id], &text)
                }
                Line::Leave if self.declared.remove(&id) => self.writer.remove(id),
                Line::Leave => Ok(()),
                Line::Name(name) => {
                    self.declared.insert(id);
                    let colors = ["Violet", "Blue", "Red", "Green", "Orange", "Cyan", "Yellow"];
                    let color = colors[id as usize % colors.len()];
                    [("Type", "Ground+Light+Human"), ("Name", &name), ("Color", color)]
                        .into_iter()
                        .try_for_each(|(key, value)| self.writer.set(id, key, value))
                }
            };
        }
        self.writer.take()
    }
}

fn finalize(final_lines: &mut Vec<(DataTime, u64, Line)>, player: &str, path: &mut Path, until: DataTime) {
    while let Some((at, step)) = path.take_step(until) {
        let is_first = step.is_first;
        final_lines.push((at, path.id, Line::Step(step)));
        final_lines.extend(is_first.then(|| (at, path.id, Line::Name(truncated(player)))));
    }
}

fn transform(Vec2 { x, y }: Vec2, angle: Option<f64>) -> Transform {
    let degrees = |metres: f64| rounded((metres / METRES_PER_DEGREE).clamp(-80.0, 80.0), 1e8);
    let flat = Transform::new(degrees(x), degrees(-y), 0.0).with_uv(rounded(x, 1e6), rounded(y, 1e6));
    let Some(angle) = angle else { return flat };
    // An angle turns from east to south. Yaw turns from north, and heading from +v, to the east.
    let [yaw, heading] =
        [1.0, -1.0].map(|sign| rounded((90.0 + sign * angle.to_degrees()).rem_euclid(360.0), 1e2));
    flat.with_attitude(0.0, 0.0, yaw).with_heading(heading)
}

/// Adding 0 turns -0 into 0.
fn rounded(number: f64, parts: f64) -> f64 {
    (number * parts).round() / parts + 0.0
}

fn truncated(text: &str) -> String {
    text.chars().take(MAX_TEXT_CHARS).collect()
}
