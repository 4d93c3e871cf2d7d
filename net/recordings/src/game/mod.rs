//! A 2D game as ACMI.

mod path;

use std::collections::BTreeMap;
use std::time::SystemTime;

use path::{Path, Step};
use sync_core::acmi::{Transform, Writer};
use sync_core::{DataTime, Movement, Pose, Vec2};

/// Open sea on the equator, where a degree is as long one way as the other.
const REFERENCE_LONGITUDE: &str = "-30";
const METRES_PER_DEGREE: f64 = 111_320.0;
/// Lines wait this long, since a player's news comes late and frames must rise.
const WAIT_MS: f64 = 1000.0;
/// Far beyond what any game sends, and far within the longest line.
const MOST_TEXT_CHARS: usize = 1 << 16;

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
    /// What no later movement can take back, in the order it came.
    settled: Vec<(DataTime, u64, Line)>,
    frame: Option<DataTime>,
}

#[derive(Debug)]
enum Line {
    Step(Step),
    Name(String),
    Message(String),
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
            ("Title", &clipped(title)),
        ] {
            _ = writer.set(0, key, value);
        }
        Self { writer, origin, paths: BTreeMap::new(), last_id: 0, settled: Vec::new(), frame: None }
    }

    /// Notes where a player is. Each player's times must rise.
    pub fn pose(&mut self, player: &str, pose: &Pose, at: DataTime) {
        self.path(player).add(at, pose);
    }

    /// Notes a movement as a server receives it. Its `t`, if it has one, is on the same clock.
    pub fn movement(&mut self, player: &str, movement: &Movement, received: DataTime) {
        self.path(player).follow(movement, received);
    }

    /// Notes something that a player said or did, as a `Message` event.
    pub fn message(&mut self, player: &str, text: &str, at: DataTime) {
        let id = self.path(player).id;
        self.settled.push((at, id, Line::Message(clipped(text))));
    }

    /// Removes a player. One who comes back is a new object.
    pub fn leave(&mut self, player: &str, at: DataTime) {
        if let Some(mut path) = self.paths.remove(player) {
            let at = path.end(at);
            settle(&mut self.settled, player, &mut path, at);
            self.settled.push((at, path.id, Line::Leave));
        }
    }

    /// The whole lines that are ready by `now`, which are those up to a second ago.
    pub fn take(&mut self, now: DataTime) -> String {
        self.write_until(now - WAIT_MS)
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
        self.paths.iter_mut().for_each(|(player, path)| settle(&mut self.settled, player, path, until));
        self.settled.sort_by(|a, b| a.0.as_millis().total_cmp(&b.0.as_millis()));
        let ready = self.settled.partition_point(|&(at, ..)| at <= until);
        for (at, id, line) in self.settled.drain(..ready) {
            // What came too late goes back in time, which readers sort out, so that the path stays true.
            let at = DataTime::from_secs(rounded((at - self.origin) / 1000.0, 1e5));
            if self.frame.replace(at) != Some(at) && self.writer.frame(at).is_err() {
                continue;
            }
            // Only a number that is not finite can fail, and that is no place.
            _ = match line {
                Line::Step(step) => step.write(id, &mut self.writer),
                Line::Message(text) => self.writer.event("Message", &[id], &text),
                Line::Leave => self.writer.remove(id),
                Line::Name(name) => {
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

fn settle(settled: &mut Vec<(DataTime, u64, Line)>, player: &str, path: &mut Path, until: DataTime) {
    while let Some((at, step)) = path.take_step(until) {
        let is_first = step.is_first;
        settled.push((at, path.id, Line::Step(step)));
        settled.extend(is_first.then(|| (at, path.id, Line::Name(clipped(player)))));
    }
}

fn transform(Vec2 { x, y }: Vec2, angle: Option<f64>) -> Transform {
    let degrees = |metres: f64| rounded((metres / METRES_PER_DEGREE).clamp(-80.0, 80.0), 1e8);
    let flat = Transform::new(degrees(x), degrees(-y), 0.0).with_uv(rounded(x, 1e6), rounded(y, 1e6));
    let Some(angle) = angle else { return flat };
    // An angle turns from east to south. Yaw turns from north, and heading from +v, to the east.
    let [yaw, heading] =
        [1.0, -1.0].map(|way| rounded((90.0 + way * angle.to_degrees()).rem_euclid(360.0), 1e2));
    flat.with_attitude(0.0, 0.0, yaw).with_heading(heading)
}

/// Adding 0 makes -0 plain.
fn rounded(number: f64, parts: f64) -> f64 {
    (number * parts).round() / parts + 0.0
}

fn clipped(text: &str) -> String {
    text.chars().take(MOST_TEXT_CHARS).collect()
}
