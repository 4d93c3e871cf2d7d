//! Extracts the text from a file. The first bytes tell whether it is text, zip or 7z.

use std::io::{self, BufReader, Read, Seek, SeekFrom};

use flate2::bufread::DeflateDecoder;
use sevenz_rust2::{ArchiveReader, Password};
use sync_core::acmi::Warning;
use zip::ZipArchive;

use super::chunks::TextSender;
use super::progress::CountingReader;
use super::{OpenError, Opener};

const ZIP: &[u8] = b"PK\x03\x04";
const EMPTY_ZIP: &[u8] = b"PK\x05\x06";
const SEVEN_ZIP: &[u8] = b"7z\xbc\xaf\x27\x1c";
const BUFFER_BYTES: usize = 64 << 10;
/// 7-Zip's strongest preset asks for a dictionary of 256 MiB.
const MAX_DICTIONARY_KIB: usize = 320 << 10;

pub(super) fn unpack(
    mut input: impl Read + Seek,
    opener: &Opener,
    sender: &mut TextSender,
) -> Result<(), OpenError> {
    let size = input.seek(SeekFrom::End(0)).and_then(|size| input.rewind().map(|()| size)).ok();
    opener.progress.begin(size);
    let (mut input, mut head) = (CountingReader(input, &opener.progress), Vec::new());
    (&mut input).take(SEVEN_ZIP.len() as u64).read_to_end(&mut head)?;
    let mut unpacker = Unpacker { opener, sender, unpacked: 0, declared: 0 };
    if head.starts_with(ZIP) && size.is_some() {
        unpacker.zip(BufReader::with_capacity(BUFFER_BYTES, input))
    } else if head.starts_with(ZIP) {
        unpacker.first_zip_entry(head.chain(input))
    } else if head.starts_with(EMPTY_ZIP) {
        Err(OpenError::archive("it holds no file"))
    } else if head == SEVEN_ZIP {
        input.rewind().map_err(|_| OpenError::archive("7z cannot be read from a pipe"))?;
        unpacker.seven_zip(BufReader::with_capacity(BUFFER_BYTES, input))
    } else {
        unpacker.declare(size.unwrap_or(0))?;
        Ok(unpacker.send_all(&mut head.chain(input))??)
    }
}

struct Unpacker<'a, 'b> {
    opener: &'a Opener,
    sender: &'a mut TextSender<'b>,
    unpacked: u64,
    /// The size that a header gives, and that was found to be within the limits.
    declared: u64,
}

impl Unpacker<'_, '_> {
    fn zip(&mut self, mut input: impl Read + Seek) -> Result<(), OpenError> {
        // A zip's directory is at its end, so one that is cut off has none.
        let Ok(mut archive) = ZipArchive::new(&mut input) else {
            input.rewind()?;
            self.opener.progress.begin(self.opener.progress.bytes_total());
            self.warn("the zip has no directory, so it was cut off or is damaged".to_owned());
            return self.first_zip_entry(input);
        };
        let names = archive.file_names_raw().map(|name| String::from_utf8_lossy(name).into_owned());
        let index = self.choose(names.enumerate())?;
        let mut entry = archive.by_index(index).map_err(OpenError::archive)?;
        self.declare(entry.size())?;
        self.send_entry(&mut entry)
    }

    /// Reads the first entry by its local header. The zip crate cannot, because a writer that was
    /// interrupted has not filled in the sizes there.
    fn first_zip_entry(&mut self, mut input: impl Read) -> Result<(), OpenError> {
        let mut header = [0; 30];
        input.read_exact(&mut header).map_err(|_| OpenError::archive("it is cut off in its first header"))?;
        let word = |at: usize| u64::from(u16::from_le_bytes([header[at], header[at + 1]]));
        io::copy(&mut (&mut input).take(word(26) + word(28)), &mut io::sink())?;
        match (word(6) & 1, word(8), word(18) | word(20) << 16) {
            (1, ..) => Err(OpenError::archive("it is encrypted")),
            (_, 0, length) => {
                let mut stored = input.take(if length == 0 { u64::MAX } else { length });
                self.send_entry(&mut stored)?;
                if stored.limit() > 0 {
                    self.sender.mark_truncated();
                }
                Ok(())
            }
            (_, 8, _) => {
                self.send_entry(&mut DeflateDecoder::new(BufReader::with_capacity(BUFFER_BYTES, input)))
            }
            (_, method, _) => Err(OpenError::archive(format_args!("its method {method} is not deflate"))),
        }
    }

    fn seven_zip(&mut self, input: impl Read + Seek) -> Result<(), OpenError> {
        let mut archive = ArchiveReader::new_with_memory_limit(input, Password::empty(), MAX_DICTIONARY_KIB)
            .map_err(explain_seven_zip)?;
        archive.set_thread_count(1);
        let files = &archive.archive().files;
        let names = files.iter().enumerate().filter(|(_, file)| !file.is_directory());
        let index = self.choose(names.map(|(index, file)| (index, file.name().to_owned())))?;
        // In a solid archive, the files before it must be unpacked too.
        self.declare(files[..=index].iter().fold(0, |sum, file| file.size().saturating_add(sum)))?;
        let (name, mut outcome) = (files[index].name().to_owned(), Ok(()));
        archive
            .for_each_entries(|file, content| {
                if file.name() != name {
                    return Ok(io::copy(content, &mut io::sink()).map(|_| true)?);
                }
                outcome = self.send_entry(content);
                Ok(false)
            })
            .map_err(explain_seven_zip)?;
        outcome
    }

    /// Picks the first `.acmi`, or else the first file.
    fn choose(&mut self, names: impl Iterator<Item = (usize, String)>) -> Result<usize, OpenError> {
        let is_file = |name: &str| !name.ends_with(['/', '\\']) && !name.starts_with("__MACOSX");
        let (recordings, others): (Vec<_>, Vec<_>) = names
            .filter(|(_, name)| is_file(name))
            .partition(|(_, name)| name.to_ascii_lowercase().ends_with(".acmi"));
        if let [(_, first), _, ..] = &recordings[..] {
            self.warn(format!(
                "the archive holds {} recordings, and only {first:?} is read",
                recordings.len()
            ));
        }
        let first = recordings.first().or(others.first());
        first.map(|&(index, _)| index).ok_or_else(|| OpenError::archive("it holds no file"))
    }

    fn send_entry(&mut self, text: &mut dyn Read) -> Result<(), OpenError> {
        match self.send_all(text)? {
            Ok(()) => return Ok(()),
            Err(error) if error.raw_os_error().is_some() => return Err(error.into()),
            Err(error) if self.unpacked == 0 => return Err(OpenError::archive(error)),
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => {}
            Err(error) => self.warn(format!("the archive is damaged, and so may the text be: {error}")),
        }
        self.sender.mark_truncated();
        Ok(())
    }

    /// The inner error comes from the reader. The text before it is still usable.
    fn send_all(&mut self, text: &mut dyn Read) -> Result<io::Result<()>, OpenError> {
        let mut text = text.take(u64::MAX);
        loop {
            let sent = self.sender.send_chunk(&mut text);
            self.unpacked = u64::MAX - text.limit();
            self.check_size(self.unpacked)?;
            match sent {
                Ok(1..) if self.opener.progress.is_cancelled() => return Err(OpenError::Cancelled),
                Ok(1..) => {}
                end => return Ok(end.map(|_| ())),
            }
        }
    }

    fn declare(&mut self, size: u64) -> Result<(), OpenError> {
        self.declared = size;
        self.check_size(size)
    }

    fn check_size(&self, unpacked: u64) -> Result<(), OpenError> {
        let Opener { max_unpacked_bytes, max_expansion, progress, .. } = self.opener;
        // If the declared size is missing or false, compare with the bytes read so far. This stops a zip
        // bomb early.
        let packed =
            progress.bytes_total().filter(|_| unpacked <= self.declared).unwrap_or(progress.bytes_read());
        if unpacked > *max_unpacked_bytes {
            Err(OpenError::TooLarge { limit: *max_unpacked_bytes })
        } else if unpacked > packed.saturating_mul(*max_expansion.max(&1)) {
            Err(OpenError::TooCompressed { limit: *max_expansion })
        } else {
            Ok(())
        }
    }

    fn warn(&mut self, text: String) {
        self.sender.warnings.push(Warning::Archive(text));
    }
}

fn explain_seven_zip(error: sevenz_rust2::Error) -> OpenError {
    use sevenz_rust2::Error::{MaxMemLimited, PasswordRequired, UnsupportedCompressionMethod};
    OpenError::Archive(match error {
        PasswordRequired => "it is encrypted".to_owned(),
        UnsupportedCompressionMethod(method) if method.contains("AES") => "it is encrypted".to_owned(),
        UnsupportedCompressionMethod(method) => format!("its method {method} is not LZMA or PPMd"),
        MaxMemLimited { max_kb, .. } => {
            format!("it needs more memory than the limit of {} MiB", max_kb >> 10)
        }
        other => format!("the 7z is cut off or damaged ({other})"),
    })
}
