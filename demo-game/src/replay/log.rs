//! What happens in a recording: its events, and in a file also who comes and goes.

use std::collections::HashMap;
use std::ops::ControlFlow;

use sync_core::DataTime;
use sync_core::acmi::{Change, Error, Event, Frame, Record, Timeline};

use super::kind::{Kind, NAMES, name_among, name_of};
use super::sweep::{Sweep, later};
use crate::ui::text;

/// Of each sort. More than anybody scrolls through.
pub const MOST_ENTRIES: usize = 100_000;

/// In order of weight.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tone {
    /// Not an event of the recording's, but an object's first or last line.
    Movement,
    Note,
    Bookmark,
    Kill,
}

impl Tone {
    pub fn of(event: &Event) -> Self {
        match event.kind.as_str() {
            "Destroyed" => Self::Kill,
            "Bookmark" => Self::Bookmark,
            _ => Self::Note,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub at: DataTime,
    pub tone: Tone,
    pub text: String,
}

impl Entry {
    pub fn of(event: &Event, name: impl Fn(u64) -> Option<String>) -> Self {
        let names = event.objects.iter().take(4).map(|&id| name(id).unwrap_or(format!("Object {id:x}")));
        let verb = match event.kind.as_str() {
            "Destroyed" => "is destroyed",
            "Bookmark" | "Message" => "",
            "TakenOff" => "takes off",
            "Landed" => "lands",
            "LeftArea" => "leaves the area",
            other => other,
        };
        let parts = [&Vec::from_iter(names).join(", "), verb, event.text.trim()];
        let text = Vec::from_iter(parts.into_iter().filter(|part| !part.is_empty())).join(" ");
        let text = text::one_line(if text.is_empty() { &event.kind } else { &text }, 300);
        Self { at: event.at, tone: Tone::of(event), text }
    }
}

#[derive(Default)]
struct Known {
    kind: Option<Kind>,
    names: [String; NAMES.len()],
}

impl Known {
    fn kind(&self) -> Kind {
        self.kind.unwrap_or(Kind::Unknown)
    }

    fn name(&self) -> String {
        name_among(self.names.iter().map(String::as_str), self.kind())
    }
}

/// The log of a live source, which grows with its history.
#[derive(Default)]
pub struct Tail {
    /// By id. They are kept after a removal, for the event that tells of it.
    names: HashMap<u64, String>,
    sweep: Option<Sweep>,
}

impl Tail {
    pub fn update(
        &mut self,
        timeline: &Timeline,
        shown: Frame<'_>,
        log: &mut Vec<Entry>,
    ) -> Result<(), Error> {
        if timeline.frame_count() == 0 {
            return Ok(());
        }
        if self.names.len() > MOST_ENTRIES + shown.objects().len() {
            self.names.clear();
        }
        for change in shown.changes() {
            if let Change::Spawned { life, .. } | Change::Added(life) = change {
                self.names.extend(shown.object(*life).map(|object| (object.id, name_of(object))));
            }
        }
        let sweep = self.sweep.get_or_insert(Sweep::from(timeline.start()));
        sweep.reached = later(sweep.reached, timeline.start());
        sweep.toward(timeline.end(), |span| {
            for event in timeline.events(span)? {
                // An object that has not been shown yet has its name in the event's frame, if it is new.
                if event.objects.iter().any(|id| !self.names.contains_key(id)) {
                    timeline.for_each_update(event.at..=event.at, |_, object| {
                        self.names.insert(object.id, name_of(object));
                        ControlFlow::Continue(())
                    })?;
                }
                log.push(Entry::of(&event, |id| self.names.get(&id).cloned()));
            }
            Ok(())
        })?;
        let lost = log.partition_point(|entry| entry.at < timeline.start());
        log.drain(..lost.max(log.len().saturating_sub(MOST_ENTRIES)));
        Ok(())
    }
}

/// One pass over a whole file. Few real recorders write events, so their logs would be empty without
/// the units that appear and go, and the missiles that are launched.
struct Survey {
    now: DataTime,
    start: DataTime,
    known: HashMap<u64, Known>,
    /// An object's names may come on later lines of its first frame.
    spawned: Vec<u64>,
    removed: Vec<(u64, Known)>,
    events: std::iter::Peekable<std::vec::IntoIter<Event>>,
    movements: usize,
    entries: Vec<Entry>,
}

/// It reads every page, so it is not for the window's thread. It stops early once `is_cancelled`.
pub fn of_file(timeline: &Timeline, is_cancelled: impl Fn() -> bool) -> Result<Vec<Entry>, Error> {
    let mut events = timeline.events(..)?;
    events.truncate(MOST_ENTRIES);
    let mut survey = Survey {
        now: timeline.start(),
        start: timeline.start(),
        known: HashMap::new(),
        spawned: Vec::new(),
        removed: Vec::new(),
        events: events.into_iter().peekable(),
        movements: 0,
        entries: Vec::new(),
    };
    timeline.for_each_record(|record| {
        survey.read(record);
        let stops = matches!(record, Record::Frame(_)) && is_cancelled();
        if stops { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    })?;
    survey.end_frame();
    Ok(survey.entries)
}

impl Survey {
    fn read(&mut self, record: Record<'_>) {
        match record {
            Record::Frame(at) if at > self.now => {
                self.end_frame();
                self.now = at;
            }
            Record::Move(id, _) | Record::Mention(id) => _ = self.object(id),
            Record::Set(id @ 1.., "Type", tags) => self.object(id).kind = Some(Kind::of(tags)),
            Record::Set(id @ 1.., key, value) => {
                let known = self.object(id);
                if let Some(rank) = NAMES.iter().position(|&name| name == key) {
                    value.clone_into(&mut known.names[rank]);
                }
            }
            Record::Remove(id) => self.removed.extend(self.known.remove_entry(&id)),
            Record::Restart => self.known.clear(),
            _ => {}
        }
    }

    fn object(&mut self, id: u64) -> &mut Known {
        self.known.entry(id).or_insert_with(|| {
            self.spawned.push(id);
            Known::default()
        })
    }

    fn end_frame(&mut self) {
        let mut told = Vec::new();
        while let Some(event) = self.events.next_if(|event| event.at <= self.now) {
            let removed = |id| self.removed.iter().find(|(gone, _)| *gone == id).map(|(_, known)| known);
            self.entries.push(Entry::of(&event, |id| removed(id).or(self.known.get(&id)).map(Known::name)));
            told.extend(event.objects);
        }
        let spawned = self.spawned.iter().filter(|id| self.now > self.start && !told.contains(id));
        let spawned = spawned.filter_map(|id| self.known.get(id)).filter_map(|known| match known.kind() {
            Kind::Missile | Kind::Bomb => Some((known, "is launched")),
            kind => kind.is_unit().then_some((known, "appears")),
        });
        let removed = self.removed.iter().filter(|(id, known)| known.kind().is_unit() && !told.contains(id));
        let movements = spawned.chain(removed.map(|(_, known)| (known, "is gone")));
        for (known, verb) in movements.take(MOST_ENTRIES - self.movements) {
            self.movements += 1;
            self.entries.push(Entry {
                at: self.now,
                tone: Tone::Movement,
                text: format!("{} {verb}", known.name()),
            });
        }
        self.spawned.clear();
        self.removed.clear();
    }
}

#[cfg(test)]
mod tests {
    use sync_core::acmi::Recording;

    use super::*;

    #[test]
    fn each_line_names_whoever_had_the_id_then_and_nothing_is_told_twice() {
        let text = "FileType=text/acmi/tacview\nFileVersion=2.2\n\
            #0\na,T=1|2|3,Type=Air,Name=F-16C,CallSign=Viper 1\n\
            #1\nb,T=1|2|3\nb,Type=Weapon+Missile,Name=R-73\nc,T=1|2|3,Type=Misc+Decoy\n\
            #2\n-a\n-b\n-c\n0,Event=Destroyed|a|\n\
            #3\na,T=1|2|3,Name=歼-20\n0,Event=Bookmark|Two\\\nlines\n\
            #4\n0,Event=Refuelled|a|f|\n#5\n-a\n";
        let log = of_file(&Recording::from_text(text.as_bytes()).unwrap().timeline, || false).unwrap();
        assert_eq!(
            Vec::from_iter(log.iter().map(|entry| format!("{} {}", entry.at.as_secs(), entry.text))),
            [
                "1 R-73 is launched",
                "2 Viper 1 is destroyed",
                "3 Two lines",
                "3 歼-20 appears",
                "4 歼-20, Object f Refuelled",
                "5 歼-20 is gone"
            ]
        );
    }
}
