//! Text, zip and 7z: whole, cut, damaged and too large.

use std::io::{Cursor, Write};

use sync_core::DataTime;
use sync_core::acmi::{Error, Options, Recording, Warning};
use sync_recordings::{OpenError, Opener, OutputFile, Progress};
use zip::CompressionMethod::{self, Deflated, Stored};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::{samples, sortie};

/// Written by the first release. Every later one must read it the same.
const GOLDEN: &str = include_str!("../golden/sortie.txt.acmi");
const GOLDEN_7Z: &[u8] = include_bytes!("../golden/sortie.7z.acmi");

fn zip(method: CompressionMethod, entries: &[(&str, &str)]) -> Vec<u8> {
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in entries {
        writer.start_file(*name, SimpleFileOptions::default().compression_method(method)).unwrap();
        writer.write_all(text.as_bytes()).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

fn read(bytes: &[u8]) -> Result<Recording, OpenError> {
    Opener::new().read(Cursor::new(bytes))
}

#[test]
fn text_zip_and_7z_are_told_by_content_and_read_alike() {
    let wanted = samples(Recording::from_text(sortie(4).as_bytes()).unwrap().timeline);
    let with_clutter = [("__MACOSX/._a.acmi", "junk"), ("readme.txt", "junk"), ("logs/A.TXT.ACMI", GOLDEN)];
    for bytes in
        [GOLDEN.into(), zip(Deflated, &with_clutter), zip(Stored, &[("a", GOLDEN)]), GOLDEN_7Z.to_vec()]
    {
        let recording = read(&bytes).unwrap();
        assert_eq!((recording.warnings, &samples(recording.timeline)), (vec![], &wanted));
    }
}

#[test]
fn an_archive_of_several_recordings_says_which_was_read() {
    let warnings = read(&zip(Deflated, &[("a.acmi", GOLDEN), ("b.acmi", GOLDEN)])).unwrap().warnings;
    assert_eq!(warnings[0].to_string(), r#"the archive holds 2 recordings, and only "a.acmi" is read"#);
}

#[test]
fn a_zip_that_is_cut_off_gives_all_before_the_cut() {
    let text = sortie(600);
    let whole = read(text.as_bytes()).unwrap().timeline;
    for method in [Deflated, Stored] {
        let mut bytes = zip(method, &[("a.acmi", &text)]);
        // A writer that crashes has not filled in the checksum and the sizes either.
        bytes[14..26].fill(0);
        for tenths in [1, 5, 9] {
            let Recording { timeline, warnings, .. } = read(&bytes[..bytes.len() * tenths / 10]).unwrap();
            assert!(warnings.iter().any(|warning| matches!(warning, Warning::Cut { .. })), "{warnings:?}");
            assert!(
                timeline.end() > DataTime::from_secs(100.0 + 45.0 * tenths as f64),
                "{:?}",
                timeline.end()
            );
            assert_eq!(timeline.trails(..timeline.end()), whole.trails(..timeline.end()));
        }
    }
}

#[test]
fn a_damaged_zip_is_never_read_in_silence() {
    let mut bytes = zip(Stored, &[("a.acmi", GOLDEN)]);
    let digit = bytes.windows(4).position(|four| four == b"|900").unwrap() + 1;
    bytes[digit] = b'1';
    assert!(read(&bytes).unwrap().warnings[0].to_string().contains("damaged"));
}

#[test]
fn each_error_names_its_cause() {
    let encrypted = {
        let mut bytes = zip(Stored, &[("a.acmi", GOLDEN)]);
        bytes[6] |= 1;
        bytes[..100].to_vec()
    };
    for (bytes, cause) in [
        (vec![], "empty"),
        (b"\x89PNG\r\n".to_vec(), "not ACMI"),
        (zip(Deflated, &[("a.txt", "hello")]), "not ACMI"),
        (zip(Deflated, &[]), "holds no file"),
        (b"PK\x03\x04\x14".to_vec(), "cut off"),
        (encrypted, "encrypted"),
        (GOLDEN_7Z[..200].to_vec(), "cut off or damaged"),
    ] {
        let error = read(&bytes).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn the_limits_on_size_hold_from_both_sides_whatever_the_header_claims() {
    let mut bomb = zip(Deflated, &[("a.acmi", &(GOLDEN.to_owned() + &"\n".repeat(1 << 20)))]);
    let ratio = ((1 << 20) + GOLDEN.len()) as u64 / bomb.len() as u64;
    let with_ratio = |bytes: &[u8], most| Opener::new().max_expansion(most).read(Cursor::new(bytes));
    assert!(with_ratio(&bomb, ratio + 1).is_ok());
    assert!(matches!(with_ratio(&bomb, ratio), Err(OpenError::TooCompressed { .. })));
    bomb.truncate(bomb.len() - 22);
    bomb[22..26].fill(0);
    assert!(matches!(with_ratio(&bomb, ratio / 2), Err(OpenError::TooCompressed { .. })));

    for bytes in [GOLDEN.as_bytes(), GOLDEN_7Z] {
        let with_size = |most| Opener::new().max_unpacked_bytes(most).read(Cursor::new(bytes));
        assert!(with_size(GOLDEN.len() as u64).is_ok());
        assert!(matches!(with_size(GOLDEN.len() as u64 - 1), Err(OpenError::TooLarge { .. })));
    }
}

#[test]
fn pages_on_disk_give_the_same_answers_and_a_missing_folder_is_named() {
    let (text, folder) = (sortie(300), tempfile::tempdir().unwrap());
    let opener = Opener::new().options(Options::default().page_bytes(2000).memory_bytes(10_000));
    let paged = opener.clone().page_folder(folder.path()).read(Cursor::new(&text)).unwrap();
    assert_eq!(samples(paged.timeline), samples(read(text.as_bytes()).unwrap().timeline));
    let failed = opener.page_folder(folder.path().join("nowhere")).read(Cursor::new(&text));
    assert!(matches!(failed, Err(OpenError::Acmi(Error::Storage(cause))) if cause.contains("nowhere")));
}

#[test]
fn progress_reaches_the_end_or_cancels() {
    let progress = Progress::new();
    let opener = Opener::new().progress(&progress);
    opener.read(Cursor::new(GOLDEN)).unwrap();
    assert_eq!((progress.share(), progress.bytes_total()), (1.0, Some(GOLDEN.len() as u64)));
    progress.cancel();
    assert!(matches!(opener.read(Cursor::new(GOLDEN)), Err(OpenError::Cancelled)));
}

#[test]
fn an_old_file_is_replaced_only_when_asked_and_only_by_something() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.acmi");
    std::fs::write(&path, "precious\n").unwrap();
    assert_eq!(OutputFile::create(&path).unwrap_err().kind(), std::io::ErrorKind::AlreadyExists);
    let mut file = OutputFile::replace(&path).unwrap();
    assert_eq!(std::fs::read_to_string(&path).unwrap(), "precious\n");
    file.append("new\n").unwrap();
    assert_eq!(std::fs::read_to_string(&path).unwrap(), "new\n");
}
