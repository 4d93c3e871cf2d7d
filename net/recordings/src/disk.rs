//! Stores pages in a temporary file.

use std::collections::{BTreeMap, HashMap};
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::PathBuf;

use sync_core::acmi::PageStore;

/// Keeps pages in one temporary file. The file is created when first needed, and deleted when the process
/// ends.
#[derive(Debug)]
pub struct DiskStore {
    folder: PathBuf,
    max_bytes: u64,
    file: Option<File>,
    /// The start and length of each page.
    pages: HashMap<u64, (u64, u64)>,
    /// The start and length of each free range. Adjacent ranges are merged.
    free: BTreeMap<u64, u64>,
    end: u64,
}

impl Default for DiskStore {
    fn default() -> Self {
        Self::new()
    }
}

impl DiskStore {
    /// Uses the system's folder for temporary files.
    pub fn new() -> Self {
        Self::in_folder(std::env::temp_dir())
    }

    /// Uses another folder, for a system that keeps its temporary files in memory.
    pub fn in_folder(folder: impl Into<PathBuf>) -> Self {
        let (pages, free) = Default::default();
        Self { folder: folder.into(), max_bytes: u64::MAX, file: None, pages, free, end: 0 }
    }

    /// Counts as full at this size. By default it is full when the disk is.
    pub fn max_bytes(self, max_bytes: u64) -> Self {
        Self { max_bytes, ..self }
    }

    fn file_at(&mut self, start: u64) -> io::Result<&mut File> {
        let file = match self.file.take() {
            Some(file) => file,
            None => tempfile::tempfile_in(&self.folder)?,
        };
        let file = self.file.insert(file);
        file.seek(SeekFrom::Start(start))?;
        Ok(file)
    }
}

impl PageStore for DiskStore {
    fn put(&mut self, key: u64, page: &[u8]) -> io::Result<()> {
        let length = page.len() as u64;
        let gap = self.free.iter().map(|(&start, &size)| (start, size)).find(|&(_, size)| size >= length);
        let start = gap.map_or(self.end, |(start, _)| start);
        if start + length > self.max_bytes {
            let cause = format!("the store is at its limit of {} bytes", self.max_bytes);
            return Err(io::Error::new(io::ErrorKind::StorageFull, cause));
        }
        self.file_at(start).and_then(|file| file.write_all(page)).map_err(|error| {
            io::Error::new(error.kind(), format!("{error}, in {}", self.folder.display()))
        })?;
        if let Some(size) = self.free.remove(&start).filter(|&size| size > length) {
            self.free.insert(start + length, size - length);
        }
        self.end = self.end.max(start + length);
        self.pages.insert(key, (start, length));
        Ok(())
    }

    fn get(&mut self, key: u64) -> io::Result<Vec<u8>> {
        let &(start, length) = self.pages.get(&key).ok_or(io::ErrorKind::NotFound)?;
        let mut page = vec![0; length as usize];
        self.file_at(start)?.read_exact(&mut page)?;
        Ok(page)
    }

    fn discard(&mut self, key: u64) {
        let Some((mut start, length)) = self.pages.remove(&key) else { return };
        let end = start + length + self.free.remove(&(start + length)).unwrap_or(0);
        if let Some((&before, _)) =
            self.free.range(..start).next_back().filter(|&(at, size)| at + size == start)
        {
            self.free.remove(&before);
            start = before;
        }
        if end == self.end {
            self.end = start;
        } else {
            self.free.insert(start, end - start);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_room_of_discarded_neighbours_takes_a_larger_page() {
        let mut store = DiskStore::new().max_bytes(40);
        (0..4).for_each(|key| store.put(key, &[key as u8; 10]).unwrap());
        for key in [0, 2] {
            store.discard(key);
            assert_eq!(store.put(9, &[9; 25]).unwrap_err().kind(), io::ErrorKind::StorageFull);
        }
        store.discard(1);
        store.put(9, &[9; 25]).unwrap();
        store.put(10, &[10; 5]).unwrap();
        assert_eq!([3, 9, 10].map(|key| store.get(key).unwrap()), [vec![3; 10], vec![9; 25], vec![10; 5]]);
        assert!(store.get(1).is_err());
    }
}
