//! The I/O for [`sync_core::acmi`]: files and archives, history on disk, live sources and hosts.
//!
//! ```no_run
//! use sync_core::DataTime;
//! use sync_core::acmi::Playback;
//!
//! let recording = sync_recordings::open("sortie.zip.acmi")?;
//! let mut playback = Playback::new(recording.timeline);
//! for object in playback.seek(DataTime::from_secs(90.0)).objects() {
//!     println!("{:?} at {:?}", object.properties.get("Name"), object.transform);
//! }
//! # Ok::<(), sync_recordings::OpenError>(())
//! ```
//!
//! # Features
//!
//! - `live` (default): sources and hosts over TCP, WebSocket and QUIC. It brings tokio and quinn, on
//!   threads of their own.

mod disk;
mod file;
mod game;
#[cfg(feature = "live")]
mod host;
mod output;
#[cfg(feature = "live")]
mod recorder;
#[cfg(feature = "live")]
mod source;
#[cfg(feature = "live")]
mod transport;

pub use disk::DiskStore;
pub use file::{OpenError, Opener, Progress, open};
pub use game::GameRecorder;
#[cfg(feature = "live")]
pub use host::{Host, HostBuilder, HostError, HostEvent, Transport};
pub use output::OutputFile;
#[cfg(feature = "live")]
pub use recorder::{RecordError, Recorder};
#[cfg(feature = "live")]
pub use source::{Disconnect, Source, SourceBuilder, SourceError, SourceEvent};
#[cfg(feature = "live")]
pub use sync_core::wire::Fingerprint;
