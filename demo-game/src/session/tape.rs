//! The session as ACMI: everybody as the user's screen showed them.

use std::collections::BTreeSet;
use std::time::SystemTime;

use sync_core::{DataTime, LocalTime, Pose};
use sync_recordings::GameRecorder;

use super::picture::Figure;

const INTERVAL_MS: f64 = 50.0;
/// Hours of play. A lab that is left running then begins a new recording.
const MOST_BYTES: usize = 64 << 20;
/// Further ahead than the recorder holds lines back.
const FLUSH_MS: f64 = 1000.0;

pub struct Tape {
    recorder: GameRecorder,
    text: String,
    present: BTreeSet<String>,
    due: LocalTime,
}

fn data_time(now: LocalTime) -> DataTime {
    DataTime::from_millis(now.as_millis().round())
}

impl Tape {
    pub fn new(now: LocalTime) -> Self {
        let recorder = GameRecorder::new("Latency lab", SystemTime::now(), data_time(now));
        Self { recorder, text: String::new(), present: BTreeSet::new(), due: now }
    }

    pub fn record<'a>(&mut self, figures: impl Iterator<Item = (&'a str, Figure)>, now: LocalTime) {
        if self.text.len() > MOST_BYTES {
            *self = Self::new(now);
        }
        if now < self.due {
            return;
        }
        self.due = now + INTERVAL_MS;
        let mut absent = std::mem::take(&mut self.present);
        for (name, figure) in figures {
            let pose = Pose::from(figure.position).with_angle(figure.aim.unwrap_or(figure.facing));
            self.recorder.pose(name, &pose, data_time(now));
            self.present.insert(absent.take(name).unwrap_or_else(|| name.to_owned()));
        }
        absent.iter().for_each(|name| self.recorder.leave(name, data_time(now)));
        self.text += &self.recorder.take(data_time(now));
    }

    pub fn note(&mut self, player: &str, text: &str, now: LocalTime) {
        self.recorder.message(player, text, data_time(now));
    }

    /// All of it so far. Recording goes on.
    pub fn text(&mut self, now: LocalTime) -> &str {
        self.text += &self.recorder.take(data_time(now) + FLUSH_MS);
        &self.text
    }
}
