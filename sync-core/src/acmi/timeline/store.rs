//! Storage for the pages that do not fit in memory.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::{fmt, io};

use crate::acmi::Map;

/// Holds the pages that do not fit in memory. `sync-recordings` has one on a temporary file.
///
/// The bytes mean something only to the process that stored them.
pub trait PageStore: Send {
    /// Keeps `page` under a key that has not been used before.
    fn put(&mut self, key: u64, page: &[u8]) -> io::Result<()>;
    /// Returns the page that was stored under `key`.
    fn get(&mut self, key: u64) -> io::Result<Vec<u8>>;
    /// Frees the space of a page that is no longer needed.
    fn discard(&mut self, key: u64);
}

struct InMemory(Map<u64, Vec<u8>>);

impl PageStore for InMemory {
    fn put(&mut self, key: u64, page: &[u8]) -> io::Result<()> {
        self.0.insert(key, page.to_vec());
        Ok(())
    }

    fn get(&mut self, key: u64) -> io::Result<Vec<u8>> {
        self.0.get(&key).cloned().ok_or(io::ErrorKind::NotFound.into())
    }

    fn discard(&mut self, key: u64) {
        self.0.remove(&key);
    }
}

/// A store with several owners. Sorting a file moves its records from one timeline to another.
#[derive(Clone)]
pub(in crate::acmi) struct SharedPageStore(Arc<Mutex<Inner>>);

struct Inner {
    store: Box<dyn PageStore>,
    next_key: u64,
}

impl SharedPageStore {
    pub fn new(store: impl PageStore + 'static) -> Self {
        Self(Arc::new(Mutex::new(Inner { store: Box::new(store), next_key: 0 })))
    }

    pub fn in_memory() -> Self {
        Self::new(InMemory(Map::default()))
    }

    pub fn put(&self, bytes: &[u8]) -> io::Result<u64> {
        let mut store = self.lock();
        let key = store.next_key;
        store.next_key += 1;
        store.store.put(key, bytes).map(|()| key)
    }

    pub fn get(&self, key: u64) -> io::Result<Vec<u8>> {
        self.lock().store.get(key)
    }

    pub fn discard(&self, key: u64) {
        self.lock().store.discard(key);
    }

    fn lock(&self) -> MutexGuard<'_, Inner> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl fmt::Debug for SharedPageStore {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Shelf").finish_non_exhaustive()
    }
}
