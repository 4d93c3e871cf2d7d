//! Makes one stream with increasing frame times, across reconnects and clock restarts.

use std::collections::VecDeque;

use crate::DataTime;
use crate::acmi::bytes::Reader;
use crate::acmi::inheritance::Inheritance;
use crate::acmi::load::{MAX_HELD_BYTES, RESTART_TOLERANCE_MS, TimeMapping, is_same_time};
use crate::acmi::record::EPISODE_KEY;
use crate::acmi::{Error, Map, Object, Record, Warning};

/// If a new connection has another value for one of these, it is a new mission.
const MISSION_KEYS: [&str; 3] = ["ReferenceTime", "ReferenceLongitude", "ReferenceLatitude"];
const MAX_RECENT_EVENTS: usize = 4096;

/// Receives records whose frame times increase. The first record is a frame.
pub(super) trait Sink {
    fn put(&mut self, record: &Record<'_>);
    fn warn(&mut self, warning: Warning);
    /// Finds a living object, as the records so far describe it.
    fn object(&self, id: u64) -> Option<&Object>;
}

#[derive(Debug)]
pub(super) struct FrameSorter {
    max_objects: usize,
    phase: Phase,
    /// Records that are held back until the phase ends.
    held: Vec<u8>,
    mapping: TimeMapping,
    episode_start: DataTime,
    newest: Option<DataTime>,
    /// The current frame's own time, which is before `newest` if the frame is late.
    frame_time: DataTime,
    /// For each living object, the last generation in which the source mentioned it. A generation begins
    /// when the source is expected to list all of its objects again.
    alive: Map<u64, u64>,
    generation: u64,
    inheritance: Inheritance,
    mission: [Option<String>; 3],
    /// The events of the last second.
    recent_events: VecDeque<(DataTime, String)>,
    /// The recent events that a new connection may send again.
    possible_duplicates: Vec<(DataTime, String)>,
    warned: Vec<std::mem::Discriminant<Warning>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Phase {
    /// After a header and before its first frame.
    BeforeFirstFrame(Mission),
    /// The first frame of a new connection names every object that is still alive.
    Reconnecting,
    InOrder,
    /// A frame with this source time went back to the start. If it moves a known object, a new episode begins.
    PossibleRestart(DataTime),
    /// Frames have been late since this time on the timeline.
    Late(DataTime),
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Mission {
    Same,
    New,
}

impl FrameSorter {
    pub fn new(max_objects: usize) -> Self {
        Self {
            max_objects,
            phase: Phase::BeforeFirstFrame(Mission::Same),
            held: Vec::new(),
            mapping: TimeMapping::default(),
            episode_start: DataTime::default(),
            newest: None,
            frame_time: DataTime::default(),
            alive: Map::default(),
            generation: 0,
            inheritance: Inheritance::default(),
            mission: Default::default(),
            recent_events: VecDeque::new(),
            possible_duplicates: Vec::new(),
            warned: Vec::new(),
        }
    }

    /// The next frame begins a new episode, whatever its time.
    pub fn expect_new_episode(&mut self) {
        self.phase = Phase::BeforeFirstFrame(Mission::New);
        self.inheritance.begin_text();
    }

    pub fn take(&mut self, record: &Record<'_>, sink: &mut impl Sink) {
        match (*record, self.phase) {
            (Record::Header, Phase::BeforeFirstFrame(_)) => self.held.clear(),
            (Record::Header, _) => {
                self.rule_out_restart(sink);
                self.phase = Phase::BeforeFirstFrame(Mission::Same);
                self.inheritance.begin_text();
            }
            (Record::Frame(time), Phase::BeforeFirstFrame(mission)) => self.first_frame(time, mission, sink),
            (Record::Frame(time), _) => self.next_frame(time, sink),
            (Record::Move(id, _), Phase::PossibleRestart(time))
                if self.alive.contains_key(&id) || self.inheritance.knows(id) =>
            {
                record.write(&mut self.held);
                self.restart(time, sink);
            }
            (_, Phase::BeforeFirstFrame(_) | Phase::PossibleRestart(_)) => {
                if let (Record::Set(0, key, value), Phase::BeforeFirstFrame(_)) = (*record, self.phase)
                    && self
                        .mission_value(key)
                        .is_some_and(|known| known.as_deref().is_some_and(|known| known != value))
                {
                    self.expect_new_episode();
                }
                record.write(&mut self.held);
                if self.held.len() > MAX_HELD_BYTES {
                    self.take(&Record::Frame(self.newest.unwrap_or_default()), sink);
                }
            }
            _ => self.forward(record, sink),
        }
    }

    /// Treats the current frame as complete. Call it when nothing has arrived for a while.
    pub fn settle(&mut self, sink: &mut impl Sink) {
        self.rule_out_restart(sink);
        self.end_frame(sink);
        if self.phase == Phase::Reconnecting {
            self.remove_absent(sink);
            self.phase = Phase::InOrder;
        }
    }

    fn first_frame(&mut self, time: DataTime, mission: Mission, sink: &mut impl Sink) {
        let at = self.mapping.to_timeline(time);
        match self.newest {
            Some(newest)
                if mission == Mission::New
                    || newest - at > RESTART_TOLERANCE_MS
                    || self.mapping.precedes(time) =>
            {
                return self.restart(time, sink);
            }
            Some(_) => {
                self.generation += 1;
                self.possible_duplicates = self.recent_events.iter().cloned().collect();
                self.phase = Phase::Reconnecting;
            }
            None => (self.phase, self.episode_start) = (Phase::InOrder, at),
        }
        self.begin_frame(at, sink);
    }

    fn next_frame(&mut self, time: DataTime, sink: &mut impl Sink) {
        self.rule_out_restart(sink);
        let (at, newest) = (self.mapping.to_timeline(time), self.newest.unwrap_or_default());
        let is_at_start = |at: DataTime| at - self.episode_start <= RESTART_TOLERANCE_MS;
        match self.phase {
            Phase::Reconnecting if at <= newest => {}
            Phase::Reconnecting => self.settle(sink),
            _ if at >= newest => self.phase = Phase::InOrder,
            // The clock has stepped back permanently. If it went back to the start, the old objects are
            // gone.
            Phase::Late(since) if at - since > RESTART_TOLERANCE_MS => {
                if is_at_start(since) {
                    self.remove_absent(sink);
                }
                (self.mapping, self.phase) =
                    (TimeMapping::Shifted { from: time, to: newest }, Phase::InOrder);
                return self.begin_frame(newest, sink);
            }
            Phase::InOrder
                if newest - at > RESTART_TOLERANCE_MS && is_at_start(at)
                    || is_same_time(at, self.episode_start) =>
            {
                self.phase = Phase::PossibleRestart(time);
                return;
            }
            Phase::Late(_) => {}
            _ => self.mark_late(at, sink),
        }
        self.begin_frame(at, sink);
    }

    fn mark_late(&mut self, at: DataTime, sink: &mut impl Sink) {
        (self.phase, self.generation) = (Phase::Late(at), self.generation + 1);
        self.warn_once(Warning::LateFrames { at: self.newest.unwrap_or_default() }, sink);
    }

    fn rule_out_restart(&mut self, sink: &mut impl Sink) {
        if let Phase::PossibleRestart(time) = self.phase {
            self.mark_late(self.mapping.to_timeline(time), sink);
            self.begin_frame(self.mapping.to_timeline(time), sink);
        }
    }

    fn restart(&mut self, time: DataTime, sink: &mut impl Sink) {
        let at = self.newest.unwrap_or_default();
        (self.mapping, self.episode_start, self.phase) =
            (TimeMapping::Shifted { from: time, to: at }, at, Phase::InOrder);
        self.end_frame(sink);
        self.inheritance.restart(self.alive.keys().filter_map(|&id| sink.object(id)));
        self.forward(&Record::Restart, sink);
        sink.put(&Record::Set(0, EPISODE_KEY, &time.as_secs().to_string()));
        sink.warn(Warning::Restarted { at });
        self.begin_frame(at, sink);
    }

    fn end_frame(&mut self, sink: &mut impl Sink) {
        Reader(&self.inheritance.end_frame(|id| sink.object(id))).for_each(|record| sink.put(&record));
    }

    fn begin_frame(&mut self, at: DataTime, sink: &mut impl Sink) {
        self.end_frame(sink);
        self.inheritance.begin_frame();
        self.frame_time = at;
        if self.newest.is_none_or(|newest| at > newest) {
            self.newest = Some(at);
            sink.put(&Record::Frame(at));
            while self.recent_events.pop_front_if(|(then, _)| at - *then > RESTART_TOLERANCE_MS).is_some() {}
        }
        Reader(&std::mem::take(&mut self.held)).for_each(|record| self.forward(&record, sink));
    }

    fn forward(&mut self, record: &Record<'_>, sink: &mut impl Sink) {
        if let Some(id) = record.subject() {
            if self.alive.len() >= self.max_objects && !self.alive.contains_key(&id) {
                return self
                    .warn_once(Warning::Refused(Error::TooManyObjects { limit: self.max_objects }), sink);
            }
            self.alive.insert(id, self.generation);
        }
        self.inheritance.observe(record, |id| sink.object(id));
        match *record {
            Record::Remove(id) => _ = self.alive.remove(&id),
            Record::Restart => {
                self.alive.clear();
                self.recent_events.clear();
                self.possible_duplicates.clear();
            }
            Record::Set(0, key, value) => {
                self.mission_value(key).into_iter().for_each(|known| *known = Some(value.to_owned()));
            }
            Record::Event(value) => {
                let event = (self.frame_time, value.to_owned());
                if let Some(index) = self.possible_duplicates.iter().position(|known| *known == event) {
                    self.possible_duplicates.swap_remove(index);
                    return;
                }
                if self.recent_events.len() < MAX_RECENT_EVENTS {
                    self.recent_events.push_back(event);
                }
            }
            _ => {}
        }
        sink.put(record);
    }

    fn remove_absent(&mut self, sink: &mut impl Sink) {
        let generation = self.generation;
        let mut absent: Vec<_> =
            self.alive.extract_if(|_, last| *last < generation).map(|(id, _)| id).collect();
        absent.sort_unstable();
        absent.into_iter().for_each(|id| sink.put(&Record::Remove(id)));
    }

    fn mission_value(&mut self, key: &str) -> Option<&mut Option<String>> {
        MISSION_KEYS.iter().position(|known| *known == key).map(|index| &mut self.mission[index])
    }

    fn warn_once(&mut self, warning: Warning, sink: &mut impl Sink) {
        let kind = std::mem::discriminant(&warning);
        if !self.warned.contains(&kind) {
            self.warned.push(kind);
            sink.warn(warning);
        }
    }
}
