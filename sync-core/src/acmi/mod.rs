//! Reads, writes and replays ACMI 2.x (Tacview) recordings, from a file or live.
//!
//! ```text
//! file ───┐                    ┌ Playback: paused | playing
//!         ├─ Parser ─ Timeline ┤
//! socket ─┘                    └ Live: following | paused | timeshift
//! ```
//!
//! The `sync-recordings` crate brings the files, archives and sockets.
//!
//! ```
//! use sync_core::LocalTime;
//! use sync_core::acmi::{Playback, Recording};
//!
//! let text = "FileType=text/acmi/tacview\nFileVersion=2.2\n#0\na,T=1|2|100,Name=F-16C\n#10\na,T=||200\n";
//! let mut playback = Playback::new(Recording::from_text(text.as_bytes())?.timeline);
//! playback.play();
//! playback.advance(|| LocalTime::from_secs(0.0)); // in a game: `|| start.elapsed().into()`
//!
//! let frame = playback.advance(|| LocalTime::from_secs(5.0));
//! let jet = &frame.objects()[0];
//! assert_eq!((jet.properties.get("Name"), jet.transform.unwrap().alt), (Some("F-16C"), 150.0));
//! # Ok::<(), sync_core::acmi::Error>(())
//! ```

mod attitude;
mod bytes;
mod debrief;
mod encoding;
mod error;
mod event;
mod frame;
mod geometry;
mod inheritance;
mod kind;
mod live;
mod load;
mod object;
mod options;
mod pipeline;
mod playback;
mod player;
mod raw_transform;
mod record;
mod scene;
mod speed;
mod text;
mod timeline;
mod transform;
mod units;
mod warning;

pub use debrief::{Debrief, Evidence, LogEntry, LogKind, Outcome, Participant, Shot};
pub use encoding::{Encoding, EncodingError};
pub use error::Error;
pub use event::Event;
pub use frame::{Change, Frame};
pub use geometry::Separation;
pub use kind::{Color, Kind};
pub use live::{Live, LiveState};
pub use load::{Loader, Recording};
pub use object::{Object, Properties};
pub use options::Options;
pub use playback::{Playback, PlaybackState};
pub use player::Player;
pub use record::{Fields, Record, Records};
pub use speed::{Speed, SpeedError};
pub use text::{Parser, WriteError, Writer};
pub use timeline::{Episode, PageStore, Timeline, TrailPoint};
pub use transform::Transform;
pub use units::Units;
pub use warning::{LineFault, Warning};

/// What sync-recordings needs beyond the public API. It may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use super::live::Transcript;
}

type Map<K, V> = std::collections::HashMap<K, V, foldhash::fast::RandomState>;
