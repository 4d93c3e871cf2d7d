//! The lines of the log, and the list of shots. Both drop their oldest entries when they are full.

use super::shot::one_line;
use super::{Evidence, Outcome, Participant, Shot};
use crate::DataTime;
use crate::acmi::Event;

const MAX_LINE_CHARS: usize = 300;
/// A line names at most this many of an event's objects.
const MAX_NAMED: usize = 4;

/// What a line of the log is about. Kinds are ordered by increasing importance.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum LogKind {
    /// A unit appears or is gone.
    Lifecycle,
    /// An event of no other kind, such as a `Message`.
    Note,
    /// A weapon is fired, hits or misses.
    Shot,
    /// An episode begins.
    Episode,
    /// A `Bookmark` event.
    Bookmark,
    /// A kill, or a `Destroyed` event.
    Kill,
}

/// One line of the log.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct LogEntry {
    /// When it happened.
    pub at: DataTime,
    /// What it is about.
    pub kind: LogKind,
    /// One sentence with no control characters, such as `Alpha kills Bravo (AIM-120)`.
    pub text: String,
    /// Whether the recording states it.
    pub evidence: Evidence,
    /// Whom it is about. For an event, there is one for each of its ids.
    pub participants: Vec<Participant>,
    /// The recorded event that it tells, if any. Each event has exactly one line.
    pub event: Option<Event>,
    serial: u64,
}

impl LogEntry {
    pub(super) fn new(at: DataTime, kind: LogKind, text: String, participants: Vec<Participant>) -> Self {
        Self { at, kind, text, evidence: Evidence::Recorded, participants, event: None, serial: 0 }
    }

    pub(super) fn of_event(event: Event, participants: Vec<Participant>) -> Self {
        let (kind, verb) = match event.kind.as_str() {
            "Destroyed" => (LogKind::Kill, "is destroyed"),
            "Bookmark" => (LogKind::Bookmark, ""),
            "Message" => (LogKind::Note, ""),
            "TakenOff" => (LogKind::Note, "takes off"),
            "Landed" => (LogKind::Note, "lands"),
            "LeftArea" => (LogKind::Note, "leaves the area"),
            other => (LogKind::Note, other),
        };
        let names =
            Vec::from_iter(participants.iter().take(MAX_NAMED).map(|who| who.name.as_str())).join(", ");
        let parts = [&names, verb, event.text.trim()];
        let text = Vec::from_iter(parts.into_iter().filter(|part| !part.is_empty())).join(" ");
        let text = one_line(if text.is_empty() { &event.kind } else { &text }, MAX_LINE_CHARS);
        Self { event: Some(event.clone()), ..Self::new(event.at, kind, text, participants) }
    }

    /// Keeps the event and its objects, and takes the words of `other`.
    pub(super) fn told_as(self, other: Self) -> Self {
        Self { event: self.event, participants: self.participants, ..other }
    }

    pub(super) fn of_launch(at: DataTime, shot: &Shot) -> Self {
        let Some(shooter) = &shot.shooter else {
            return Self::new(at, LogKind::Shot, format!("{} is fired", shot.weapon), Vec::new());
        };
        let text = format!("{} fires {}", shooter.name, shot.weapon);
        Self { evidence: shot.shooter_evidence, ..Self::new(at, LogKind::Shot, text, vec![shooter.clone()]) }
    }

    pub(super) fn of_outcome(at: DataTime, shot: &Shot) -> Self {
        let kind = if shot.outcome == Outcome::Kill { LogKind::Kill } else { LogKind::Shot };
        let participants = shot.shooter.iter().chain(&shot.target).cloned().collect();
        Self { evidence: shot.evidence(), ..Self::new(at, kind, shot.summary(), participants) }
    }
}

#[derive(Debug, Default)]
pub(super) struct Log {
    pub entries: Vec<LogEntry>,
    pub shots: Vec<Shot>,
    /// The number of the first shot that is kept. Numbers never change.
    first_shot: u64,
    next_serial: u64,
    /// The serial numbers of lines that later facts have replaced.
    retracted: Vec<u64>,
    pub revision: u64,
}

impl Log {
    pub fn add(&mut self, entry: LogEntry) -> u64 {
        self.entries.push(LogEntry { serial: self.next_serial, ..entry });
        (self.next_serial, self.revision) = (self.next_serial + 1, self.revision + 1);
        self.next_serial - 1
    }

    pub fn add_shot(&mut self, shot: Shot) -> u64 {
        self.shots.push(shot);
        self.revision += 1;
        self.shot_count() - 1
    }

    /// This includes the shots that were dropped.
    pub fn shot_count(&self) -> u64 {
        self.first_shot + self.shots.len() as u64
    }

    pub fn shot(&self, number: u64) -> Option<&Shot> {
        self.shots.get(usize::try_from(number.checked_sub(self.first_shot)?).ok()?)
    }

    pub fn shot_mut(&mut self, number: u64) -> Option<&mut Shot> {
        self.revision += 1;
        self.shots.get_mut(usize::try_from(number.checked_sub(self.first_shot)?).ok()?)
    }

    /// Tells a shot's inferred outcome, in place of what was told about it before.
    pub fn conclude(&mut self, number: u64, at: DataTime) {
        self.retract(number);
        let Some(entry) = self.shot(number).map(|shot| LogEntry::of_outcome(at, shot)) else { return };
        let serial = self.add(entry);
        self.shot_mut(number).into_iter().for_each(|shot| shot.outcome_line = Some(serial));
    }

    pub fn retract(&mut self, number: u64) {
        let line = self.shot_mut(number).and_then(|shot| shot.outcome_line.take());
        self.retracted.extend(line);
    }

    /// Deletes the retracted lines in one pass.
    pub fn end_frame(&mut self) {
        self.retracted.sort_unstable();
        if let Some(&first) = self.retracted.first() {
            let from = self.entries.partition_point(|entry| entry.serial < first);
            self.entries
                .extract_if(from.., |entry| self.retracted.binary_search(&entry.serial).is_ok())
                .for_each(drop);
            self.retracted.clear();
        }
    }

    /// Drops what is before `start`, and the oldest of what exceeds `max_entries`.
    pub fn trim(&mut self, start: DataTime, max_entries: usize) {
        let lines = self.entries.partition_point(|entry| entry.at < start);
        let lines = lines.max(self.entries.len().saturating_sub(max_entries));
        let shots =
            self.shots.iter().take_while(|shot| shot.ended.is_some_and(|ended| ended < start)).count();
        let shots = shots.max(self.shots.len().saturating_sub(max_entries));
        self.entries.drain(..lines);
        self.shots.drain(..shots);
        self.first_shot += shots as u64;
        self.revision += u64::from(lines + shots > 0);
    }
}
