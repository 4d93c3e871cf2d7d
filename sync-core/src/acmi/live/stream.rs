//! Parses the bytes of successive connections into one ordered stream of records.

use super::sorter::{FrameSorter, Sink};
use crate::acmi::{Error, Options, Parser, Records};

#[derive(Debug)]
pub(super) struct Stream {
    options: Options,
    parser: Parser,
    records: Records,
    pub sorter: FrameSorter,
}

impl Stream {
    pub fn new(options: &Options) -> Self {
        Self {
            options: options.clone(),
            parser: Parser::new(options),
            records: Records::default(),
            sorter: FrameSorter::new(options.max_objects),
        }
    }

    /// After an error it only repeats that error, until `reconnect`.
    pub fn feed(&mut self, bytes: &[u8], sink: &mut impl Sink) -> Result<(), Error> {
        self.records.clear();
        let outcome = self.parser.feed(bytes, &mut self.records);
        self.records.warnings.drain(..).for_each(|warning| sink.warn(warning));
        self.records.iter().for_each(|record| self.sorter.take(&record, sink));
        outcome
    }

    /// Drops the incomplete last line of the previous connection.
    pub fn reconnect(&mut self) {
        self.parser = Parser::new(&self.options);
    }
}
