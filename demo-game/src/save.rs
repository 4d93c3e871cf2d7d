//! Saves a file without overwriting an existing one.

use std::fs::File;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::Context;

/// Writes `stem.extension` in the current folder, or `stem-2.extension` if that is taken, and so on.
pub fn as_new_file(stem: &str, extension: &str, bytes: &[u8]) -> anyhow::Result<PathBuf> {
    write_new_file(stem, extension, |mut file| file.write_all(bytes))
}

/// Like `as_new_file`, for contents that may be too large to hold in memory.
pub fn write_new_file(
    stem: &str,
    extension: &str,
    write: impl FnMut(File) -> io::Result<()>,
) -> anyhow::Result<PathBuf> {
    in_folder(&std::env::current_dir().context("cannot find the current folder")?, stem, extension, write)
}

fn in_folder(
    folder: &Path,
    stem: &str,
    extension: &str,
    mut write: impl FnMut(File) -> io::Result<()>,
) -> anyhow::Result<PathBuf> {
    let mut path = folder.join(format!("{stem}.{extension}"));
    let mut number = 1;
    loop {
        match File::create_new(&path).and_then(&mut write) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => number += 1,
            written => {
                return written.with_context(|| format!("cannot write {}", path.display())).map(|()| path);
            }
        }
        path = folder.join(format!("{stem}-{number}.{extension}"));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_is_there_is_kept() {
        let folder = tempfile::tempdir().unwrap();
        let paths = [b"1", b"2"]
            .map(|bytes| in_folder(folder.path(), "a", "toml", |mut file| file.write_all(bytes)).unwrap());
        assert!(paths[1].ends_with("a-2.toml"));
        assert_eq!(paths.map(|path| std::fs::read(path).unwrap()), [b"1", b"2"]);
        assert!(
            in_folder(&folder.path().join("absent"), "a", "toml", |_| Ok(()))
                .unwrap_err()
                .to_string()
                .contains("cannot write")
        );
    }
}
