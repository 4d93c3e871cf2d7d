//! The connection to a live source.

use sync_core::LocalTime;
use sync_core::acmi::Live;
use sync_recordings::{Disconnect, Source, SourceEvent};

use crate::engagement::Engagement;

pub struct Connection {
    source: Source,
    last_event: Option<SourceEvent>,
    /// The generated exercise runs for as long as this is kept.
    _host: Option<Engagement>,
}

impl Connection {
    pub fn new(source: Source, host: Option<Engagement>) -> Self {
        Self { source, last_event: None, _host: host }
    }

    pub fn feed(&mut self, live: &mut Live, now: LocalTime) {
        self.source.feed(live, now);
        while let Some(event) = self.source.poll_event() {
            self.last_event = Some(event);
        }
    }

    /// Why no data is arriving, if it is not.
    pub fn problem(&self) -> Option<String> {
        match &self.last_event {
            None => Some("waiting for the host to answer".into()),
            Some(SourceEvent::Disconnected(Disconnect::Ended)) => Some("the stream has ended".into()),
            Some(SourceEvent::Disconnected(reason)) => Some(format!("no connection: {reason}")),
            Some(_) => None,
        }
    }
}
