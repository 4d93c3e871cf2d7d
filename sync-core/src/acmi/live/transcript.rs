//! A live stream written out again as one clean text, for a file or for many readers.

use super::order::Sink;
use super::stream::Stream;
use crate::DataTime;
use crate::acmi::cells::Reference;
use crate::acmi::scene::Scene;
use crate::acmi::{Error, Options, Properties, Record, Warning, Writer};

/// Rewrites a stream, across reconnects and restarts, as one text whose frames rise.
#[derive(Debug)]
pub struct Transcript {
    stream: Stream,
    copy: Copy,
}

#[derive(Debug)]
struct Copy {
    writer: Writer,
    scene: Scene,
    globals: Properties,
    opening: Opening,
    /// The text has one reference point, that of the first run. This is that of a later one.
    later_reference: Option<Reference>,
    reference: Reference,
    warnings: Vec<Warning>,
}

/// Some readers need the global properties before the first frame.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Opening {
    NoFrame,
    Withheld(DataTime),
    Written,
}

impl Transcript {
    /// The text that it gives has no header: `snapshot` has.
    pub fn new(options: &Options) -> Self {
        let mut writer = Writer::new();
        writer.take();
        let copy = Copy {
            writer,
            scene: Scene::default(),
            globals: Properties::default(),
            opening: Opening::NoFrame,
            later_reference: None,
            reference: Reference::default(),
            warnings: Vec::new(),
        };
        Self { stream: Stream::new(options), copy }
    }

    /// Takes bytes in any pieces. After an error it only repeats that error, until `reconnected`.
    pub fn feed(&mut self, bytes: &[u8]) -> Result<(), Error> {
        self.stream.feed(bytes, &mut self.copy)
    }

    /// Takes what a timeline holds.
    pub fn push(&mut self, record: &Record<'_>) {
        self.stream.order.take(record, &mut self.copy);
    }

    /// The next bytes are from a new connection.
    pub fn reconnected(&mut self) {
        self.stream.reconnect();
    }

    /// The next frame begins a new run, whatever its time.
    pub fn expect_new_run(&mut self) {
        self.stream.order.expect_new_run();
    }

    /// Nothing has come for a while, so the current frame is whole.
    pub fn settle(&mut self) {
        self.stream.order.settle(&mut self.copy);
    }

    /// The whole lines since the last call.
    pub fn take(&mut self) -> String {
        self.copy.open();
        self.copy.writer.take()
    }

    /// The warnings since the last call.
    pub fn take_warnings(&mut self) -> Vec<Warning> {
        std::mem::take(&mut self.copy.warnings)
    }

    /// A header and the whole state, after which a reader can go on with what `take` gives next.
    pub fn snapshot(&self) -> String {
        let (mut writer, Copy { scene, globals, opening, .. }) = (Writer::new(), &self.copy);
        // All of it was written once already, so none of it can fail.
        globals.iter().for_each(|(key, value)| _ = writer.set(0, key, value));
        if *opening != Opening::NoFrame {
            _ = writer.frame(scene.now);
        }
        for body in scene.in_order() {
            let (id, properties) = (body.object.id, &body.object.properties);
            match &body.anchor {
                Some(anchor) => _ = writer.fields(id, anchor.value.filled()),
                None if properties.iter().len() == 0 => _ = writer.record(&Record::Mention(id)),
                None => {}
            }
            properties.iter().for_each(|(key, value)| _ = writer.set(id, key, value));
        }
        writer.take()
    }
}

impl Copy {
    fn open(&mut self) {
        if let Opening::Withheld(at) = self.opening {
            _ = self.writer.frame(at);
            self.opening = Opening::Written;
        }
    }

    fn write(&mut self, record: &Record<'_>) {
        if !matches!(record, Record::Set(0, ..)) {
            self.open();
        }
        match self.writer.record(record) {
            Ok(()) => self.scene.apply(record, |_| {}),
            Err(error) => self.warn(Warning::Unwritten(error)),
        }
    }
}

impl Sink for Copy {
    fn put(&mut self, record: &Record<'_>) {
        match (*record, &mut self.later_reference) {
            (Record::Frame(at), _) if self.opening == Opening::NoFrame => {
                (self.opening, self.scene.now) = (Opening::Withheld(at), at);
            }
            (Record::Restart, later) => {
                later.get_or_insert(self.reference);
                let ids: Vec<_> = self.scene.in_order().iter().map(|body| body.object.id).collect();
                ids.into_iter().for_each(|id| self.write(&Record::Remove(id)));
            }
            (Record::Set(0, key, value), Some(later)) if Reference::is_set_by(key) => later.set(key, value),
            (Record::Set(0, key, value), _) => {
                self.reference.set(key, value);
                self.globals.set(key, value);
                self.write(record);
            }
            (Record::Move(id, fields), Some(later)) if *later != self.reference => {
                let mut room = [[0; 8]; 9];
                let by = [later.lon - self.reference.lon, later.lat - self.reference.lat];
                self.write(&Record::Move(id, fields.shifted(by, &mut room)));
            }
            _ => self.write(record),
        }
    }

    fn warn(&mut self, warning: Warning) {
        self.warnings.push(warning);
    }
}
