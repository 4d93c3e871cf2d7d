//! Rewrites a live stream as one clean text, for a file or for many readers.

use super::sorter::Sink;
use super::stream::Stream;
use crate::DataTime;
use crate::acmi::raw_transform::Reference;
use crate::acmi::record::EPISODE_KEY;
use crate::acmi::scene::Scene;
use crate::acmi::{Error, Object, Options, Properties, Record, Warning, Writer};

/// Rewrites a stream as one text with increasing frame times, across reconnects and restarts.
#[derive(Debug)]
pub struct Transcript {
    stream: Stream,
    output: Output,
}

#[derive(Debug)]
struct Output {
    writer: Writer,
    scene: Scene,
    globals: Properties,
    first_frame: FirstFrame,
    /// The reference point of a later episode. The text keeps that of the first, so positions are shifted.
    later_reference: Option<Reference>,
    reference: Reference,
    warnings: Vec<Warning>,
}

/// The first frame line is held back, because some readers need the global properties before it.
#[derive(Clone, Copy, Debug, PartialEq)]
enum FirstFrame {
    Absent,
    Withheld(DataTime),
    Written,
}

impl Transcript {
    /// The text from `take` has no header. `snapshot` gives that.
    pub fn new(options: &Options) -> Self {
        let mut writer = Writer::new();
        writer.take();
        let output = Output {
            writer,
            scene: Scene::default(),
            globals: Properties::default(),
            first_frame: FirstFrame::Absent,
            later_reference: None,
            reference: Reference::default(),
            warnings: Vec::new(),
        };
        Self { stream: Stream::new(options), output }
    }

    /// Takes bytes in chunks of any size. After an error it only repeats that error, until `reconnected`.
    pub fn feed(&mut self, bytes: &[u8]) -> Result<(), Error> {
        self.stream.feed(bytes, &mut self.output)
    }

    /// Takes a record from a timeline.
    pub fn push(&mut self, record: &Record<'_>) {
        self.stream.sorter.take(record, &mut self.output);
    }

    /// The next bytes are from a new connection.
    pub fn reconnected(&mut self) {
        self.stream.reconnect();
    }

    /// The next frame begins a new episode, whatever its time.
    pub fn expect_new_episode(&mut self) {
        self.stream.sorter.expect_new_episode();
    }

    /// Treats the current frame as complete. Call it when nothing has arrived for a while.
    pub fn settle(&mut self) {
        self.stream.sorter.settle(&mut self.output);
    }

    /// Returns the complete lines that were written since the last call.
    pub fn take(&mut self) -> String {
        self.output.write_first_frame();
        self.output.writer.take()
    }

    /// The warnings since the last call.
    pub fn take_warnings(&mut self) -> Vec<Warning> {
        std::mem::take(&mut self.output.warnings)
    }

    /// Returns a header and the full state. A reader can continue from it with the next result of `take`.
    pub fn snapshot(&self) -> String {
        let (mut writer, Output { scene, globals, first_frame, .. }) = (Writer::new(), &self.output);
        // All of it was written once already, so none of it can fail.
        globals.iter().for_each(|(key, value)| _ = writer.set(0, key, value));
        if *first_frame != FirstFrame::Absent {
            _ = writer.frame(scene.now);
        }
        for entry in scene.in_order() {
            let (id, properties) = (entry.object.id, &entry.object.properties);
            match &entry.anchor {
                Some(anchor) => _ = writer.fields(id, anchor.value.fields_with_position()),
                None if properties.iter().len() == 0 => _ = writer.record(&Record::Mention(id)),
                None => {}
            }
            properties.iter().for_each(|(key, value)| _ = writer.set(id, key, value));
        }
        writer.take()
    }
}

impl Output {
    fn write_first_frame(&mut self) {
        if let FirstFrame::Withheld(at) = self.first_frame {
            _ = self.writer.frame(at);
            self.first_frame = FirstFrame::Written;
        }
    }

    fn write(&mut self, record: &Record<'_>) {
        if !matches!(record, Record::Set(0, ..)) {
            self.write_first_frame();
        }
        match self.writer.record(record) {
            Ok(()) => self.scene.apply(record, |_| {}),
            Err(error) => self.warn(Warning::Unwritten(error)),
        }
    }
}

impl Sink for Output {
    fn put(&mut self, record: &Record<'_>) {
        match (*record, &mut self.later_reference) {
            (Record::Frame(at), _) if self.first_frame == FirstFrame::Absent => {
                (self.first_frame, self.scene.now) = (FirstFrame::Withheld(at), at);
            }
            (Record::Restart, later) => _ = later.get_or_insert(self.reference),
            // It is not among the `globals`, or a client that reconnects would take it for a new episode.
            (Record::Set(0, EPISODE_KEY, _), _) => {
                self.write_first_frame();
                self.write(record);
                // The removals are for other readers.
                let ids: Vec<_> = self.scene.in_order().iter().map(|entry| entry.object.id).collect();
                ids.into_iter().for_each(|id| self.write(&Record::Remove(id)));
            }
            (Record::Set(0, key, value), Some(later)) if Reference::is_set_by(key) => later.set(key, value),
            (Record::Set(0, key, value), _) => {
                self.reference.set(key, value);
                self.globals.set(key, value);
                self.write(record);
            }
            (Record::Move(id, fields), Some(later)) if *later != self.reference => {
                let mut buffer = [[0; 8]; 9];
                let by = [later.lon - self.reference.lon, later.lat - self.reference.lat];
                self.write(&Record::Move(id, fields.shifted(by, &mut buffer)));
            }
            _ => self.write(record),
        }
    }

    fn warn(&mut self, warning: Warning) {
        self.warnings.push(warning);
    }

    fn object(&self, id: u64) -> Option<&Object> {
        self.scene.object(id)
    }
}
