//! One set of controls for a file and for a live source.

use sync_core::acmi::{Frame, Live, LiveState, Options, Playback, PlaybackState, Speed, Timeline};
use sync_core::{DataTime, LocalTime};
use sync_recordings::{Disconnect, DiskStore, Source, SourceEvent};

use crate::engagement::Engagement;

/// Of a live source's history, on disk. The oldest then goes.
const MOST_HISTORY_BYTES: u64 = 2 << 30;

pub struct Feed {
    live: Live,
    source: Source,
    /// The last news of the connection.
    news: Option<SourceEvent>,
    _host: Option<Engagement>,
}

pub enum Player {
    File(Box<Playback>),
    Live(Box<Feed>),
}

/// `Playback` and `Live` spell these calls alike.
macro_rules! either {
    ($player:expr, $($call:tt)+) => {
        match $player {
            Player::File(playback) => playback.$($call)+,
            Player::Live(feed) => feed.live.$($call)+,
        }
    };
}

impl Player {
    pub fn following(source: Source, host: Option<Engagement>) -> Self {
        let live = Live::with_store(&Options::default(), DiskStore::new().max_bytes(MOST_HISTORY_BYTES));
        Self::Live(Feed { live, source, news: None, _host: host }.into())
    }

    pub fn advance(&mut self, clock: impl Fn() -> LocalTime) {
        if let Self::Live(feed) = self {
            feed.source.feed(&mut feed.live, clock());
            feed.news = std::iter::from_fn(|| feed.source.poll_event()).last().or(feed.news.take());
        }
        either!(self, advance(clock));
    }

    pub fn frame(&self) -> Frame<'_> {
        either!(self, frame())
    }

    pub fn timeline(&self) -> &Timeline {
        either!(self, timeline())
    }

    pub fn seek(&mut self, to: DataTime) {
        either!(self, seek(to));
    }

    pub fn step(&mut self, is_forward: bool) {
        _ = if is_forward { either!(self, step_forward()) } else { either!(self, step_back()) };
    }

    pub fn speed(&self) -> Speed {
        either!(self, speed())
    }

    pub fn set_speed(&mut self, speed: Speed) {
        either!(self, set_speed(speed));
    }

    pub fn is_playing(&self) -> bool {
        match self {
            Self::File(playback) => playback.state() == PlaybackState::Playing,
            Self::Live(feed) => feed.live.state() != LiveState::Paused,
        }
    }

    pub fn set_playing(&mut self, plays: bool) {
        match self {
            _ if !plays => either!(self, pause()),
            Self::File(playback) => playback.play(),
            Self::Live(feed) => feed.live.resume(),
        }
    }

    pub fn live(&self) -> Option<&Live> {
        if let Self::Live(feed) = self { Some(&feed.live) } else { None }
    }

    /// Returns whether there is a live picture to go to.
    pub fn go_live(&mut self) -> bool {
        let Self::Live(feed) = self else { return false };
        feed.live.go_live();
        true
    }

    /// Why no data is coming from a live source.
    pub fn trouble(&self) -> Option<String> {
        let Self::Live(feed) = self else { return None };
        match &feed.news {
            None => Some("waiting for the host to answer".into()),
            Some(SourceEvent::Disconnected(Disconnect::Ended)) => Some("the stream has ended".into()),
            Some(SourceEvent::Disconnected(reason)) => Some(format!("no connection: {reason}")),
            Some(_) => None,
        }
    }
}
