//! A file or a live source, in a worker. Positions cross as one array of numbers, and the rest as JSON.

mod host;
mod json;

use std::collections::HashMap;
use std::fmt::Display;
use std::io::BufReader;
use std::ops::{ControlFlow, RangeInclusive};

use serde::Deserialize;
use serde_json::json;
use sync_core::acmi::{Debrief, Live, Options, Playback, Player, Properties, Speed};
use sync_core::{DataTime, LocalTime};
use sync_recordings::{OpenError, Opener};
use wasm_bindgen::prelude::*;

use crate::error::MotionSyncError;

/// Each read of a `Blob` is a round trip to the browser's main process.
const INPUT_BUFFER_BYTES: usize = 1 << 20;
/// Reading for the debrief gives way to a waiting frame after this long.
const DEBRIEF_SLICE_MS: f64 = 6.0;
/// A long list crosses in pages of this many items, because parsing all of it at once would block the page.
const PAGE_ITEMS: usize = 1000;

type Result<T> = std::result::Result<T, MotionSyncError>;

fn failure<E: Display>(code: &str) -> impl Fn(E) -> MotionSyncError {
    move |error| MotionSyncError::of(code, &error)
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Settings {
    encoding: Option<String>,
    max_line_bytes: Option<usize>,
    max_objects: Option<usize>,
    memory_bytes: Option<usize>,
    max_unpacked_bytes: Option<u64>,
    max_expansion: Option<u64>,
    fixed_delay_ms: Option<u64>,
}

impl Settings {
    fn parse(text: &str) -> Result<(Self, Options)> {
        let settings: Self = serde_json::from_str(text).map_err(failure("BAD_CONFIG"))?;
        let encoding =
            settings.encoding.as_deref().unwrap_or("utf-8").parse().map_err(failure("BAD_CONFIG"))?;
        let options = Options::default().encoding(encoding);
        let options = settings.max_line_bytes.into_iter().fold(options, Options::max_line_bytes);
        let options = settings.max_objects.into_iter().fold(options, Options::max_objects);
        let options = settings.memory_bytes.into_iter().fold(options, Options::memory_bytes);
        let delay = settings.fixed_delay_ms.map(std::time::Duration::from_millis);
        Ok((settings, delay.into_iter().fold(options, Options::fixed_delay)))
    }
}

#[wasm_bindgen]
pub struct Engine {
    player: Player,
    debrief: Debrief,
    /// The properties that JavaScript has of each object, so that only changed ones are sent.
    sent: HashMap<u64, Properties>,
    warnings: Vec<String>,
}

#[wasm_bindgen]
impl Engine {
    pub fn open(size: f64, settings: &str) -> Result<Engine> {
        let (settings, options) = Settings::parse(settings)?;
        let opener = Opener::new().options(options);
        let opener = settings.max_unpacked_bytes.into_iter().fold(opener, Opener::max_unpacked_bytes);
        let opener = settings.max_expansion.into_iter().fold(opener, Opener::max_expansion);
        let input =
            BufReader::with_capacity(INPUT_BUFFER_BYTES, host::Input { position: 0, size: size as u64 });
        let recording = opener.read_on_this_thread(input, host::Store).map_err(|error: OpenError| {
            MotionSyncError::of("UNREADABLE", &format_args!("the recording cannot be opened: {error}"))
        })?;
        let mut playback = Playback::new(recording.timeline);
        playback.seek(playback.timeline().start());
        Ok(Self::new(playback.into(), recording.warnings.iter().map(ToString::to_string).collect()))
    }

    pub fn live(settings: &str) -> Result<Engine> {
        Ok(Self::new(Live::with_store(&Settings::parse(settings)?.1, host::Store).into(), Vec::new()))
    }

    fn new(player: Player, warnings: Vec<String>) -> Self {
        Self { player, debrief: Debrief::new(), sent: HashMap::new(), warnings }
    }

    pub fn ingest(&mut self, bytes: &[u8], now: f64) {
        self.player.live_mut().into_iter().for_each(|live| live.ingest(bytes, LocalTime::from_millis(now)));
    }

    pub fn reconnected(&mut self) {
        self.player.live_mut().into_iter().for_each(Live::reconnected);
    }

    /// Carries out a command, and returns the frame after it, apart from its `numbers`.
    pub fn control(&mut self, command: &str, value: f64) -> Result<String> {
        let player = &mut self.player;
        let has_moved = match command {
            "play" => {
                player.play();
                false
            }
            "pause" => {
                player.pause();
                false
            }
            "speed" => {
                player.set_speed(Speed::new(value).map_err(failure("OUT_OF_RANGE"))?);
                false
            }
            _ => move_playhead(player, command, value),
        };
        let (frame, timeline) = (player.frame(), player.timeline());
        let (changes, warnings) =
            if has_moved { (frame.changes(), frame.warnings()) } else { Default::default() };
        self.warnings.extend(warnings.iter().map(ToString::to_string));
        self.sent.retain(|&life, _| frame.object(life).is_some());
        let described = frame.objects().iter().filter(|object| {
            let is_known = self.sent.get(&object.life) == Some(&object.properties);
            (!is_known).then(|| self.sent.insert(object.life, object.properties.clone())).is_some()
        });
        let state = match player.live() {
            Some(live) => json::variant(live.state()),
            None => if player.is_paused() { "paused" } else { "playing" }.to_owned(),
        };
        let episode = timeline.episode_at(frame.at());
        let frame = json!({
            "at": frame.at().as_secs(), "sourceTime": episode.source_time(frame.at()).as_secs(),
            "index": frame.index(), "revision": frame.revision(), "state": state, "speed": player.speed().get(),
            "episode": json::episode(&episode),
            "timeline": {
                "start": timeline.start().as_secs(), "end": timeline.end().as_secs(),
                "frameCount": timeline.frame_count(), "objectCount": timeline.object_count(),
                "eventCount": timeline.event_count(), "episodeCount": timeline.episodes().len(),
            },
            "described": Vec::from_iter(described.map(json::description)),
            "changes": Vec::from_iter(changes.iter().filter_map(json::change)),
            "warnings": std::mem::take(&mut self.warnings),
        });
        Ok(frame.to_string())
    }

    pub fn numbers(&self) -> Vec<f64> {
        self.player.frame().objects().iter().flat_map(json::numbers).collect()
    }

    pub fn properties(&self) -> String {
        json::properties(self.player.timeline().properties()).to_string()
    }

    pub fn episodes(&self) -> String {
        json::list(self.player.timeline().episodes(), |episode| json::episode(&episode))
    }

    pub fn events(&self, from: f64, to: f64) -> Result<String> {
        let events = self.player.timeline().events(span(from, to)).map_err(failure("STORAGE"))?;
        Ok(json::list(&events, json::event))
    }

    /// Eleven numbers for each point: the life, the time and the nine fields.
    pub fn trails(&self, from: f64, to: f64, spacing: f64) -> Result<Vec<f64>> {
        let (mut numbers, mut last_kept) = (Vec::new(), HashMap::new());
        // Points are thinned as they are read, so memory follows the result and not the span.
        let outcome = self.player.timeline().for_each_update(span(from, to), |at, object| {
            let is_due = last_kept.get(&object.life).is_none_or(|&last| at - last >= spacing * 1000.0);
            if is_due && object.previous_anchor == Some(at) {
                last_kept.insert(object.life, at);
                numbers.extend([object.life as f64, at.as_secs()]);
                numbers.extend(json::fields(object.transform));
            }
            ControlFlow::Continue(())
        });
        outcome.map(|()| numbers).map_err(failure("STORAGE"))
    }

    pub fn separation(&self, from: f64, to: f64) -> Result<String> {
        let (frame, timeline) = (self.player.frame(), self.player.timeline());
        let pair = frame.object(from as u64).zip(frame.object(to as u64));
        let found = pair.map(|(from, to)| timeline.separation(from, to, frame.at()));
        let found = found.transpose().map_err(failure("STORAGE"))?.flatten().map(|it| {
            json!({
                "range": it.range, "bearing": it.bearing, "altitudeDifference": it.altitude_difference,
                "closure": it.closure,
            })
        });
        Ok(json!(found).to_string())
    }

    #[wasm_bindgen(js_name = groundSpeed)]
    pub fn ground_speed(&self, life: f64) -> Result<Option<f64>> {
        let (frame, timeline) = (self.player.frame(), self.player.timeline());
        let speed = frame.object(life as u64).map(|object| timeline.ground_speed(object, frame.at()));
        Ok(speed.transpose().map_err(failure("STORAGE"))?.flatten())
    }

    /// Reads for a few milliseconds. Returns the debrief's revision once it has read everything.
    #[wasm_bindgen(js_name = readDebrief)]
    pub fn read_debrief(&mut self) -> Result<Option<f64>> {
        let deadline = host::milliseconds() + DEBRIEF_SLICE_MS;
        let is_read = self.debrief.update(self.player.timeline(), || host::milliseconds() < deadline);
        Ok(is_read.map_err(failure("STORAGE"))?.then(|| self.debrief.revision() as f64))
    }

    /// One page of the shots.
    pub fn shots(&self, first: usize) -> String {
        json::list(self.debrief.shots().iter().skip(first).take(PAGE_ITEMS), json::shot)
    }

    /// One page of the log.
    pub fn log(&self, first: usize) -> String {
        json::list(self.debrief.log().iter().skip(first).take(PAGE_ITEMS), json::log_entry)
    }

    /// `lives` is sorted.
    pub fn clip(&self, from: f64, to: f64, lives: Option<Vec<f64>>) -> Result<()> {
        let is_chosen = |life: f64| {
            lives.as_ref().is_none_or(|all| all.binary_search_by(|it| it.total_cmp(&life)).is_ok())
        };
        let outcome =
            self.player.timeline().write_clip(span(from, to), |it| is_chosen(it.life as f64), host::Output);
        outcome.map(drop).map_err(failure("STORAGE"))
    }
}

fn span(from: f64, to: f64) -> RangeInclusive<DataTime> {
    DataTime::from_secs(from)..=DataTime::from_secs(to)
}

/// Returns whether there is such a command.
fn move_playhead(player: &mut Player, command: &str, value: f64) -> bool {
    // The frame's time is the caller's. The worker's clock only measures how long the work takes.
    let mut began = None;
    let clock = || {
        let now = host::milliseconds();
        LocalTime::from_millis(value + (now - *began.get_or_insert(now)))
    };
    match command {
        "advance" => player.advance(clock),
        "seek" => player.seek(DataTime::from_secs(value)),
        "stepForward" => player.step_forward(),
        "stepBack" => player.step_back(),
        "nextEpisode" => player.next_episode(),
        "previousEpisode" => player.previous_episode(),
        "goLive" => return player.live_mut().map(Live::go_live).is_some(),
        _ => return false,
    };
    true
}
