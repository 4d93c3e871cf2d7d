//! The bytes of one connection after another, as ordered records.

use super::order::{Order, Sink};
use crate::acmi::{Error, Options, Parser, Records};

#[derive(Debug)]
pub(super) struct Stream {
    options: Options,
    parser: Parser,
    records: Records,
    pub order: Order,
}

impl Stream {
    pub fn new(options: &Options) -> Self {
        Self {
            options: options.clone(),
            parser: Parser::new(options),
            records: Records::default(),
            order: Order::new(options.max_objects),
        }
    }

    /// After an error it only repeats that error, until `reconnect`.
    pub fn feed(&mut self, bytes: &[u8], sink: &mut impl Sink) -> Result<(), Error> {
        self.records.clear();
        let outcome = self.parser.feed(bytes, &mut self.records);
        self.records.warnings.drain(..).for_each(|warning| sink.warn(warning));
        self.records.iter().for_each(|record| self.order.take(&record, sink));
        outcome
    }

    /// Drops the line that the last connection broke off in.
    pub fn reconnect(&mut self) {
        self.parser = Parser::new(&self.options);
    }
}
