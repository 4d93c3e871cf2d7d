//! Records the session as ACMI, with every player as the user's screen showed them.

use std::collections::BTreeSet;
use std::time::SystemTime;

use sync_core::{DataTime, LocalTime, Pose};
use sync_recordings::GameRecorder;

use super::avatar::Appearance;

const INTERVAL_MS: f64 = 50.0;
/// This is over an hour of play. A lab that is left running then starts a new recording.
const MAX_BYTES: usize = 64 << 20;
/// The recorder holds lines back for this long.
const FLUSH_MS: f64 = 1000.0;

pub struct SessionRecorder {
    recorder: GameRecorder,
    text: String,
    present: BTreeSet<String>,
    due: LocalTime,
}

fn data_time(now: LocalTime) -> DataTime {
    DataTime::from_millis(now.as_millis().round())
}

impl SessionRecorder {
    pub fn new(now: LocalTime) -> Self {
        let recorder = GameRecorder::new("Latency lab", SystemTime::now(), data_time(now));
        Self { recorder, text: String::new(), present: BTreeSet::new(), due: now }
    }

    pub fn record<'a>(&mut self, appearances: impl Iterator<Item = (&'a str, Appearance)>, now: LocalTime) {
        if self.text.len() > MAX_BYTES {
            *self = Self::new(now);
        }
        if now < self.due {
            return;
        }
        self.due = now + INTERVAL_MS;
        let mut absent = std::mem::take(&mut self.present);
        for (name, appearance) in appearances {
            let pose =
                Pose::from(appearance.position).with_angle(appearance.aim.unwrap_or(appearance.facing));
            self.recorder.pose(name, &pose, data_time(now));
            self.present.insert(absent.take(name).unwrap_or_else(|| name.to_owned()));
        }
        absent.iter().for_each(|name| self.recorder.leave(name, data_time(now)));
        self.text += &self.recorder.take(data_time(now));
    }

    pub fn note(&mut self, player: &str, text: &str, now: LocalTime) {
        self.recorder.message(player, text, data_time(now));
    }

    /// Returns the recording so far. Recording continues.
    pub fn text(&mut self, now: LocalTime) -> &str {
        self.text += &self.recorder.take(data_time(now) + FLUSH_MS);
        &self.text
    }
}
