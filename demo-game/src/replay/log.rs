//! The event log. For a file it also lists the units that appear and disappear.

use std::collections::HashMap;
use std::ops::ControlFlow;

use sync_core::DataTime;
use sync_core::acmi::{Change, Error, Event, Frame, Record, Timeline};

use super::kind::{Kind, NAMES, name_among, name_of};
use super::reader::{IncrementalReader, later};
use crate::ui::text;

/// The limit on events, and also on spawns and removals. It is more than anybody scrolls through.
pub const MAX_ENTRIES: usize = 100_000;

/// In order of increasing importance.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Category {
    /// An object's spawn or removal, which is not an `Event` in the recording.
    Lifecycle,
    Note,
    Bookmark,
    Kill,
}

impl Category {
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
    pub category: Category,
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
        Self { at: event.at, category: Category::of(event), text }
    }
}

#[derive(Default)]
struct ObjectInfo {
    kind: Option<Kind>,
    names: [String; NAMES.len()],
}

impl ObjectInfo {
    fn kind(&self) -> Kind {
        self.kind.unwrap_or(Kind::Unknown)
    }

    fn name(&self) -> String {
        name_among(self.names.iter().map(String::as_str), self.kind())
    }
}

/// The log of a live source, which grows with its history.
#[derive(Default)]
pub struct LiveLog {
    /// The names by id. They are kept after a removal, because its event may come later.
    names: HashMap<u64, String>,
    reader: Option<IncrementalReader>,
}

impl LiveLog {
    pub fn update(
        &mut self,
        timeline: &Timeline,
        shown: Frame<'_>,
        log: &mut Vec<Entry>,
    ) -> Result<(), Error> {
        if timeline.frame_count() == 0 {
            return Ok(());
        }
        if self.names.len() > MAX_ENTRIES + shown.objects().len() {
            self.names.clear();
        }
        for change in shown.changes() {
            if let Change::Spawned { life, .. } | Change::Added(life) = change {
                self.names.extend(shown.object(*life).map(|object| (object.id, name_of(object))));
            }
        }
        let reader = self.reader.get_or_insert(IncrementalReader::from(timeline.start()));
        reader.reached = later(reader.reached, timeline.start());
        reader.read_toward(timeline.end(), |span| {
            for event in timeline.events(span)? {
                // If an object is new and has not been shown yet, its name is in the event's frame.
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
        log.drain(..lost.max(log.len().saturating_sub(MAX_ENTRIES)));
        Ok(())
    }
}

/// Builds the log in one pass over a file. Few real recorders write events, so it also lists the units that
/// appear and disappear, and the missiles that are launched.
struct FileScanner {
    now: DataTime,
    start: DataTime,
    known: HashMap<u64, ObjectInfo>,
    /// An object's names may come on later lines of its first frame.
    spawned: Vec<u64>,
    removed: Vec<(u64, ObjectInfo)>,
    events: std::iter::Peekable<std::vec::IntoIter<Event>>,
    lifecycle_entries: usize,
    entries: Vec<Entry>,
}

/// This reads every page, so do not call it on the window's thread. It stops early if `is_cancelled`.
pub fn of_file(timeline: &Timeline, is_cancelled: impl Fn() -> bool) -> Result<Vec<Entry>, Error> {
    let mut events = timeline.events(..)?;
    events.truncate(MAX_ENTRIES);
    let mut scanner = FileScanner {
        now: timeline.start(),
        start: timeline.start(),
        known: HashMap::new(),
        spawned: Vec::new(),
        removed: Vec::new(),
        events: events.into_iter().peekable(),
        lifecycle_entries: 0,
        entries: Vec::new(),
    };
    timeline.for_each_record(|record| {
        scanner.read(record);
        let stops = matches!(record, Record::Frame(_)) && is_cancelled();
        if stops { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    })?;
    scanner.end_frame();
    Ok(scanner.entries)
}

impl FileScanner {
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

    fn object(&mut self, id: u64) -> &mut ObjectInfo {
        self.known.entry(id).or_insert_with(|| {
            self.spawned.push(id);
            ObjectInfo::default()
        })
    }

    fn end_frame(&mut self) {
        let mut in_events = Vec::new();
        while let Some(event) = self.events.next_if(|event| event.at <= self.now) {
            let removed = |id| self.removed.iter().find(|(gone, _)| *gone == id).map(|(_, known)| known);
            self.entries
                .push(Entry::of(&event, |id| removed(id).or(self.known.get(&id)).map(ObjectInfo::name)));
            in_events.extend(event.objects);
        }
        let spawned = self.spawned.iter().filter(|id| self.now > self.start && !in_events.contains(id));
        let spawned = spawned.filter_map(|id| self.known.get(id)).filter_map(|known| match known.kind() {
            Kind::Missile | Kind::Bomb => Some((known, "is launched")),
            kind => kind.is_unit().then_some((known, "appears")),
        });
        let removed =
            self.removed.iter().filter(|(id, known)| known.kind().is_unit() && !in_events.contains(id));
        let lifecycle_entries = spawned.chain(removed.map(|(_, known)| (known, "is gone")));
        for (known, verb) in lifecycle_entries.take(MAX_ENTRIES - self.lifecycle_entries) {
            self.lifecycle_entries += 1;
            self.entries.push(Entry {
                at: self.now,
                category: Category::Lifecycle,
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
