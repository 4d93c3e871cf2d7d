//! Writes the export as ACMI, in a zip if its name asks for one.

use std::fs::File;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::Path;

use anyhow::ensure;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

const ZIP_ENDING: &str = ".zip.acmi";

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

pub(super) fn is_acmi(path: &Path) -> bool {
    file_name(path).to_ascii_lowercase().ends_with(".acmi")
}

/// Call it before the recording is opened, which may take long.
pub(super) fn check_destination(path: Option<&Path>) -> anyhow::Result<()> {
    let is_7z = path.is_some_and(|path| file_name(path).to_ascii_lowercase().ends_with(".7z.acmi"));
    ensure!(!is_7z, "7z cannot be written: name the clip .zip.acmi or .txt.acmi");
    // ACMI cannot escape the control characters that a terminal would obey.
    ensure!(path.is_some() || !io::stdout().is_terminal(), "ACMI is not written to a terminal: give --out");
    Ok(())
}

/// Returns what `write` returns.
pub(super) fn save(
    file: Option<(&Path, File)>,
    write: impl FnOnce(&mut dyn Write) -> io::Result<u64>,
) -> io::Result<u64> {
    let Some((path, mut file)) = file else {
        let mut out = io::stdout().lock();
        return write(&mut out).and_then(|objects| out.flush().map(|()| objects));
    };
    let name = file_name(path);
    if !name.to_ascii_lowercase().ends_with(ZIP_ENDING) {
        return write(&mut file);
    }
    let mut zip = ZipWriter::new(BufWriter::new(file));
    let entry = format!("{}.txt.acmi", &name[..name.len() - ZIP_ENDING.len()]);
    zip.start_file(entry, SimpleFileOptions::default().large_file(true))?;
    let objects = write(&mut zip)?;
    zip.finish()?.flush().map(|()| objects)
}
