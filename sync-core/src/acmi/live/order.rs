//! One stream that only goes forward, out of connections that break and clocks that restart.

use std::collections::VecDeque;

use crate::DataTime;
use crate::acmi::bytes::Reader;
use crate::acmi::load::{Clock, MOST_HELD, SLACK};
use crate::acmi::{Error, Map, Record, Warning};

/// A new connection whose value for one of these differs is a new mission.
const MISSION_KEYS: [&str; 3] = ["ReferenceTime", "ReferenceLongitude", "ReferenceLatitude"];
const MOST_RECENT_EVENTS: usize = 4096;

/// Takes records whose frames rise, the first of them a frame.
pub(super) trait Sink {
    fn put(&mut self, record: &Record<'_>);
    fn warn(&mut self, warning: Warning);
}

#[derive(Debug)]
pub(super) struct Order {
    max_objects: usize,
    phase: Phase,
    /// Lines that wait for the phase to end.
    held: Vec<u8>,
    clock: Clock,
    run_start: DataTime,
    newest: Option<DataTime>,
    /// The time that the current frame asks for, which may be before the newest.
    asked: DataTime,
    /// For each object that is alive, the last roll call that it answered.
    alive: Map<u64, u64>,
    roll_call: u64,
    mission: [Option<String>; 3],
    /// The events of the last second, and those of them that a new connection may repeat.
    recent: VecDeque<(DataTime, String)>,
    repeatable: Vec<(DataTime, String)>,
    told: Vec<std::mem::Discriminant<Warning>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Phase {
    /// After a header and before its first frame.
    Undated(Mission),
    /// The first frame of a new connection names every object that is still alive.
    Rejoining,
    Flowing,
    /// This frame, by the text's time, goes back to the start. It is a new run if it places an object again.
    InDoubt(DataTime),
    /// Frames have been late since this one, by the timeline's time.
    Behind(DataTime),
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Mission {
    Same,
    New,
}

impl Order {
    pub fn new(max_objects: usize) -> Self {
        Self {
            max_objects,
            phase: Phase::Undated(Mission::Same),
            held: Vec::new(),
            clock: Clock::default(),
            run_start: DataTime::default(),
            newest: None,
            asked: DataTime::default(),
            alive: Map::default(),
            roll_call: 0,
            mission: Default::default(),
            recent: VecDeque::new(),
            repeatable: Vec::new(),
            told: Vec::new(),
        }
    }

    /// The next frame begins a new run, whatever its time.
    pub fn expect_new_run(&mut self) {
        self.phase = Phase::Undated(Mission::New);
    }

    pub fn take(&mut self, record: &Record<'_>, sink: &mut impl Sink) {
        match (*record, self.phase) {
            (Record::Header, Phase::Undated(_)) => self.held.clear(),
            (Record::Header, _) => {
                self.release_doubt(sink);
                self.phase = Phase::Undated(Mission::Same);
            }
            (Record::Frame(time), Phase::Undated(mission)) => self.open(time, mission, sink),
            (Record::Frame(time), _) => self.frame(time, sink),
            (Record::Move(id, _), Phase::InDoubt(time)) if self.alive.contains_key(&id) => {
                record.write(&mut self.held);
                self.restart(time, sink);
            }
            (_, Phase::Undated(_) | Phase::InDoubt(_)) => {
                if let (Record::Set(0, key, value), Phase::Undated(_)) = (*record, self.phase)
                    && self
                        .mission_value(key)
                        .is_some_and(|known| known.as_deref().is_some_and(|known| known != value))
                {
                    self.expect_new_run();
                }
                record.write(&mut self.held);
                if self.held.len() > MOST_HELD {
                    self.take(&Record::Frame(self.newest.unwrap_or_default()), sink);
                }
            }
            _ => self.pass(record, sink),
        }
    }

    /// Nothing has come for a while, so the current frame is whole.
    pub fn settle(&mut self, sink: &mut impl Sink) {
        self.release_doubt(sink);
        if self.phase == Phase::Rejoining {
            self.remove_absent(sink);
            self.phase = Phase::Flowing;
        }
    }

    fn open(&mut self, time: DataTime, mission: Mission, sink: &mut impl Sink) {
        let at = self.clock.place(time);
        match self.newest {
            Some(newest) if mission == Mission::New || newest - at > SLACK || self.clock.precedes(time) => {
                return self.restart(time, sink);
            }
            Some(_) => {
                self.roll_call += 1;
                self.repeatable = self.recent.iter().cloned().collect();
                self.phase = Phase::Rejoining;
            }
            None => (self.phase, self.run_start) = (Phase::Flowing, at),
        }
        self.begin(at, sink);
    }

    fn frame(&mut self, time: DataTime, sink: &mut impl Sink) {
        self.release_doubt(sink);
        let (at, newest) = (self.clock.place(time), self.newest.unwrap_or_default());
        let is_at_start = |at: DataTime| at - self.run_start <= SLACK;
        match self.phase {
            Phase::Rejoining if at <= newest => {}
            Phase::Rejoining => self.settle(sink),
            _ if at >= newest => self.phase = Phase::Flowing,
            // The clock has stepped back for good. What was alive before a new start is not any more.
            Phase::Behind(since) if at - since > SLACK => {
                if is_at_start(since) {
                    self.remove_absent(sink);
                }
                (self.clock, self.phase) = (Clock::Shifted { from: time, to: newest }, Phase::Flowing);
                return self.begin(newest, sink);
            }
            Phase::Flowing if newest - at > SLACK && is_at_start(at) => {
                self.phase = Phase::InDoubt(time);
                return;
            }
            Phase::Behind(_) => {}
            _ => self.fall_behind(at, sink),
        }
        self.begin(at, sink);
    }

    fn fall_behind(&mut self, at: DataTime, sink: &mut impl Sink) {
        (self.phase, self.roll_call) = (Phase::Behind(at), self.roll_call + 1);
        self.warn_once(Warning::LateFrames { at: self.newest.unwrap_or_default() }, sink);
    }

    fn release_doubt(&mut self, sink: &mut impl Sink) {
        if let Phase::InDoubt(time) = self.phase {
            self.fall_behind(self.clock.place(time), sink);
            self.begin(self.clock.place(time), sink);
        }
    }

    fn restart(&mut self, time: DataTime, sink: &mut impl Sink) {
        let at = self.newest.unwrap_or_default();
        (self.clock, self.run_start, self.phase) =
            (Clock::Shifted { from: time, to: at }, at, Phase::Flowing);
        self.pass(&Record::Restart, sink);
        sink.warn(Warning::Restarted { at });
        self.begin(at, sink);
    }

    fn begin(&mut self, at: DataTime, sink: &mut impl Sink) {
        self.asked = at;
        if self.newest.is_none_or(|newest| at > newest) {
            self.newest = Some(at);
            sink.put(&Record::Frame(at));
            while self.recent.pop_front_if(|(then, _)| at - *then > SLACK).is_some() {}
        }
        Reader(&std::mem::take(&mut self.held)).for_each(|record| self.pass(&record, sink));
    }

    fn pass(&mut self, record: &Record<'_>, sink: &mut impl Sink) {
        if let Some(id) = record.subject() {
            if self.alive.len() >= self.max_objects && !self.alive.contains_key(&id) {
                return self
                    .warn_once(Warning::Refused(Error::TooManyObjects { limit: self.max_objects }), sink);
            }
            self.alive.insert(id, self.roll_call);
        }
        match *record {
            Record::Remove(id) => _ = self.alive.remove(&id),
            Record::Restart => {
                self.alive.clear();
                self.recent.clear();
                self.repeatable.clear();
            }
            Record::Set(0, key, value) => {
                self.mission_value(key).into_iter().for_each(|known| *known = Some(value.to_owned()));
            }
            Record::Event(value) => {
                let event = (self.asked, value.to_owned());
                if let Some(index) = self.repeatable.iter().position(|known| *known == event) {
                    self.repeatable.swap_remove(index);
                    return;
                }
                if self.recent.len() < MOST_RECENT_EVENTS {
                    self.recent.push_back(event);
                }
            }
            _ => {}
        }
        sink.put(record);
    }

    fn remove_absent(&mut self, sink: &mut impl Sink) {
        let roll_call = self.roll_call;
        let mut absent: Vec<_> =
            self.alive.extract_if(|_, last| *last < roll_call).map(|(id, _)| id).collect();
        absent.sort_unstable();
        absent.into_iter().for_each(|id| sink.put(&Record::Remove(id)));
    }

    fn mission_value(&mut self, key: &str) -> Option<&mut Option<String>> {
        MISSION_KEYS.iter().position(|known| *known == key).map(|index| &mut self.mission[index])
    }

    fn warn_once(&mut self, warning: Warning, sink: &mut impl Sink) {
        let kind = std::mem::discriminant(&warning);
        if !self.told.contains(&kind) {
            self.told.push(kind);
            sink.warn(warning);
        }
    }
}
