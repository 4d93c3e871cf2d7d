//! Opens a recording. One thread unpacks it, one parses it, and the calling thread indexes it.

mod chunks;
mod error;
mod progress;
mod threads;
mod unpack;

use std::fs::File;
use std::io::{Read, Seek};
use std::path::{Path, PathBuf};

pub use error::OpenError;
pub use progress::Progress;
use sync_core::acmi::{Loader, Options, PageStore, Recording};

use crate::DiskStore;

/// Opens a text, zip or 7z recording with the default limits.
pub fn open(path: impl AsRef<Path>) -> Result<Recording, OpenError> {
    Opener::new().open(path)
}

/// Opens recordings, with other limits or with a [`Progress`].
#[derive(Clone, Debug)]
pub struct Opener {
    options: Options,
    /// `None` is the system's temporary folder. It is looked up only when needed, as WebAssembly has none.
    page_folder: Option<PathBuf>,
    max_unpacked_bytes: u64,
    max_expansion: u64,
    progress: Progress,
}

impl Default for Opener {
    fn default() -> Self {
        Self::new()
    }
}

impl Opener {
    /// Starts with the default limits.
    pub fn new() -> Self {
        Self {
            options: Options::default(),
            page_folder: None,
            max_unpacked_bytes: 64 << 30,
            max_expansion: 1000,
            progress: Progress::new(),
        }
    }

    /// Sets the encoding, the limits on lines and objects, and the memory budget.
    pub fn options(self, options: Options) -> Self {
        Self { options, ..self }
    }

    /// The folder for pages that exceed the memory budget. Default: the system's folder for temporary
    /// files.
    pub fn page_folder(self, folder: impl Into<PathBuf>) -> Self {
        Self { page_folder: Some(folder.into()), ..self }
    }

    /// The longest text. Default: 64 GiB.
    pub fn max_unpacked_bytes(self, max_unpacked_bytes: u64) -> Self {
        Self { max_unpacked_bytes, ..self }
    }

    /// How many times the size of its archive a text may be. Default: 1,000.
    pub fn max_expansion(self, max_expansion: u64) -> Self {
        Self { max_expansion, ..self }
    }

    /// Reports to `progress`, through which another thread can also cancel.
    pub fn progress(self, progress: &Progress) -> Self {
        Self { progress: progress.clone(), ..self }
    }

    /// Blocks until the whole file is read. It can be a pipe, unless it holds 7z.
    pub fn open(&self, path: impl AsRef<Path>) -> Result<Recording, OpenError> {
        self.read(File::open(path)?)
    }

    /// Like `open`, for any reader, such as a [`Cursor`](std::io::Cursor) over a dropped file.
    pub fn read(&self, input: impl Read + Seek + Send) -> Result<Recording, OpenError> {
        let store = self.page_folder.as_ref().map_or_else(DiskStore::new, DiskStore::in_folder);
        let loader = Loader::with_store(&self.options, store);
        threads::run(&self.options, loader, |sender| unpack::unpack(input, self, sender))
    }

    /// Like `read`, but with no other thread and with a store of the caller's, as WebAssembly needs.
    pub fn read_on_this_thread(
        &self,
        input: impl Read + Seek,
        store: impl PageStore + 'static,
    ) -> Result<Recording, OpenError> {
        let loader = Loader::with_store(&self.options, store);
        chunks::run(&self.options, loader, |sender| unpack::unpack(input, self, sender))
    }
}
